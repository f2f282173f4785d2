// Endless scroll: follows the link to the next page as it comes near.

import { $, $$, during, emit, hear, on } from "./dom.js";
import { layOut } from "./results.js";
import { Problem, part } from "./server.js";

const loading = new WeakMap();

async function append(link) {
  const { node } = await during(link, part(link.href, "#results"));
  if (!link.isConnected) return; // another search has taken its place
  const problem = $("[data-problem]", node);
  if (problem) throw new Problem(problem.textContent);
  // While pictures are being added, a page may begin with the end of the one before.
  const present = new Set($$(".tile").map((tile) => tile.dataset.id));
  for (const grid of $$(".grid", node)) {
    $(`#${grid.id}`).append(...[...grid.children].filter((tile) => !present.has(tile.dataset.id)));
  }
  $("#weaker").hidden = !$("#weak .tile");
  $("#following").replaceChildren(...$$("#following a", node));
  layOut();
  emit("extended");
}

/** Resolves once the next page, if there is one, is in the grid. */
export function extend() {
  const link = $("#following a");
  if (link && !loading.has(link))
    loading.set(
      link,
      append(link).finally(() => loading.delete(link)),
    );
  return loading.get(link);
}

const observer = new IntersectionObserver((entries) => entries.at(-1).isIntersecting && extend(), {
  rootMargin: "1200px",
});

function watch() {
  observer.disconnect();
  $$("#following a").forEach((link) => observer.observe(link));
}

on("click", "#following a", (_, event) => {
  event.preventDefault();
  return extend();
});
hear("results", watch);
hear("extended", watch);
hear("wanted-more", extend);
watch();

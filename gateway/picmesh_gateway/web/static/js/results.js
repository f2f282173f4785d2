// Keeps the list of hits in step with the URL.

import { changed, go, parameter } from "./address.js";
import { $, $$, during, emit, hear, isPlain, on } from "./dom.js";
import { justify } from "./justify.js";
import { announce } from "./messages.js";
import { latestOnly, part } from "./server.js";

const KEPT_LISTS = 8;

const searchUrl = () => changed({ picture: "" }).href;
const nextSignal = latestOnly();
/** Lists that were left, by URL, so that Back returns to the same place in one. */
const kept = new Map();
let shown = searchUrl();

export const layOut = () => $$(".grid").forEach(justify);

function keep() {
  kept.delete(shown);
  kept.set(shown, { node: $("#results"), title: document.title, top: scrollY });
  if (kept.size > KEPT_LISTS) kept.delete(kept.keys().next().value);
}

/** Put a list in place. With `stay`, the view and the focus do not move, and the tiles glide. */
function show({ node, title, top = 0 }, stay) {
  const tiles = $$(".tile");
  const focused = tiles.findIndex((tile) => tile.contains(document.activeElement));
  const hadFocus = $("#results").contains(document.activeElement);
  const near = stay
    ? tiles.filter((tile) => Math.abs(tile.offsetTop - scrollY) < 2 * innerHeight)
    : [];
  const before = new Map(near.map((tile) => [tile.dataset.id, tile.getBoundingClientRect()]));
  const position = scrollY;

  $("#results").replaceWith(node);
  document.title = title;
  layOut();
  const reachable = position <= document.documentElement.scrollHeight - innerHeight;
  scrollTo(0, stay && reachable ? position : top);
  if (hadFocus)
    ((stay && $$(".tile > a")[focused]) || $("#content")).focus({ preventScroll: true });
  if (stay) glide(before);
  announce($("[data-problem]")?.textContent ?? $("#results h1").textContent.trim());
  emit("results", { stay });
}

function glide(before) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const places = $$(".tile").map((tile) => [
    tile,
    before.get(tile.dataset.id),
    tile.getBoundingClientRect(),
  ]);
  for (const [tile, from, to] of places) {
    const start = from ? { translate: `${from.x - to.x}px ${from.y - to.y}px` } : { opacity: 0 };
    tile.animate([{ ...start, offset: 0 }], { duration: 280, easing: "ease-out" });
  }
}

async function load(stay, earlier) {
  const url = searchUrl();
  const signal = nextSignal();
  const list = earlier ?? (await during($("#results"), part(url, "#results", { signal })));
  keep();
  shown = url;
  show(list, stay);
}

/** The library has changed, so every list is out of date. */
export async function reload() {
  await load(true);
  kept.clear();
}

hear("address", (how) => {
  const isSame = searchUrl() === shown;
  if (isSame && !$("#results[aria-busy]") && (how.traversed || how.viewing)) return;
  $("#q").value = parameter("q");
  return load(how.stay, how.traversed ? kept.get(searchUrl()) : null);
});
hear("edited", () => kept.clear());
hear("removed", (id) => {
  kept.clear();
  $(`.tile[data-id="${id}"]`)?.remove();
  layOut();
});

on("click", "a[href='/'], a[href^='/?']", (link, event) => {
  if (!isPlain(event) || link.rel === "next" || link.id === "leave") return;
  event.preventDefault();
  go(link.href, { stay: "stay" in link.dataset });
});

history.scrollRestoration = "manual";
let width;
new ResizeObserver(([{ contentRect }]) => {
  // Not at once: a new height would call this observer again before the frame is drawn.
  if (contentRect.width !== width) requestAnimationFrame(layOut);
  width = contentRect.width;
}).observe($("#content"));
layOut();

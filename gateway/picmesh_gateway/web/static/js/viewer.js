// Shows the picture that the URL names in a dialog, over whichever page is open.

import { changed, go, parameter } from "./address.js";
import { $, $$, during, element, emit, hear, isPlain, on } from "./dom.js";
import { openViewer, shortcut } from "./keys.js";
import { Problem, latestOnly, part } from "./server.js";

const dialog = $("#viewer");
const nextSignal = latestOnly();
let wanted = "";
/** Why each picture matched, in the order to step through. Marks made meanwhile only add to it. */
const sequence = new Map();

const listed = () => $$("#content [data-id]");

function neighbour(step) {
  const ids = [...sequence.keys()];
  return sequence.has(wanted) ? ids[ids.indexOf(wanted) + step] : undefined;
}

/** Opening adds one entry to the history, and moving on replaces it, so that Back closes. */
function view(id) {
  const state = dialog.open ? history.state : { opened: true };
  go(changed({ picture: id }), { replace: dialog.open, state, viewing: true });
}

function leave() {
  if (history.state?.opened) history.back();
  else go(changed({ picture: "" }), { replace: true, viewing: true });
}

function step(by) {
  if (neighbour(by)) view(neighbour(by));
}

/** What only the list knows: why the picture is in it, and what comes before and after. */
function relate() {
  if (!dialog.open) return;
  for (const { dataset } of listed()) sequence.set(dataset.id, dataset.why);
  const why = JSON.parse(sequence.get(wanted) ?? "[]");
  $("#why ul").replaceChildren(...why.map((reason) => element("li", {}, reason)));
  $("#why").hidden = !why.length;
  for (const button of $$("[data-step]")) button.hidden = !neighbour(Number(button.dataset.step));
  if (!neighbour(5)) emit("wanted-more");
}

function close(id) {
  dialog.close();
  $(".viewer", dialog).replaceChildren();
  sequence.clear();
  listed()
    .find((entry) => entry.dataset.id === id)
    ?.querySelector("a")
    .focus();
}

async function follow() {
  const [before, id] = [wanted, parameter("picture")];
  if (id === before) return;
  wanted = id;
  const signal = nextSignal();
  if (!id) return close(before);
  try {
    const { node } = await during(
      dialog,
      part(`/images/${encodeURIComponent(id)}`, ".viewer", { signal }),
    );
    const focused = dialog.open && document.activeElement.dataset.step;
    $(".viewer", dialog).replaceWith(node);
    dialog.setAttribute("aria-label", $("h1", node).textContent);
    if (!dialog.open) dialog.showModal();
    relate();
    node.tabIndex = -1;
    ($(`[data-step="${focused}"]:not([hidden])`) ?? node).focus();
    emit("viewing", node);
  } catch (error) {
    if (error instanceof Problem) go(changed({ picture: "" }), { replace: true, viewing: true });
    throw error;
  }
}

on("click", "a[data-view]", (link, event) => {
  if (!isPlain(event)) return;
  event.preventDefault();
  view(link.pathname.split("/").at(-1));
});
on("click", "#leave", (_, event) => {
  event.preventDefault();
  leave();
});
// Esc closes the dialog by itself.
dialog.addEventListener("close", () => wanted && !dialog.open && leave());
on("click", "[data-step]", (button) => step(Number(button.dataset.step)));
shortcut(["ArrowLeft", "ArrowRight"], openViewer, (key) => step(key === "ArrowLeft" ? -1 : 1));
hear("swiped", step);
hear("address", follow);
hear("results", ({ stay }) => {
  if (!stay) sequence.clear();
  relate();
});
hear("extended", relate);
follow();

// Selecting hits, to download them or their table. A selection lasts from one search to the next.

import { $, $$, hear, isPlain, on, press } from "./dom.js";
import { focusedTile, openViewer, shortcut } from "./keys.js";

const bar = $("#selection");
const selected = new Set();
let anchor;

function reflect() {
  for (const tile of $$(".tile")) press($(".select", tile), selected.has(tile.dataset.id));
  $("#content").classList.toggle("selecting", selected.size > 0);
  bar.hidden = !selected.size;
  bar.elements.ids.value = [...selected].join();
  $("strong", bar).textContent = `${selected.size.toLocaleString("en")} selected`;
}

/** With `range`, all from the tile that was last chosen to this one. */
function toggle(tile, range) {
  const ids = $$(".tile").map((each) => each.dataset.id);
  const { id } = tile.dataset;
  const ends = [range && ids.includes(anchor) ? anchor : id, id].map((end) => ids.indexOf(end));
  const change = selected.has(id) ? "delete" : "add";
  for (const each of ids.slice(Math.min(...ends), Math.max(...ends) + 1)) selected[change](each);
  anchor = id;
  reflect();
}

function clear() {
  if (bar.contains(document.activeElement)) $("#content").focus({ preventScroll: true });
  selected.clear();
  reflect();
}

on("click", ".tile .select", (button, event) => toggle(button.closest(".tile"), event.shiftKey));
// While selecting, a click on a picture selects it. Enter, which has no `detail`, still opens it.
const selectInstead = (link, event) => {
  if (!event.detail || !(isPlain(event) || event.shiftKey)) return;
  event.preventDefault();
  toggle(link.closest(".tile"), event.shiftKey);
};
on("click", ".selecting .tile > a", selectInstead, { capture: true });
on("click", "#select-none", clear);
on("click", "#select-all", () => {
  for (const tile of $$(".tile")) selected.add(tile.dataset.id);
  reflect();
});
shortcut(["x", "X"], focusedTile, (key) => toggle(focusedTile(), key === "X"));
shortcut(["Escape"], () => selected.size && !openViewer(), clear);
hear("results", reflect);
hear("extended", reflect);
hear("removed", (id) => selected.delete(id) && reflect());

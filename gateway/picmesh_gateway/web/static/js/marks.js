// More and less like this. Marks live in the URL, in the order they were made.

import { changed, go, parameter } from "./address.js";
import { $$, hear, on, press } from "./dom.js";
import { focusedTile, openViewer, shortcut } from "./keys.js";

const marks = () => parameter("marks").split(",").filter(Boolean);
const idOf = (button) => button.closest("[data-id]").dataset.id;
const markOf = (button) => (button.dataset.mark === "less" ? "-" : "") + idOf(button);

function reflect() {
  const made = new Set(marks());
  for (const button of $$("[data-mark]")) {
    button.hidden = false;
    press(button, made.has(markOf(button)));
  }
}

function set(made) {
  go(changed({ marks: made.join(), offset: "" }), { stay: true });
  reflect();
}

function toggle(button) {
  const others = marks().filter((mark) => mark.replace("-", "") !== idOf(button));
  set(marks().includes(markOf(button)) ? others : [...others, markOf(button)]);
}

const undo = () => set(marks().slice(0, -1));

on("click", "[data-mark]", toggle);
on("click", "#undo", undo);
shortcut(["u"], () => marks().length, undo);
for (const [kind, keys] of Object.entries({ more: ["+", "="], less: ["-"] })) {
  const button = () => (openViewer() ?? focusedTile())?.querySelector(`[data-mark="${kind}"]`);
  shortcut(keys, button, () => toggle(button()));
}
hear("results", reflect);
hear("viewing", reflect);

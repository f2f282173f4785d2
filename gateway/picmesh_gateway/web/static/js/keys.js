// Keyboard shortcuts. Those of a single character can be switched off in the help.

import { $, on } from "./dom.js";

const singleKeys = $("#single-keys");
singleKeys.checked = localStorage.singleKeys !== "off";
on("change", "#single-keys", () => (localStorage.singleKeys = singleKeys.checked ? "on" : "off"));

export const isTyping = (target) => Boolean(target.closest?.("input, textarea, select"));

/** Run `act(key)` for any of `keys`, if `applies()`. */
export function shortcut(keys, applies, act) {
  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (!keys.includes(key) || event.defaultPrevented || isTyping(target)) return;
    if (event.ctrlKey || event.metaKey || event.altKey || $("dialog.card[open]")) return;
    if ((key.length === 1 && !singleKeys.checked) || !applies()) return;
    event.preventDefault();
    act(key);
  });
}

export const openViewer = () => $("#viewer[open] .viewer, main > .viewer");
export const focusedTile = () => document.activeElement.closest(".tile");

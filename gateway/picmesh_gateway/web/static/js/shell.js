// The top bar's theme switch and help, and the sort menu.

import { $, $$, on } from "./dom.js";
import { openViewer, shortcut } from "./keys.js";

on("click", "#theme", () => {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const wanted = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  // Choosing the system's theme goes back to following the system.
  root.dataset.theme = wanted === system ? "" : wanted;
  // A cookie, so that the server's next page has the right colours from its first paint.
  document.cookie = `picmesh_theme=${root.dataset.theme}; path=/; max-age=31536000; samesite=lax`;
});

const showHelp = () => $("#help").showModal();
on("click", "#ask-help, [data-help]", showHelp);
shortcut(["?"], () => true, showHelp);
shortcut(
  ["/"],
  () => !openViewer(),
  () => $("#q").select(),
);

on("click", "html", (_, event) => {
  for (const menu of $$(".menu[open]")) menu.open = menu.contains(event.target);
});
shortcut(
  ["Escape"],
  () => $(".menu[open]"),
  () => {
    $(".menu[open] summary").focus();
    $(".menu[open]").open = false;
  },
);

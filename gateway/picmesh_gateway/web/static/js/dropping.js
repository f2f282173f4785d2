// Files dragged over the window: one half searches by a picture, and the other uploads.

import { $, $$, on } from "./dom.js";
import { searchBy } from "./example.js";
import { upload } from "./uploading.js";

const sheet = $("#drop");
const hasFiles = (event) => event.dataTransfer.types.includes("Files");

on("dragenter", "html", (_, event) => {
  if (hasFiles(event) && !$("dialog[open]")) sheet.hidden = false;
});
on("dragover", "html", (_, event) => {
  if (!hasFiles(event)) return;
  event.preventDefault(); // or the browser would leave the page for the file
  for (const zone of $$("[data-drop]")) zone.classList.toggle("over", zone === event.target);
});
on("dragleave", "#drop", (_, event) => (sheet.hidden = !sheet.contains(event.relatedTarget)));
on("drop", "html", (_, event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  sheet.hidden = true;
  const files = [...event.dataTransfer.files];
  return event.target.dataset.drop === "upload" ? upload(files) : searchBy(files[0]);
});

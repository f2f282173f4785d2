// Searching by a picture of the user's own. The server answers with a URL that holds its vector.

import { go, parameter } from "./address.js";
import { $, during, element, hear, on } from "./dom.js";
import { part } from "./server.js";

const THUMBNAIL = 96;

// The picture is not kept on the server, so its thumbnail is kept in this tab.
const keyOf = (example) => `example ${example.slice(0, 32)}`;

async function thumbnail(file) {
  const bitmap = await createImageBitmap(file, { resizeWidth: THUMBNAIL, resizeQuality: "high" });
  const canvas = element("canvas", { width: bitmap.width, height: bitmap.height });
  canvas.getContext("2d").drawImage(bitmap, 0, 0);
  return canvas.toDataURL("image/webp");
}

export async function searchBy(file) {
  const body = new FormData();
  body.set("file", file);
  const { url } = await during(document.body, part("/", "#results", { method: "POST", body }));
  try {
    sessionStorage[keyOf(new URL(url).searchParams.get("example"))] = await thumbnail(file);
  } catch {
    // The server reads more formats than the browser does. The chip keeps its icon.
  }
  go(url);
}

function showThumbnail() {
  const src = sessionStorage[keyOf(parameter("example"))];
  if (src) $("#example")?.replaceChildren(element("img", { src, alt: "" }));
}

on("click", "#by-picture", () => $("#example-file").click());
on("change", "#example-file", (input) => {
  const [file] = input.files;
  input.value = "";
  return file && searchBy(file);
});
on("paste", "html", (_, event) => {
  const [file] = event.clipboardData.files;
  // Office programs copy text together with a picture of it.
  const isText =
    event.clipboardData.types.includes("text/plain") && event.target.matches("input, textarea");
  if (!file || isText) return;
  event.preventDefault();
  return searchBy(file);
});
hear("results", showThumbnail);
showThumbnail();

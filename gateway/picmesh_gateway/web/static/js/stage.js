// The picture in its view: its size, its sharper rendition, its overlays and the details panel.

import { $, $$, hear, isPressed, on, press } from "./dom.js";
import { openViewer, shortcut } from "./keys.js";
import { sleep } from "./server.js";

const MOST_ENLARGEMENT = 3;

// These last from one picture to the next.
const overlays = new Set();
let showsDetails = true;

function reflect() {
  for (const button of $$("[data-switch]")) press(button, overlays.has(button.dataset.switch));
  for (const layer of $$("[data-layer]"))
    layer.classList.toggle("on", overlays.has(layer.dataset.layer));
  $(".details").hidden = !showsDetails;
  press($("#show-details"), showsDetails);
}

/** A rendition is made on demand, so it is asked for only if the user lingers and it would help. */
async function sharpen(image) {
  await sleep(0.3);
  const useful = Math.min(
    image.getAttribute("width"),
    image.getBoundingClientRect().width * devicePixelRatio,
  );
  if (!image.dataset.large || useful <= image.naturalWidth) return;
  const large = Object.assign(new Image(), { src: image.dataset.large });
  large.onload = () => (image.src = large.src); // if it cannot be made, the preview stays
  delete image.dataset.large;
}

function arrange(viewer) {
  reflect();
  const image = $(".frame img", viewer);
  if (!image) return;
  const [width, height] = ["width", "height"].map((side) => Number(image.getAttribute(side)));
  image.parentElement.style.setProperty("--ratio", width / height);
  image.parentElement.style.setProperty("--widest", `${MOST_ENLARGEMENT * width}px`);
  if (image.complete) sharpen(image);
  else image.onload = () => sharpen(image);
}

on("click", "[data-switch]", (button) => {
  overlays[isPressed(button) ? "delete" : "add"](button.dataset.switch);
  reflect();
});
on("click", "#show-details", () => {
  showsDetails = !showsDetails;
  reflect();
});
shortcut([..."123456789"], openViewer, (digit) => $$("[data-switch]")[digit - 1]?.click());
shortcut(["i"], openViewer, () => $("#show-details").click());
shortcut(["s"], openViewer, () => $("#similar")?.click());
hear("viewing", arrange);
hear("zoomed", sharpen);
if (openViewer()) arrange(openViewer());

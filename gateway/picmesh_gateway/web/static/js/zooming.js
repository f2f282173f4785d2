// The wheel zooms into the picture. While it is enlarged, moving the mouse moves about in it.

import { $, emit, on } from "./dom.js";
import { openViewer, shortcut } from "./keys.js";

const MOST = 8;
const STEP = 2.5;

const zoomOf = (frame) => Number(frame.style.scale || 1);

function zoom(frame, wanted) {
  frame.style.scale = Math.min(Math.max(wanted, 1), MOST);
  emit("zoomed", $("img", frame));
}

/** What was under the pointer before zooming stays under it, so every part can be reached. */
function aim(frame, event) {
  const space = frame.parentElement.getBoundingClientRect();
  const share = (at, length) => `${100 * Math.min(Math.max(at / length, 0), 1)}%`;
  const across = share(event.x - space.x - frame.offsetLeft, frame.offsetWidth);
  frame.style.transformOrigin = `${across} ${share(event.y - space.y - frame.offsetTop, frame.offsetHeight)}`;
}

const toggle = (frame) => zoom(frame, zoomOf(frame) > 1 ? 1 : STEP);

on("pointermove", ".frame", (frame, event) => event.buttons || aim(frame, event));
on("dblclick", ".frame", toggle);
on("wheel", ".frame", (frame, event) => {
  // A trackpad's pinch comes with ctrlKey, and in a narrow window the wheel scrolls to the details.
  const viewer = openViewer();
  if (event.ctrlKey || viewer.scrollHeight > viewer.clientHeight) return;
  zoom(frame, zoomOf(frame) * Math.exp(-event.deltaY / 400));
});
shortcut(
  ["z"],
  () => $(".frame"),
  () => toggle($(".frame")),
);

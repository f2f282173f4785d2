// On the picture: drag a box to search by that part, or swipe to the next one.

import { go } from "./address.js";
import { $, emit, isPressed, on, press } from "./dom.js";
import { toast } from "./messages.js";

const LEAST_BOX = 12; // pixels: anything smaller was meant as a click
const LEAST_SWIPE = 50;

/** Light up [x, y, width, height], in fractions of the picture, or with no box nothing. */
function outline(box) {
  const shown = $(".frame .box");
  if (!shown) return;
  shown.hidden = !box;
  const [left, top, width, height] = (box ?? []).map((side) => `${100 * side}%`);
  if (box) Object.assign(shown.style, { left, top, width, height });
}

/** Follow the pointer that has just gone down. `end` gets its last event, unless it is cancelled. */
function track(target, down, move, end) {
  const tracking = new AbortController();
  const listen = (type, handle) =>
    target.addEventListener(type, handle, { signal: tracking.signal });
  target.setPointerCapture(down.pointerId);
  listen("pointermove", move);
  listen("pointerup", end);
  listen("lostpointercapture", () => {
    tracking.abort();
    outline(null);
  });
}

function drawBox(frame, down) {
  const bounds = frame.getBoundingClientRect();
  const within = (value) => Math.min(Math.max(value, 0), 1);
  const at = (event) =>
    [(event.x - bounds.x) / bounds.width, (event.y - bounds.y) / bounds.height].map(within);
  const boxTo = (event) => {
    const [[x0, y0], [x1, y1]] = [at(down), at(event)];
    return [Math.min(x0, x1), Math.min(y0, y1), Math.abs(x1 - x0), Math.abs(y1 - y0)];
  };
  track(
    frame,
    down,
    (event) => outline(boxTo(event)),
    (event) => {
      const box = boxTo(event);
      if (Math.min(box[2] * bounds.width, box[3] * bounds.height) < LEAST_BOX) return;
      go(`/?q=like:${frame.closest(".viewer").dataset.id}@${box.map((side) => side.toFixed(3))}`);
    },
  );
}

function swipe(space, down) {
  track(space, down, null, (up) => {
    if (Math.abs(up.x - down.x) > LEAST_SWIPE) emit("swiped", Math.sign(down.x - up.x));
  });
}

on("pointerdown", ".space", (space, down) => {
  if (down.button || !down.isPrimary || down.target.closest("button")) return;
  const frame = down.target.closest(".frame[data-parts]");
  // A finger also scrolls and swipes, so it draws only when asked to.
  if (frame && (down.pointerType === "mouse" || isPressed($("#part")))) drawBox(frame, down);
  else if (down.pointerType !== "mouse") swipe(space, down);
});

on("click", "#part", (button) => {
  press(button, !isPressed(button));
  if (isPressed(button)) toast("Drag a box over the part to search by.");
});

for (const type of ["pointerover", "focusin"]) {
  on(type, "[data-box]", (row) => outline(row.dataset.box.split(",")));
}
for (const type of ["pointerout", "focusout"]) on(type, "[data-box]", () => outline(null));

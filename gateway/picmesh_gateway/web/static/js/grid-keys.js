// Moving about the grid with the arrow keys.

import { go } from "./address.js";
import { $, $$ } from "./dom.js";
import { focusedTile, openViewer, shortcut } from "./keys.js";

/** The tile that is most nearly straight above or below, in the next row that way. */
function across(tiles, from, step) {
  const middle = (tile) => tile.offsetLeft + tile.offsetWidth / 2;
  const distance = (tile) => Math.abs(middle(tile) - middle(from));
  const onward =
    step > 0 ? tiles.slice(tiles.indexOf(from)) : tiles.slice(0, tiles.indexOf(from)).reverse();
  const top = onward.find((tile) => tile.offsetTop !== from.offsetTop)?.offsetTop;
  return onward
    .filter((tile) => tile.offsetTop === top)
    .sort((a, b) => distance(a) - distance(b))[0];
}

function move(key) {
  const [tiles, from] = [$$(".tile"), focusedTile()];
  const step = key === "ArrowRight" || key === "ArrowDown" ? 1 : -1;
  const sideways = key === "ArrowRight" || key === "ArrowLeft";
  const to = !from
    ? tiles.find((tile) => tile.offsetTop > scrollY)
    : sideways
      ? tiles[tiles.indexOf(from) + step]
      : across(tiles, from, step);
  if (!to) return;
  $("a", to).focus({ preventScroll: true });
  to.scrollIntoView({ block: "nearest" });
}

// Up and down scroll the page as usual, until a tile has the focus.
shortcut(["ArrowLeft", "ArrowRight"], () => !openViewer(), move);
shortcut(["ArrowUp", "ArrowDown"], focusedTile, move);
shortcut(
  ["s"],
  () => focusedTile() && $("#by-picture"),
  () => go(`/?q=like:${focusedTile().dataset.id}`),
);

// Lays tiles out in rows that fill the width, in order, each row near one height.

import { $ } from "./dom.js";

// Strips and towers are cropped to these shapes, so that one picture cannot ruin its row.
const NARROWEST = 0.62;
const WIDEST = 3.2;

/** The [width, height] of each of `ratios`. A row ends where its height is nearest to `target`. */
export function sizes(ratios, width, target, gap) {
  const heightOf = (row) => (width - gap * (row.length - 1)) / row.reduce((a, b) => a + b);
  const misfit = (row) => Math.abs(Math.log(heightOf(row) / target));
  const rows = [[]];
  for (const ratio of ratios) {
    const row = rows.at(-1);
    if (row.length && misfit([...row, ratio]) > misfit(row)) rows.push([ratio]);
    else row.push(ratio);
  }
  return rows.flatMap((row) => {
    const full = row.length && heightOf(row);
    const height = row === rows.at(-1) && full > 1.25 * target ? target : full;
    return row.map((ratio) => [ratio * height, height]);
  });
}

function ratioOf(tile) {
  const image = $("img", tile);
  const ratio = image.getAttribute("width") / image.getAttribute("height") || 1;
  return Math.min(Math.max(ratio, NARROWEST), WIDEST);
}

export function justify(grid) {
  const style = getComputedStyle(grid);
  const tiles = [...grid.children];
  // A little short of the width, or rounding could push a row's last tile into the next.
  const width = grid.getBoundingClientRect().width - 0.5;
  const target = Number(style.getPropertyValue("--row"));
  sizes(tiles.map(ratioOf), width, target, parseFloat(style.columnGap)).forEach(([w, h], index) => {
    Object.assign(tiles[index].style, { width: `${w}px`, height: `${h}px` });
  });
}

// The counts beside the grid. A facet that is not a leading one is counted when it is opened.

import { changed } from "./address.js";
import { $, $$, element, hear, on, swap } from "./dom.js";
import { Problem, latestOnly, part } from "./server.js";

const MOST_OPEN = 16;
const nextSignal = latestOnly();

const names = (selector) => $$(`#facets > ${selector}`).map((facet) => facet.dataset.name);

async function count() {
  const signal = nextSignal();
  const url = changed({ picture: "", offset: "" });
  url.pathname = "/facets";
  for (const name of names("[open]:not([data-leading])").slice(0, MOST_OPEN)) {
    url.searchParams.append("opened", name);
  }
  try {
    const { node } = await part(url, "#facets", { signal });
    // The user may have opened or closed some meanwhile.
    const [open, closed] = [names("[open]"), names(":not([open])")];
    for (const facet of node.children) {
      facet.open =
        open.includes(facet.dataset.name) || (facet.open && !closed.includes(facet.dataset.name));
    }
    swap($("#facets"), node);
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    swap($("#facets"), element("div", { id: "facets" })); // the grid says what is wrong
  }
}

on("click", "#facets > :not([data-counted], [open]) > summary", () => setTimeout(count));
on("click", "#filters:popover-open a", () => $("#filters").hidePopover());
hear("results", count);
count();

// The status page: figures that keep themselves up to date, retrying and teaching.

import "./base.js";
import { $, $$, during, on, swap } from "../dom.js";
import { counted, toast } from "../messages.js";
import { api, part, sleep } from "../server.js";

const SECONDS = 2;

/** Replace only the sections that have changed, so that the others keep their scroll and selection. */
async function update() {
  const { node } = await part("/status/figures", "#figures");
  const [old, fresh] = [$$("#figures > *"), [...node.children]];
  const ids = (sections) => sections.map((section) => section.id).join();
  if (ids(old) !== ids(fresh)) return swap($("#figures"), node);
  fresh.forEach((section, index) => {
    if (section.innerHTML === old[index].innerHTML) return;
    const { scrollLeft, scrollTop } = $(".scroller", old[index]) ?? {};
    swap(old[index], section);
    $(".scroller", section)?.scrollTo(scrollLeft, scrollTop);
  });
}

async function follow() {
  for (;;) {
    await sleep(SECONDS);
    if (document.hidden) continue;
    const problem = await update().catch((error) => error.message);
    $("#stale").hidden = !problem;
    if (problem) $("#stale").textContent = `These figures are out of date. ${problem}`;
  }
}

function lesson({ examples, measure, held_out: heldOut, before, after }) {
  const learnt = `Learnt from ${counted(examples, "picture")}. The library is being updated.`;
  if (after === null) return learnt;
  const change = `${before === null ? "" : `${before.toFixed(2)} before, `}${after.toFixed(2)} now`;
  return `${learnt} Its ${measure} on ${heldOut} held out: ${change}.`;
}

on("click", "#retry", async (button) => {
  const { retried } = await during(button, api("/retry", { method: "POST" }));
  toast(`Trying ${counted(retried, "task")} again.`);
});

on("click", "[data-teach]", async (button) => {
  const output = $("output", button.closest("li"));
  Object.assign(output, { className: "", value: "Learning…" });
  try {
    output.value = lesson(
      await during(button, api(`/teach/${button.dataset.teach}`, { method: "POST" })),
    );
  } catch (error) {
    Object.assign(output, { className: "bad", value: error.message });
  }
});

follow();

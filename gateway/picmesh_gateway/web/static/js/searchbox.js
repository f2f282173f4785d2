// The search box: a combobox whose options finish the query's last term.

import { changed, go, parameter } from "./address.js";
import { $, element, on } from "./dom.js";
import { counted } from "./messages.js";
import { api, latestOnly, sleep } from "./server.js";

const input = $("#q");
const list = $("#suggestions");
const nextSignal = latestOnly();
let suggestions = [];
let active = -1;

function offer(found) {
  suggestions = found;
  list.replaceChildren(
    ...found.map(({ term, help, count }, index) =>
      element(
        "li",
        { id: `suggestion-${index}`, role: "option" },
        element("span", {}, term),
        element("small", {}, count === null ? help : counted(count, "picture")),
      ),
    ),
  );
  list.hidden = !found.length;
  input.setAttribute("aria-expanded", !list.hidden);
  activate(-1);
}

function activate(index) {
  active = index;
  [...list.children].forEach((option, at) => option.setAttribute("aria-selected", at === index));
  input.setAttribute("aria-activedescendant", list.children[index]?.id ?? "");
  list.children[index]?.scrollIntoView({ block: "nearest" });
}

function close() {
  nextSignal();
  offer([]);
}

async function suggest() {
  const signal = nextSignal();
  activate(-1);
  await sleep(0.08); // for the next key
  const asked = new URLSearchParams({ q: input.value, limit: 60 });
  // Searching works without suggestions, so their failure is not worth a message.
  const found = await api(`/suggestions?${asked}`, { signal }).catch(() => []);
  if (!signal.aborted) offer(found);
}

function accept({ q }) {
  input.value = q;
  if (q.endsWith(":")) suggest();
  else input.form.requestSubmit();
}

on("input", "#q", () => (/\s$/.test(input.value) ? close() : suggest()));
on("click", "#q", () => input.value || suggest());
on("focusout", "#q", close);
on("mousedown", "#suggestions", (_, event) => event.preventDefault()); // the focus stays in the box
on("click", "#suggestions li", (option) => accept(suggestions[[...list.children].indexOf(option)]));

on("keydown", "#q", (_, event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = suggestions.length + 1; // and what was typed
  if (event.isComposing) return;
  if (step && list.hidden) suggest();
  else if (step) activate(((active + 1 + step + stops) % stops) - 1);
  else if (event.key === "Enter" && active >= 0) accept(suggestions[active]);
  else if (event.key === "Escape" && !list.hidden) close();
  else if (event.key === "Escape") $(".tile a")?.focus();
  else return;
  event.preventDefault();
});

on("submit", "#search", (_, event) => {
  close();
  if (!$("#results")) return;
  event.preventDefault();
  if (matchMedia("(hover: none)").matches) input.blur(); // or the phone's keyboard hides the hits
  const q = input.value.trim();
  // Marks belong to a search: they last while it is narrowed, and go when another is typed.
  const narrows = q.startsWith(parameter("q")) && (parameter("q") || parameter("example"));
  go(changed({ q, offset: "", marks: narrows && parameter("marks") }));
});

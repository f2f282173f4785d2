// Passing messages. A `Problem` that nothing catches is shown here.

import { $, element } from "./dom.js";
import { Problem } from "./server.js";

export function toast(text, { bad = false } = {}) {
  const message = element("p", { className: bad ? "bad" : "" }, text);
  // While a dialog is open, the rest of the page is neither seen nor read aloud.
  ($("#viewer[open] .toasts") ?? $("#toasts")).replaceChildren(message);
  setTimeout(() => message.remove(), bad ? 10_000 : 4000);
}

/** For screen readers only. */
export function announce(text) {
  $("#announcer").textContent = text;
}

export const counted = (number, noun) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

function explain(event, error) {
  if (error instanceof Problem) toast(error.message, { bad: true });
  if (error instanceof Problem || error?.name === "AbortError") event.preventDefault();
}

addEventListener("error", (event) => explain(event, event.error));
addEventListener("unhandledrejection", (event) => explain(event, event.reason));

// The URL is the page's state. Whatever changes the state goes there, and the views follow.

import { emit } from "./dom.js";

export const parameter = (name) => new URLSearchParams(location.search).get(name) ?? "";

/** This page's URL with some parameters changed. An empty value drops one. */
export function changed(parameters) {
  const url = new URL(location.pathname + location.search, location.origin);
  for (const [name, value] of Object.entries(parameters)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  url.search = url.search.replace(/%3A|%2C|%40/g, decodeURIComponent);
  return url;
}

/** `how` may hold `replace`, the entry's `state`, and hints for those who hear "address". */
export function go(url, how = {}) {
  const target = new URL(url, location.href);
  if (target.pathname !== location.pathname) return location.assign(target);
  const replace = how.replace || target.href === location.href;
  history[replace ? "replaceState" : "pushState"](how.state ?? null, "", target);
  emit("address", how);
}

addEventListener("popstate", () => emit("address", { traversed: true }));

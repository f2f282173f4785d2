// Asking the server: JSON from the API, and pages from which to take parts.

import { $ } from "./dom.js";

/** Its message is meant for the user. */
export class Problem extends Error {
  constructor(message, response) {
    super(message);
    this.response = response;
  }
}

export const sleep = (seconds) => new Promise((wake) => setTimeout(wake, 1000 * seconds));

/** Gives a signal for each new request, and with it aborts the one before. */
export function latestOnly() {
  let controller;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return controller.signal;
  };
}

async function ask(url, options) {
  const response = await fetch(url, options).catch((error) => {
    if (error.name === "AbortError") throw error;
    throw new Problem(
      "The server cannot be reached. Check that picmesh is running, and try again.",
    );
  });
  if (response.status === 401) {
    location.assign(
      `/sign-in?${new URLSearchParams({ next: location.pathname + location.search })}`,
    );
    throw new Problem("Sign in again.", response);
  }
  return response;
}

async function refusal(response) {
  const { detail } = await response.json().catch(() => ({}));
  return new Problem(detail ?? `The server answered ${response.status}. Try again.`, response);
}

export async function api(path, { json, ...options } = {}) {
  const body = json && {
    body: JSON.stringify(json),
    headers: { "content-type": "application/json" },
  };
  const response = await ask(`/api/v1${path}`, { ...options, ...body });
  if (!response.ok) throw await refusal(response);
  return response.status === 204 ? null : response.json();
}

/** One element of a page, with that page's title and, after redirects, its URL. */
export async function part(url, selector, options) {
  const response = await ask(url, options);
  if (!response.headers.get("content-type")?.startsWith("text/html")) throw await refusal(response);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  options?.signal?.throwIfAborted();
  const node = $(selector, page);
  if (!node) throw new Problem($("[data-problem]", page)?.textContent ?? "Try again.", response);
  return { node: document.adoptNode(node), title: page.title, url: response.url };
}

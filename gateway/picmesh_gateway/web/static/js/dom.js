// Small helpers for the document. Text is only ever inserted as text.

export const $ = (selector, root = document) => root.querySelector(selector);
export const $$ = (selector, root = document) => [...root.querySelectorAll(selector)];

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Handle an event on whatever matches `selector`, now or after parts of the page are replaced. */
export function on(type, selector, handle, options) {
  const listener = (event) => {
    const target = event.target.closest?.(selector);
    if (target) Promise.resolve(handle(target, event)).catch(reportError);
  };
  document.addEventListener(type, listener, options);
}

/** A click that asks for no new tab or window. */
export const isPlain = (event) =>
  !(event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);

export const isPressed = (button) => button.getAttribute("aria-pressed") === "true";
export const press = (button, pressed) => button.setAttribute("aria-pressed", pressed);

/** Replace an element. If it held the focus, its namesake in the new one gets it. */
export function swap(old, fresh) {
  const focused = old.contains(document.activeElement) && document.activeElement;
  old.replaceWith(fresh);
  if (!focused) return;
  const namesake = focused.id && document.getElementById(focused.id);
  if (!namesake) fresh.tabIndex = -1;
  (namesake || fresh).focus({ preventScroll: true });
}

const latestWork = new WeakMap();

/** Show an element as busy until `work`, or any that takes over from it, is done. */
export async function during(busy, work) {
  latestWork.set(busy, work);
  busy.setAttribute("aria-busy", "true");
  try {
    return await work;
  } finally {
    if (latestWork.get(busy) === work) busy.removeAttribute("aria-busy");
  }
}

/** Modules tell each other of changes by these, and so need not know who cares. */
export const emit = (name, detail) => document.dispatchEvent(new CustomEvent(name, { detail }));
export const hear = (name, handle) =>
  document.addEventListener(name, (event) => handle(event.detail));

// While pictures are being indexed, says so above the grid and shows them as they come.

import { $, $$, hear } from "./dom.js";
import { openViewer } from "./keys.js";
import { counted } from "./messages.js";
import { reload } from "./results.js";
import { api } from "./server.js";

const BUSY_SECONDS = 2;
const IDLE_SECONDS = 20;

const notice = $("#progress");
let listed;
let timer;

/** Whether the list can change without taking anything from under the user. */
const isUndisturbed = () =>
  !(
    location.search ||
    scrollY ||
    openViewer() ||
    $("#results:focus-within, #results[aria-busy], .menu[open]")
  );

async function look() {
  const status = document.hidden ? null : await api("/status").catch(() => null);
  clearTimeout(timer);
  const isEmpty = !$$(".tile").length && !location.search;
  timer = setTimeout(look, 1000 * (status?.pending || isEmpty ? BUSY_SECONDS : IDLE_SECONDS));
  if (!status) return;

  const left = status.rate
    ? `, about ${counted(Math.ceil(status.seconds_left / 60), "minute")} left`
    : "";
  $("span", notice).textContent =
    `Indexing ${counted(status.pending, "picture")}${left}. You can search meanwhile.`;
  notice.hidden = !status.pending;

  // A picture is counted a moment before it can be found, so `pending` is watched too.
  const standing = `${status.images} ${status.pending}`;
  listed ??= isEmpty && status.images ? "" : standing;
  if (standing !== listed && isUndisturbed()) {
    listed = standing;
    await reload();
  }
}

hear("uploaded", look);
document.addEventListener("visibilitychange", look);
look();

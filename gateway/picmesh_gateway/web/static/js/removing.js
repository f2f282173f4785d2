// Removing a picture from the library, once the user has confirmed it.

import { $, during, emit, hear, on, swap } from "./dom.js";
import { toast } from "./messages.js";
import { api, part } from "./server.js";

function confirmed() {
  const dialog = $("#confirm");
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((answer) =>
    dialog.addEventListener("close", () => answer(dialog.returnValue), { once: true }),
  );
}

on("click", "[data-remove]", async (button) => {
  const { id } = button.closest("[data-id]").dataset;
  if (!(await confirmed())) return;
  await during(button, api(`/images/${id}`, { method: "DELETE" }));
  if ($("main > .viewer")) return location.replace("/");
  $("#viewer").close();
  emit("removed", id);
  toast("Removed from the library.");
});

hear("removed", async () => {
  if ($("#groups")) swap($("#groups"), (await part(location.href, "#groups")).node);
});

// Changing a picture from its view: its words, its keywords and its labels.

import { $, during, emit, on, swap } from "./dom.js";
import { toast } from "./messages.js";
import { api, part } from "./server.js";

let queue = Promise.resolve();

const split = (text) =>
  text
    .split(";")
    .map((each) => each.trim())
    .filter(Boolean);

/**
 * Make a change, then show the section that holds `control` as the server now has it.
 * Changes wait for each other, because each list of keywords is built on the one before.
 */
function save(control, change) {
  const viewer = control.closest(".viewer");
  const [path, section] = [`/images/${viewer.dataset.id}`, `#${control.closest("section").id}`];
  const saving = queue.then(async () => {
    await change(path);
    emit("edited");
    const { node } = await part(path, section);
    const [typed, input] = [$("#new-keyword", viewer), $("#new-keyword", node)];
    if (input) input.value = typed.value;
    swap($(section, viewer), node);
  });
  queue = saving.catch(() => {});
  return during(control, saving);
}

function changeKeywords(control, change) {
  return save(control, async (path) => {
    const keywords = [...new Set(change((await api(path)).keywords))];
    await api(path, { method: "PATCH", json: { keywords } });
  });
}

/** A form takes the place of what it edits. */
function showForm(form, shown) {
  form.hidden = !shown;
  form.previousElementSibling.hidden = shown;
  (shown ? form.elements[0] : $("button", form.previousElementSibling)).focus();
}

on("click", "#edit, [data-correct]", (button) =>
  showForm(button.closest(".shown").nextElementSibling, true),
);
on("reset", ".shown + form", (form) => showForm(form, false));
on("keydown", ".shown + form", (form, event) => {
  if (event.key !== "Escape") return;
  event.preventDefault(); // which keeps the view open
  form.reset();
});
on("submit", ".details form", (_, event) => event.preventDefault());

on("submit", "#edit-words", async (form, { submitter }) => {
  const fields = [...form.elements].filter((field) => "defaultValue" in field);
  // Only what was changed, so that the rest goes on following the picture's sources.
  const edits =
    submitter.name === "restore"
      ? fields.map(({ name }) => [name, null])
      : fields
          .filter((field) => field.value !== field.defaultValue)
          .map(({ name, value }) => [name, value]);
  await save(submitter, (path) => api(path, { method: "PATCH", json: Object.fromEntries(edits) }));
  toast("Saved.");
});

on("submit", "#add-keyword", (form) => {
  const added = split(form.elements.keyword.value);
  form.reset();
  return changeKeywords(form, (keywords) => [...keywords, ...added]);
});
on("click", "[data-add-keyword]", (button) =>
  changeKeywords(button, (keywords) => [...keywords, button.dataset.addKeyword]),
);
on("click", "[data-drop-keyword]", (button) =>
  changeKeywords(button, (keywords) =>
    keywords.filter((each) => each !== button.dataset.dropKeyword),
  ),
);

on("submit", "form[data-service]", async (form, { submitter }) => {
  const names = submitter.name === "withdraw" ? [] : split(form.elements.names.value);
  const json = { names, box: form.closest("li").dataset.box?.split(",").map(Number) };
  await save(submitter, (path) =>
    api(`${path}/corrections/${form.dataset.service}`, { method: "PUT", json }),
  );
  toast(names.length ? "Correction kept for the next teaching." : "Correction withdrawn.");
});

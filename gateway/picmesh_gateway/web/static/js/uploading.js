// Uploading pictures, one after another, with a card that shows how far it has come.

import { $, $$, element, emit, on } from "./dom.js";
import { counted } from "./messages.js";
import { Problem, api, sleep } from "./server.js";

const card = $("#uploads");
const list = $("ul", card);
let queue = Promise.resolve();
let [total, done] = [0, 0];

function report(note = "") {
  const refused = $$(".bad", list).length;
  const finished = `Added ${counted(done - refused, "picture")}${refused ? `, refused ${refused}` : ""}`;
  $("strong", card).textContent =
    note || (done < total ? `Uploading ${done + 1} of ${total}` : finished);
  Object.assign($("progress", card), { max: total, value: done });
  list.hidden = !done;
}

async function send(file) {
  const body = new FormData();
  body.set("file", file);
  try {
    const { id } = await api("/images", { method: "POST", body });
    const link = element("a", { href: `/images/${id}` }, file.name);
    link.dataset.view = "";
    list.append(element("li", {}, link));
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    if (error.response?.status === 429) {
      report("Waiting for indexing to catch up");
      await sleep(Number(error.response.headers.get("retry-after")));
      return send(file);
    }
    list.prepend(element("li", { className: "bad" }, `${file.name}: ${error.message}`));
  }
}

export function upload(files) {
  if (done === total) {
    [total, done] = [0, 0];
    list.replaceChildren();
  }
  total += files.length;
  card.hidden = !total;
  report();
  for (const file of files) {
    queue = queue.then(async () => {
      await send(file);
      done += 1;
      report();
      if (done === total) emit("uploaded");
    });
  }
}

on("click", "[data-upload]", () => $("#upload-files").click());
on("change", "#upload-files", (input) => {
  upload([...input.files]);
  input.value = "";
});
on("click", "#uploads button", () => (card.hidden = true));
addEventListener("beforeunload", (event) => done < total && event.preventDefault());

const example = document.getElementById("by-example");
example.addEventListener("change", () => example.submit());

const progress = document.getElementById("progress");

async function followProgress() {
  const status = await (await fetch("/api/v1/status")).json();
  const parts = [`${status.images} pictures searchable, ${status.pending} in progress`];
  if (status.rate) parts.push(`${status.rate} a second, ${Math.ceil(status.seconds_left / 60)} min left`);
  for (const [name, service] of Object.entries(status.services)) {
    if (service.detail) parts.push(`${name}: ${service.detail}`);
  }
  progress.textContent = status.pending ? parts.join(" · ") : "Indexing has finished. Search again to see everything.";
  progress.hidden = false;
  if (status.pending) setTimeout(followProgress, 2000);
}

if (Number(progress.dataset.pending)) followProgress();

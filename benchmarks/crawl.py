"""How fast a local site is crawled, before any analysis, and whether memory stays flat.

Each page has 8 kB of text, 30 links, a logo and a captioned figure; two pages in five have a
picture of their own, which is WebSeer's count for the web. The site is served by this process, on
the same machine. Memory is the summed PSS of `picmesh crawl` and its children.
"""

import argparse
import io
import json
import random
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import psutil
from PIL import Image

from benchmarks.harness import PICMESH, Bench

WORDS = "harbour lantern meadow quarry saddle thicket valley willow anchor bridge".split()  # noqa: SIM905


class QuietHandler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_: Any) -> None:
        pass


def write_site(folder: Path, pages: int) -> None:
    chance = random.Random(0)
    pictures = pages * 2 // 5
    for name in ["logo", *range(pictures)]:
        blocks = Image.frombytes("RGB", (16, 12), chance.randbytes(16 * 12 * 3))
        blocks.resize((320, 240)).save(out := io.BytesIO(), "JPEG")
        (folder / f"{name}.jpg").write_bytes(out.getvalue())
    for number in range(pages):
        menu = range(15)
        children = range(5 * number + 1, min(5 * number + 6, pages))
        related = chance.sample(range(pages), 10)
        links = "".join(
            f'<li><a href="{n}.html">Page {n}</a>' for n in (*menu, *children, *related)
        )
        title, caption = (" ".join(chance.choices(WORDS, k=count)) for count in (4, 12))
        text = "".join(f"<p>{' '.join(chance.choices(WORDS, k=55))}</p>" for _ in range(20))
        (folder / f"{number}.html").write_text(
            f'<!doctype html><meta charset="utf-8"><title>{title}</title>'
            f'<nav><img src="logo.jpg" alt="Home"><ul>{links}</ul></nav><h1>{title}</h1>'
            f'<figure><img src="{number % pictures}.jpg"><figcaption>{caption}</figcaption>'
            f"</figure>{text}"
        )


def crawl(bench: Bench, url: str, label: str) -> None:
    command = [*PICMESH, "crawl", url, "--delay", "0", "--json"]
    sizes: list[float] = []
    spent: dict[int, float] = {}
    with tempfile.TemporaryFile() as out:
        process = psutil.Popen(
            command, env=bench.environment, stdout=out, stderr=subprocess.DEVNULL
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                sizes.append(sum(p.memory_full_info().pss for p in family) / 1e6)
                spent |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
            time.sleep(0.5)
        out.seek(0)
        report = json.load(out)
    (site,) = report["crawled"]
    print(
        f"{label}: {site['pages']:,} pages and {site['pictures']:,} pictures "
        f"({site['unchanged']:,} unchanged) in {site['seconds']:.1f} s: "
        f"{site['pages'] / site['seconds']:.0f} pages/s. The whole command took "
        f"{report['seconds']:.1f} s, and {sum(spent.values()):.1f} s of CPU time."
    )
    peaks = quarters(sizes)
    print("  peak memory in each quarter of the run, MB:", *(f"{peak:.0f}" for peak in peaks))


def quarters(values: Sequence[float]) -> list[float]:
    edges = [len(values) * quarter // 4 for quarter in range(5)]
    return [max(values[edges[n] : edges[n + 1]], default=0) for n in range(4)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=5000)
    pages = parser.parse_args().pages
    with tempfile.TemporaryDirectory() as scratch:
        (site := Path(scratch, "site")).mkdir()
        write_site(site, pages)
        with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=site)) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            bench = Bench(Path(scratch, "library"), ["crawler"])
            for label in ("first crawl", "second crawl"):
                crawl(bench, f"http://127.0.0.1:{server.server_port}/0.html", label)
            server.shutdown()


if __name__ == "__main__":
    main()

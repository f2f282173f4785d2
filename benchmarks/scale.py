"""Searching a large synthetic library, as users do. Run it on an idle machine."""

import json
import random
import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

import httpx
import numpy as np
import psutil

from benchmarks import synthetic
from benchmarks.harness import PICMESH, Bench, arguments
from benchmarks.indexing import multiply
from benchmarks.latency import WARM_UPS, measure, memory, summary
from picmesh.settings import load_settings
from picmesh_gateway.catalog import services
from picmesh_gateway.index.edition import read_edition
from picmesh_gateway.index.files import Files
from picmesh_gateway.index.reader import IndexReader
from picmesh_gateway.library import Library
from picmesh_gateway.search.panel import Panel
from picmesh_gateway.search.planning import Planner
from picmesh_gateway.search.query import parse
from picmesh_gateway.search.ranking import Ranker
from picmesh_gateway.transport.choice import open_caller
from picmesh_gateway.views import SearchRequest

ROUNDS = 100
FACETS = ["kind", "concept", "faces", "date"]  # those that the page always shows


class Session:
    """A client that never asks the same sentence twice, unless it means to."""

    def __init__(
        self, options: Namespace, bench: Bench, client: httpx.Client, reference: float
    ) -> None:
        self.reference = reference  # its median, in ms
        self.options, self.bench, self.client = options, bench, client
        self.server = psutil.Process().children()[0]
        unused = list(dict.fromkeys(synthetic.sentences(options)[::5]))
        random.Random(0).shuffle(unused)
        self._sentences = unused
        self._asked = 0
        self.search(self.sentence())  # which waits for the model

    def sentence(self) -> str:
        """Each time round the list, with another ending, so that no encoding is remembered."""
        turn, position = divmod(self._asked, len(self._sentences))
        self._asked += 1
        return self._sentences[position] + " ." * turn

    def search(self, q: str, **more: Any) -> list[str]:
        response = self.client.get("/search", params={"q": q, **more}).raise_for_status()
        return [hit["id"] for hit in response.json()["hits"]]

    def get(self, path: str, **params: Any) -> None:
        """`path` is from the server's root."""
        self.client.get(self.client.base_url.join(path), params=params).raise_for_status()

    def earlier(self, rounds: int) -> list[tuple[str, list[str]]]:
        """Sentences that have just been asked, each with its first page."""
        return [(q := self.sentence(), self.search(q)) for _ in range(WARM_UPS + rounds)]


def queries(session: Session) -> None:
    search = session.search
    median = measure("a new sentence", lambda _: search(session.sentence()), ROUNDS)
    print(f"  = {session.reference / median:.2f}x the reference")
    for share, folder in synthetic.FOLDERS.items():

        def filtered(_: int, folder: str = folder) -> None:
            search(f"{session.sentence()} in:{folder}")

        measure(f"the same, with a filter that keeps {share}", filtered, ROUNDS)
    asked = session.earlier(ROUNDS)
    measure("a sentence's fifth page", lambda n: search(asked[n][0], cursor=80), ROUNDS)
    measure("by a stored example", lambda n: search(f"like:{asked[n][1][0]}"), ROUNDS)
    measure("filters alone", lambda n: search(f"kind:photo width:>{300 + n}"), ROUNDS)
    measure("filters, with four facets", lambda n: search(f"width:>{n}", facets=FACETS), ROUNDS)
    print(f"Memory: {memory(session.server):.0f} MB")
    time.sleep(60)  # some systems take back cached pages that lie unused
    measure("a new sentence, after a quiet minute", lambda _: search(session.sentence()), ROUNDS)


def features(session: Session) -> None:
    """Everything else that a user can ask of the API and of the page."""
    search, get, post, rounds = session.search, session.get, session.client.post, 20
    asked = session.earlier(rounds)
    words, ids = [q for q, _ in asked], [hits[0] for _, hits in asked]
    examples = sorted((session.options.data / "objects" / "images").iterdir())

    def marked(n: int) -> None:
        marks = {"relevant": asked[n][1][::2], "irrelevant": asked[n][1][1::2]}
        post("/search", json={"q": words[n], **marks}).raise_for_status()

    def uploaded(n: int) -> None:
        post("/search", files={"file": examples[n].read_bytes()}).raise_for_status()

    cases: dict[str, Callable[[int], object]] = {
        "a sentence's facets": lambda n: search(words[n], facets=FACETS, limit=1),
        "a sentence, by date": lambda n: search(f"{words[n]} sort:date"),
        "a sentence's 50th page": lambda n: search(words[n], cursor=980),
        "1,000 hits at once": lambda n: search(words[n], limit=1000),
        "a phrase, and a negated word": lambda n: search(f'{words[n]} "a dog" -snow'),
        "a round of feedback, 20 marks": marked,
        "by an uploaded example": uploaded,
        "concept:": lambda n: search(f"concept:horse width:>{n}"),
        "has: with a place": lambda n: search(f"has:sky@top width:>{n}"),
        "sort:caption": lambda n: search(f"sort:caption width:>{n}"),
        "suggestions": lambda _: get("/api/v1/suggestions", q="concept:s"),
        "a record": lambda n: get(f"/api/v1/images/{ids[n]}"),
        "a preview": lambda n: get(f"/api/v1/images/{ids[n]}/preview"),
        "status": lambda _: get("/api/v1/status"),
        "page: the whole library": lambda _: get("/"),
        "page: a new sentence, 60 hits": lambda _: get("/", q=session.sentence()),
        "page: one picture": lambda n: get(f"/images/{ids[n]}"),
        "page: copies": lambda n: get("/copies", cursor=f"{10 * n:02x}"),
        "page: status": lambda _: get("/status"),
    }
    for label, ask in cases.items():
        measure(label, ask, rounds)


def recall(session: Session) -> None:
    """The first page, against the same ranking with every picture's exact score."""
    settings = load_settings(session.bench.folder)
    with Library(settings) as library, closing(open_caller(settings, print)) as caller:
        with library.catalog.read() as connection:
            edition, panel = read_edition(connection), Panel(services.load(connection), caller, {})
        assert edition
        index = IndexReader(Files(settings)).open(edition)
        filters = {share: f"in:{folder}" for share, folder in synthetic.FOLDERS.items()}
        for share, kept in {"100%": "", **filters}.items():
            found = wanted = short = 0
            for q in (f"{session.sentence()} {kept} copies:all" for _ in range(30)):
                planner = Planner(library.catalog, index, panel, None)
                plan = planner.plan(parse(q), SearchRequest(), None)
                exact = Ranker(index, plan.intent, plan.words, plan.where).score(
                    np.flatnonzero(plan.where), 20
                )
                page = session.search(q)
                found += len({scored.id for scored in exact}.intersection(page))
                wanted, short = wanted + len(exact), short + (len(page) < len(exact))
            print(f"Among {share}: {found / wanted:.1%} of the exact top 20; {short} short pages")


def busy(session: Session) -> None:
    """Queries while the server indexes camera photos on every core."""

    def both(state: str) -> list[float]:
        search, rounds = session.search, ROUNDS // 2
        return [
            measure(f"a new sentence, {state}", lambda _: search(session.sentence()), rounds, 0.2),
            measure(f"filters alone, {state}", lambda n: search(f"width:>{n}"), rounds, 0.2),
        ]

    def pending() -> int:
        return int(session.client.get("/status").json()["pending"])

    idle = both("idle")
    with tempfile.TemporaryDirectory() as scratch:
        folder = multiply(session.options.data / "camera" / "images", Path(scratch, "new"), 500)
        command = [*PICMESH, "index", str(folder)]
        with subprocess.Popen(command, env=session.bench.environment) as indexing:
            while not pending():
                time.sleep(0.5)
            time.sleep(5)  # for the workers to load their models
            ratios = [loaded / alone for loaded, alone in zip(both("indexing"), idle, strict=True)]
            print(f"  = {ratios[0]:.2f}x and {ratios[1]:.2f}x; {pending()} pictures still pending")
            print(f"Memory, serving and indexing at once: {memory(session.server):.0f} MB")
            indexing.terminate()
        session.bench.run("remove", folder)


def crowd(session: Session) -> None:
    """32 clients that never pause for five minutes, and then 200 for ten seconds."""

    def client(until: float) -> list[tuple[int, float]]:
        outcomes, base = [], session.client.base_url
        with httpx.Client(base_url=base, timeout=120, trust_env=False, verify=False) as own:
            for q in _mixed_queries(session):
                if (started := time.perf_counter()) > until:
                    break
                code = own.get("/search", params={"q": q}).status_code
                outcomes.append((code, 1e3 * (time.perf_counter() - started)))
                time.sleep(code == 429)
        return outcomes

    for clients, seconds in ((32, 300), (200, 10)):
        until, sizes = time.perf_counter() + seconds, []
        with ThreadPoolExecutor(clients) as pool:
            answers = pool.map(client, [until] * clients)
            for _ in range(10):
                time.sleep(seconds / 10)
                sizes.append(round(memory(session.server)))
            outcomes = [outcome for each in answers for outcome in each]
        print(f"{clients} clients for {seconds} s. Memory in MB: {sizes}")
        for code, count in Counter(code for code, _ in outcomes).items():
            print(f"  {count:,} x {code}: {summary([ms for c, ms in outcomes if c == code] * 2)}")


def _mixed_queries(session: Session) -> Iterator[str]:
    while True:
        yield session.sentence()
        yield f"like:{synthetic.id_of(random.randrange(session.options.pictures))}"
        yield f"{session.sentence()} in:half0"
        yield f"kind:photo width:>{random.randrange(600)}"


def commands(session: Session) -> None:
    run, real = session.bench.run, min((session.options.data / "objects" / "images").iterdir())
    measure("picmesh search, with the server", lambda _: run("search", session.sentence()), 10)
    session.server.terminate()
    session.server.wait()
    measure("picmesh search, without", lambda _: run("search", session.sentence()), 5)
    measure("picmesh show", lambda _: run("show", real), 3)
    measure("picmesh status", lambda _: run("status"), 3)
    measure("picmesh edit", lambda n: run("edit", real, "--title", f"Edit {n}"), 3)


def main() -> None:
    parts = {part.__name__: part for part in (queries, crowd, features, recall, busy, commands)}
    parser = arguments(__doc__)
    parser.add_argument("--pictures", type=int, default=1_000_000)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--mesh", action="store_true", help="call the services over gRPC")
    options = parser.parse_args()
    bench = synthetic.library_of(options, options.pictures)
    command = [sys.executable, "-m", "benchmarks.reference", "--query-among", str(options.pictures)]
    reference = json.loads(subprocess.check_output(command))
    print(f"The reference's query: {reference}")
    with bench.serving(*["--mesh"] * options.mesh) as client:
        session = Session(options, bench, client, reference["median_ms"])
        while session.server.cpu_percent(interval=0.5) > 10:  # it reads its index once
            pass
        for name in (name for name in parts if name in options.parts):
            parts[name](session)


if __name__ == "__main__":
    main()

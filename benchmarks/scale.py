"""Query times through HTTP in a large synthetic library. Run it on an idle machine.

The library is filled through the product's own catalog and indexer. Its results are those of real
pictures, repeated, with perturbed vectors and without previews or region vectors. Queries are real.
"""

import hashlib
import random
import statistics
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import httpx
import numpy as np

from benchmarks.harness import Bench, arguments, embedded, read_rows
from picmesh.settings import load_settings
from picmesh.v1.service_pb2 import Clause, Output, Text
from picmesh.vectors import pack, unpack
from picmesh_gateway.catalog import images, occurrences, services, work
from picmesh_gateway.catalog.database import batches
from picmesh_gateway.catalog.occurrences import Occurrence
from picmesh_gateway.catalog.records import Record
from picmesh_gateway.catalog.schema import Stage
from picmesh_gateway.combiner.planning import Step, order_steps, task_key
from picmesh_gateway.index import sql
from picmesh_gateway.index.indexer import Indexer
from picmesh_gateway.index.reader import IndexReader
from picmesh_gateway.index.store import connect, read_edition
from picmesh_gateway.library import Library
from picmesh_gateway.transport.choice import open_caller

NOISE = 0.02  # for each dimension: a variant's cosine to its original is about 0.87
ROUNDS = 60


def synthesise(
    number: int, like: Record, vector: Any, steps: Sequence[Step], caption: str
) -> Record:
    image_id = hashlib.sha256(str(number).encode()).hexdigest()
    folder = f"file:///synthetic/half{number % 2}/hundredth{number % 100}/rare{number % 10_000}"
    location = f"{folder}/{number}.jpg"
    texts = [Text(field="caption", value=caption, source="sidecar")] * (number % 3 == 0)
    found = Occurrence(location, folder, image_id, location, texts=texts)
    record = Record(image_id, image_id, size=like.size, preview=like.preview, occurrences=[found])
    for step in (step for step in steps if step.name in like.results):
        stored, output = like.results[step.name], Output()
        output.CopyFrom(stored.output)
        output.ClearField("details")
        output.ClearField("terms")
        if output.HasField("picture"):
            output.picture.ClearField("fingerprint")
        if output.HasField("vector"):
            output.vector.CopyFrom(pack(vector, output.vector.space))
        record.results[step.name] = replace(stored, key=task_key(step, record), output=output)
    return record


def fill(
    library: Library, count: int, real: list[Record], vectors: Any, captions: list[str]
) -> None:
    noise = np.random.default_rng(0)
    with library.catalog.read() as connection:
        steps = order_steps(services.load(connection))
    indexer, writing = Indexer(library, lambda: None), 0.0
    for numbers in batches(range(count), 5000):
        varied = vectors[np.array(numbers) % len(vectors)]
        varied += NOISE * noise.standard_normal(varied.shape, np.float32)
        made = [
            synthesise(n, real[n % len(real)], vector, steps, captions[n // 3 % len(captions)])
            for n, vector in zip(numbers, varied, strict=True)
        ]
        with library.catalog.write() as connection:
            occurrences.save(
                connection, [r.occurrences[0] for r in made], {r.id: r.size for r in made}
            )
            work.store(connection, {(r.id, name): s for r in made for name, s in r.results.items()})
            images.set_column(connection, "preview", {r.id: r.preview for r in made})
            images.advance(connection, {r.id: Stage.INDEX for r in made})
        started = time.perf_counter()
        while indexer.step():
            pass
        writing += time.perf_counter() - started
    indexer.upkeep()
    print(f"the indexer took {1e3 * writing / count:.2f} ms a picture")


def measure(label: str, ask: Callable[[int], httpx.Response]) -> None:
    times = []
    for round_number in range(ROUNDS + 3):
        started = time.perf_counter()
        ask(round_number).raise_for_status()
        times.append(1e3 * (time.perf_counter() - started))
    median, worst = statistics.median(times[3:]), statistics.quantiles(times[3:], n=20)[-1]
    print(f"{label:<34} median {median:4.0f} ms, 95th percentile {worst:4.0f} ms", flush=True)


def time_queries(client: httpx.Client, sentences: list[str]) -> None:
    def get(q: str, **more: Any) -> httpx.Response:
        return client.get("/search", params={"q": q, **more})

    rounds = [[hit["id"] for hit in get(q).json()["hits"]] for q in sentences[: ROUNDS + 3]]
    fresh = iter(sentences[ROUNDS + 3 :])
    measure("a sentence", lambda _: get(next(fresh)))
    for share, folder in (("50%", "half0"), ("1%", "hundredth7"), ("0.01%", "rare7")):
        measure(f"the same, filtered to {share}", lambda _, f=folder: get(f"{next(fresh)} in:{f}"))  # type: ignore[misc]
    measure("its fifth page", lambda n: get(sentences[n], cursor="80"))
    measure("by a stored example", lambda n: get(f"like:{rounds[n][0]}"))
    measure("filters alone", lambda n: get(f"kind:photo width:>{300 + n}"))
    measure(
        "the same with four facets",
        lambda n: get(f"width:>{300 + n}", facets=["kind", "concept", "faces", "date"]),
    )

    def marked(n: int) -> httpx.Response:
        marks = {"relevant": rounds[n][::2], "irrelevant": rounds[n][1::2]}
        return client.post("/search", json={"q": sentences[n], **marks})

    measure("a round of feedback, 20 marks", marked)


def recall(library: Library, aims: Any) -> None:
    with library.catalog.read() as connection:
        edition = read_edition(connection)
    assert edition
    index = IndexReader(connect(library.settings)).open(edition)
    stored = index.columns(sql.all_of([]), "id", "vector")
    matrix = stored["vector"].combine_chunks().flatten().to_numpy().reshape(len(stored), -1)
    scores = np.concatenate(
        [part.astype(np.float32) @ aims.T for part in np.array_split(matrix, 100)]
    )
    shares = []
    for aim, column in zip(aims, scores.T, strict=True):
        exact = stored["id"].take(np.argsort(-column)[:20]).to_pylist()
        shares.append(len(index.nearest(aim, sql.all_of([]), 90).keys() & exact) / 20)
    print(f"of the exact top 20 for a sentence, the vector index finds {np.mean(shares):.1%}")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--pictures", type=int, default=100_000)
    options = parser.parse_args()
    data: Path = options.data
    rows = read_rows(data / "captions" / "labels.csv")
    sentences = [" ".join(filter(str.isalpha, row["caption"].split())) for row in rows]
    bench = Bench(options.work / f"synthetic-{options.pictures}")
    if not bench.folder.exists():
        real = Bench(options.work / "objects-all").index(data / "objects" / "images")
        seeds = [
            unpack(record.results["embedder"].output.vector)
            for name in ("keywords", "tags", "wang")
            for record in embedded(options, name).records(data / name).values()
        ]
        with Library(load_settings(bench.copied_from(real).folder)) as library:
            templates = list(real.records(data / "objects").values())
            fill(library, options.pictures, templates, np.array(seeds), sentences[1::5])
    queries = random.Random(0).sample(sentences[::5], 400)
    with (
        Library(load_settings(bench.folder)) as library,
        closing(open_caller(library.settings, print)) as caller,
    ):
        with library.catalog.read() as connection:
            embedder = services.load(connection)["embedder"]
        readings = (caller.call(embedder, "interpret", Clause(text=q)) for q in queries[:30])
        recall(library, np.array([unpack(reading.vector) for reading in readings]))
    with bench.serving() as client:
        time_queries(client, queries)
        started = time.perf_counter()
        bench.run("search", "a dog")
        print(f"picmesh search, with the server: {time.perf_counter() - started:.2f} s")
    started = time.perf_counter()
    bench.run("search", "a dog")
    print(f"picmesh search, without: {time.perf_counter() - started:.2f} s")


if __name__ == "__main__":
    main()

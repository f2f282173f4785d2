"""Large libraries without the pictures, written through the product's own catalog and indexer.

Each picture has the results of a real one, and a vector perturbed from a real one's. None has a
preview of its own, or region vectors. A third have captions, two thirds dates, and 3% copies.
"""

import hashlib
import time
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
from numpy.typing import NDArray

from benchmarks import in_process
from benchmarks.harness import Bench, embedded, read_rows
from picmesh.settings import load_settings
from picmesh.v1.service_pb2 import Output, Task, Text
from picmesh.vectors import pack, unpack
from picmesh_gateway.catalog import images, occurrences, services, work
from picmesh_gateway.catalog.database import batches
from picmesh_gateway.catalog.occurrences import Occurrence
from picmesh_gateway.catalog.records import Record
from picmesh_gateway.catalog.schema import Stage
from picmesh_gateway.combiner.planning import Step, order_steps, task_key
from picmesh_gateway.library import Library
from picmesh_services.caption_parser.plugin import CaptionParserPlugin

NOISE = 0.02  # for each dimension: a variant's cosine to its original is about 0.87
FOLDERS = {"50%": "half0", "1%": "hundredth7", "0.01%": "rare7"}
"""A folder that holds each share of the library."""


@dataclass(frozen=True)
class Stock:
    """The real things that a library is made up from."""

    records: list[Record]
    vectors: NDArray[np.float32]
    captions: list[tuple[Text, Output]]
    """Each with what the caption-parser makes of it."""


def sentences(options: Namespace) -> list[str]:
    """Five for each picture of `captions`. The first is kept for queries."""
    rows = read_rows(options.data / "captions" / "labels.csv")
    return [" ".join(filter(str.isalpha, row["caption"].split())) for row in rows]


def id_of(number: int) -> str:
    return hashlib.sha256(str(number).encode()).hexdigest()


def library_of(options: Namespace, count: int) -> Bench:
    """Made on first use, and kept."""
    bench = Bench(options.work / f"synthetic-{count}")
    if not bench.folder.exists():
        real = Bench(options.work / "objects-all").index(options.data / "objects" / "images")
        with Library(load_settings(bench.copied_from(real).folder)) as library:
            fill_catalog(library, count, gather_stock(options, real))
        started = time.perf_counter()
        bench.run("retry")  # which finishes whatever is pending
        print(f"The indexer took {1e3 * (time.perf_counter() - started) / count:.2f} ms a picture")
    return bench


def gather_stock(options: Namespace, real: Bench) -> Stock:
    vectors = [
        unpack(record.results["embedder"].output.vector)
        for name in ("keywords", "tags", "wang", "captions")
        for record in embedded(options, name).records(options.data / name).values()
    ]
    written = (each for number, each in enumerate(sentences(options)) if number % 5)
    texts = [Text(field="caption", value=value, source="sidecar") for value in written]
    parser = in_process.load(CaptionParserPlugin())
    return Stock(
        list(real.records(options.data / "objects").values()),
        np.array(vectors),
        [(text, parser.analyze(Task(texts=[text]))) for text in texts],
    )


def fill_catalog(library: Library, count: int, stock: Stock) -> None:
    random = np.random.default_rng(0)
    with library.catalog.read() as connection:
        steps = order_steps(services.load(connection))
    for output in (stored.output for like in stock.records for stored in like.results.values()):
        output.ClearField("details")
        if output.HasField("picture"):
            output.picture.ClearField("fingerprint")
    for numbers in batches(range(count), 10_000):
        varied = stock.vectors[random.integers(len(stock.vectors), size=len(numbers))]
        varied += NOISE * random.standard_normal(varied.shape, np.float32)
        made = [
            _record(number, vector, stock, steps, random)
            for number, vector in zip(numbers, varied, strict=True)
        ]
        middles = np.round(21 * random.standard_normal((len(made), 35))).astype(np.int8)
        with library.catalog.write() as connection:
            connection.exec_driver_sql("PRAGMA cache_size = -1000000")
            places = [place for record in made for place in record.occurrences]
            occurrences.save(connection, places, {r.id: r.size for r in made})
            work.store(connection, {(r.id, name): s for r in made for name, s in r.results.items()})
            for column, values in (
                ("preview", {r.id: r.preview for r in made}),
                ("best_copy", {r.id: r.best_copy for r in made if r.best_copy}),
                ("middle", {r.id: bytes(m) for r, m in zip(made, middles, strict=True)}),
            ):
                images.set_column(connection, column, values)
            images.advance(connection, {r.id: Stage.INDEX for r in made})


def _record(
    number: int,
    vector: NDArray[np.float32],
    stock: Stock,
    steps: Sequence[Step],
    random: np.random.Generator,
) -> Record:
    like = stock.records[random.integers(len(stock.records))]
    outputs = {name: stored.output for name, stored in like.results.items()}
    outputs["embedder"] = Output(vector=pack(vector, outputs["embedder"].vector.space))
    texts = []
    if number % 3:
        day = date.fromordinal(date(1950, 1, 1).toordinal() + int(random.integers(27_000)))
        texts.append(Text(field="date", value=day.isoformat(), source="sidecar"))
    if random.integers(3) == 0:
        caption, outputs["caption-parser"] = stock.captions[random.integers(len(stock.captions))]
        texts.append(caption)
    folder = f"file:///synthetic/half{number % 2}/hundredth{number % 100}/rare{number % 10_000}"
    names = [f"{number}.jpg", *[f"{number} copy.jpg"] * (number % 100 == 99)]
    record = Record(id_of(number), id_of(number), size=like.size + number, preview=like.preview)
    record.best_copy = id_of(number // 2 * 2) if number % 100 in (50, 51) else None
    record.occurrences = [
        Occurrence(f"{folder}/{name}", folder, record.id, f"{folder}/{name}", texts=texts)
        for name in names
    ]
    for step in (step for step in steps if step.name in outputs):
        key = task_key(step, record)
        record.results[step.name] = replace(
            like.results[step.name], key=key, output=outputs[step.name]
        )
    return record

"""Calling a service in this process, on the pictures and vectors of an indexed data set."""

from argparse import Namespace
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

from benchmarks import harness
from benchmarks.timing import timed
from picmesh.blobs import Blobs
from picmesh.plugin import Context, Plugin, Service
from picmesh.settings import load_settings
from picmesh.text_vectors import TextVectors
from picmesh.v1.service_pb2 import Subject, Task
from picmesh_services.embedder.plugin import EmbedderPlugin


@cache
def context() -> Context:
    """With the embedder's `embed_text`, on one thread."""
    bare, embedder = Context.bare("interpret"), EmbedderPlugin()
    connect = cache(lambda _: embedder.load(bare).interpret)
    return replace(bare, embed_text=TextVectors(bare.cache, embedder.describe, connect))


def load(plugin: Plugin) -> Service:
    return plugin.load(context())


def tasks_of(options: Namespace, data_set: str) -> list[tuple[dict[str, str], Task]]:
    """Each row of the set's labels, with a task that holds its picture's preview and vector."""
    bench, root = harness.embedded(options, data_set), options.data / data_set
    records, blobs = bench.records(root), Blobs(load_settings(bench.folder))
    tasks = []
    for row in harness.read_rows(root / "labels.csv"):
        record = records[row["file"]]
        needs = {"embedder": record.results["embedder"].output}
        tasks.append(
            (row, Task(image_id=record.id, preview=blobs.get(record.preview or ""), needs=needs))
        )
    return tasks


def without_vectors(tasks: Iterable[Task]) -> list[Task]:
    return [Task(image_id=task.image_id, preview=task.preview, texts=task.texts) for task in tasks]


def analysed(service: Service, name: str, tasks: Sequence[Task]) -> tuple[list[Subject], float]:
    """The pictures as the gateway would show them to that service, and the CPU ms of each."""
    outputs, cost = timed(service.analyze, tasks)
    subjects = [
        Subject(id=task.image_id, vector=task.needs["embedder"].vector, outputs={name: output})
        for task, output in zip(tasks, outputs, strict=True)
    ]
    return subjects, cost

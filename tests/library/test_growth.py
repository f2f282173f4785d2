"""Routine work must not cost more as the library grows, nor leave anything behind.

Cost is counted in instructions of SQLite's virtual machine, which are the same on every run.
"""

from contextlib import contextmanager

import pytest
from sqlalchemy import event

from picmesh.locations import locate
from picmesh.v1.service_pb2 import Label, Text
from picmesh_gateway.catalog import images, labels, occurrences
from picmesh_gateway.catalog.database import upsert
from picmesh_gateway.catalog.occurrences import Occurrence
from picmesh_gateway.catalog.schema import Stage
from picmesh_gateway.catalog.web_schema import web_mentions, web_urls
from picmesh_gateway.combiner.sweeping import sweep
from picmesh_gateway.crawl import rounds, sites
from picmesh_gateway.crawl.frontier import Entry
from picmesh_gateway.ingest.scanning import Scan, register
from tests.support import put

SITE = "http://localhost/"


@contextmanager
def instructions(library):
    """Yields a list that gets one item for every ten."""
    counted = []

    def count(connection, *_):
        connection.set_progress_handler(lambda: counted.append(None), 10)

    library.catalog.engine.dispose()
    event.listen(library.catalog.engine, "connect", count)
    yield counted
    event.remove(library.catalog.engine, "connect", count)
    library.catalog.engine.dispose()


def fill(library, folder, count):
    """Pictures with labels in one folder, and as many that are gone."""
    ids = [f"{number:064x}" for number in range(2 * count)]
    found = [Occurrence(f"{folder}/{i}.jpg", folder, file_id=i) for i in ids[::2]]
    with library.catalog.write() as connection:
        occurrences.save(connection, found, dict.fromkeys(ids, 1))
        images.advance(connection, dict.fromkeys(ids[1::2], Stage.GONE))
        labels.save(connection, "pupil", "keywords", {i: [Label(names=["a"])] for i in ids})


def reading(function):
    def run(library, root):
        with library.catalog.read() as connection:
            function(connection, f"{root}/large")

    return run


CHORES = {
    "sweeping": lambda library, root: sweep(library),
    "a change in another folder": lambda library, root: Scan(library).run(root, [f"{root}/a.jpg"]),
    "naming a folder again": lambda library, root: register(library, f"{root}/large"),
    "one file's family": reading(lambda c, at: occurrences.in_folder(c, at, f"{at}/IMG")),
    "one picture's labels": reading(lambda c, _: labels.corrections(c, "pupil", "f" * 64)),
}


@pytest.mark.parametrize("chore", CHORES)
def test_a_chore_costs_the_same_in_a_larger_library(local, tmp_path, chore):
    put(tmp_path / "in" / "large" / "notes.txt", "")
    local.scan(put(tmp_path / "in" / "a.jpg", 1).parent)
    root, costs = locate(tmp_path / "in"), []
    for count in (50, 500):
        fill(local.library, f"{root}/large", count)
        with instructions(local.library) as counted:
            CHORES[chore](local.library, root)
        costs.append(len(counted))
    assert costs[1] <= costs[0] + 10


def test_ending_a_crawl_costs_in_proportion_to_the_site(local):
    costs = []
    for count in (50, 500):
        site = sites.Site(SITE, round=2, phase=sites.Phase.STRAYS)
        pages = [f"{SITE}{number}" for number in range(count)]
        shown = {"site": SITE, "texts": [Text(field="alt", value="a")]}
        with local.library.catalog.write() as connection:
            sites.save(connection, site)
            upsert(connection, web_urls, [vars(Entry(SITE, page, round=1)) for page in pages])
            mentions = [shown | {"page": page, "picture": f"{page}.jpg"} for page in pages]
            upsert(connection, web_mentions, mentions)
        with instructions(local.library) as counted, local.library.catalog.write() as connection:
            rounds.advance(connection, site)
        costs.append(len(counted))
    assert costs[1] <= 12 * costs[0]


def test_a_model_that_was_replaced_is_deleted(local):
    blobs = local.library.blobs
    first, second = (blobs.put("models", content) for content in (b"first", b"second"))
    with local.library.catalog.write() as connection:
        for model in (first, second, second):
            labels.set_model(connection, "pupil", model)
    assert sweep(local.library)
    assert (first in blobs, second in blobs) == (False, True)
    assert not sweep(local.library)

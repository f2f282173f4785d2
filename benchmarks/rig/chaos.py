"""Uploading pictures to a mesh while each of its parts is killed in turn."""

import shutil
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import httpx
import psycopg

from benchmarks.rig.clients import Api, Json
from benchmarks.rig.cluster import Cluster
from benchmarks.rig.processes import Process, wait_for
from benchmarks.rig.servers import Postgres, postgres

OUTAGE_SECONDS = 1


@dataclass
class Outcome:
    accepted: list[str] = field(default_factory=list)
    """The id that each upload was given."""
    pending_at: dict[str, int] = field(default_factory=dict)
    """How many pictures were unfinished just before each blow."""
    status: Json = field(default_factory=dict)
    listed: list[str] = field(default_factory=list)
    """The id of each row in the search index."""
    records: dict[str, Json] = field(default_factory=dict)
    digests: set[tuple[str, ...]] = field(default_factory=set)
    """Of every stored output, which covers the vectors and details that records leave out."""


def compare(
    folder: Path, services: Sequence[str], pictures: Sequence[bytes], victim: str, **variables: str
) -> tuple[Outcome, Outcome]:
    """A disturbed run, in which `victim` is the service to kill, and an undisturbed one."""
    with postgres() as first, postgres() as second, ThreadPoolExecutor(1) as beside:
        calm = beside.submit(_ingest, folder / "calm", second, services, pictures, None, {})
        stormy = _ingest(folder / "stormy", first, services, pictures, victim, variables)
        return stormy, calm.result()


def _ingest(
    folder: Path,
    database: Postgres,
    services: Sequence[str],
    pictures: Sequence[bytes],
    victim: str | None,
    variables: Mapping[str, str],
) -> Outcome:
    folder.mkdir()
    url, outcome = database.new_database(), Outcome()
    with Cluster(folder, ",".join(services), PICMESH_CATALOG_URL=url, **variables) as cluster:
        nats = cluster.nats()
        replicas = {name: cluster.service(name) for name in services}
        api = (gateway := cluster.gateway()).ready()
        for name in services:
            api.await_service(name, state="ready")
        blows: dict[str, Callable[[], None]] = {"none": lambda: None}
        if victim:
            blows = {
                victim: partial(_restart, replicas[victim]),
                "gateway": partial(_restart, gateway),
                "NATS": partial(_restart, nats),
                "PostgreSQL": partial(_restart, database),
                "NATS and its store": partial(_restart, nats, nats.store),
            }
        for turn, (name, blow) in enumerate(blows.items()):
            numbers = range(turn, len(pictures), len(blows))
            half = len(numbers) // 2
            # A backlog builds up first, and the other uploads are under way when the blow falls.
            outcome.accepted += [_insist(api, pictures, number) for number in numbers[:half]]
            with ThreadPoolExecutor(1) as uploader:
                uploads = uploader.map(partial(_insist, api, pictures), numbers[half:])
                outcome.pending_at[name] = api.read("/status")["pending"]
                blow()
                outcome.accepted += uploads
            _await_progress(gateway.ready())
        outcome.status = api.settled()
        outcome.listed = [hit["id"] for hit in api.read("/search", limit=1000)["hits"]]
        outcome.records = {image: api.read(f"/images/{image}") for image in outcome.accepted}
    with psycopg.connect(url) as connection:
        outcome.digests = set(connection.execute("SELECT image_id, service, digest FROM results"))
    return outcome


def _restart(process: Process, store: Path | None = None) -> None:
    process.kill()
    if store:
        shutil.rmtree(store)
    time.sleep(OUTAGE_SECONDS)
    process.start()


def _insist(api: Api, pictures: Sequence[bytes], number: int) -> str:
    """Upload a picture until it is accepted, as a client should."""

    def attempt() -> str | None:
        with suppress(httpx.TransportError):
            fields = {"key": str(number), "sequence": "1", "caption": f"Picture number {number}"}
            try:
                return api.upload(pictures[number], **fields)
            except httpx.HTTPStatusError as error:
                if error.response.status_code != httpx.codes.SERVICE_UNAVAILABLE:
                    raise
        return None

    return wait_for(attempt, f"upload {number} to be accepted")


def _await_progress(api: Api) -> None:
    """So that the next blow falls on a mesh that is at work again."""
    before = api.read("/status")["pending"]
    wait_for(lambda: api.read("/status")["pending"] < max(before, 1), "a picture to be finished")

"""What the benchmarks share: their arguments, and libraries that the real command has indexed."""

import argparse
import csv
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx
from filelock import FileLock
from platformdirs import user_cache_path

from picmesh.locations import address_of, locate
from picmesh.settings import load_settings
from picmesh_gateway.catalog import occurrences, records
from picmesh_gateway.catalog.database import batches
from picmesh_gateway.catalog.records import Record
from picmesh_gateway.http.discovery import running_server
from picmesh_gateway.library import Library

PICMESH = [sys.executable, "-m", "picmesh_gateway"]


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=lambda path: Path(path).resolve(), help="the evaluation data")
    parser.add_argument(
        "--work",
        type=Path,
        default=user_cache_path("picmesh") / "benchmarks",
        help="where indexed libraries are kept between runs",
    )
    return parser


def read_rows(table: Path) -> list[dict[str, str]]:
    with table.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@dataclass(frozen=True)
class Bench:
    """A library, with only the named services on. No names means all that need no extra."""

    folder: Path
    services: Sequence[str] = ()
    options: Mapping[str, str] = field(default_factory=dict)
    """Further variables, such as PICMESH_EMBEDDER_PRECISION."""

    @property
    def environment(self) -> dict[str, str]:
        own = {"PICMESH_LIBRARY": str(self.folder), "PICMESH_SERVICES": ",".join(self.services)}
        if not self.services:
            own["PICMESH_DISABLED"] = "text-reader"
        return {**os.environ, **own, **self.options}

    def run(self, *command: str | Path) -> str:
        """Run a picmesh command, and return what it printed."""
        done = subprocess.run(
            [*PICMESH, *command],
            env=self.environment,
            stdout=subprocess.PIPE,
            text=True,
            check=True,
        )
        return done.stdout

    def report(self, *command: str | Path) -> Any:
        return json.loads(self.run(*command, "--json"))

    def index(self, *arguments: str | Path) -> "Bench":
        self.run("index", *arguments)
        return self

    def copied_from(self, base: "Bench") -> "Bench":
        """Start afresh from `base`, whose results need not be computed again."""
        shutil.rmtree(self.folder, ignore_errors=True)
        shutil.copytree(base.folder, self.folder)
        return self

    def records(self, root: Path) -> dict[str, Record]:
        """By each file's path relative to `root`."""
        with Library(load_settings(self.folder)) as library, library.catalog.read() as connection:
            files = {
                Path(address_of(found.location)).relative_to(root).as_posix(): found.file_id
                for found in occurrences.under(connection, locate(root))
                if found.file_id
            }
            loaded: dict[str, Record] = {}
            for batch in batches(set(files.values())):
                loaded |= records.load(connection, batch)
        return {name: loaded[file_id] for name, file_id in files.items()}

    @contextmanager
    def serving(self, *arguments: str) -> Iterator[httpx.Client]:
        """A client of `picmesh serve`, whose base URL is that of the API."""
        command = [*PICMESH, "serve", "--port", "0", "--no-browser", *arguments]
        with subprocess.Popen(command, env=self.environment) as server:
            try:
                while not (url := running_server(self.folder)):
                    if server.poll() is not None:
                        raise RuntimeError("picmesh serve ended")
                    time.sleep(0.1)
                with httpx.Client(base_url=f"{url}/api/v1", timeout=120, trust_env=False) as client:
                    yield client
            finally:
                server.terminate()


def embedded(options: argparse.Namespace, data_set: str) -> Bench:
    """A data set's pictures with their vectors. Benchmarks share it, so copy it to change it."""
    with FileLock(options.work / f"{data_set}.lock"):
        bench = Bench(options.work / data_set, ["decoder", "embedder"])
        return bench.index(options.data / data_set / "images")

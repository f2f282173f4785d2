"""NATS, PostgreSQL and SeaweedFS, each with ports and a store of its own."""

import json
import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psycopg
from obstore.exceptions import BaseError
from obstore.store import S3Store

from benchmarks.rig.processes import LOOPBACK, Process, free_port, listens, program


class Nats(Process):
    def __init__(self, folder: Path, *options: str) -> None:
        self.store, self.port = folder / "nats", free_port()
        self.url = f"nats://{LOOPBACK}:{self.port}"
        command = [program("nats-server"), "--addr", LOOPBACK, "--port", str(self.port), *options]
        super().__init__([*command, "--jetstream", "--store_dir", self.store], folder / "nats.log")

    def start(self) -> None:
        super().start()
        self.expect(lambda: listens(LOOPBACK, self.port), "NATS listened")


class Postgres(Process):
    def __init__(self, folder: Path, host: str, user: str | None) -> None:
        self._url = f"postgresql://picmesh@{host}:{(port := free_port())}"
        options = ["-D", str(folder / "data"), "-h", host, "-p", str(port), "-k", ""]
        super().__init__([program("postgres"), *options], folder / "postgres.log", user=user)

    def start(self) -> None:
        super().start()
        self.expect(self._answers, "PostgreSQL answered")

    def new_database(self) -> str:
        name = f"library_{secrets.token_hex(4)}"
        with psycopg.connect(f"{self._url}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{self._url}/{name}"

    def _answers(self) -> bool:
        with suppress(psycopg.OperationalError), psycopg.connect(f"{self._url}/postgres"):
            return True
        return False


@contextmanager
def postgres(host: str = LOOPBACK) -> Iterator[Postgres]:
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory(prefix="picmesh-postgres-") as name:
        folder = Path(name)
        if user:
            shutil.chown(folder, user)
        # Sorting by language, as most servers do, and not by bytes as SQLite does.
        options = "--no-sync -U picmesh -E UTF8 --locale C --locale-provider icu --icu-locale en"
        initdb = [program("initdb"), "-D", str(folder / "data"), *options.split()]
        subprocess.run(initdb, user=user, cwd=folder, check=True, capture_output=True)
        (folder / "data" / "pg_hba.conf").write_text("host all picmesh samenet trust\n")
        with Postgres(folder, host, user) as server:
            try:
                yield server
            finally:
                os.kill(server.pid, signal.SIGQUIT)  # quick, and it frees its shared memory
                server.wait()


@dataclass(frozen=True)
class Bucket:
    name: str
    variables: dict[str, str]
    """All that a client needs, so that it looks for credentials nowhere else."""

    @property
    def objects(self) -> S3Store:
        return S3Store(
            self.name,
            endpoint=self.variables["AWS_ENDPOINT"],
            region=self.variables["AWS_REGION"],
            access_key_id=self.variables["AWS_ACCESS_KEY_ID"],
            secret_access_key=self.variables["AWS_SECRET_ACCESS_KEY"],
            client_options={"allow_http": True},
            retry_config={"max_retries": 0},
        )

    def writable(self) -> bool:
        with suppress(BaseError, OSError):
            self.objects.put("probe", b"some content")
            return True
        return False


@contextmanager
def bucket(folder: Path, host: str = LOOPBACK) -> Iterator[Bucket]:
    """One bucket on a SeaweedFS, which makes it when its administrator first writes to it."""
    (folder := folder / "seaweedfs").mkdir()
    keys = {"accessKey": "picmesh", "secretKey": secrets.token_hex(16)}
    identity = {"name": "picmesh", "credentials": [keys], "actions": ["Admin", "Read", "Write"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    parts = ("master", "volume", "filer", "s3")
    ports = {f"{part}.{kind}": free_port() for part in parts for kind in ("port", "port.grpc")}
    options = {
        "dir": folder,
        "ip": host,
        "ip.bind": host,
        "master.telemetry": "false",
        "master.peers": "none",
        "master.volumeSizeLimitMB": 256,
        "volume.max": 32,
        "volume.minFreeSpace": 0,
        "s3": "true",
        "s3.config": folder / "s3.json",
        "s3.port.iceberg": 0,
        **ports,
    }
    command = [program("weed"), f"-logdir={folder}", "server"]
    command += [f"-{name}={value}" for name, value in options.items()]
    variables = {
        "AWS_ENDPOINT": f"http://{host}:{ports['s3.port']}",
        "AWS_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": keys["accessKey"],
        "AWS_SECRET_ACCESS_KEY": keys["secretKey"],
        "AWS_ALLOW_HTTP": "true",
    }
    try:
        with Process(command, folder / "seaweedfs.log") as server:
            server.expect((made := Bucket("pictures", variables)).writable, "S3 took an object")
            yield made
    finally:
        for name, port in ports.items():  # it puts these in /tmp, whatever it is told
            part = name.replace(".port", "").replace(".", "-")
            Path(f"/tmp/seaweedfs-{part}-{port}.sock").unlink(missing_ok=True)

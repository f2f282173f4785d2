from dataclasses import dataclass
from pathlib import Path

import pytest

from benchmarks.rig import servers
from benchmarks.rig.clients import Api, Bus
from benchmarks.rig.cluster import Cluster

BACKLOG = 6


@pytest.fixture(scope="package")
def postgres():
    with servers.postgres() as server:
        yield server


@dataclass
class Remote:
    """A mesh with its catalog in PostgreSQL, and its index and blobs on S3."""

    cluster: Cluster
    api: Api
    bus: Bus
    bucket: servers.Bucket
    folder: Path
    """A registered folder."""
    gate: Path
    """While this file exists, no picture is finished."""


@pytest.fixture(scope="package")
def remote(tmp_path_factory, postgres):
    root = tmp_path_factory.mktemp("remote")
    (folder := root / "folder").mkdir()
    with servers.bucket(root) as bucket:
        variables = {
            **bucket.variables,
            "PICMESH_CATALOG_URL": postgres.new_database(),
            "PICMESH_INDEX_URL": f"s3://{bucket.name}/index",
            "PICMESH_BLOBS_URL": f"s3://{bucket.name}/blobs",
            "PICMESH_MAX_BACKLOG": str(BACKLOG),
            "PICMESH_WAITER_TASK_GATE": str(root / "gate"),
        }
        with Cluster(root, "decoder,palette,waiter", **variables) as cluster:
            cluster.nats()
            for name in ("decoder", "palette", "waiter"):
                cluster.service(name)
            bucket.objects.put("notified/readme.txt", b"The first scan finds no picture here.")
            api = cluster.gateway(f"s3://{bucket.name}/notified", str(folder)).ready()
            api.await_service("palette", state="ready")
            yield Remote(cluster, api, cluster.bus, bucket, folder, root / "gate")

"""The Compose file's own commands, variables and volumes, run on hosts in place of containers."""

import subprocess
import sys
from pathlib import Path

from benchmarks.rig.clients import Api, picture
from tests.mesh import manifests
from tests.mesh.hosts import Container, Network, needs_root

pytestmark = needs_root


def start(network, service, name, **changed):
    entry_point, variables = manifests.image() if service["image"] == "picmesh" else ([], {})
    command = [*service.get("entrypoint", entry_point), *service["command"]]
    container = Container(command, variables | service["environment"] | changed)
    for volume in service["volumes"]:
        named, source = volume["type"] == "volume", volume["source"]
        container.volumes[volume["target"]] = network.volume(source) if named else Path(source)
        container.read_only += (volume["target"],) * volume.get("read_only", False)
    for target in service.get("tmpfs", ()):
        container.volumes[target] = network.volume(f"{name}-tmpfs")
    return network.run(name, container)


def test_a_folder_and_an_upload_are_indexed_by_a_scaled_service(tmp_path):
    (pictures := tmp_path / "pictures").mkdir()
    (pictures / "a.png").write_bytes(picture(1))
    services = manifests.compose(pictures)
    with Network(tmp_path) as network:
        start(network, services["nats"], "nats")
        gateway = start(network, services["gateway"], "gateway", PICMESH_SERVICES="decoder")
        for number in (1, 2):
            start(network, services["decoder"], f"decoder-{number}")

        with Api(f"http://{gateway.address}:8377", manifests.WRITE_TOKEN) as api:
            gateway.expect(api.ready, "the gateway was ready")
            api.await_service("decoder", replicas=2, results=1)
            upload = api.upload(picture(2), caption="An upload")
            assert api.settled()["images"] == 2
            assert api.found("upload") == {upload}
            (found,) = api.found("in:/srv/pictures")
            assert api.get(f"/images/{found}/rendition").is_success, "by gRPC, from a decoder"

        _, _, *health_check = services["gateway"]["healthcheck"]["test"]
        inside = ["nsenter", "--net", "--target", str(gateway.pid)]
        subprocess.run([*inside, sys.executable, *health_check], env={}, check=True)

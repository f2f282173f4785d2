"""The Dockerfile, the Compose file and k8s/, as their own tools read them."""

import json
import re
import shutil
import subprocess

import yaml

from benchmarks.rig.processes import ROOT, clean_environment, program

# With a digit first, which NATS's configuration would take for the start of a number.
SECRET, WRITE_TOKEN, READ_TOKEN = (f"1e5{word}{'0' * 16}" for word in ("mesh", "write", "read"))


def image():
    """The entry point and the variables of the Dockerfile's last stage."""
    stage = (ROOT / "Dockerfile").read_text().rpartition("\nFROM ")[2]
    pairs = " ".join(re.findall("^ENV (.*)", stage, re.MULTILINE)).split()
    variables = dict(pair.split("=") for pair in pairs if not pair.startswith("PATH="))
    return json.loads(re.search("^ENTRYPOINT (.*)", stage, re.MULTILINE)[1]), variables


def compose(pictures, *arguments):
    variables = {
        "PICMESH_PICTURES": str(pictures),
        "PICMESH_MESH_SECRET": SECRET,
        "PICMESH_WRITE_TOKEN": WRITE_TOKEN,
    }
    command = [program("docker-compose"), "--file", ROOT / "docker-compose.yml", "config"]
    output = subprocess.check_output([*command, *arguments], env=clean_environment() | variables)
    return yaml.safe_load(output)["services"]


def kubernetes(folder, **filled_in):
    """The example overlay with its blanks filled in, by kind and name."""
    example = shutil.copytree(ROOT / "k8s", folder / "k8s") / "example"
    values = {
        "PICMESH_MESH_SECRET": SECRET,
        "PICMESH_WRITE_TOKEN": WRITE_TOKEN,
        "PICMESH_READ_TOKEN": READ_TOKEN,
        **filled_in,
    }
    gateway = re.findall(r"^(\w+)=", (example / "gateway.env").read_text(), re.MULTILINE)
    for name, own in (("gateway.env", True), ("mesh.env", False)):
        lines = (f"{key}={value}\n" for key, value in values.items() if (key in gateway) == own)
        (example / name).write_text("".join(lines))
    output = subprocess.check_output([program("kustomize"), "build", example])
    return {(each["kind"], each["metadata"]["name"]): each for each in yaml.safe_load_all(output)}


def of_kind(objects, wanted):
    return {name: each for (kind, name), each in objects.items() if kind == wanted}

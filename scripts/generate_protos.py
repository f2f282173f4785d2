"""Generate `picmesh.v1` from the contracts in `protos/`. With `--check`, only compare."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
PACKAGE = Path("picmesh/v1")


def generate(out: Path) -> None:
    outputs = [f"--{kind}_out={out}" for kind in ("python", "mypy", "grpc_python", "mypy_grpc")]
    protos = sorted((ROOT / "protos").rglob("*.proto"))
    protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{ROOT / 'protos'}"]
    # protoc looks for the mypy plug-ins on PATH.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    subprocess.run([*protoc, *outputs, *protos], check=True, env={**os.environ, "PATH": path})


def generated(root: Path) -> dict[str, str]:
    return {path.name: path.read_text() for path in (root / PACKAGE).glob("*_pb2*")}


def main() -> None:
    if "--check" not in sys.argv:
        generate(ROOT / "shared")
        return
    with tempfile.TemporaryDirectory() as fresh:
        generate(Path(fresh))
        if generated(Path(fresh)) != generated(ROOT / "shared"):
            sys.exit("Generated code is out of date: run `uv run scripts/generate_protos.py`.")


if __name__ == "__main__":
    main()

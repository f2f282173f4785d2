"""Generate `picmesh.v1` from the contracts in `protos/`. With `--check`, only compare."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
PROTOS = ROOT / "protos"
PACKAGE = Path("picmesh/v1")


def generate(out: Path) -> None:
    protos = sorted((PROTOS / PACKAGE).glob("*.proto"))
    protoc(protos, f"--python_out={out}", f"--mypy_out={out}")
    calls = [PROTOS / PACKAGE / "service.proto"]  # the others hold only messages
    protoc(calls, f"--grpc_python_out={out}", f"--mypy_grpc_out={out}")


def protoc(protos: list[Path], *outputs: str) -> None:
    command = [sys.executable, "-m", "grpc_tools.protoc", f"-I{PROTOS}", *outputs]
    # protoc looks for the mypy plug-ins on PATH.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    subprocess.run([*command, *protos], check=True, env={**os.environ, "PATH": path})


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

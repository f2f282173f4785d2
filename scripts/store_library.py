"""Store a small library as tests/library/stored/NAME.tar.gz, for every later release to open.

Run it once for each release that changes a format: `python -m scripts.store_library 0.1.0`.
"""

import shutil
import sqlite3
import sys
import tarfile
from contextlib import closing
from pathlib import Path

from PIL import Image

from benchmarks.harness import Bench

# The catalog records where the pictures were, so this must be no path of anyone's machine.
SCRATCH = Path("/tmp/picmesh-stored-library")
STORED = Path(__file__).parent.parent / "tests" / "library" / "stored"


def main(name: str) -> None:
    (pictures := SCRATCH / "pictures").mkdir(parents=True)
    for file, colour in (("pictures/a.jpg", "navy"), ("pictures/b.jpg", "olive"), ("c.jpg", "red")):
        Image.new("RGB", (48, 32), colour).save(SCRATCH / file)
    table = pictures / "catalogue.csv"
    table.write_text("file,caption,date,box\na.jpg,Dänemark,1911,7\nb.jpg,A typo,,8\n", "utf-8")

    bench = Bench(SCRATCH / "library", ["decoder", "embedder"]).index(pictures, "--captions", table)
    bench.run("edit", pictures / "b.jpg", "--caption", "Corrected in the page")
    with bench.serving() as client:
        upload = {"file": ("c.jpg", (SCRATCH / "c.jpg").read_bytes())}
        client.post("/images", files=upload, data={"creator": "A caller"}).raise_for_status()
    bench.index(pictures)
    shutil.rmtree(bench.folder / "locks")
    with closing(sqlite3.connect(bench.folder / "catalog.sqlite")) as catalog:
        catalog.execute("VACUUM")

    STORED.mkdir(exist_ok=True)
    with tarfile.open(STORED / f"{name}.tar.gz", "x:gz") as archive:
        archive.add(bench.folder, "library")
    shutil.rmtree(SCRATCH)


if __name__ == "__main__":
    main(sys.argv[1])

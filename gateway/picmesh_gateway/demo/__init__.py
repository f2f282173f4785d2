"""The demo library: scikit-image's sample pictures, with captions that a model wrote."""

import shutil
from importlib.resources import files
from pathlib import Path

from picmesh.locations import locate
from picmesh_gateway.ingest.captions import import_table
from picmesh_gateway.ingest.scanning import Scan, register
from picmesh_gateway.library import Library
from picmesh_gateway.tables.reading import read_table


def fill(library: Library) -> None:
    folder = library.settings.library / "samples"
    folder.mkdir(exist_ok=True)
    table = Path(shutil.copy(Path(__file__).with_name("captions.csv"), folder))
    rows = read_table(table)
    for row in rows:
        if not (copy := folder / row.file).exists():
            copy.write_bytes((files("skimage") / "data" / row.file).read_bytes())
    root = locate(folder)
    register(library, root)
    Scan(library).run(root)
    import_table(library, table, rows, [root])

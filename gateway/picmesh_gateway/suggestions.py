"""A service's tags as new XMP sidecars, for a photo manager to read."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from xml.sax.saxutils import escape

from picmesh.locations import address_of, parent, within
from picmesh_gateway.catalog import records, sources
from picmesh_gateway.catalog.records import Record
from picmesh_gateway.destinations import require_unused
from picmesh_gateway.library import Library

_PACKET = """\
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/">
   <dc:subject>
    <rdf:Bag>
{}    </rdf:Bag>
   </dc:subject>
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>
"""
_NOT_XML = re.compile("[\x00-\x1f\ufffe\uffff]")


def xmp_packet(keywords: Iterable[str]) -> str:
    items = (escape(_NOT_XML.sub(" ", keyword)) for keyword in keywords)
    return _PACKET.format("".join(f"     <rdf:li>{item}</rdf:li>\n" for item in items))


def write_sidecars(library: Library, ids: Sequence[str], field: str, folder: Path) -> int:
    """Write each picture's keywords and its tags under `field`. Returns the number of files.

    `folder` mirrors the sources' own folders, and must be new, so nothing is ever overwritten.
    """
    require_unused(folder, "the sidecars")
    written = 0
    with library.catalog.read() as connection:
        roots = list(sources.load(connection))
        for record in records.stream(connection, ids):
            if record.part or not (suggested := record.tags(field)):
                continue
            packet = xmp_packet(dict.fromkeys([*record.values("keywords"), *suggested]))
            for name in _names(record, roots):
                if (path := folder / f"{name}.xmp").exists():  # two sources have the same name
                    path = folder / record.id / path.name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(packet, encoding="utf-8")
                written += 1
    return written


def _names(record: Record, roots: Sequence[str]) -> set[str]:
    """Each file's path from its source down. An upload or a web picture goes by its id."""
    names = set()
    for occurrence in record.occurrences:
        root = next((root for root in roots if within(occurrence.location, root)), None)
        name = address_of(occurrence.location.removeprefix(parent(root) + "/")) if root else ".."
        names.add(record.id if ".." in Path(name).parts else name)
    return names

"""From the headings that people write to the names of fields."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from picmesh.errors import BadInput
from picmesh_gateway.tables.names import stem_of

# Each list is in order of preference, and is compared without case, accents, spaces or signs.
_PATHS = (
    "file filepath path filename sourcefile files filenames imagepath imagefile imagefilename "
    "imagename relativepath fullpath datei dateiname fichier nomdufichier archivo bestand "
    "bestandsnaam image img picture photo bild foto"
)
_NUMBERS = (
    "accessionnumber accessionno accession objectnumber objectno inventorynumber inventoryno "
    "inventarnummer cataloguenumber catalognumber imageid identifier"
)
_SYNONYMS = {
    "file": f"{_PATHS} {_NUMBERS}",
    "caption": "caption captions description imagedescription captionabstract desc "
    "bildunterschrift beschreibung legende descripcion didascalia beschrijving text",
    "title": "title headline titel titre titulo titolo",
    "keywords": "keywords keyword tags tag subjects subject schlagworter schlagworte stichworter "
    "motscles palabrasclave trefwoorden",
    "date": "date datetaken datecreated creationdate datetimeoriginal createdate datum "
    "aufnahmedatum datierung fecha year jahr annee",
    "creator": "creator photographer author artist byline maker fotograf urheber photographe "
    "auteur fotografo autor fotograaf",
    "rights": "rights copyright copyrightnotice licence license rechte droits derechos",
    "people": "people persons person personinimage personen personnes personas",
    "place": "place location ort aufnahmeort lieu lugar luogo plaats",
}
_MEANINGS = {
    synonym: (field, rank)
    for field, synonyms in _SYNONYMS.items()
    for rank, synonym in enumerate(synonyms.split())
}


class NoFileColumn(BadInput):
    """No column names the pictures. In a workbook, such a sheet holds notes or pick lists."""


def field_name(heading: str) -> str:
    """The name under which a column is a filter: "Année (approx.)" gives `annee_approx`.

    Empty if the heading has no letter or digit.
    """
    letters = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", heading).casefold())
    # Only Latin letters lose their marks. In other scripts a mark makes another letter or a vowel.
    letters = re.sub("(?<=[a-z0-9])[\u0300-\u036f]+", "", letters)
    kept = "".join(
        letter if unicodedata.category(letter)[0] in "LMN" else " " for letter in letters
    )
    return unicodedata.normalize("NFC", "_".join(kept.split()))


def likeness(cells: Sequence[str], mapping: Mapping[str, str]) -> tuple[bool, int, bool]:
    """How much a row looks like the header, as a key to compare rows by."""
    keys = {_key(cell) for cell in set(cells) if len(cell) < 200} - {""}
    mapped = {_key(heading) for heading in mapping.values()}
    several = len(keys) > 1
    certain = several and not keys.isdisjoint({"file", "filename", *mapped})
    return certain, len(keys & (_MEANINGS.keys() | mapped)), several


def columns_by_field(headings: Sequence[str], mapping: Mapping[str, str]) -> dict[str, list[int]]:
    """The columns, counted from 0, that hold each field. `file` has exactly one.

    A field goes to the heading that the user mapped to it, or else to its best synonym. Every
    other column is a field of its own name, and columns with the same heading add up.
    """
    keys = [_key(heading) for heading in headings]
    chosen = {field_name(field): _key(heading) for field, heading in mapping.items()}
    known = (_MEANINGS.keys() & keys) - set(chosen.values())
    for key in sorted(known, key=_MEANINGS.__getitem__):
        chosen.setdefault(_MEANINGS[key][0], key)
    _check(chosen, headings, mapping)

    columns: dict[str, list[int]] = {}
    for column, (heading, key) in enumerate(zip(headings, keys, strict=True)):
        fields = [field for field in chosen if chosen[field] == key]
        # A catalogue number that names the picture is also something to search by.
        if not fields or (fields == ["file"] and key not in _PATHS.split()):
            name = field_name(heading) or f"column_{column + 1}"
            fields.append(f"{name}_2" if name in chosen else name)
        for field in fields:
            columns.setdefault(field, []).append(column)
    return columns


def _check(chosen: dict[str, str], headings: Sequence[str], mapping: Mapping[str, str]) -> None:
    keys = [_key(heading) for heading in headings]
    files = [heading for heading in headings if heading and _key(heading) == chosen.get("file")]
    if example := next((heading for heading in headings if stem_of(heading) != heading), None):
        raise NoFileColumn(
            f"{example!r} is a picture, not a heading. Add a header, such as file,caption."
        )
    refusal = BadInput if files else NoFileColumn
    for field, heading in mapping.items():
        if not field_name(field) or not _key(heading) or _key(heading) not in keys:
            raise refusal(
                f"--column {field}={heading!r} fits no column. "
                f"The headings are {_listed(headings)}."
            )
    if not files:
        raise refusal(
            f"no column names the pictures. The headings are {_listed(headings)}. "
            'Head one "file", or name it with --column file=HEADING.'
        )
    if len(files) > 1:
        raise refusal(
            f"{len(files)} columns are headed {files[0]!r}. "
            "Rename all but the one that names the pictures."
        )


def _key(heading: str) -> str:
    # Dublin Core exports say dc:title or dcterms.creator. A heading such as "#" is its own key.
    name = re.sub("^dc(?:terms)?_", "", field_name(heading))
    return name.replace("_", "") or heading.strip()


def _listed(headings: Sequence[str]) -> str:
    shown = [repr(heading.strip()[:40]) for heading in headings if heading.strip()]
    return ", ".join(shown[:20]) + (" and more" if len(shown) > 20 else "")

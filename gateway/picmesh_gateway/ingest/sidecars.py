"""Files beside a picture that hold its words: finding them by name, and reading them."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta

from picmesh.errors import BadInput, TooLarge
from picmesh.metadata import xmp
from picmesh.metadata.values import Entry, position, to_texts
from picmesh.text import decode
from picmesh.v1.service_pb2 import Text
from picmesh_gateway.ingest.recognition import named_as_picture

MAX_SIDECAR_BYTES = 16 * 2**20
"""Lightroom keeps brush strokes and masks in its sidecars, which makes some of them megabytes."""

_EPOCH = datetime(1970, 1, 1)
_TAKEOUT_CUT = 46
# Google Photos names an edited copy in the account's language, and numbers names that clash.
_EDITED = (
    "-(?:edited|bearbeitet|bewerkt|editado|editat|edytowane|ha editado|modificato|modifié"
    "|muokattu|redigeret|redigerad|redigert|編集済み)"
)
_TAKEOUT_COPY = re.compile(rf"(?:(\(\d+\))(?:{_EDITED})?|{_EDITED}(\(\d+\))?)$")


def named_as_sidecar(name: str) -> bool:
    return name.lower().endswith((".xmp", ".json", ".txt"))


def pair_sidecars(pictures: Iterable[str], names: Iterable[str]) -> dict[str, list[str]]:
    """Give each picture in one folder its sidecars among that folder's `names`, best first."""
    sidecars: dict[str, list[str]] = {}
    for name in filter(named_as_sidecar, names):
        sidecars.setdefault(_fold(name), []).append(name)
    if not sidecars:
        return {picture: [] for picture in pictures}
    json_names = {name for name in sidecars if name.endswith(".json")}

    pairs: dict[str, list[str]] = {}
    for picture in pictures:
        found = pairs[picture] = []
        for candidate in _candidates(_fold(picture), json_names):
            if spellings := sidecars.get(candidate):
                name = _nearest(spellings, picture)
                if name not in found:
                    found.append(name)
    return pairs


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()


def _nearest(spellings: list[str], picture: str) -> str:
    """Where both a.xmp and A.xmp exist, a.jpg gets the one that is spelled as it is."""
    if len(spellings) == 1:
        return spellings[0]
    return min(spellings, key=lambda name: (not name.startswith(picture[: name.rfind(".")]), name))


def _candidates(name: str, json_names: set[str]) -> Iterator[str]:
    """The names that a picture's sidecars can have. Its whole name says more than its stem."""
    stem = name.rpartition(".")[0] or name
    yield name + ".xmp"
    yield stem + ".xmp"
    if json_names:
        # Only the first, because cut names collide: a later one may be another picture's.
        yield next((each for each in _json_candidates(name, stem) if each in json_names), "")
    yield name + ".txt"
    yield stem + ".txt"


def _json_candidates(name: str, stem: str) -> Iterator[str]:
    """What Google Takeout may have called a picture's sidecar, the most specific first."""
    yield name + ".json"
    yield name + ".supplemental-metadata.json"
    originals = [(name, "")]
    if copy := _TAKEOUT_COPY.search(stem):
        # a-edited.jpg shares a.jpg.json, and the sidecar of a(1).jpg is a.jpg(1).json.
        original = stem[: copy.start()] + name[len(stem) :]
        originals.insert(0, (original, "".join(filter(None, copy.groups()))))
    for original, number in originals:
        for infix in ("", ".supplemental-metadata"):
            yield f"{(original + infix)[:_TAKEOUT_CUT]}{number}.json"
    yield stem + ".json"


def read_sidecar(name: str, content: bytes) -> list[Text]:
    """The words in a sidecar. Raises `BadInput` if it cannot be read."""
    if len(content) > MAX_SIDECAR_BYTES:
        raise TooLarge(f"the sidecar is over the limit of {MAX_SIDECAR_BYTES // 2**20} MB")
    if not (text := decode(content).strip()):
        return []
    read = _READERS.get(name.rpartition(".")[2].lower())
    if read is None:
        raise BadInput("a sidecar's name ends in .xmp, .json or .txt")
    return to_texts({"sidecar": read(text)})


def _read_xmp(text: str) -> Iterator[Entry]:
    packet = xmp.parse(text)
    if packet.damage:
        raise BadInput(f"the sidecar cannot be read: {packet.damage}")
    return packet.entries()


def _read_caption(text: str) -> Iterator[Entry]:
    yield "caption", text


def _read_takeout(text: str) -> Iterator[Entry]:
    try:
        # Not strict, because a description that was edited by hand may hold a real line break.
        document = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"the sidecar cannot be read: it is not valid JSON ({error})") from error
    match document:
        # The title is the picture's file name. An album's file has a title and a description too.
        case {"photoTakenTime": _} | {"creationTime": {"timestamp": _}}:
            return _takeout_entries(document)
        case {"title": str(title)} if named_as_picture(title):
            return _takeout_entries(document)
    return iter(())


def _takeout_entries(photo: dict[str, object]) -> Iterator[Entry]:
    match photo:
        case {"description": str() | int() as caption}:
            yield "caption", str(caption)
    match photo:
        case {"photoTakenTime": {"timestamp": str() | int() | float() as seconds}}:
            with suppress(ValueError, OverflowError):
                yield "date", (_EPOCH + timedelta(seconds=float(seconds))).isoformat()
    # geoData is the place that the user set, geoDataExif the camera's.
    for key in ("geoData", "geoDataExif"):
        match photo.get(key):
            case {"latitude": latitude, "longitude": longitude}:
                with suppress(TypeError, ValueError, OverflowError):
                    yield "gps", position(float(latitude), float(longitude))
    for key, field in (("people", "people"), ("tags", "keywords")):
        items = photo.get(key)
        for item in items if isinstance(items, list) else ():
            match item:
                case {"name": str(name)} | str(name):
                    yield field, name


_READERS = {"xmp": _read_xmp, "json": _read_takeout, "txt": _read_caption}

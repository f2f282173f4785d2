"""A file that is saved again has a new id. It inherits its edits, table rows and labels.

Another picture that merely took its name inherits none of them. Either way the earlier file keeps
its own, and has them again if it comes back.
"""

import re
from collections.abc import Collection

from sqlalchemy import Connection

from picmesh.fingerprints import SIDE
from picmesh_gateway.catalog import discards, images, labels, records, successions, words
from picmesh_gateway.catalog.records import Record
from picmesh_gateway.catalog.successions import Succession
from picmesh_gateway.combiner.kinship import Kinship, kinship

_TO_THE_SECOND = re.compile(r"\d\d:\d\d:\d\d(?<!00:00:00)")


def inherit(connection: Connection, image_ids: Collection[str]) -> None:
    """Decide for those of these images that have taken another's place, and are now decoded."""
    for succession in successions.due(connection, image_ids):
        line = successions.forebears(connection, succession.heir)
        found = records.load(connection, [succession.heir, *line])
        earlier = next((found[i] for i in line if i in found and found[i].preview), None)
        verdict = _judge(succession, earlier, found[succession.heir])
        is_last = successions.end(connection, succession)
        if verdict == Kinship.UNRELATED:
            continue
        # What a returning file has of its own is older than what it inherits.
        overrule, regions = succession.returned, verdict == Kinship.SAME_FRAME
        for forebear in reversed(line) if overrule else line:
            words.hand_on(connection, forebear, succession.heir, overrule=overrule)
            labels.hand_on(
                connection, forebear, succession.heir, overrule=overrule, regions=regions
            )
        images.touch_files(connection, [succession.file_id])  # its pages share the table rows
        if is_last:
            discards.add_files(connection, (found[i].file_id for i in line if i in found))


def _judge(succession: Succession, earlier: Record | None, heir: Record) -> Kinship:
    if earlier and earlier.preview == heir.preview:
        return Kinship.SAME_FRAME
    # When the frames of a burst are renumbered, each known file takes a look-alike's place.
    if succession.returned:
        return Kinship.UNRELATED
    if not (earlier and (before := _fingerprint(earlier)) and (now := _fingerprint(heir))):
        return Kinship.REFRAMED  # nothing speaks against it
    verdict = kinship(before, now)
    if verdict == Kinship.UNRELATED and _moments(earlier) & _moments(heir):
        return Kinship.REFRAMED  # a closer crop than fingerprints can recognise
    return verdict


def _fingerprint(record: Record) -> bytes | None:
    picture = record.picture
    return picture.fingerprint if picture and len(picture.fingerprint) == SIDE**2 else None


def _moments(record: Record) -> set[str]:
    """When it was taken, by the file's own metadata."""
    texts = (text for stored in record.results.values() for text in stored.output.texts)
    return {t.value for t in texts if t.field == "date" and _TO_THE_SECOND.search(t.value)}

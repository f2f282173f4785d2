"""Words that users supply: rows of caption tables, and edits."""

import time
from collections.abc import Iterable, Mapping, Sequence

from sqlalchemy import Connection, select

from picmesh.v1.service_pb2 import Text
from picmesh_gateway.catalog import images
from picmesh_gateway.catalog.database import batches, upsert
from picmesh_gateway.catalog.schema import edits, table_rows


def replace_table_rows(
    connection: Connection, table: str, texts: Mapping[str, Sequence[Text]]
) -> None:
    """Make `texts` all that `table` says of each of these files. Empty texts drop the row."""
    now = time.time()
    for batch in batches(texts):
        these = (table_rows.c.table == table) & table_rows.c.file_id.in_(batch)
        stored = connection.execute(select(table_rows.c.file_id, table_rows.c.texts).where(these))
        before = {row.file_id: row.texts for row in stored}
        changed = [i for i in batch if list(texts[i]) != before.get(i, [])]
        connection.execute(table_rows.delete().where(these, table_rows.c.file_id.in_(changed)))
        rows = [{"file_id": i, "table": table, "texts": texts[i]} for i in changed if texts[i]]
        upsert(connection, table_rows, [row | {"imported_at": now} for row in rows])
        images.touch_files(connection, changed)


def files_in_table(connection: Connection, table: str) -> list[str]:
    return list(connection.scalars(select(table_rows.c.file_id).where(table_rows.c.table == table)))


def hand_on(connection: Connection, earlier: str, heir: str, *, overrule: bool) -> None:
    """Copy an image's edits and table rows to another. That keeps its own, unless overruled."""
    for owner, topic in ((edits.c.image_id, "field"), (table_rows.c.file_id, "table")):
        rows = connection.execute(select(owner.table).where(owner.in_([earlier, heir]))).mappings()
        weakest_first = sorted(rows, key=lambda row: (row[owner] == heir) != overrule)
        merged = {row[topic]: {**row, owner.name: heir} for row in weakest_first}
        upsert(connection, owner.table, list(merged.values()))


def edit(connection: Connection, image_id: str, field: str, values: Iterable[str] | None) -> None:
    """Replace what any source says under `field`. None withdraws the edit."""
    if values is None:
        connection.execute(
            edits.delete().where(edits.c.image_id == image_id, edits.c.field == field)
        )
    else:
        texts = [Text(field=field, value=v.strip(), source="edit") for v in values if v.strip()]
        upsert(connection, edits, [{"image_id": image_id, "field": field, "texts": texts}])
    images.touch(connection, [image_id])

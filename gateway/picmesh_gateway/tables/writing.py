"""Records as a CSV table that is safe to open in a spreadsheet, and can be imported again."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from typing import TextIO

from picmesh_gateway.tables.formulas import guard


def write_csv(records: Iterable[Mapping[str, str]], columns: Sequence[str], out: TextIO) -> None:
    """Write a header and a row for each record, to a file opened with `newline=""`.

    A column that a record lacks is left empty, and keys that are not in `columns` are left out.
    """
    writer = csv.writer(out)
    writer.writerow(map(guard, columns))
    writer.writerows([guard(record.get(column, "")) for column in columns] for record in records)

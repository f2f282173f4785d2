import pytest

from picmesh_gateway.tables.reading import read_table


@pytest.fixture
def read(tmp_path):
    """Read a table from its content, as a list of (file, texts)."""

    def read(content, mapping={}, name="table.csv", **options):  # noqa: B006
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return [(row.file, list(row.texts)) for row in read_table(path, mapping, **options)]

    return read

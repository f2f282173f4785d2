"""The catalog's tables. A change here needs a migration. Times are seconds since the epoch."""

from collections.abc import Sequence
from enum import StrEnum

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    TypeDecorator,
)

from picmesh.v1.service_pb2 import Text


class Stage(StrEnum):
    """Where an image stands. Any change to it, or to what is known of it, starts over at PLAN."""

    PLAN = "plan"  # the combiner has yet to see what work it needs
    INDEX = "index"  # the indexer has yet to write its row
    WORKING = "working"  # indexed as far as it is known; services still owe results
    DONE = "done"
    FAILED = "failed"  # nothing is left to do, but some service failed
    GONE = "gone"  # found nowhere; kept for a while, in case it was only moved


PENDING = (Stage.PLAN, Stage.INDEX, Stage.WORKING)


class Texts(TypeDecorator[Sequence[Text]]):
    """A list of `Text`, stored as JSON triples."""

    impl = JSON
    cache_ok = True

    def process_bind_param(self, value: Sequence[Text] | None, dialect: Dialect) -> object:
        return [[text.field, text.value, text.source] for text in value or ()]

    def process_result_value(self, value: list[list[str]] | None, dialect: Dialect) -> list[Text]:
        return [Text(field=field, value=text, source=source) for field, text, source in value or ()]


# Ordered by bytes, so that everything below a folder is one range of an index.
Location = String().with_variant(String(collation="C"), "postgresql")

metadata = MetaData()

sources = Table(
    "sources",
    metadata,
    Column("location", Location, primary_key=True),
    Column("offline", String),  # why it cannot be reached, if it cannot
)

images = Table(
    "images",
    metadata,
    Column("id", String, primary_key=True),
    # The file's SHA-256. It is also the id of the file's first picture.
    Column("file_id", String, nullable=False, index=True),
    Column("part", Integer, nullable=False),
    Column("size", BigInteger, nullable=False),
    Column("preview", String, index=True),  # a blob's name, once the picture is decoded
    # What near copies know it by. Null until it has been looked at, and empty if it is plain.
    Column("middle", LargeBinary),
    Column("best_copy", String, index=True),  # of its group of near copies, if it is in one
    Column("stage", String, nullable=False),
    Column("staged_at", Double, nullable=False),
    # Counts changes, so that the indexer notices one made while it was writing.
    Column("revision", BigInteger, nullable=False),
    Index("ix_images_stage", "stage", "staged_at"),
)

occurrences = Table(
    "occurrences",
    metadata,
    Column("location", Location, primary_key=True),
    Column("folder", Location),  # null for uploads and events
    Column("file_id", String, index=True),  # null if it could not be read
    # Where the bytes are. Null for a RAW file that is filed with the JPEG beside it.
    Column("original", Location),
    Column("stamp", String),  # changes when the file does
    Column("sidecar_stamp", String),
    Column("texts", Texts, nullable=False),
    Column("problem", String, index=True),
    # Removed on purpose. The row stays, so that neither a scan nor a late event undoes that.
    Column("removed", Boolean, nullable=False),
    Column("key", String),  # the caller's own name for it
    Column("sequence", BigInteger, nullable=False),
    Column("reported", String, index=True),  # "nothing" yet, or the last event about the key
    # The web page that shows it. The location is then the picture's URL, a space and the page's.
    Column("page", Location, index=True),
    Index("ix_occurrences_folder", "folder", "location"),
)

results = Table(
    "results",
    metadata,
    Column("image_id", ForeignKey("images.id", ondelete="CASCADE"), primary_key=True),
    Column("service", String, primary_key=True),
    Column("key", String, nullable=False),
    Column("version", String, nullable=False),
    Column("digest", String, nullable=False),  # of the output, for the keys of its dependants
    Column("output", LargeBinary, nullable=False),  # picmesh.v1.Output, less the preview
)

# Work whose needs are met and that has no result yet.
tasks = Table(
    "tasks",
    metadata,
    Column("image_id", ForeignKey("images.id", ondelete="CASCADE"), primary_key=True),
    Column("service", String, primary_key=True),
    Column("key", String, nullable=False),
    Column("due", Double, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("failed", Boolean, nullable=False),
    Column("transient", Boolean, nullable=False),
    Column("cause", String),
    Index("ix_tasks_queue", "failed", "service", "due"),
)

# What users wrote. These three have no foreign key: they outlive the image.
table_rows = Table(
    "table_rows",
    metadata,
    Column("file_id", String, primary_key=True),
    Column("table", Location, primary_key=True, index=True),
    Column("imported_at", Double, nullable=False),
    Column("texts", Texts, nullable=False),
)

edits = Table(
    "edits",
    metadata,
    Column("image_id", String, primary_key=True),
    Column("field", String, primary_key=True),
    Column("texts", Texts, nullable=False),
)

labels = Table(
    "labels",
    metadata,
    Column("service", String, primary_key=True),
    Column("origin", Location, primary_key=True),  # a table, "keywords" or "page"
    Column("image_id", String, primary_key=True, index=True),
    Column("example", LargeBinary, nullable=False),  # picmesh.v1.Example, with only its labels
)

# `successions.Succession` explains the columns.
successions = Table(
    "successions",
    metadata,
    Column("heir", String, primary_key=True),
    Column("file_id", ForeignKey("images.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("predecessor", String, nullable=False),
    Column("returned", Boolean, nullable=False),
)

# What the sweeper deletes at once, unless it turns out to be still in use.
discarded_files = Table("discarded_files", metadata, Column("file_id", String, primary_key=True))
discarded_blobs = Table("discarded_blobs", metadata, Column("name", String, primary_key=True))

# What each service was taught last.
models = Table(
    "models",
    metadata,
    Column("service", String, primary_key=True),
    Column("blob", String, nullable=False),
)

services = Table(
    "services",
    metadata,
    Column("name", String, primary_key=True),
    Column("description", LargeBinary, nullable=False),  # picmesh.v1.Description
    Column("state", String, nullable=False),
    Column("detail", String, nullable=False),
    Column("replicas", JSON, nullable=False),  # the address of each ready one
    Column("results", BigInteger, nullable=False),
    Column("failures", BigInteger, nullable=False),
    Column("seconds", Double, nullable=False),
)

# Events that are committed and not yet published.
outbox = Table(
    "outbox",
    metadata,
    Column("id", String, primary_key=True),
    Column("position", BigInteger, nullable=False, index=True),
    Column("event", LargeBinary, nullable=False),  # picmesh.v1.Event
)

notes = Table(
    "notes",
    metadata,
    Column("name", String, primary_key=True),
    Column("value", JSON, nullable=False),
)

"""The first catalog."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

LOCATION = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "edits",
        sa.Column("image_id", sa.String(), nullable=False),
        sa.Column("field", sa.String(), nullable=False),
        sa.Column("texts", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("image_id", "field"),
    )
    op.create_table(
        "images",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("file_id", sa.String(), nullable=False),
        sa.Column("part", sa.Integer(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("preview", sa.String(), nullable=True),
        sa.Column("best_copy", sa.String(), nullable=True),
        sa.Column("stage", sa.String(), nullable=False),
        sa.Column("staged_at", sa.Double(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_images_file_id", "images", ["file_id"])
    op.create_index("ix_images_preview", "images", ["preview"])
    op.create_index("ix_images_stage", "images", ["stage", "staged_at"])
    op.create_table(
        "notes",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("value", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "occurrences",
        sa.Column("location", LOCATION, nullable=False),
        sa.Column("folder", LOCATION, nullable=True),
        sa.Column("file_id", sa.String(), nullable=True),
        sa.Column("original", LOCATION, nullable=True),
        sa.Column("stamp", sa.String(), nullable=True),
        sa.Column("sidecar_stamp", sa.String(), nullable=True),
        sa.Column("texts", sa.JSON(), nullable=False),
        sa.Column("problem", sa.String(), nullable=True),
        sa.Column("removed", sa.Boolean(), nullable=False),
        sa.Column("key", sa.String(), nullable=True),
        sa.Column("sequence", sa.BigInteger(), nullable=False),
        sa.Column("reported", sa.String(), nullable=True),
        sa.Column("page", LOCATION, nullable=True),
        sa.PrimaryKeyConstraint("location"),
    )
    op.create_index("ix_occurrences_file_id", "occurrences", ["file_id"])
    op.create_index("ix_occurrences_folder", "occurrences", ["folder"])
    op.create_index("ix_occurrences_problem", "occurrences", ["problem"])
    op.create_index("ix_occurrences_reported", "occurrences", ["reported"])
    op.create_table(
        "outbox",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.Column("event", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_outbox_position", "outbox", ["position"])
    op.create_table(
        "services",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("description", sa.LargeBinary(), nullable=False),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("detail", sa.String(), nullable=False),
        sa.Column("replicas", sa.JSON(), nullable=False),
        sa.Column("results", sa.BigInteger(), nullable=False),
        sa.Column("failures", sa.BigInteger(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "sources",
        sa.Column("location", LOCATION, nullable=False),
        sa.Column("offline", sa.String(), nullable=True),
        sa.PrimaryKeyConstraint("location"),
    )
    op.create_table(
        "table_rows",
        sa.Column("file_id", sa.String(), nullable=False),
        sa.Column("table", LOCATION, nullable=False),
        sa.Column("imported_at", sa.Double(), nullable=False),
        sa.Column("texts", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("file_id", "table"),
    )
    op.create_index("ix_table_rows_table", "table_rows", ["table"])
    op.create_table(
        "results",
        sa.Column("image_id", sa.String(), nullable=False),
        sa.Column("service", sa.String(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("version", sa.String(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("output", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["image_id"], ["images.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("image_id", "service"),
    )
    op.create_table(
        "tasks",
        sa.Column("image_id", sa.String(), nullable=False),
        sa.Column("service", sa.String(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("due", sa.Double(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("failed", sa.Boolean(), nullable=False),
        sa.Column("transient", sa.Boolean(), nullable=False),
        sa.Column("cause", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(["image_id"], ["images.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("image_id", "service"),
    )
    op.create_index("ix_tasks_queue", "tasks", ["failed", "service", "due"])
    op.create_index("ix_occurrences_page", "occurrences", ["page"])
    op.create_table(
        "labels",
        sa.Column("service", sa.String(), nullable=False),
        sa.Column("origin", LOCATION, nullable=False),
        sa.Column("image_id", sa.String(), nullable=False),
        sa.Column("example", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("service", "origin", "image_id"),
    )
    op.create_table(
        "models",
        sa.Column("service", sa.String(), nullable=False),
        sa.Column("blob", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("service"),
    )
    op.create_index("ix_images_best_copy", "images", ["best_copy"])

"""Files that are saved again, the sweeper's lists, and two indexes."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "successions",
        sa.Column("heir", sa.String(), primary_key=True),
        sa.Column(
            "file_id",
            sa.String(),
            sa.ForeignKey("images.id", ondelete="CASCADE"),
            nullable=False,
            index=True,
        ),
        sa.Column("predecessor", sa.String(), nullable=False),
        sa.Column("returned", sa.Boolean(), nullable=False),
    )
    op.create_table("discarded_files", sa.Column("file_id", sa.String(), primary_key=True))
    op.create_table("discarded_blobs", sa.Column("name", sa.String(), primary_key=True))
    op.create_index("ix_labels_image_id", "labels", ["image_id"])
    op.drop_index("ix_occurrences_folder", "occurrences")
    op.create_index("ix_occurrences_folder", "occurrences", ["folder", "location"])

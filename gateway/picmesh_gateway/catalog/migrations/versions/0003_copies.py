"""What near copies know a picture by."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("images", sa.Column("middle", sa.LargeBinary(), nullable=True))

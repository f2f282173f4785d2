"""Web sites."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

LOCATION = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "sites",
        sa.Column("root", LOCATION, primary_key=True),
        sa.Column("seeds", sa.JSON(), nullable=False),
        sa.Column("sitemaps", sa.JSON(), nullable=False),
        sa.Column("depth", sa.Integer()),
        sa.Column("max_pages", sa.Integer(), nullable=False),
        sa.Column("max_bytes", sa.BigInteger(), nullable=False),
        sa.Column("delay", sa.Double()),
        sa.Column("refresh_hours", sa.Double(), nullable=False),
        sa.Column("private_hosts", sa.JSON(), nullable=False),
        sa.Column("logins", sa.JSON(), nullable=False),
        sa.Column("round", sa.Integer(), nullable=False),
        sa.Column("phase", sa.String(), nullable=False),
        sa.Column("started_at", sa.Double(), nullable=False),
        sa.Column("finished_at", sa.Double()),
        sa.Column("tally", sa.JSON(), nullable=False),
        sa.Column("limits", sa.JSON(), nullable=False),
    )
    op.create_table(
        "web_urls",
        _site(),
        sa.Column("url", LOCATION, primary_key=True),
        sa.Column("kind", sa.Integer(), nullable=False),
        sa.Column("round", sa.Integer(), nullable=False),
        sa.Column("queue", sa.String()),
        sa.Column("depth", sa.Integer(), nullable=False),
        sa.Column("barren", sa.Integer(), nullable=False),
        sa.Column("referrer", sa.String()),
        sa.Column("listed", sa.LargeBinary()),
        sa.Column("target", sa.String()),
        sa.Column("hops", sa.Integer(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("problem", sa.String()),
        sa.Column("read_from", sa.String()),
        sa.Column("validators", sa.LargeBinary()),
        sa.Column("file", sa.LargeBinary()),
        sa.Column("page", sa.LargeBinary()),
    )
    op.create_index("ix_web_urls_queue", "web_urls", ["queue", "attempts", "kind", "depth"])
    op.create_index("ix_web_urls_site", "web_urls", ["site", "queue"])
    op.create_table(
        "web_mentions",
        _site(),
        sa.Column("picture", LOCATION, primary_key=True),
        sa.Column("page", LOCATION, primary_key=True),
        sa.Column("texts", sa.JSON(), nullable=False),
    )
    op.create_index("ix_web_mentions_page", "web_mentions", ["page"])
    op.create_table(
        "web_hosts",
        sa.Column("origin", sa.String(), primary_key=True),
        sa.Column("leased", sa.Boolean(), nullable=False),
        sa.Column("ready_at", sa.Double(), nullable=False),
        sa.Column("slow", sa.Boolean(), nullable=False),
        sa.Column("robots", sa.String()),
        sa.Column("robots_at", sa.Double(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("failed_at", sa.Double(), nullable=False),
        sa.Column("problem", sa.String()),
    )
    op.create_table("web_exclusions", sa.Column("url", LOCATION, primary_key=True))


def _site() -> sa.Column[str]:
    key = sa.ForeignKey("sites.root", ondelete="CASCADE")
    return sa.Column("site", LOCATION, key, primary_key=True)

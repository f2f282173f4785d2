"""The crawler's tables. A change here needs a migration. Times are seconds since the epoch."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    String,
    Table,
)

from picmesh_gateway.catalog.schema import Location, Texts, metadata

# `crawl.sites.Site` explains the columns.
sites = Table(
    "sites",
    metadata,
    Column("root", Location, primary_key=True),
    Column("seeds", JSON, nullable=False),
    Column("sitemaps", JSON, nullable=False),
    Column("depth", Integer),
    Column("max_pages", Integer, nullable=False),
    Column("max_bytes", BigInteger, nullable=False),
    Column("delay", Double),
    Column("refresh_hours", Double, nullable=False),
    Column("private_hosts", JSON, nullable=False),
    Column("logins", JSON, nullable=False),
    Column("round", Integer, nullable=False),
    Column("phase", String, nullable=False),
    Column("started_at", Double, nullable=False),
    Column("finished_at", Double),
    Column("tally", JSON, nullable=False),
    Column("limits", JSON, nullable=False),
)

# The frontier, and what was last found at each URL. `crawl.frontier.Entry` explains the columns.
web_urls = Table(
    "web_urls",
    metadata,
    Column("site", ForeignKey("sites.root", ondelete="CASCADE"), primary_key=True),
    Column("url", Location, primary_key=True),
    Column("kind", Integer, nullable=False),
    Column("round", Integer, nullable=False),
    Column("queue", String),
    Column("depth", Integer, nullable=False),
    Column("barren", Integer, nullable=False),
    Column("referrer", String),
    Column("listed", LargeBinary),
    Column("target", String),
    Column("hops", Integer, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("problem", String),
    Column("read_from", String),
    Column("validators", LargeBinary),
    Column("file", LargeBinary),
    Column("page", LargeBinary),  # picmesh.v1.WebPage, deflated: it stands in after a 304
    Index("ix_web_urls_queue", "queue", "attempts", "kind", "depth"),
    Index("ix_web_urls_site", "site", "queue"),
)

# Which page mentions which picture. Occurrences are derived from these and the fetched files.
web_mentions = Table(
    "web_mentions",
    metadata,
    Column("site", ForeignKey("sites.root", ondelete="CASCADE"), primary_key=True),
    Column("picture", Location, primary_key=True),
    Column("page", Location, primary_key=True, index=True),
    Column("texts", Texts, nullable=False),
)

# `crawl.hosts.Host` explains the columns.
web_hosts = Table(
    "web_hosts",
    metadata,
    Column("origin", String, primary_key=True),
    Column("leased", Boolean, nullable=False),
    Column("ready_at", Double, nullable=False),
    Column("slow", Boolean, nullable=False),
    Column("robots", String),
    Column("robots_at", Double, nullable=False),
    Column("failures", Integer, nullable=False),
    Column("failed_at", Double, nullable=False),
    Column("problem", String),
)

# URLs that were removed on purpose, each with all that lies below it.
web_exclusions = Table("web_exclusions", metadata, Column("url", Location, primary_key=True))

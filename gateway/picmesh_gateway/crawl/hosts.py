"""Hosts: who is visiting each, when it may next be asked, and how it has been answering."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, select

from picmesh.v1.crawl_pb2 import Fetched, VisitReport
from picmesh_gateway.catalog.database import batches, upsert
from picmesh_gateway.catalog.web_schema import web_hosts, web_urls

SLOW_SECONDS = 1.0  # for one request
FIRST_PAUSE = 1.0  # seconds, after a visit that got nowhere
ROBOTS_SECONDS = 24 * 3600  # RFC 9309, 2.4
GIVEN_UP_SECONDS = 600

_SILENCE = (
    Fetched.OUTCOME_BUSY,
    Fetched.OUTCOME_NO_ANSWER,
    Fetched.OUTCOME_TIMED_OUT,
    Fetched.OUTCOME_LOST,
)

HAS_WORK = select(web_urls.c.url).where(web_urls.c.queue == web_hosts.c.origin).exists()


@dataclass
class Host:
    origin: str
    leased: bool = False
    """Whether a visit is under way. There is one at a time, however many replicas there are."""
    ready_at: float = 0
    slow: bool = False
    robots: str | None = None
    robots_at: float = 0
    failures: int = 0
    """Visits in a row that got nowhere."""
    failed_at: float = 0
    problem: str | None = None

    def is_given_up(self, now: float) -> bool:
        """One that has answered in this round may only be restarting, and is given longer."""
        tries = 3 if self.robots is None else 6
        return self.failures >= tries and now < self.failed_at + GIVEN_UP_SECONDS

    def rules(self, now: float) -> str | None:
        return self.robots if now < self.robots_at + ROBOTS_SECONDS else None

    def after(self, report: VisitReport, now: float) -> None:
        """End the lease, and learn from the visit."""
        self.leased, pause = False, 0.0
        if report.HasField("robots"):
            self.robots, self.robots_at = report.robots, now
        if report.slowest:
            self.slow = report.slowest > SLOW_SECONDS
        outcomes = {fetched.outcome for fetched in report.fetched}
        barred = report.HasField("barred") and report.barred.outcome != Fetched.OUTCOME_PRIVATE
        if barred or (outcomes and outcomes.issubset(_SILENCE)):
            pause = FIRST_PAUSE * 2 ** min(self.failures, 6)
            self.failures, self.failed_at = self.failures + 1, now
            self.problem = (report.barred if barred else report.fetched[0]).problem
            if barred:
                self.problem = f"robots.txt could not be read: {self.problem}"
        elif outcomes:
            self.failures, self.problem = 0, None
            pause = FIRST_PAUSE if outcomes == {Fetched.OUTCOME_SERVER_ERROR} else 0
        self.ready_at = now + max(report.wait, pause)


def load(connection: Connection, *conditions: ColumnElement[bool]) -> list[Host]:
    """Those that have waited longest come first."""
    query = select(web_hosts).where(*conditions).order_by(web_hosts.c.ready_at)
    return [Host(*row) for row in connection.execute(query)]


def get(connection: Connection, origin: str) -> Host:
    return next(iter(load(connection, web_hosts.c.origin == origin)), Host(origin))


def save(connection: Connection, hosts: Iterable[Host]) -> None:
    upsert(connection, web_hosts, list(map(vars, hosts)))


def add(connection: Connection, origins: set[str]) -> None:
    for batch in batches(origins):
        known = select(web_hosts.c.origin).where(web_hosts.c.origin.in_(batch))
        save(connection, map(Host, set(batch).difference(connection.scalars(known))))


def hold(connection: Connection, origins: list[str]) -> None:
    these = web_hosts.c.origin.in_(origins)
    connection.execute(web_hosts.update().where(these).values(leased=True))


def release_all(connection: Connection) -> None:
    connection.execute(web_hosts.update().values(leased=False))


def start_afresh(connection: Connection) -> None:
    """Have robots.txt read again, and hosts that were given up tried again. Pauses still hold."""
    connection.execute(web_hosts.update().values(robots=None, failures=0, slow=False))


def drop_idle(connection: Connection, now: float) -> None:
    idle = ~HAS_WORK & ~web_hosts.c.leased & (web_hosts.c.ready_at < now - GIVEN_UP_SECONDS)
    connection.execute(web_hosts.delete().where(idle))

"""How a library stands: counts, backlog and failures."""

import time

from sqlalchemy import Connection, func, null, select, union_all

from picmesh.locations import display
from picmesh_gateway.catalog import services, sources
from picmesh_gateway.catalog.images import count_decoded, count_pending
from picmesh_gateway.catalog.schema import Stage, images, occurrences, tasks
from picmesh_gateway.catalog.schema import services as services_table
from picmesh_gateway.catalog.work import FAILED
from picmesh_gateway.crawl import sites
from picmesh_gateway.crawl.progress import site_status
from picmesh_gateway.library import Library
from picmesh_gateway.views import Problem, ServiceStatus, Status

MAX_LISTED = 1000
RATE_SECONDS = 60

_PROBLEMS = union_all(
    select(occurrences.c.location, images.c.id, tasks.c.service, tasks.c.cause)
    .select_from(tasks.join(images).join(occurrences, occurrences.c.file_id == images.c.file_id))
    .where(FAILED, ~occurrences.c.removed),
    select(occurrences.c.location, occurrences.c.file_id, null(), occurrences.c.problem).where(
        occurrences.c.problem > ""
    ),
).subquery()


def library_status(library: Library) -> Status:
    with library.catalog.read() as connection:
        pending = count_pending(connection)
        rate = _rate(connection) if pending else None
        problems = connection.execute(select(_PROBLEMS).order_by(*_PROBLEMS.c).limit(MAX_LISTED))
        return Status(
            images=count_decoded(connection),
            pending=pending,
            failed=connection.scalar(select(func.count(_PROBLEMS.c.location.distinct()))),
            rate=rate,
            seconds_left=rate and round(pending / rate),
            services=_services(connection),
            sources={display(source): cause for source, cause in sources.load(connection).items()},
            sites=[site_status(connection, site).model_dump() for site in sites.load(connection)],
            failures=[
                Problem(location=display(location), id=image_id, service=service, cause=cause)
                for location, image_id, service, cause in problems
            ],
        )


def _rate(connection: Connection) -> float | None:
    now = time.time()
    lately = select(func.count(), func.min(images.c.staged_at)).where(
        images.c.stage == Stage.DONE, images.c.staged_at > now - RATE_SECONDS
    )
    count, since = connection.execute(lately).one()
    return round(count / (now - since), 2) if count and now - since > 5 else None


def _services(connection: Connection) -> dict[str, ServiceStatus]:
    by_state = select(tasks.c.failed, tasks.c.service, func.count()).group_by(
        tasks.c.failed, tasks.c.service
    )
    counts = {(failed, name): count for failed, name, count in connection.execute(by_state)}
    totals = {row.name: row for row in connection.execute(select(services_table))}
    return {
        name: ServiceStatus(
            state=known.state,
            detail=known.detail,
            optional=bool(known.description.lacks),
            version=known.description.version,
            replicas=len(known.replicas),
            backlog=counts.get((False, name), 0),
            failed=counts.get((True, name), 0),
            results=totals[name].results,
            failed_attempts=totals[name].failures,
            seconds=round(totals[name].seconds, 3),
        )
        for name, known in services.load(connection).items()
    }

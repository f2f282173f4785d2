"""The crawl's loop. All that it knows is in the catalog, so it can be killed at any moment."""

import math
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue

from picmesh.errors import PicmeshError
from picmesh.v1.crawl_pb2 import CrawlRequest, Fetched, VisitReport
from picmesh_gateway.catalog import services
from picmesh_gateway.catalog.services import Known, State
from picmesh_gateway.crawl import hosts, leasing, recording, rounds, sites
from picmesh_gateway.crawl.leasing import Lease, Offer
from picmesh_gateway.crawl.sites import Phase, SitesSettings
from picmesh_gateway.library import Library
from picmesh_gateway.transport.choice import open_caller
from picmesh_gateway.transport.interface import Caller

HOSTS_PER_CALL = 16
START_WITHIN = 2.0  # seconds into a call, after which it begins no further request
BRISK_CUT_OFF = 5.0  # seconds into a call, at which fetches end unless the lane is a slow one
IDLE_SECONDS = 0.5
LINGER_SECONDS = 60  # without work, before the crawler's processes end


@dataclass
class _Lane:
    """One call at a time. A call lasts as long as its slowest host, so slow ones go apart."""

    slow: bool
    caller: Caller | None = None
    leases: Sequence[Lease] = ()


class Driver:
    def __init__(self, library: Library) -> None:
        self._catalog = library.catalog
        self._blobs = library.blobs
        self._settings = library.settings
        self._own = SitesSettings.of(library.settings)
        self._lanes = [_Lane(slow) for slow in (False, True) for _ in range(self._own.lanes)]
        self._answers: SimpleQueue[tuple[_Lane, Sequence[VisitReport]]] = SimpleQueue()
        self._answered_at = 0.0
        with self._catalog.write() as connection:
            hosts.release_all(connection)  # whoever held them has lost the job's lock

    def step(self) -> float:
        """Returns how many seconds it can rest."""
        with self._catalog.read() as connection:
            known = sites.load(connection)
            stalled = [site.root for site in known if rounds.is_stalled(connection, site)]
            service = leasing.crawling_service(services.load(connection)) if known else None
        for root in stalled:
            with self._catalog.write() as connection:
                if (site := sites.get(connection, root)) and rounds.is_stalled(connection, site):
                    rounds.advance(connection, site)
        crawling = any(site.phase != Phase.DONE for site in known)
        settled = bool(stalled)
        if crawling and service and service.state == State.READY:
            settled |= self._dispatch(service)
        if not (settled or any(lane.leases for lane in self._lanes)):
            if time.monotonic() > self._answered_at + LINGER_SECONDS:
                self.close()  # an idle server keeps no crawler's process
            return leasing.SOON / 2 if crawling else IDLE_SECONDS
        with suppress(Empty):
            lane, reports = self._answers.get(timeout=0 if settled else leasing.SOON / 2)
            with self._catalog.write() as connection:
                for lease, report in zip(lane.leases, reports, strict=True):
                    recording.record(connection, lease, report)
            lane.leases, self._answered_at = (), time.monotonic()
        return 0

    def close(self) -> None:
        for lane in self._lanes:
            if lane.caller:
                lane.caller.close()
                lane.caller = None

    def _dispatch(self, service: Known) -> bool:
        """Give the idle lanes work. Returns whether some URLs were settled without a call."""
        now = time.time()
        with self._catalog.read() as connection:
            offers = leasing.offers(connection, now)
        hopeless = [offer for offer in offers if offer.host.is_given_up(now)]
        for offer in hopeless:
            self._give_up(offer, now)
        for slow in (False, True):
            waiting = [o for o in offers if o.slow == slow and not o.host.is_given_up(now)]
            idle = [lane for lane in self._lanes if lane.slow == slow and not lane.leases]
            while waiting and idle:
                share = min(math.ceil(len(waiting) / len(idle)), HOSTS_PER_CALL)
                self._send(idle.pop(0), service, waiting[:share], now)
                del waiting[:share]
        return bool(hopeless)

    def _give_up(self, offer: Offer, now: float) -> None:
        with self._catalog.write() as connection:
            if lease := leasing.choose(connection, offer, (), now):
                ended = recording.all_ended(lease, Fetched.OUTCOME_DENIED, offer.host.problem or "")
                recording.record_outcomes(connection, lease, ended)

    def _send(self, lane: _Lane, service: Known, offers: Sequence[Offer], now: float) -> None:
        with self._catalog.write() as connection:
            leases = (leasing.choose(connection, o, self._own.private_hosts, now) for o in offers)
            lane.leases = [lease for lease in leases if lease]
            hosts.hold(connection, [lease.visit.origin for lease in lane.leases])
        if lane.leases:
            lane.caller = lane.caller or open_caller(self._settings, warm=False)
            arguments = (lane, lane.caller, service)
            threading.Thread(target=self._call, args=arguments, daemon=True).start()

    def _call(self, lane: _Lane, caller: Caller, service: Known) -> None:
        reports = _lost(lane, "the crawler failed")
        try:
            for lease in lane.leases:
                leasing.ask_again_for_lost_files(lease, self._blobs)
            reports = caller.call(service, "crawl", self._request(lane)).reports
        except (PicmeshError, OSError) as error:
            reports = _lost(lane, f"the crawler gave no answer: {error}")
        finally:
            self._answers.put((lane, reports))

    def _request(self, lane: _Lane) -> CrawlRequest:
        longest = 0.8 * self._settings.task_timeout
        return CrawlRequest(
            visits=[lease.visit for lease in lane.leases],
            start_within=min(START_WITHIN, longest / 2),
            cut_off=longest if lane.slow else min(BRISK_CUT_OFF, longest),
        )


def _lost(lane: _Lane, problem: str) -> Sequence[VisitReport]:
    return [
        VisitReport(fetched=recording.all_ended(lease, Fetched.OUTCOME_LOST, problem))
        for lease in lane.leases
    ]

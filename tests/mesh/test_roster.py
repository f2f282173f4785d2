"""Which state and version a service has, given what its replicas say."""

import pytest

from picmesh.v1.service_pb2 import Announcement, Description
from picmesh_gateway.catalog.services import Known, State
from picmesh_gateway.transport.roster import take_roll

ONE, TWO = (Description(name="s", version=version) for version in "12")
LACKING = Description(name="s", version="1", lacks="install it")
SERVING = Known(ONE, State.READY, replicas=("a",))


def replica(address, description=ONE, state="READY", started_at=0):
    return Announcement(
        description=description, state=f"STATE_{state}", address=address, started_at=started_at
    )


def roll(before=None, live=(), installed=None, allowed=True, all_heard=True):
    known, here = {"s": before} if before else {}, {"s": installed} if installed else {}
    return take_roll(known, live, here, lambda _: allowed, all_heard=all_heard)["s"]


def test_an_installed_service_is_awaited_before_it_speaks():
    assert roll(installed=ONE).state == State.DOWN
    assert roll(installed=ONE).active


def test_only_ready_replicas_take_calls():
    live = [
        replica("b"),
        replica("a"),
        replica("c", state="LOADING"),
        replica("d", state="LEAVING"),
    ]
    assert roll(live=live) == Known(ONE, State.READY, replicas=("a", "b"))


def test_a_new_version_takes_over_once_it_is_ready():
    old = replica("a")
    assert roll(live=[old, replica("b", TWO, "LOADING", 1)]) == SERVING
    assert roll(live=[old, replica("b", TWO, "READY", 1)]) == Known(TWO, State.READY, "", ("b",))


def test_an_old_replica_that_restarts_does_not_undo_a_rollout():
    live = [replica("a"), replica("b", TWO, started_at=1), replica("c", ONE, started_at=2)]
    assert roll(live=live).description == TWO


def test_silence_counts_only_once_all_have_had_time_to_speak():
    assert roll(SERVING, all_heard=False) == SERVING
    assert roll(SERVING).state == State.DOWN
    assert roll(SERVING, [replica("a", state="LEAVING")], all_heard=False).state == State.DOWN


def test_a_service_that_is_down_keeps_the_version_that_its_replicas_had():
    assert roll(SERVING, installed=TWO).description == ONE


@pytest.mark.parametrize("before", [None, SERVING, Known(ONE, State.OFF)])
def test_a_missing_extra_makes_it_unavailable_from_the_start(before):
    assert roll(before, installed=LACKING) == Known(LACKING, State.UNAVAILABLE, "install it")


def test_an_extra_counts_once_it_is_installed_here_or_elsewhere():
    before = Known(LACKING, State.UNAVAILABLE, "install it")
    assert roll(before, installed=ONE).state == State.DOWN
    assert roll(before, [replica("a")], installed=LACKING) == SERVING


def test_switching_off_overrules_replicas_and_can_be_undone():
    off = roll(SERVING, [replica("a")], allowed=False)
    assert off == Known(ONE, State.OFF)
    assert roll(off, installed=ONE).state == State.DOWN
    assert roll(off) == off, "a foreign service is not awaited until it speaks again"

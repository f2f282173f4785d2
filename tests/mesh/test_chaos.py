"""A small version of `benchmarks/mesh.py chaos`."""

from benchmarks.rig import chaos
from benchmarks.rig.clients import picture

SERVICES = ["decoder", "waiter", "follower"]


def test_killing_each_part_in_turn_changes_no_record(tmp_path):
    pictures = [picture(number) for number in range(40)]
    slow = {"PICMESH_WAITER_SECONDS": "0.2", "PICMESH_WORKERS": "1"}
    stormy, calm = chaos.compare(tmp_path, SERVICES, pictures, "waiter", **slow)

    assert len(stormy.pending_at) == 5
    # On a loaded machine, the mesh may now and then finish before the blow can fall.
    assert sum(map(bool, stormy.pending_at.values())) >= 3, stormy.pending_at
    assert sorted(stormy.listed) == sorted(stormy.accepted) == sorted(calm.accepted)
    assert [stormy.status["services"][name]["results"] for name in SERVICES] == [40] * 3
    assert {record["state"] for record in stormy.records.values()} == {"indexed"}
    assert (stormy.records, stormy.digests) == (calm.records, calm.digests)

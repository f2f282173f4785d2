from hypothesis import given
from hypothesis import strategies as st

from picmesh.v1.service_pb2 import MATERIAL_PREVIEW, Description, Need, Output
from picmesh_gateway.catalog.records import Owed, Record, Stored
from picmesh_gateway.catalog.services import Known, State
from picmesh_gateway.combiner.planning import order_steps, plan

DECODER = Known(Description(name="decoder", version="1", gives_preview=True), State.READY)


def service(name, required=(), optional=(), version="1", state=State.READY):
    needs = [Need(service=n) for n in required] + [Need(service=n, optional=True) for n in optional]
    return Known(
        Description(name=name, version=version, needs=needs, reads=[MATERIAL_PREVIEW]), state
    )


def run(record, *services, failing=(), digest=lambda name, key: key):
    """Play the combiner's part until nothing is owed. Returns the services in the order run."""
    steps = order_steps({known.description.name: known for known in (DECODER, *services)})
    ran = []
    while owed := {n: key for n, key in plan(steps, record).items() if n not in record.tasks}:
        name, key = min(owed.items())
        ran.append(name)
        if name in failing:
            record.tasks[name] = Owed(key, 1, True, "no")
        else:
            record.results[name] = Stored(key, "1", digest(name, key), Output())
    return ran


def test_an_optional_need_is_awaited_unless_it_is_off_or_has_failed():
    user = service("a", optional=["z"])
    assert run(Record("i", "i"), user, service("z")) == ["decoder", "z", "a"]
    assert run(Record("i", "i"), user, service("z"), failing=["z"]) == ["decoder", "z", "a"]
    assert run(Record("i", "i"), user, service("z", state=State.OFF)) == ["decoder", "a"]


def test_a_failure_stops_only_what_requires_it():
    services = service("a", required=["z"]), service("b"), service("z")
    assert run(Record("i", "i"), *services, failing=["z"]) == ["decoder", "b", "z"]
    assert run(Record("i", "i"), *services, failing=["decoder"]) == ["decoder"]


def test_a_new_version_with_the_same_output_reruns_nothing_else():
    record, same = Record("i", "i"), lambda name, key: name
    run(record, service("a"), service("b", ["a"]), digest=same)
    assert run(record, service("a", version="2"), service("b", ["a"]), digest=same) == ["a"]


def test_services_that_need_each_other_stop_no_others():
    assert run(Record("i", "i"), service("a", ["b"]), service("b", ["a"]), service("c")) == [
        "decoder",
        "c",
    ]


@given(st.lists(st.sets(st.integers(0, 5)), min_size=1, max_size=6), st.data())
def test_a_new_version_reruns_exactly_itself_and_its_dependants_once(graph, data):
    needs = {f"s{n}": [f"s{m}" for m in earlier if m < n] for n, earlier in enumerate(graph)}
    record = Record("i", "i")
    assert sorted(run(record, *(service(name, needs[name]) for name in needs))) == [
        "decoder",
        *needs,
    ]

    upgraded = data.draw(st.sampled_from(sorted(needs)))
    affected = {upgraded}
    for name in needs:
        affected |= {name} if affected.intersection(needs[name]) else set()
    services = [
        service(name, needs[name], version="2" if name == upgraded else "1") for name in needs
    ]
    assert sorted(run(record, *services)) == sorted(affected)

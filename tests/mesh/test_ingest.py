"""`picmesh.ingest`, its events, and uploads."""

import base64
import hashlib
import itertools
import json
from urllib.parse import quote_plus

import pytest

from benchmarks.rig.clients import picture
from tests.mesh.conftest import BACKLOG


def identity(content):
    return hashlib.sha256(content).hexdigest()


def upsert(key, content, sequence=0, **metadata):
    encoded = base64.b64encode(content).decode()
    return {"key": key, "sequence": sequence, "content": encoded, "metadata": metadata}


def notification(remote, *keys):
    bucket = {"name": remote.bucket.name}
    objects = ({"key": quote_plus(key, safe="/")} for key in keys)
    return {"Records": [{"s3": {"bucket": bucket, "object": each}} for each in objects]}


def test_an_upsert_is_acknowledged_indexed_and_reported_once_however_often_it_is_sent(remote):
    change = upsert("shop/é 1.*>", picture(1), 7, caption="A teapot", keywords="tea; pot", shelf=12)
    image = identity(picture(1))
    assert remote.bus.ingest(change) == {"status": "STATUS_ACCEPTED", "id": image}
    assert remote.api.read(f"/images/{image}")["keywords"] == ["tea", "pot"]
    event = remote.bus.await_event(change["key"], "indexed")
    assert event == {"kind": "KIND_INDEXED", "key": change["key"], "sequence": "7", "id": image}
    assert remote.api.found("teapot") == remote.api.found("shelf:12") == {image}

    assert remote.bus.ingest(change) == {"status": "STATUS_STALE", "id": image}
    remote.bus.ingest({"key": change["key"], "sequence": 8, "delete": True})
    remote.bus.await_event(change["key"], "removed", sequence="8", id=image)
    assert [kind for kind, _ in remote.bus.events(change["key"])] == ["indexed", "removed"]
    remote.api.settled()
    assert remote.api.found("teapot") == set()


@pytest.mark.parametrize("last_is_delete", [False, True])
def test_the_highest_sequence_wins_in_any_order(remote, last_is_delete):
    for number, order in enumerate(itertools.permutations(range(3)), 10 + 20 * last_is_delete):
        key, first, last = f"order-{number}", picture(number), picture(number + 10)
        changes = [upsert(key, first), {"key": key, "delete": True}, upsert(key, last)]
        if last_is_delete:
            changes[1:] = reversed(changes[1:])
        for position in order:
            receipt = remote.bus.ingest(changes[position] | {"sequence": position + 1})
            overtaken = any(other > position for other in order[: order.index(position)])
            assert receipt["status"] == ("STATUS_STALE" if overtaken else "STATUS_ACCEPTED")
        present = [remote.api.get(f"/images/{identity(c)}").is_success for c in (first, last)]
        assert present == [False, not last_is_delete]
    remote.api.settled()


def test_a_file_that_is_no_picture_is_reported_as_failed(remote):
    assert remote.bus.ingest(upsert("junk", b"not a picture"))["status"] == "STATUS_ACCEPTED"
    assert list(remote.bus.await_event("junk", "failed")["failures"]) == ["decoder"]
    assert "upload:junk" in [problem["location"] for problem in remote.api.settled()["failures"]]


def test_a_uri_is_read_only_inside_a_registered_source(remote):
    outside = remote.folder.with_name("folder-outside.png")
    outside.write_bytes(picture(60))
    (hidden := remote.folder / ".inbox").mkdir()  # which scans pass over
    (hidden / "a.png").write_bytes(picture(61))
    (hidden / "link.png").symlink_to(outside)
    with (hidden / "huge.tif").open("wb") as sparse:
        sparse.truncate(5 * 10**9)
    remote.bucket.objects.put("private/a.png", picture(60))
    remote.bucket.objects.put("notified/.inbox/a.png", picture(62))
    s3 = f"s3://{remote.bucket.name}"

    for uri, content in [(f"{hidden}/a.png", 61), (f"{s3}/notified/.inbox/a.png", 62)]:
        assert remote.bus.ingest({"key": uri, "uri": uri})["id"] == identity(picture(content))
        remote.bus.await_event(uri, "indexed")
    refused = {
        str(outside): "not inside",
        f"{hidden}/link.png": "not inside",
        f"{remote.folder}/../{outside.name}": "not inside",
        f"{s3}/private/a.png": "not inside",
        f"{s3}/notified/../private/a.png": "not inside",
        f"{hidden}/missing.png": "it is not there",
        f"{hidden}/huge.tif": "over the limit",
        f"{s3}/notified/missing.png": "it is not there",
        f"{s3}/notified//a.png": "cannot be addressed",
        f"{s3}/notified/a\nb.png": "cannot be addressed",
    }
    for uri, cause in refused.items():
        receipt = remote.bus.ingest({"key": "refused", "uri": uri})
        assert (receipt["status"], cause in receipt["error"]) == ("STATUS_REFUSED", True), receipt


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"\xff",
        b"[]",
        b"7",
        b"[" * 10_000,
        b'{"Records": [{}]}',
        b'{"Records": [{"s3": {"bucket": {"name": "pictures"}, "object": {"key": "\\ud800"}}}]}',
        b'{"key": "\\ud800", "delete": true}',
        b'{"key": "a", "content": "AA==", "metadata": {"size": NaN}}',
        {"key": "a"},
        {"key": "", "delete": True},
        {"key": "a" * 513, "delete": True},
        {"key": "a\0", "delete": True},
        {"key": "a", "sequence": -1, "delete": True},
        {"key": "a", "sequence": 2**63, "delete": True},
        {"key": "a", "content": "AA==", "delete": True},
        {"key": "a", "content": "AA==", "metadata": {"nested": {"too": "deep"}}},
        {"key": "a", "content": "AA==", "metadata": {"size": 10**400}},
        {"key": "a", "contents": "AA=="},
    ],
    ids=lambda body: ascii(body)[:40],
)
def test_a_malformed_message_is_refused_with_a_reason(remote, body):
    receipt = remote.bus.ingest(body)
    assert receipt["status"] == "STATUS_REFUSED"
    assert receipt["error"]


@pytest.mark.parametrize("name", ["a day+night/é 100%.png", "(1).png"])
def test_a_bucket_notification_applies_the_present_state_of_its_object(remote, name):
    key, content = f"notified/{name}", picture(70 + len(name))
    address = f"s3://{remote.bucket.name}/{key}"
    remote.bucket.objects.put(key, content)
    remote.bucket.objects.put(key.replace(".png", ".txt"), b"Seen from a sidecar")
    for _ in range(2):
        assert remote.bus.ingest(notification(remote, key)) == {"status": "STATUS_ACCEPTED"}
    remote.bus.await_event(address, "indexed", id=identity(content))
    record = remote.api.read(f"/images/{identity(content)}")
    assert (record["locations"], record["caption"]) == ([address], "Seen from a sidecar")

    # The same message now finds the object gone, and one from elsewhere does not hold it up.
    remote.bucket.objects.delete(key)
    receipt = remote.bus.ingest(notification(remote, "private/a.png", key))
    assert "not inside" in receipt["error"]
    remote.bus.await_event(address, "removed")
    assert remote.api.get(f"/images/{identity(content)}").status_code == 404


def test_a_sender_that_awaits_no_receipt_is_heard_too(remote):
    body = json.dumps(upsert("unanswered", picture(2))).encode()
    remote.bus.ingest(b"")  # a gateway is listening
    remote.bus.run(lambda client: client.publish("picmesh.ingest", body))
    remote.bus.await_event("unanswered", "indexed")


def test_a_full_backlog_turns_senders_away_until_it_shrinks(remote):
    remote.api.settled()
    remote.gate.touch()
    try:
        for number in range(100, 100 + BACKLOG):
            remote.api.upload(picture(number))
        busy = remote.bus.offer(one_more := upsert("one more", picture(99)))
        response = remote.api.post("/images", files={"file": picture(99)})
        deleted = remote.bus.offer({"key": "never seen", "delete": True})
    finally:
        remote.gate.unlink()
    assert (busy["status"], deleted["status"]) == ("STATUS_BUSY", "STATUS_ACCEPTED")
    assert "PICMESH_MAX_BACKLOG" in busy["error"]
    assert (response.status_code, response.headers["retry-after"]) == (429, "5")
    assert remote.bus.ingest(one_more)["status"] == "STATUS_ACCEPTED"
    remote.bus.await_event("one more", "indexed")

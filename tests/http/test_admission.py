"""A crowd of searches waits its turn, and one too large is refused."""

import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from itertools import islice

import pytest
from fastapi.testclient import TestClient

from picmesh_gateway.http import admission
from picmesh_gateway.http.app import create_app
from tests.support import PATIENCE


@pytest.mark.parametrize(
    ("limit", "value", "waiting"), [("MAX_WAITING", 3, 3), ("MAX_WAIT_SECONDS", 0.2, 0)]
)
def test_overload_gets_429_and_the_server_still_answers(local, monkeypatch, limit, value, waiting):
    monkeypatch.setattr(admission, "MAX_WAIT_SECONDS", PATIENCE)
    monkeypatch.setattr(admission, limit, value)
    released, search = threading.Event(), local.searcher.search
    monkeypatch.setattr(local.searcher, "search", lambda *a: released.wait(PATIENCE) and search(*a))
    app = create_app(local.library, local.caller, local.searcher)
    crowd = admission.AT_ONCE + waiting + 2
    with TestClient(app, "http://localhost") as client, ThreadPoolExecutor(crowd) as pool:
        asked = [
            pool.submit(client.request, ("GET", "POST")[number % 2], "/api/v1/search")
            for number in range(crowd)
        ]
        try:
            refusals = [each.result() for each in islice(as_completed(asked, PATIENCE), 2)]
            assert client.get("/readyz").status_code == 200
        finally:
            released.set()
        assert [(r.status_code, "retry-after" in r.headers) for r in refusals] == [(429, True)] * 2
        assert (
            sum(each.result().status_code == 200 for each in asked) == admission.AT_ONCE + waiting
        )
        assert client.get("/api/v1/search").status_code == 200

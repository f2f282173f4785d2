"""Who may ask what, and how much."""

import pytest
from pydantic import SecretStr

from tests.support import picture

READ, WRITE = "r" * 16, "w" * 16
UPLOAD = {"files": {"file": ("a.jpg", picture(1))}}


@pytest.mark.parametrize(
    ("headers", "code"),
    [
        ({}, 202),
        ({"origin": "http://localhost:8377", "sec-fetch-site": "same-origin"}, 202),
        ({"host": "[::1]:8377"}, 202),
        ({"host": "rebound.example:8377", "origin": "http://rebound.example:8377"}, 403),
        ({"host": "localhost.example"}, 403),
        ({"origin": "http://localhost:9999"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "cross-site", "sec-fetch-dest": "image"}, 403),
    ],
)
def test_on_loopback_other_sites_can_neither_read_nor_write(client, headers, code):
    api = client()
    assert api.post("/api/v1/images", headers=headers, **UPLOAD).status_code == code
    assert api.get("/api/v1/status", headers=headers).status_code == (200 if code == 202 else code)


def test_another_site_may_link_to_the_page(client):
    headers = {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}
    assert client().get("/", headers=headers).status_code == 200


@pytest.mark.parametrize(
    ("token", "reading", "writing"),
    [("", 401, 401), ("x" * 16, 401, 401), (READ, 200, 403), (WRITE, 200, 202)],
)
def test_tokens(client, token, reading, writing):
    api = client(read_token=SecretStr(READ), write_token=SecretStr(WRITE))
    headers = {"authorization": f"Bearer {token}".strip(), "host": "pictures.example"}
    for path in ("/api/v1/status", "/api/v1/search", "/metrics", "/openapi.json"):
        assert api.get(path, headers=headers).status_code == reading, path
    assert api.post("/api/v1/search", headers=headers, json={"q": "a"}).status_code == reading
    assert api.post("/api/v1/images", headers=headers, **UPLOAD).status_code == writing
    assert api.get("/healthz").status_code == api.get("/readyz").status_code == 200


def test_input_past_a_limit_is_refused_by_name(client):
    api = client(max_backlog=1)
    endless = (b" " * 100_000 for _ in range(11))
    assert "1 MB" in api.post("/api/v1/search", content=endless).json()["detail"]
    declared = {"content-type": "multipart/form-data; boundary=x", "content-length": "300000000"}
    assert "256 MB" in api.post("/api/v1/images", headers=declared).json()["detail"]
    assert (
        "2,000 characters" in api.get("/api/v1/search", params={"q": "a" * 2001}).json()["detail"]
    )
    assert "limit" in api.get("/api/v1/search", params={"limit": 1001}).json()["detail"]

    assert api.post("/api/v1/images", **UPLOAD).status_code == 202
    busy = api.post("/api/v1/images", **UPLOAD)
    assert (busy.status_code, busy.headers["retry-after"]) == (429, "5")

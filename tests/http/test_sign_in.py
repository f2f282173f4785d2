"""The cookie that stands for a token."""

import pytest
from pydantic import SecretStr

from picmesh_gateway.http.session import COOKIE, Access, Tokens

READ, WRITE = "r" * 16, "w" * 16
TOKENS = {"read_token": SecretStr(READ), "write_token": SecretStr(WRITE)}


def sign_in(api, token, **options):
    return api.post("/sign-in", data={"token": token}, follow_redirects=False, **options)


@pytest.mark.parametrize(("token", "writing"), [(READ, 403), (WRITE, 200)])
def test_any_replica_accepts_the_cookie_with_its_tokens_rights(client, token, writing):
    response = sign_in(client(**TOKENS), token, headers={"origin": "https://localhost:8377"})
    value, *attributes = response.headers["set-cookie"].split("; ")
    assert {"HttpOnly", "SameSite=lax", "Secure"} <= set(attributes)
    assert token not in value

    replica, headers = client(**TOKENS), {"cookie": value}
    assert replica.get("/api/v1/status", headers=headers).status_code == 200
    assert replica.post("/api/v1/retry", headers=headers).status_code == writing
    elsewhere = headers | {"origin": "http://other.example"}
    assert replica.post("/api/v1/retry", headers=elsewhere).status_code == 403

    renewed = client(read_token=SecretStr("s" * 16), write_token=SecretStr("t" * 16))
    assert renewed.get("/api/v1/status", headers=headers).status_code == 401


def test_an_expired_or_altered_cookie_is_refused(client, local):
    api, tokens = client(**TOKENS), Tokens(local.library.settings)
    expired = tokens.cookie(Access.WRITE, lifetime=-1)
    for cookie in (expired, f"9{expired}", "", ".", "x.y", WRITE):
        response = api.get("/api/v1/status", headers={"cookie": f"{COOKIE}={cookie}"})
        assert response.status_code == 401, cookie
        assert response.headers["www-authenticate"].startswith("Bearer")


def test_without_a_token_only_the_sign_in_page_is_shown(client):
    api = client(**TOKENS)
    page = api.get("/?q=a%26b", headers={"accept": "text/html"})
    assert (page.url.path, page.url.params["next"]) == ("/sign-in", "/?q=a%26b")
    assert api.get("/static/css/base.css").status_code == 200
    assert api.get("/facets").status_code == api.post("/").status_code == 401

    refused = sign_in(api, "é")
    assert (refused.status_code, refused.cookies) == (401, {})
    assert sign_in(api, READ, files={"file": b"0" * 2_000_000}).status_code == 413


def test_signing_in_leads_only_to_this_server(client):
    api = client(**TOKENS)
    for wanted in (
        "/status?a=b",
        "//a.example",
        "/\\a.example",
        "/\t/a.example",
        "http://a.example",
    ):
        location = sign_in(api, READ, params={"next": wanted}).headers["location"]
        assert location == (wanted if wanted == "/status?a=b" else "/")

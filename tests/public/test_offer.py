"""What a visitor can and cannot learn."""

import io
import itertools

import pytest
from PIL import Image

from tests.support import Command

_visitors = (f"203.0.113.{n}" for n in itertools.count(1))


@pytest.fixture
def visitor(offer):
    """Each test has an allowance of its own. The header is only a label; nothing connects there."""
    offer.visitor.headers["x-forwarded-for"] = next(_visitors)
    return offer.visitor


def search(visitor, q="", **params):
    response = visitor.get("search", params={"q": q, "limit": 100} | params)
    assert response.status_code == 200, response.text
    return response.json()


def id_of(offer, q):
    (hit,) = offer.owner.search(q)["hits"]
    return hit["id"]


def test_only_the_named_sources_are_found(offer, visitor):
    assert offer.owner.search("bird")["total"] == 3
    answer = search(visitor, "bird")
    assert (answer["total"], answer["hits"][0]["caption"]) == (1, "A bird over the harbour")
    assert search(visitor)["total"] == 32


def test_hits_link_to_offered_pages_and_name_no_path(offer, visitor):
    (heron,) = search(visitor, "heron")["hits"]
    assert heron["locations"] == [f"{offer.site.url}/3.jpg"]
    assert heron["pages"] == [f"{offer.site.url}/blog/"]
    everything = str(search(visitor))
    for secret in (offer.folder.name, "ledgerwood", "takeover", "undisclosed", "members", "59.9"):
        assert secret not in everything


@pytest.mark.parametrize(
    "probe",
    [
        *("ledgerwood", "takeover", "quillfeather", "undisclosed", "embargo"),
        *('"ledgerwood"', '"quillfeather"', "alt:embargo"),
    ],
)
def test_hidden_words_cannot_be_guessed_from_what_is_found(offer, visitor, probe):
    assert offer.owner.search(probe)["total"] == 1
    assert search(visitor, probe)["total"] == 0
    assert search(visitor, f"-{probe}")["total"] == 32


@pytest.mark.parametrize("q", ["in:press", "gps:*", "donor:*", "donr:x", "sort:gps", "sort:donor"])
def test_hidden_fields_are_neither_filters_nor_suggested(visitor, q):
    response = visitor.get("search", params={"q": q})
    assert response.status_code == 400
    suggested = response.json()["detail"].partition(". ")[2]
    assert not any(name in suggested for name in ("gps", "donor", " in,"))


def test_a_picture_that_is_not_offered_is_as_one_that_does_not_exist(offer, visitor):
    def answers(image_id):
        asked = (f"previews/{image_id}", f"search?q=like:{image_id}")
        return [(r.status_code, r.text.replace(image_id, "")) for r in map(visitor.get, asked)]

    assert answers(id_of(offer, "kestrel")) == answers("0" * 64)
    assert [code for code, _ in answers("0" * 64)] == [404, 404]


def test_previews_can_be_cached_and_carry_no_metadata(offer, visitor):
    assert offer.owner.search("gps:*")["total"] == 1
    (hit,) = search(visitor, "harbour")["hits"]
    url = visitor.base_url.join(hit["preview"])
    response = visitor.get(url)
    assert response.headers["cache-control"].startswith("public")
    assert not Image.open(io.BytesIO(response.content)).getexif()
    assert visitor.get(url, headers={"if-none-match": response.headers["etag"]}).status_code == 304


def test_all_else_still_needs_the_token(offer, visitor):
    image_id = id_of(offer, "harbour")
    for path in ("/", "/api/v1/search", "/api/v1/sites", f"/api/v1/images/{image_id}/original"):
        assert visitor.get(visitor.base_url.join(path)).status_code == 401
    for path in ("%2e%2e/api/v1/status", f"images/{image_id}/original", "openapi.json"):
        assert visitor.get(path).status_code == 404
    assert visitor.post("search").status_code == 405


def test_only_allowed_origins_may_search(offer, visitor):
    allowed = visitor.get("search", headers={"origin": offer.site.url})
    assert allowed.headers["access-control-allow-origin"] == offer.site.url
    assert visitor.get("search", headers={"origin": "http://other.test"}).status_code == 403


def test_each_visitor_has_a_rate_limit(offer, visitor):
    # A request that is refused for its form costs next to nothing, and counts all the same.
    replies = (
        visitor.get("search?limit=0", headers={"origin": offer.site.url}) for _ in range(999)
    )
    count, refusal = next((n, r) for n, r in enumerate(replies) if r.status_code == 429)
    assert count >= 100
    assert refusal.headers["retry-after"] == "1"
    assert refusal.headers["access-control-allow-origin"] == offer.site.url
    assert visitor.get("search", headers={"x-forwarded-for": next(_visitors)}).status_code == 200


@pytest.mark.parametrize(
    ("sources", "complaint"),
    [
        ("http://site.test/", "PICMESH_WRITE_TOKEN"),
        ("pictures", "absolute path"),
        ("http://site.test/blog/post.html", "its folder"),
    ],
)
def test_an_unsafe_offer_is_refused_at_the_start(tmp_path, sources, complaint):
    command = Command(tmp_path, PICMESH_PUBLIC_SOURCES=sources)
    assert complaint in command.run("serve", "--port", "0", expect=2).stderr

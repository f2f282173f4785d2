"""The small pure parts: URLs, boundaries, directives and sitemaps."""

import time
from email.utils import formatdate

import pytest
from pydantic import ValidationError

from picmesh.errors import BadInput
from picmesh.urls import resolve
from picmesh_gateway.crawl.boundaries import is_doubtful, logs_out, root_of
from picmesh_gateway.crawl.registering import SiteRequest
from picmesh_gateway.crawl.sites import Site
from picmesh_services.crawler.robots import directives, retry_after
from picmesh_services.crawler.sitemaps import read_sitemap


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        ("HTTP://Site.TEST:80/a/../b#c", "http://site.test/b"),
        ("//ann:secret@other.test", "http://other.test/"),
        ("http://site.test\\@other.test/", "http://site.test/@other.test/"),
        ("http://bücher.test/%7ea%2fb é", "http://xn--bcher-kva.test/~a%2Fb%20%C3%A9"),
        ("p;jsessionid=1?utm_source=x&id=2&PHPSESSID=3", "http://site.test/a/p?id=2"),
        ("?", "http://site.test/a/page"),
        ("ftp://site.test/", None),
        ("http://[", None),
        ("x" * 2000, None),
    ],
)
def test_urls_are_spelled_one_way(reference, expected):
    assert resolve(reference, "http://site.test/a/page") == expected


@pytest.mark.parametrize("start", ["docs", "docs/", "docs/index.html", "docs/?from=a/b"])
def test_a_site_is_the_folder_of_its_start_url(start):
    site = Site(root_of(f"http://site.test/{start}"))
    assert site.root == "http://site.test/docs/"
    assert all(map(site.covers, ["https://www.site.test/docs", "http://site.test/docs?page=2"]))
    outside = ["site.test/", "site.test/docs2/", "site.test:81/docs/", "a.site.test/docs/"]
    assert not any(site.covers(f"http://{url}") for url in outside)


def test_a_login_never_goes_from_https_to_http():
    secure = Site("https://a.test/", logins={"https://a.test": {"Cookie": "1"}})
    plain = Site("http://a.test/", logins={"http://a.test": {"Cookie": "1"}})
    assert secure.headers_for("http://a.test") == secure.headers_for("https://www.a.test") == {}
    assert plain.headers_for("https://a.test") == {"Cookie": "1"}


@pytest.mark.parametrize(
    "headers", [{"Cookie": "s3cret\r\nX: y"}, {"Host": "s3cret"}, {"s3cret=": "1"}]
)
def test_a_header_that_cannot_be_sent_is_refused_without_quoting_it(headers):
    with pytest.raises(ValidationError) as refusal:
        SiteRequest(url="http://a.test/", headers=headers)
    assert "s3cret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("page", "link", "expected"),
    [
        ("events/2020-05", "events/2020-06-01", True),
        ("c?month=5&year=2020", "day?date=20200501", True),
        ("shop?sort=a", "shop?sort=b&size=9", True),
        ("2020/05/", "2020/05/owls-at-dusk/", False),
        ("index.php?list=1", "index.php?article=7", False),
        ("gallery", "gallery?page=2", False),
    ],
)
def test_doubtful_links(page, link, expected):
    assert is_doubtful(f"http://a.test/{page}", f"http://a.test/{link}") == expected


def test_links_that_would_end_the_login():
    assert all(logs_out(f"http://a.test/{path}") for path in ("sign_out", "x?action=Logout"))
    assert not any(logs_out(f"http://logout.test/{p}") for p in ("blog-outline", "log-outline"))


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["NoIndex,follow"], {"noindex", "follow"}),
        (["none"], {"none", "noindex", "nofollow"}),
        (["max-image-preview: none, noimageindex"], {"noimageindex"}),
        (["otherbot: noindex, nofollow", "noarchive"], {"noarchive"}),
        (["otherbot: nofollow, picmesh: noindex"], {"noindex"}),
    ],
)
def test_directives(values, expected):
    assert directives(values) == expected


def test_retry_after():
    assert [retry_after(v) for v in ("7", "9" * 400, "soon", "")] == [7, 24 * 3600, None, None]
    assert 50 < retry_after(formatdate(time.time() + 60, usegmt=True)) <= 60


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf\n<?xml version='1.0'?><urlset><url><loc> /a </loc></url></urlset>",
        b"<urlset><url><loc>http://a.test/a</loc></url><url><loc>http://a.test/b&c",
        b"http://a.test/a\r\nnot a URL\r\n",
    ],
)
def test_sitemaps_as_they_come(content):
    assert [link.url for link in read_sitemap(content, "http://a.test/").links] == [
        "http://a.test/a"
    ]


def test_a_sitemap_may_not_define_entities():
    content = b'<!DOCTYPE a [<!ENTITY e "x">]><urlset><url><loc>&e;</loc></url></urlset>'
    with pytest.raises(BadInput, match="not a sitemap"):
        read_sitemap(content, "http://a.test/")

"""Sites as lasting sources: crawled again, resumed, merged and removed."""

import time

import pytest

from picmesh.errors import BadInput, NotFound
from picmesh_gateway import curation
from picmesh_gateway.backup import back_up
from picmesh_gateway.catalog import images as catalog_images
from tests.crawler.web import Crawls, images, links, redirect

ALL = {"/1.jpg": ["/"], "/2.jpg": ["/a/"], "/3.jpg": ["/a/deep", "/b"], "/4.jpg": ["/b"]}


@pytest.fixture
def site(serve, crawls):
    pages = {
        "/": images("1.jpg") + links("a/", "b"),
        "/a/": images("/2.jpg") + links("deep"),
        "/a/deep": images("/3.jpg"),
        "/b": images("3.jpg", "4.jpg"),
    }
    site = serve(pages | {f"/{n}.jpg": n for n in range(1, 6)})
    crawls.crawl(site.url)
    assert crawls.found() == ALL
    site.requests.clear()
    site.statuses.clear()
    return site


def without(*paths):
    return {path: pages for path, pages in ALL.items() if path not in paths}


def revisions(crawls):
    with crawls.catalog.read() as connection:
        return catalog_images.revisions(connection, [o.file_id for o in crawls.occurrences()])


def test_an_unchanged_site_sends_nothing_again_and_touches_no_picture(site, crawls):
    before = revisions(crawls)
    status = crawls.crawl(site.url)
    assert (status.pages, status.pictures, status.unchanged) == (4, 4, 8)
    assert 200 not in {code for _, code in site.statuses}
    assert revisions(crawls) == before


def test_last_modified_serves_where_there_is_no_etag(serve, crawls):
    moment = "Mon, 01 Jan 2024 00:00:00 GMT"

    def page(request):
        unchanged = request.headers["if-modified-since"] == moment
        return (304, {}) if unchanged else (200, {"etag": "", "last-modified": moment}, "Hello")

    site = serve({"/": page})
    assert [crawls.crawl(site.url).unchanged for _ in range(2)] == [0, 1]


def test_changes_behind_unchanged_pages_are_found(site, crawls):
    before = {o.place: o.file_id for o in crawls.occurrences()}
    site.files |= {"/a/deep": '<img src="/5.jpg" alt="New">', "/1.jpg": 9}
    crawls.crawl(site.url)
    assert crawls.found() == ALL | {"/3.jpg": ["/b"], "/5.jpg": ["/a/deep"]}
    changed = {o.place for o in crawls.occurrences() if before.get(o.place) != o.file_id}
    assert changed == {f"{site.url}/1.jpg", f"{site.url}/5.jpg"}


@pytest.mark.parametrize(
    "change",
    [
        {"/b": (404, {})},
        {"/b": (410, {}), "/": images("1.jpg") + links("a/")},
        {"/b": redirect("/")},
        {"/b": '<meta name="robots" content="noindex">' + images("3.jpg", "4.jpg")},
        {"/robots.txt": "User-agent: *\nDisallow: /b"},
    ],
)
def test_a_page_that_is_gone_takes_its_pictures_along(site, crawls, change):
    site.files |= change
    crawls.crawl(site.url)
    assert crawls.found() == without("/4.jpg") | {"/3.jpg": ["/a/deep"]}


def test_a_picture_that_is_gone_is_dropped_and_can_come_back(site, crawls):
    del site.files["/3.jpg"]
    crawls.crawl(site.url)
    assert crawls.found() == without("/3.jpg")
    assert crawls.problems() == {"/3.jpg": "the server answered 404"}
    site.files["/3.jpg"] = 3
    crawls.crawl(site.url)
    assert (crawls.found(), crawls.problems()) == (ALL, {})


@pytest.mark.parametrize("trouble", [(500, {}), (401, {}), redirect("/login", 302)])
def test_what_is_out_of_reach_is_kept_and_its_links_are_still_followed(site, crawls, trouble):
    site.files |= {"/a/": trouble, "/a/deep": images("/3.jpg", "/5.jpg")}
    crawls.crawl(site.url)
    assert crawls.found() == ALL | {"/5.jpg": ["/a/deep"]}


def test_a_picture_behind_a_lapsed_login_is_kept(site, crawls):
    site.files |= {
        "/1.jpg": redirect("/login", 302),
        "/login": "<html>Who are you?",
        "/2.jpg": (403, {}),
    }
    crawls.crawl(site.url, headers={"Cookie": "lapsed"})
    assert crawls.found() == ALL


def test_a_page_that_nothing_links_to_is_kept_while_it_exists(site, crawls):
    site.files["/"] = images("1.jpg")
    crawls.crawl(site.url)
    assert crawls.found() == ALL


def test_a_site_that_is_down_loses_nothing(site, crawls):
    site.close()
    assert crawls.crawl(site.url).state == "failed"
    assert crawls.found() == ALL
    assert "no answer" in crawls.problems()["/"]


def test_a_lost_file_is_fetched_again(site, crawls):
    name = crawls.occurrences()[0].original.removeprefix("blob:")
    crawls.library.blobs.delete(name)
    crawls.crawl(site.url)
    assert name in crawls.library.blobs


def test_an_interrupted_crawl_goes_on_where_it_stopped(serve, crawls):
    site = serve({f"/{n}": links(n + 1) for n in range(12)} | {"/": links(0), "/12": ""})
    root = crawls.add(site.url)
    crawls.run(until=lambda: crawls.statuses()[root].pages >= 5)
    assert crawls.statuses()[root].state == "crawling"
    assert crawls.crawl(site.url).pages == 14
    assert [site.asked.count(path) for path in ("/", "/3")] == [1, 1]


def test_a_site_is_crawled_again_when_its_interval_is_up(site, crawls):
    crawls.crawl(site.url, refresh_hours=0.5 / 3600)
    site.files["/"] += images("5.jpg")
    crawls.run(until=lambda: "/5.jpg" in crawls.found())

    assert crawls.crawl(site.url, refresh_hours=0).next is None
    asked, soon = len(site.requests), time.monotonic() + 0.8
    crawls.run(until=lambda: time.monotonic() > soon)
    assert len(site.requests) == asked


@pytest.mark.parametrize(
    ("path", "left"),
    [
        ("/3.jpg", without("/3.jpg")),
        ("/b", without("/4.jpg") | {"/3.jpg": ["/a/deep"]}),
        ("/a", without("/2.jpg") | {"/3.jpg": ["/b"]}),
    ],
)
def test_a_removed_url_stays_out_until_it_is_named_again(site, crawls, path, left):
    assert curation.remove(crawls.library, site.url + path).startswith("Removed 1 pictures")
    assert crawls.found() == left
    crawls.crawl(site.url)
    assert crawls.found() == left
    assert not any(asked.startswith(path) for asked in site.asked)
    crawls.crawl(site.url + path)
    assert crawls.found() == ALL


def test_a_picture_removed_by_id_stays_out_whichever_page_shows_it(site, crawls):
    curation.remove_image(crawls.library, crawls.occurrences()[0].file_id)
    site.files["/b"] += images("1.jpg")
    crawls.crawl(site.url)
    assert crawls.found() == without("/1.jpg")


def test_a_removed_site_is_gone_and_can_be_added_again(site, crawls):
    assert curation.remove(crawls.library, site.url).endswith("with 4 pictures.")
    assert (crawls.found(), crawls.statuses()) == ({}, {})
    with pytest.raises(NotFound):
        curation.remove(crawls.library, site.url)
    crawls.crawl(site.url)
    assert crawls.found() == ALL


def test_a_site_removed_during_a_visit_stays_removed(serve, crawls):
    def page(_):
        curation.remove(crawls.library, site.url)
        return images("a.jpg")

    site = serve({"/": page, "/a.jpg": 1})
    crawls.add(site.url)
    other = serve({"/": ""})
    crawls.add(other.url, delay=0.3)
    crawls.run()
    assert (list(crawls.statuses()), crawls.found()) == ([f"{other.url}/"], {})


def test_a_wider_site_takes_over_those_within_it(serve, crawls):
    site = serve({"/": "", "/a/": images("/1.jpg"), "/b/": images("/1.jpg"), "/1.jpg": 1})
    crawls.crawl(f"{site.url}/a/")
    crawls.crawl(f"{site.url}/b/", headers={"Cookie": "a=1"})
    with pytest.raises(BadInput, match="has a login"):
        crawls.add(site.url)
    assert crawls.crawl(site.url, headers={}).unchanged == 3
    assert list(crawls.statuses()) == [f"{site.url}/"]
    assert crawls.found() == {"/1.jpg": ["/a/", "/b/"]}


def test_a_backup_holds_the_sites_and_what_was_removed(site, crawls, tmp_path):
    curation.remove(crawls.library, f"{site.url}/1.jpg")
    back_up(crawls.library, tmp_path / "backup", lambda *_: None)
    copy = Crawls(tmp_path / "backup")
    with copy.library:
        assert copy.crawl(site.url).unchanged == 7
        assert copy.found() == without("/1.jpg")

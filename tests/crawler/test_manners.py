"""The crawler as a site sees it."""

import time
from itertools import pairwise

from picmesh_gateway.crawl import hosts
from tests.crawler.web import images, links, redirect


def gaps(site):
    return [later.at - earlier.at for earlier, later in pairwise(site.requests)]


def test_robots_txt_holds_for_pages_pictures_redirects_and_other_hosts(serve, crawls):
    cdn = serve({"/robots.txt": "User-agent: *\nDisallow: /*.png$", "/c.jpg": 3, "/d.png": 4})
    rules = "User-agent: *\nDisallow: /\n\nUser-agent: picmesh\nDisallow: /no\nAllow: /no/but"
    site = serve(
        {
            "/robots.txt": redirect("/rules"),
            "/rules": "\ufeff" + rules,
            "/": links("no/page", "sneak")
            + images("no/a.jpg", "no/but.jpg", "via.jpg", f"{cdn.url}/c.jpg", f"{cdn.url}/d.png"),
            "/sneak": redirect("/no/other"),
            "/via.jpg": redirect("/no/b.jpg"),
            "/no/but.jpg": 1,
        }
    )
    assert crawls.crawl(site.url, named=[cdn.url[7:]]).problems == 0
    assert crawls.found().keys() == {"/no/but.jpg", "/c.jpg"}
    assert [path for path in site.asked if path.startswith("/no")] == ["/no/but.jpg"]
    assert cdn.asked == ["/robots.txt", "/c.jpg"]
    assert all(r.headers["user-agent"].startswith("picmesh/") for r in site.requests)


def test_a_robots_txt_that_fails_forbids_everything(serve, crawls):
    site = serve({"/robots.txt": (500, {}), "/": images("a.jpg")})
    assert crawls.crawl(site.url).state == "failed"
    assert set(site.asked) == {"/robots.txt"}
    assert crawls.problems() == {"/": "robots.txt could not be read: the server answered 500"}


def test_directives_in_tags_and_headers_are_obeyed(serve, crawls):
    site = serve(
        {
            "/robots.txt": (403, {}),
            "/": '<meta name="robots" content="noindex">' + images("1.jpg") + links("a", "b", "c"),
            "/a": (200, {"x-robots-tag": "picmesh: noimageindex"}, images("2.jpg")),
            "/b": (200, {"x-robots-tag": "otherbot: noindex"}, images("3.jpg", "4.jpg")),
            "/c": '<meta name="robots" content="nofollow">' + images("5.jpg") + links("d"),
            "/3.jpg": 3,
            "/4.jpg": (200, {"x-robots-tag": "noindex"}, 4),
            "/5.jpg": 5,
        }
    )
    crawls.crawl(site.url)
    assert crawls.found().keys() == {"/3.jpg", "/5.jpg"}
    assert not {"/1.jpg", "/2.jpg", "/d"} & set(site.asked)


def test_requests_are_spaced_by_the_delay_or_by_crawl_delay(serve, crawls):
    files = {"/": links("a", "b"), "/a": links("c"), "/b": "", "/c": ""}
    told, asked = serve(files), serve(files | {"/robots.txt": "User-agent: *\nCrawl-delay: 0.3"})
    crawls.add(told.url, delay=0.3)
    crawls.crawl(asked.url, delay=0)
    for site in (told, asked):
        assert len(site.requests) == 6
        assert site.requests[-1].at - site.requests[0].at > 5 * 0.3 - 0.15


def test_a_host_gets_two_requests_at_a_time_even_from_two_sites(serve, crawls):
    under_way, most = [], []

    def page(_):
        under_way.append(None)
        most.append(len(under_way))
        time.sleep(0.05)
        under_way.pop()
        return ""

    site = serve({"/a/": links(*range(8)), "/b/": links(*range(8))})
    site.otherwise = page
    crawls.add(f"{site.url}/a/")
    crawls.crawl(f"{site.url}/b/")
    assert max(most) == 2


def test_retry_after_pauses_the_host(serve, crawls):
    replies = [images("a.jpg"), (429, {"retry-after": "2"})]
    site = serve({"/": lambda _: replies.pop(), "/a.jpg": 1})
    assert crawls.crawl(site.url).problems == 0
    assert site.asked[-3:] == ["/", "/", "/a.jpg"]
    assert gaps(site)[-2] >= 2


def test_a_long_pause_is_reported_and_outlasts_a_restart(serve, crawls):
    site = serve({"/": (503, {"retry-after": "3600"})})
    for _ in range(2):
        status = crawls.crawl(site.url)
        assert (status.state, status.waiting) == ("paused", 1)
    assert site.asked.count("/") == 1
    with crawls.catalog.read() as connection:
        assert 3500 < hosts.get(connection, site.url).ready_at - time.time() <= 3600


def test_login_headers_go_to_their_own_origin_only(serve, crawls):
    cdn = serve({"/rules": "", "/b.jpg": 2, "/c.jpg": 3})
    page = images("a.jpg", "via.jpg", f"{cdn.url}/b.jpg") + links("/account/log-out")
    site = serve(
        {
            "/robots.txt": redirect(f"{cdn.url}/rules"),
            "/": lambda request: page if request.headers["cookie"] == "id=s3cret" else (401, {}),
            "/a.jpg": 1,
            "/via.jpg": redirect(f"{cdn.url}/c.jpg", 302),
        }
    )
    status = crawls.crawl(site.url, named=[cdn.url[7:]], headers={"Cookie": "id=s3cret"})
    assert crawls.found().keys() == {"/a.jpg", "/b.jpg", "/via.jpg"}
    assert {"/rules", "/b.jpg", "/c.jpg"} <= set(cdn.asked)
    assert not any("s3cret" in str(request.headers) for request in cdn.requests)
    assert "/account/log-out" not in site.asked
    assert status.login
    assert "s3cret" not in status.model_dump_json()


def test_a_password_in_the_url_becomes_a_header(serve, crawls):
    site = serve({"/": images("a.jpg"), "/a.jpg": 1})
    status = crawls.crawl(site.url.replace("//", "//ann:p%40ss@"))
    assert {r.headers["authorization"] for r in site.requests} == {"Basic YW5uOnBAc3M="}
    assert status.url == f"{site.url}/"
    assert "ann" not in crawls.occurrences()[0].location


def test_a_start_url_that_gives_nothing_says_why(serve, crawls):
    site = serve({"/robots.txt": "User-agent: *\nDisallow: /a", "/b/": redirect("/elsewhere/")})
    assert {crawls.crawl(site.url + path).state for path in ("/a/", "/b/")} == {"failed"}
    assert crawls.problems() == {
        "/a/": "robots.txt forbids it",
        "/b/": f"it redirects to {site.url}/elsewhere/, outside the site",
    }

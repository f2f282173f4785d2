"""Sites that would keep a crawler busy for ever, or bring it down."""

import gzip
import itertools
import threading
import time
from urllib.parse import parse_qs, urlsplit

import pytest

from picmesh.errors import Unavailable
from picmesh_gateway.crawl import driver
from tests.crawler.web import InThisProcess, images, links, redirect
from tests.support import PATIENCE, picture


def month_of(request):
    year, month = map(int, request.path.split("/")[2:4])
    return year * 12 + month - 1


def calendar_url(months):
    return f"/calendar/{months // 12}/{months % 12 + 1:02}/"


def next_month(request):
    return links(calendar_url(month_of(request) + 1))


def whole_calendar(request):
    now = month_of(request)
    days = (f"{calendar_url(now)}{day}" for day in range(1, 29))
    return links(*(calendar_url(now + step) for step in (-12, -1, 1, 12)), *days)


def facets(request):
    chosen = parse_qs(urlsplit(request.path).query).get("f", [""])[0]
    return links(*(f"/shop?f={chosen}{letter}" for letter in "abcdefgh"))


@pytest.mark.parametrize(
    ("start", "page", "most"),
    [
        ("/calendar/2020/01/", next_month, 40),
        ("/calendar/2020/01/", whole_calendar, 170),
        ("/shop?f=a", facets, 170),
        ("/page/1", lambda request: links(int(request.path[6:]) + 1), 40),
        ("/loop/", lambda _: links("left/", "right/"), 80),
    ],
)
def test_endless_links_cost_little(serve, crawls, start, page, most):
    site = serve({"/": links(start, "real"), "/real": images("a.jpg"), "/a.jpg": 1})
    site.files |= {"/robots.txt": "", "/sitemap.xml": (404, {})}
    site.otherwise = page
    assert crawls.crawl(site.url).state == "done"
    assert crawls.found().keys() == {"/a.jpg"}
    assert len(site.requests) < most


def test_pages_that_look_endless_are_followed_while_they_show_new_pictures(serve, crawls):
    site = serve({"/?id=0": links(*(f"?id={n}" for n in range(1, 260)))})
    site.files |= {f"/?id={n}": images(f"{n // 40}.jpg") for n in range(1, 260)}
    site.files |= {f"/{n}.jpg": n for n in range(7)}
    status = crawls.crawl(f"{site.url}/?id=0")
    assert (status.pages, status.pictures, status.limits) == (260, 7, [])


def test_redirect_loops_end(serve, crawls):
    site = serve(
        {
            "/": links("a", "self", "r/0") + images("p.jpg"),
            "/a": redirect("/b"),
            "/b": redirect("/a"),
            "/self": redirect("/self", 302),
            "/p.jpg": redirect("/q.jpg"),
            "/q.jpg": redirect("/p.jpg"),
        }
        | {f"/r/{n}": redirect(f"/r/{n + 1}", 302) for n in range(100)}
    )
    crawls.crawl(site.url)
    assert len(site.requests) < 20
    assert crawls.problems().keys() == {"/b", "/self", "/p.jpg", "/r/8"}
    assert all("redirects" in cause for cause in crawls.problems().values())


def endless(kind, head, piece, pause=0.0):
    def answer(request):
        request.close_connection = True
        request.begin(200, {"content-type": kind})
        for part in itertools.chain([head], itertools.repeat(piece)):
            request.wfile.write(part)
            time.sleep(pause)

    return answer


def test_endless_and_oversized_replies_are_cut_short(serve, crawls, monkeypatch):
    monkeypatch.setenv("PICMESH_CRAWLER_MAX_PAGE_BYTES", "100000")
    monkeypatch.setenv("PICMESH_CRAWLER_MAX_PICTURE_BYTES", "200000")
    inflates = gzip.compress(b"<html>" + b" " * 30_000_000)
    site = serve(
        {
            "/": links("page", "film", "zipped", "fine") + images("endless.jpg", "huge.jpg"),
            "/page": endless("text/html", b"<html>", b"x" * 50_000),
            "/film": endless("video/mp4", b"", b"x" * 50_000),
            "/zipped": (200, {"content-encoding": "gzip"}, inflates),
            "/fine": (200, {"content-encoding": "gzip"}, gzip.compress(images("a.jpg").encode())),
            "/endless.jpg": endless("image/jpeg", picture(1), b"x" * 50_000),
            "/huge.jpg": (200, {"content-length": 10**12}, 2),
            "/a.jpg": 3,
        }
    )
    assert crawls.crawl(site.url).bytes < 1_000_000
    assert crawls.found().keys() == {"/a.jpg"}
    limits = {path: cause.rpartition("_MAX_")[2] for path, cause in crawls.problems().items()}
    assert limits == {
        "/page": "PAGE_BYTES)",
        "/zipped": "PAGE_BYTES)",
        "/endless.jpg": "PICTURE_BYTES)",
        "/huge.jpg": "PICTURE_BYTES)",
    }


def test_a_reply_that_trickles_or_breaks_off_is_given_up(serve, crawls, monkeypatch):
    monkeypatch.setenv("PICMESH_CRAWLER_TIMEOUT", "1")

    def broken(request):
        request.close_connection = True
        return 200, {"content-length": 100_000}, 2

    site = serve(
        {
            "/": links("drip") + images("a.jpg", "half.jpg"),
            "/drip": endless("text/html", b"<html>", b" ", pause=0.1),
            "/half.jpg": broken,
            "/a.jpg": 1,
        }
    )
    crawls.crawl(site.url)
    assert crawls.found().keys() == {"/a.jpg"}
    assert crawls.problems().keys() == {"/drip", "/half.jpg"}
    assert site.asked.count("/drip") == 2


def test_slow_hosts_do_not_stall_the_others(serve, crawls, monkeypatch):
    monkeypatch.setenv("PICMESH_CRAWLER_TIMEOUT", "1000")
    monkeypatch.setenv("PICMESH_SITES_LANES", "1")
    monkeypatch.setattr(driver, "BRISK_CUT_OFF", 1.5)
    release = threading.Event()
    for _ in range(3):
        crawls.add(serve({"/": lambda _: release.wait(PATIENCE) and ""}).url)
    pages = {f"/{n}": links(n + 1) for n in range(10)}
    root = crawls.add(serve(pages | {"/": links(0), "/10": ""}).url)

    crawls.run(until=lambda: crawls.statuses()[root].state == "done")
    assert sorted(status.pages for status in crawls.statuses().values()) == [0, 0, 0, 12]
    release.set()


def test_a_page_that_brings_the_crawler_down_costs_only_itself(serve, crawls, monkeypatch):
    class Fragile(InThisProcess):
        def call(self, service, method, request):
            if any(f.url.endswith("/poison") for visit in request.visits for f in visit.fetches):
                raise Unavailable("its process was ended by SIGSEGV")
            return super().call(service, method, request)

    monkeypatch.setattr(driver, "open_caller", Fragile)
    site = serve({"/": links("a", "poison", "z"), "/a": "", "/z": images("z.jpg"), "/z.jpg": 1})
    assert crawls.crawl(site.url).pages == 3
    assert "SIGSEGV" in crawls.problems()["/poison"]

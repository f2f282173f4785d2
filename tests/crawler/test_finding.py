"""What a first crawl takes, and what it leaves."""

import gzip
import io

from PIL import Image

from tests.crawler.web import images, links, redirect
from tests.support import picture


def blank(size, mode="RGBA", kind="GIF"):
    Image.new(mode, size).save(out := io.BytesIO(), kind)
    return out.getvalue()


def sitemap(entries, tag="urlset"):
    spaces = (
        'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" '
        'xmlns:image="http://www.google.com/schemas/sitemap-image/1.1"'
    )
    return f'<?xml version="1.0"?><{tag} {spaces}>{entries}</{tag}>'


def test_a_picture_is_fetched_once_and_recorded_with_each_page_and_its_words(serve, crawls):
    figure = '<figure><img src="/Barn%20owl.jpg" alt="An owl"><figcaption>At dusk</figcaption>'
    site = serve(
        {
            "/": f"<title>Birds</title><h2>Night</h2>{figure}</figure>{links('b', 'b#top')}",
            "/b": images("Barn owl.jpg"),
            "/Barn%20owl.jpg": 1,
        }
    )
    status = crawls.crawl(site.url)
    assert (status.state, status.pages, status.pictures, status.problems) == ("done", 2, 1, 0)
    assert crawls.found() == {"/Barn%20owl.jpg": ["/", "/b"]}
    assert crawls.words("/Barn%20owl.jpg") == {
        ("caption", "At dusk"),
        ("alt", "An owl"),
        ("heading", "Night"),
        ("page_title", "Birds"),
        ("file_name", "Barn owl.jpg"),
        ("usage", "embedded"),
    }
    assert len(site.asked) == len(set(site.asked))
    assert crawls.library.blobs.get(crawls.occurrences()[0].original[5:]) == picture(1)


def test_usage_tells_image_maps_and_pictures_that_are_only_linked(serve, crawls):
    site = serve(
        {
            "/": '<img src="map.gif" usemap="#m">' + links("far.jpg", "both.jpg", "b"),
            "/b": images("both.jpg"),
            "/map.gif": picture(1, kind="GIF"),
            "/far.jpg": 2,
            "/both.jpg": 3,
        }
    )
    crawls.crawl(site.url)
    usage = {p: {v for f, v in crawls.words(p) if f == "usage"} for p in crawls.found()}
    assert usage == {
        "/map.gif": {"embedded", "imagemap"},
        "/far.jpg": {"linked"},
        "/both.jpg": {"embedded"},
    }


def test_pages_stay_within_the_site_and_pictures_need_not(serve, crawls):
    other = serve({"/": images("no.jpg"), "/cdn.jpg": 3})
    page = links("in", "../out", "/docs-old/", other.url) + images(
        "/up.jpg", f"{other.url}/cdn.jpg"
    )
    site = serve({"/docs/": page, "/docs/in": images("a.jpg"), "/docs/a.jpg": 1, "/up.jpg": 2})
    site.files["/docs"] = redirect("/docs/")
    crawls.crawl(f"{site.url}/docs", named=[other.url[7:]])
    assert crawls.found().keys() == {"/docs/a.jpg", "/up.jpg", "/cdn.jpg"}
    assert not {"/out", "/docs-old/"} & set(site.asked)
    assert other.asked == ["/robots.txt", "/cdn.jpg"]


def test_the_content_decides_what_a_reply_is(serve, crawls):
    site = serve(
        {
            "/": '<a href="get?id=1">Heron</a>'
            + links("File:Owl.jpg", "plain", "data")
            + images("mislabelled.jpg", "soft404.jpg"),
            "/get?id=1": (200, {"content-type": "application/octet-stream"}, 1),
            "/File:Owl.jpg": (200, {"content-type": "text/html"}, images("/owl.jpg")),
            "/plain": (200, {"content-type": "text/plain"}, "<!DOCTYPE html>" + images("b.jpg")),
            "/data": (200, {"content-type": "application/json"}, images("never.jpg")),
            "/mislabelled.jpg": (200, {"content-type": "text/html"}, 2),
            "/soft404.jpg": (200, {"content-type": "text/html"}, "Sorry"),
            "/owl.jpg": 3,
            "/b.jpg": 4,
        }
    )
    site.files["/"] = site.files["/"].replace('"File:', '"/File:')
    for _ in range(2):  # the second time, all is unchanged
        crawls.crawl(site.url)
        assert crawls.found() == {
            "/get?id=1": ["/"],
            "/mislabelled.jpg": ["/"],
            "/owl.jpg": ["/File:Owl.jpg"],
            "/b.jpg": ["/plain"],
        }
        assert {("link_text", "Heron"), ("usage", "linked")} <= crawls.words("/get?id=1")
        assert crawls.problems().keys() == {"/soft404.jpg"}
    assert "/never.jpg" not in site.asked


def test_a_url_is_asked_for_as_it_was_written(serve, crawls):
    site = serve({"/": images("a.jpg;size=2?x=1,2&amp;y=%2F"), "/a.jpg;size=2?x=1,2&y=%2F": 1})
    assert crawls.crawl(site.url).pictures == 1


def test_a_start_url_may_be_a_picture(serve, crawls):
    site = serve({"/a.jpg": 1})
    for _ in range(2):
        crawls.crawl(f"{site.url}/a.jpg")
        assert crawls.found() == {"/a.jpg": ["/a.jpg"]}


def test_redirected_pictures_keep_their_url_and_pages_take_the_final_one(serve, crawls):
    site = serve(
        {
            "/": links("old", "download") + images("a.jpg", "b.jpg"),
            "/old": redirect("/new/"),
            "/new/": images("c.jpg"),
            "/new/c.jpg": 2,
            "/a.jpg": redirect("/store/1.jpg", 302),
            "/b.jpg": redirect("/store/1.jpg", 302),
            "/download": redirect("/store/3.jpg", 302),
            "/store/1.jpg": 1,
            "/store/3.jpg": 3,
        }
    )
    for _ in range(2):
        crawls.crawl(site.url)
        assert crawls.found() == {
            "/a.jpg": ["/"],
            "/b.jpg": ["/"],
            "/download": ["/"],
            "/new/c.jpg": ["/new/"],
        }


def test_spacers_and_tracking_pixels_are_skipped_without_complaint(serve, crawls):
    files = {
        "/pixel.gif": blank((1, 1), "P"),
        "/rule.png": blank((600, 2), "RGB", "PNG"),
        "/clear.png": blank((200, 50), "RGBA", "PNG"),
        "/plain.png": blank((200, 50), "RGB", "PNG"),
    }
    site = serve(files | {"/": images(*files) + '<img src="count.gif" width=1 height=1>'})
    assert crawls.crawl(site.url).problems == 0
    assert crawls.found().keys() == {"/plain.png"}
    assert "/count.gif" not in site.asked


def test_sitemaps_add_pages_and_pictures(serve, crawls):
    site = serve({"/": "", "/a.jpg": 1, "/b.jpg": 2, "/c.jpg": 3, "/private.jpg": 4})

    def entry(page, listed):
        image = f"<image:loc>{site.url}/{listed}</image:loc><image:caption>A wren</image:caption>"
        return f"<url><loc>{site.url}/{page}</loc><image:image>{image}</image:image></url>"

    entries = entry("", "c.jpg") + entry("lone", "b.jpg") + entry("shy", "private.jpg")
    site.files |= {
        "/robots.txt": f"Sitemap: {site.url}/maps/index.xml",
        "/maps/index.xml": sitemap(
            f"<sitemap><loc>{site.url}/maps/1.xml.gz</loc></sitemap>", "sitemapindex"
        ),
        "/maps/1.xml.gz": gzip.compress(sitemap(entries).encode()),
        "/lone": images("a.jpg"),
        "/shy": '<meta name="robots" content="noimageindex">',
    }
    for _ in range(2):
        assert crawls.crawl(site.url).problems == 0
        assert crawls.found() == {"/a.jpg": ["/lone"], "/b.jpg": ["/lone"], "/c.jpg": ["/"]}
    assert ("caption", "A wren") in crawls.words("/b.jpg")
    assert "/private.jpg" not in site.asked


def test_a_logo_is_not_about_every_page_and_its_record_stays_small(serve, crawls):
    pages = {
        f"/p{n:03}": f"<title>Story {n}</title><img src=logo.jpg alt=Home>" for n in range(130)
    }
    site = serve(pages | {"/": links(*pages), "/logo.jpg": 1})
    crawls.crawl(site.url)
    assert len(crawls.found()["/logo.jpg"]) == 100
    assert {field for field, _ in crawls.words("/logo.jpg")}.isdisjoint({"page_title", "heading"})

    site.files = {path: body for path, body in site.files.items() if not "/p" < path < "/p129"}
    crawls.crawl(site.url)
    assert crawls.found() == {"/logo.jpg": ["/p129"]}
    assert ("page_title", "Story 129") in crawls.words("/logo.jpg")


def chain(serve, length):
    pages = {f"/{n}": images(f"{n}.jpg") + links(n + 1) for n in range(length)}
    return serve(pages | {f"/{n}.jpg": n for n in range(length)} | {"/": redirect("/0")})


def test_depth_counts_links_but_not_redirects(serve, crawls):
    site = chain(serve, 5)
    assert crawls.crawl(site.url, depth=1).limits == ["depth"]
    assert crawls.found().keys() == {"/0.jpg", "/1.jpg"}
    assert crawls.crawl(site.url, depth=None).limits == []
    assert len(crawls.found()) == 5


def test_the_page_limit_holds(serve, crawls):
    site = chain(serve, 9)
    status = crawls.crawl(site.url, max_pages=3)
    assert (status.pages, status.pictures, status.limits) == (3, 3, ["pages"])
    assert "/3" not in site.asked


def test_each_crawl_gets_further_under_a_byte_limit(serve, crawls):
    files = {f"/{n}.jpg": n for n in range(30)}
    site = serve(files | {"/": images(*files)})
    limit = 8 * len(picture(0))
    status = crawls.crawl(site.url, max_bytes=limit)
    assert status.limits == ["bytes"]
    assert limit <= status.bytes < limit + 3 * len(picture(0))
    first = len(crawls.found())
    crawls.crawl(site.url)
    assert 0 < first < len(crawls.found()) < 30

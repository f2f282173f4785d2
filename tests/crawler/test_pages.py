"""Reading one page."""

import codecs
from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from picmesh.errors import TooLarge
from picmesh_services.crawler.nesting import MAX_DEPTH
from picmesh_services.crawler.pages import read_page
from picmesh_services.crawler.sources import largest

URL = "http://site.test/a/page"


def read(html, **options):
    return read_page(html.encode(), URL, **options)


def paths(found):
    return [urlsplit(each.url).path for each in found]


def words(html):
    """The texts of each picture, by its file's name."""
    return {
        picture.url.rpartition("/")[2]: {text.field: text.value for text in picture.texts}
        for picture in read(html).pictures
    }


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<IMG SRC=x.jpg>", ["/a/x.jpg"]),
        ('<base href="/b/"><base href="/c/"><img src=" x.jpg\n">', ["/b/x.jpg"]),
        ('<img src="s.jpg" srcset="m.jpg 480w, l.jpg 1200w">', ["/a/s.jpg", "/a/l.jpg"]),
        ('<img src="wait.gif" width=1 data-src="x.jpg">', ["/a/x.jpg"]),
        ('<img src="data:image/gif;base64,R0" data-srcset="x.jpg 2x">', ["/a/x.jpg"]),
        ('<img data-original="x.jpg"><noscript><img src="x.jpg"></noscript>', ["/a/x.jpg"]),
        (
            '<picture><source srcset="x.avif"><source srcset="x.webp">'
            '<source media="(max-width: 9em)" srcset="crop.jpg"><img src="x.jpg"></picture>',
            ["/a/x.jpg", "/a/x.avif", "/a/crop.jpg"],
        ),
        ('<meta property="og:image" content="/card.png">', ["/card.png"]),
        ('<a href="X.JPG?v=2">x</a><map><area href="y.png"></map>', ["/a/X.JPG", "/a/y.png"]),
        ('<img src=""><img src="#"><img><img src="logo.svg"><img src="file:///etc/x.png">', []),
        ('<!-- <img src="x.jpg"> --><script>"<img src=y.jpg>"</script>', []),
        ('<img src="a.gif" width="1px"><img src="b.jpg" width="3%" height=0>', ["/a/b.jpg"]),
    ],
)
def test_pictures(html, expected):
    assert paths(read(html).pictures) == expected


@pytest.mark.parametrize(
    ("srcset", "expected"),
    [
        ("a.jpg", "a.jpg"),
        ("a.jpg, b.jpg 1.5x", "b.jpg"),
        ("a.jpg 2x,b.jpg 1x,", "a.jpg"),
        ("/w_90,h_60/a.jpg 90w,\n /w_900,h_600/a.jpg 900w", "/w_900,h_600/a.jpg"),
        (" , ", None),
    ],
)
def test_srcset(srcset, expected):
    assert largest(srcset) == expected


def test_links():
    page = read(
        '<meta http-equiv="Refresh" content="0; URL=\'moved\'"><link rel="next" href="2">'
        '<link rel="stylesheet" href="style"><a href="b#part">B</a><a href="b">again</a>'
        '<a href="#top"></a><a href="mailto:a@site.test"></a><a href="javascript:go()"></a>'
        '<a href="c" rel="ugc nofollow"></a><a href="report.pdf"></a><iframe src="frame"></iframe>'
    )
    assert paths(page.links) == ["/a/2", "/a/b", "/a/frame", "/a/moved"]


def test_each_kind_of_text_keeps_its_field():
    html = """<title> Rebecca &amp;
    friends</title><h1>Films</h1><h2>1992<a class="headerlink" href="#x">¶</a></h2>
    <figure><a href="big.jpg" title="Enlarge"><img src="small.jpg" alt="Rebecca"></a>
    <figcaption>At the <b>prem</b>iere,<br>smiling<script>track()</script></figcaption></figure>
    <p><a href="poster.png">The poster</a></p>"""
    figure = {
        "caption": "At the premiere, smiling",
        "heading": "1992",
        "alt": "Rebecca",
        "link_text": "Enlarge",
    }
    assert read(html).title == "Rebecca & friends"
    assert words(html) == {
        "big.jpg": figure,
        "small.jpg": figure,
        "poster.png": {"heading": "1992", "link_text": "The poster"},
    }
    assert [picture.shown for picture in read(html).pictures] == [False, True, False]


@pytest.mark.parametrize(
    "box",
    [
        '<div class="wp-caption">{img}<p class="wp-caption-text">{text}</p></div>',
        '<div class="thumb"><a href="x">{img}</a><div class="thumbcaption">{text}</div></div>',
        '<div class="figure">{img}<p class="caption"><span>{text}</span></p></div>',
        "<table><caption>{text}</caption><tr><td>{img}</table>",
        "<figure><figure>{img}</figure><figcaption>{text}</figcaption></figure>",
    ],
)
def test_each_picture_gets_its_own_caption_and_no_other(box):
    boxes = (box.format(img=f'<img src="{name}">', text=name.upper()) for name in "ab")
    assert words(f"<main>{''.join(boxes)}<p><img src=c></p></main>") == {
        "a": {"caption": "A"},
        "b": {"caption": "B"},
        "c": {},
    }


def test_the_nearby_heading():
    html = """<h1>Birds</h1><aside><h2>Adverts</h2><p><img src=ad></p></aside><img src=lead>
    <ul><li><img src=owl><h3>Owl</h3><li><img src=wren><h3>Wren</h3></ul>
    <footer><img src=badge></footer>"""
    headings = {name: texts.get("heading") for name, texts in words(html).items()}
    assert headings == {
        "ad": "Adverts",
        "lead": "Birds",
        "owl": "Owl",
        "wren": "Wren",
        "badge": None,
    }


def test_a_heading_further_down_an_article_is_not_the_pictures():
    html = "<h1>Owls</h1><article><img src=owl><p>Text<p>More<h2>Further reading</h2></article>"
    assert words(html) == {"owl": {"heading": "Owls"}}


@pytest.mark.parametrize(
    ("title", "encoding", "start", "charset"),
    [
        ("Café", "utf-8", b"", None),
        ("“Café”", "cp1252", b"", None),
        ("“Café”", "cp1252", b"", "iso-8859-1"),
        ("Сова", "cp1251", b'<meta charset="windows-1251">', None),
        ("Сова", "cp1251", b"<!--" + b" " * 2000 + b'--><meta charset="windows-1251">', None),
        ("Сова", "koi8-r", b'<meta charset="utf-8">', "koi8-r"),
        ("ふくろう", "shift_jis", b"", "Shift_JIS"),
        ("Сова", "utf-16-le", codecs.BOM_UTF16_LE, "iso-8859-1"),
        ("Café", "utf-8", b"", "no-such-thing"),
    ],
)
def test_encodings(title, encoding, start, charset):
    content = start + f"<title>{title}</title>".encode(encoding)
    assert read_page(content, URL, charset).title == title


@pytest.mark.parametrize(
    "level", ["<div>", "<ul><li>", "<div></span>", "<span><div></span>", "<div><!--</div>-->"]
)
@pytest.mark.parametrize(
    "start", ["", "<table>", "<p>Text</p>" * 10_000, "</body></html>"], ids=len
)
def test_a_page_that_nests_without_end_is_refused(start, level):
    with pytest.raises(TooLarge, match="limit of 2,000 levels"):
        read(start + level * 500_000)


def test_a_page_at_the_limit_of_depth_is_read():
    levels = [f"<div><img src={n}.jpg>" for n in range(MAX_DEPTH)]
    assert len(read("".join(levels)).pictures) == MAX_DEPTH
    with pytest.raises(TooLarge):
        read("".join(levels) + "<div>")


@pytest.mark.parametrize("row", ["<tr><td><font size=2><b>Row<td><font><a href=x>", "<li><p>Item"])
def test_tags_that_are_closed_by_implication_are_no_depth(row):
    assert paths(read(f"<table>{row * 10_000}</table><img src=/last>").pictures) == ["/last"]


def test_tags_in_a_long_script_are_no_depth():
    posts = r'"<div>A post<\/div>",' * 10_000
    assert paths(read(f"<script>[{posts}]</script><img src=/last>").pictures) == ["/last"]


PIECES = [
    *("<img src=", "<a href=", " srcset=", " alt=", "<base href=", "<meta name=robots content="),
    *("<figure>", "<figcaption>", "<h1>", "<svg>", "<style>", "<picture>", "<source", "<title>"),
    *('"', ">", "http://", "[", "%", "\0", "x.jpg", ",", " ", "&#xD800;", "é", "<frameset>"),
]


@given(st.lists(st.sampled_from(PIECES), max_size=40))
def test_any_markup_gives_urls_that_can_be_stored(pieces):
    page = read("".join(pieces))
    for url in (each.url for each in (*page.links, *page.pictures)):
        assert url.startswith("http://")
        assert url.isascii()
        assert url.isprintable()
        assert " " not in url
    assert b"\0" not in "".join(t.value for p in page.pictures for t in p.texts).encode()

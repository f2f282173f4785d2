"""`picmesh crawl` and `/sites`, through real processes."""

import io
import json
import subprocess
import sys
import threading

import pytest
from PIL import Image

from tests.crawler.web import images, links
from tests.support import PATIENCE, SAMPLES, Command, names, put, wait_for


@pytest.fixture
def command(tmp_path):
    return Command(tmp_path / "library", "decoder,crawler", PICMESH_WORKERS="1")


def test_generated_documentation(tmp_path, serve, command):
    put(tmp_path / "mkdocs.yml", "site_name: Field guide\ntheme: readthedocs\n")
    put(tmp_path / "docs/index.md", "# Welcome\n\n[The map](img/map%20of%20the%20moor.jpg)\n")
    put(
        tmp_path / "docs/birds/owls.md",
        "# Owls\n\n## Hunting\n\n![A tawny owl](../img/tawny.jpg)\n\n"
        "## Nesting\n\n![Chicks in a hollow](../img/nest.jpg)\n\n## Further reading\n",
    )
    for seed, name in enumerate(["map of the moor", "tawny", "nest"]):
        put(tmp_path / f"docs/img/{name}.jpg", seed)
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "--quiet"], cwd=tmp_path, check=True)

    def built(request):
        path = tmp_path / "site" / request.path.replace("%20", " ").lstrip("/")
        path = path / "index.html" if path.is_dir() else path
        return path.read_bytes() if path.is_file() else (404, {})

    site = serve()
    site.otherwise = built
    said = command.run("crawl", site.url).stdout
    assert "pages 2, pictures 3, unchanged 0" in said
    assert said.endswith("3 pictures are searchable.\n")

    (hit,) = command.json("search", "nesting")["hits"]
    assert hit["locations"] == [f"{site.url}/img/nest.jpg"]
    assert hit["pages"] == [f"{site.url}/birds/owls/"]
    record = command.json("show", f"{site.url}/img/map of the moor.jpg")
    assert {"field": "link_text", "value": "The map", "source": "page"} in record["texts"]


def test_a_killed_crawl_resumes_and_its_login_is_never_shown(tmp_path, serve, command):
    release = threading.Event()
    site = serve(
        {
            "/": images("a.jpg") + links("next"),
            "/next": links("last"),
            "/last": lambda _: release.wait(PATIENCE) and images("b.jpg", "missing.jpg"),
            "/a.jpg": 1,
            "/b.jpg": 2,
        }
    )
    login = put(tmp_path / "login.txt", "Cookie: id=s3cret\r\n")
    with command.start("crawl", site.url, "--header", f"@{login}") as first:
        wait_for(lambda: "/last" in site.asked)
        first.kill()
    release.set()

    report = command.json("crawl")
    assert (report["images"], report["pending"]) == (2, 0)
    assert report["crawled"][0]["skipped"] == [
        {"url": f"{site.url}/missing.jpg", "cause": "the server answered 404"}
    ]
    assert [site.asked.count(path) for path in ("/", "/a.jpg")] == [1, 1]
    assert {request.headers["cookie"] for request in site.requests} == {"id=s3cret"}
    assert "s3cret" not in str(report)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["ann:s3cret@site.test"], "starts with http://"),
        (["http://a.test", "--header", "s3cret"], "NAME: VALUE"),
        (["http://a.test", "http://b.test", "--header", "Cookie: s3cret"], "for one host"),
        (["http://a.test", "--max-bytes", "plenty"], "--max-bytes"),
    ],
)
def test_a_wrong_command_is_refused_before_anything_is_made(command, arguments, complaint):
    said = command.run("crawl", *arguments, expect=2).stderr
    assert complaint in said
    assert "s3cret" not in said
    assert not command.library.exists()


def test_a_new_site_that_gives_nothing_is_an_error_and_is_not_kept(serve, command):
    done = command.run("crawl", f"{serve().url}/typo/", "--json", expect=1)
    assert "it was not added" in done.stderr
    report = json.loads(done.stdout)
    assert (report["sites"], report["crawled"][0]["problems"]) == ([], 1)


def test_the_api(serve, command):
    site = serve({"/": '<img src="a.jpg" alt="Owl"><img src="b.jpg" usemap="#m">'})
    site.files |= {"/a.jpg": 1, "/b.jpg": 2}
    inner = serve({"/": ""})
    command.environment["PICMESH_SITES_PRIVATE_HOSTS"] = site.url
    with command.serving() as server:
        assert server.get("/public/search").status_code == 404
        for url in (site.url, inner.url):
            body = {"url": url, "headers": {"Cookie": "s3cret"}}
            assert server.post("/api/v1/sites", json=body).status_code == 202
        wait_for(lambda: {each["state"] for each in server.read("/sites")} == {"done", "failed"})
        status = server.settle(2)
        assert [each["login"] for each in status["sites"]] == [True, True]
        assert "s3cret" not in str(status)

        assert inner.requests == []
        assert "private address" in server.read("/sites/problems", url=inner.url)[0]["cause"]
        refusal = server.post(
            "/api/v1/sites", json={"url": site.url, "headers": {"A": "s3cret\n."}}
        )
        assert (refusal.status_code, "s3cret" in refusal.text) == (422, False)

        assert names(server.search(f"owl site:{site.url}")) == ["a.jpg"]
        assert names(server.search("usage:imagemap depth:24")) == ["b.jpg"]
        assert server.delete("/api/v1/sites", params={"url": f"{site.url}/a.jpg"}).is_success
        server.settle(1)
        assert server.read("/sites/removed") == [f"{site.url}/a.jpg"]
        assert server.delete("/api/v1/sites", params={"url": site.url}).is_success
        assert len(server.settle(0)["sites"]) == 1


def test_the_example_of_the_webseer_paper(tmp_path, serve):
    """Small close-up photographs of one named person, by word weight and then by face size."""
    astronaut = Image.open(SAMPLES / "astronaut.png")

    def jpeg(image, size, quality=80):
        image.resize(size).save(out := io.BytesIO(), "JPEG", quality=quality)
        return out.getvalue()

    def head(margin, size=(120, 140), quality=80):
        box = (170 - margin, 55 - margin, 280 + margin, 185 + margin)
        return jpeg(astronaut.crop(box), size, quality)

    pair = Image.new("RGB", (300, 170))
    for left in (0, 150):
        pair.paste(astronaut.crop((150, 35, 300, 205)), (left, 0))
    named = {
        "medium.jpg": head(15),
        "tight.jpg": head(5),
        "large.jpg": head(10, (400, 470), quality=15),
        "heavy.jpg": head(10, quality=100) + bytes(10_000),
        "far.jpg": jpeg(astronaut, (140, 140)),
        "two.jpg": jpeg(pair, (240, 136)),
        "logo.jpg": jpeg(Image.open(SAMPLES / "logo.png").convert("RGB"), (120, 120)),
    }
    site = serve({f"/{name}": content for name, content in named.items()})
    site.files |= {
        "/": "".join(f'<img src="{name}" alt="Eileen Collins">' for name in named)
        + links("title", "other"),
        "/title": "<title>Eileen Collins</title>" + images("tighter.jpg"),
        "/other": '<img src="unnamed.jpg" alt="A pilot">',
        "/tighter.jpg": head(0),
        "/unnamed.jpg": head(12),
    }
    services = "crawler,decoder,embedder,caption-parser,photo-classifier,face-finder"
    command = Command(tmp_path / "library", services, PICMESH_WORKERS="1")
    command.run("crawl", site.url)

    # They are all crops of one photograph, hence `copies:all`.
    filters = "kind:photo side:<150 size:<10k faces:1 face:>=0.5 copies:all"
    query = f"Eileen Collins {filters} sort:words,face"
    with command.serving() as server:
        answers = [server.search(query), command.json("search", query)]
    for answer in answers:
        assert names(answer) == ["tight.jpg", "medium.jpg", "tighter.jpg"]
        assert answer["hits"][0]["pages"] == [f"{site.url}/"]

"""One server for all these tests. It offers a site and a folder, and holds more than that."""

import io
from contextlib import closing
from types import SimpleNamespace

import httpx
import pytest
from PIL import ExifTags, Image

from tests.crawler.web import WebSite, links
from tests.support import Command, picture, put, wait_for

TOKEN = "a-token-for-the-owner"
MARKUP = "Heron <img src=x onerror=alert(1)>"


def taken_in_oslo(seed):
    exif = Image.Exif()
    exif[ExifTags.IFD.GPSInfo] = {1: "N", 2: (59.0, 54.0, 0.0), 3: "E", 4: (10.0, 45.0, 0.0)}
    Image.open(io.BytesIO(picture(seed))).save(out := io.BytesIO(), "JPEG", exif=exif)
    return out.getvalue()


@pytest.fixture(scope="package")
def offer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("public")
    put(folder / "press/ledgerwood/takeover.jpg", taken_in_oslo(1))
    put(folder / "family/kestrel.jpg", 2)
    put(folder / "family/undisclosed/heron.jpg", 3)  # also on the site
    table = put(
        folder / "captions.csv",
        "file,caption,creator,donor\n"
        "press/ledgerwood/takeover.jpg,A bird over the harbour,Example Studio,Quillfeather\n"
        "family/kestrel.jpg,A bird in our garden,,\n",
    )
    gallery = "".join(f'<img src="/{n}.jpg" alt="Pebble {n}">' for n in range(10, 40))
    files = {
        "/blog/": f'<img src="/3.jpg" alt="{MARKUP}">' + links("beach"),
        "/blog/beach": gallery,
        "/members/": '<img src="/4.jpg" alt="A bird for members"><img src="/3.jpg" alt="Embargo">',
    } | {f"/{n}.jpg": n for n in (3, 4, *range(10, 40))}

    with closing(WebSite(files)) as site:
        command = Command(
            folder / "library",
            "decoder,crawler",
            PICMESH_WRITE_TOKEN=TOKEN,
            PICMESH_PUBLIC_SOURCES=f"{site.url}/blog/, {folder / 'press'}",
            PICMESH_PUBLIC_RATE="100",
            PICMESH_SITES_PRIVATE_HOSTS=site.url,
        )
        command.run("index", folder / "press", folder / "family", "--captions", table)
        with (
            command.serving() as owner,
            httpx.Client(base_url=owner.base_url.join("/public/"), trust_env=False) as visitor,
        ):
            owner.headers["authorization"] = f"Bearer {TOKEN}"
            for path in ("blog", "members"):
                owner.post("/api/v1/sites", json={"url": f"{site.url}/{path}/"}).raise_for_status()
            wait_for(lambda: {each["state"] for each in owner.read("/sites")} == {"done"})
            owner.settle(34)
            wait_for(lambda: visitor.get("search").is_success)
            yield SimpleNamespace(folder=folder, site=site, owner=owner, visitor=visitor)

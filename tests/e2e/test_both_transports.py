"""One suite, through the real command and its API, on the local pool and on the mesh."""

import hashlib
import shutil

import pytest

from tests.support import SAMPLES, Command, names, picture, put, wait_for

FILES = {
    "pets/IMG_0001.png": "chelsea.png",
    "space/IMG_0002.jpg": "rocket.jpg",
    "space/IMG_0003.png": "astronaut.png",
    "IMG_0004.png": "coffee.png",
    "IMG_0005.png": "motorcycle_left.png",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("e2e") / "Pictures"
    for name, sample in FILES.items():
        put(folder / name, (SAMPLES / sample).read_bytes())
    put(folder / "IMG_0004.txt", "Breakfast with Quarrington")
    put(folder / "broken.jpg", "not a picture")
    return folder


@pytest.fixture(scope="module")
def servers(folder):
    local, mesh = (Command(folder.parent / name, services="") for name in ("local", "mesh"))
    with local.serving(folder) as first, mesh.serving(folder, "--mesh") as second:
        for server in (first, second):
            server.settle(len(FILES))
        yield {"local": first, "mesh": second}


@pytest.fixture(params=["local", "mesh"])
def server(servers, request):
    return servers[request.param]


def test_the_transports_give_the_same_records_and_rankings(servers):
    def everything(server):
        ids = [hit["id"] for hit in server.search()["hits"]]
        return [server.read(f"/images/{image_id}") for image_id in ids]

    records = everything(servers["local"])
    assert len(records) == len(FILES)
    assert all({"decoder", "embedder"} <= record["analysis"].keys() for record in records)
    assert everything(servers["mesh"]) == records
    assert servers["mesh"].search("a red machine") == servers["local"].search("a red machine")


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("a cat", "IMG_0001.png"),
        ("Rakete auf der Startrampe", "IMG_0002.jpg"),
        ("一杯咖啡", "IMG_0004.png"),
        ("quarrington on a motorcycle", "IMG_0004.png"),
        ("woman in:space", "IMG_0003.png"),
    ],
)
def test_words_find_content_and_names(server, query, first):
    answer = server.search(query)
    assert names(answer)[0] == first
    assert not answer["hits"][0]["weak"]
    assert answer["missing"] == {}


def test_nothing_matches_well(server):
    answer = server.search("submarine")
    assert answer["notices"] == ["Nothing matches well."]
    assert [hit["weak"] for hit in answer["hits"]] == [True] * len(FILES)


def test_an_uploaded_example_pages_by_its_cursor_and_is_not_stored(server):
    example = {"file": (SAMPLES / "motorcycle_right.png").read_bytes()}
    first = server.post("/api/v1/search", files=example, data={"limit": 2}).json()
    rest = server.search(cursor=first["next"])
    assert names(first)[0] == "IMG_0005.png"
    assert sorted(names(first) + names(rest)) == sorted(name.split("/")[-1] for name in FILES)
    assert server.read("/status")["images"] == len(FILES)


def test_an_example_that_is_no_picture_is_refused(server):
    response = server.post("/api/v1/search", files={"file": b"plain text"})
    assert response.status_code == 400
    assert "cannot be used" in response.json()["detail"]


def test_status_names_the_file_that_failed(server, folder):
    status = server.read("/status")
    assert status["failed"] == 1
    assert [(f["location"], f["service"]) for f in status["failures"]] == [
        (str(folder / "broken.jpg"), "decoder")
    ]


def test_an_upload_is_found_edited_fetched_and_deleted(server):
    content = picture(1, kind="TIFF")
    sent = server.post(
        "/api/v1/images", files={"file": ("scan.tif", content)}, data={"caption": "Zeebrugge"}
    )
    assert (sent.status_code, sent.json()["id"]) == (202, hashlib.sha256(content).hexdigest())
    url = f"/api/v1/images/{sent.json()['id']}"
    server.settle(len(FILES) + 1)
    assert names(server.search("caption:zeebrugge")) == ["scan.tif"]

    assert server.patch(url, json={"caption": "Oostende"}).json()["caption"] == "Oostende"
    server.settle(len(FILES) + 1)
    assert names(server.search("caption:oostende")) == ["scan.tif"]
    assert names(server.search("caption:zeebrugge")) == []
    assert server.get(f"{url}/original").content == content
    assert server.get(f"{url}/preview").content[:2] == b"\xff\xd8"
    assert server.get(f"{url}/rendition").content[:2] == b"\xff\xd8"

    assert server.delete(url).status_code == 204
    assert server.get(url).status_code == server.get(f"{url}/preview").status_code == 404
    server.settle(len(FILES))


def test_the_folder_is_watched(servers, folder):
    def everywhere(query, expected):
        for server in servers.values():
            wait_for(lambda server=server: names(server.search(query)) == expected, query)

    put(folder / "new" / "deep" / "arrival.jpg", 2)
    everywhere("in:deep", ["arrival.jpg"])
    put(folder / "new" / "deep" / "arrival.txt", "Knokke")
    everywhere("caption:knokke", ["arrival.jpg"])
    shutil.rmtree(folder / "new")
    for server in servers.values():
        server.settle(len(FILES))


def test_the_command_prints_what_the_api_gives(server):
    assert server.command.json("search", "cat", "-in:space") == server.search("cat -in:space")


def test_services_have_the_same_say_in_a_query_on_both(servers):
    cat, *_, last = (hit["id"] for hit in servers["local"].search("cat")["hits"])
    requests = [
        {"q": "has:cat@large"},
        {"q": "concept:espresso"},
        {"q": f"like:{cat}@0.2,0.2,0.5,0.5"},
        {"q": "", "relevant": [cat], "irrelevant": [last]},
    ]
    for request in requests:
        local, mesh = (s.post("/api/v1/search", json=request).json() for s in servers.values())
        assert local["hits"], request
        assert mesh == local


def test_teaching_reaches_the_services(server, folder):
    """Last, because it changes the records."""
    table = "file,labels\n" + "".join(f"{n},{'orbit' if 'space' in n else 'home'}\n" for n in FILES)
    server.command.run("teach", "feedback", put(folder.parent / "labels.csv", table))
    assert server.post("/api/v1/teach/feedback").json()["examples"] == len(FILES)
    server.settle(len(FILES))
    assert sorted(names(server.search("category:orbit"))) == ["IMG_0002.jpg", "IMG_0003.png"]

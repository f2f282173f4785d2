"""The page on the built-in services and the real model."""

from PIL import Image, ImageOps
from playwright.sync_api import expect

from tests.support import SAMPLES, Command, put
from tests.web.studio import captions, hit, search

ASTRONAUT = "Eileen Collins in an orange flight suit beside a model of the space shuttle"


def test_searching_counting_and_marking(samples, visit):
    page = visit(samples, token=None)
    for facet in ("Kind", "Concept", "Faces", "Date"):
        counted = page.locator(".facet[open]", has=page.get_by_text(facet, exact=True))
        expect(counted.get_by_role("link").first).to_be_visible()

    search(page, "a kitten")
    expect(page.locator(".tile img").first).to_have_attribute("alt", "Chelsea the tabby cat")
    page.goto("/")
    hit(page, "A red motorcycle in a garage").press("+")
    page.get_by_role("region", name="Your marks").wait_for()
    assert all("motorcycle" in caption for caption in captions(page)[:2])


def test_the_services_facts_have_the_shapes_that_the_page_draws(samples, visit):
    page = visit(samples, "/?q=kind:photo", token=None)
    hit(page, ASTRONAUT).click()
    expect(page.locator("[data-switch]")).to_contain_text(["Regions", "Faces"])
    expect(page.get_by_label("Correct the kind")).to_be_visible()
    expect(page.locator("#keywords .offer").first).to_be_visible()
    page.keyboard.press("2")
    face, frame = (page.locator(each).bounding_box() for each in (".boxes rect", ".frame"))
    assert 0.38 < (face["x"] + face["width"] / 2 - frame["x"]) / frame["width"] < 0.5

    page.goto("/?q=structure:high")
    page.locator(".tile a").first.click()
    expect(page.locator("[data-switch]")).to_contain_text(["Lines", "Man-made"])


def test_the_example_of_the_webseer_paper(tmp_path, visit):
    astronaut = Image.open(SAMPLES / "astronaut.png")
    (folder := tmp_path / "pictures").mkdir()
    pictures = {
        "Ann Smith smiling": astronaut.crop((140, 15, 315, 215)).resize((122, 140)),
        # Mirrored, or it would be folded away as a copy.
        "Ann Smith from near": ImageOps.mirror(astronaut.crop((165, 50, 285, 190))),
        "Ann Smith from afar": astronaut.resize((140, 140)),
        "Ann Smith enlarged": astronaut.crop((150, 40, 300, 200)).resize((450, 480)),
        "Ann Smith's cup": Image.open(SAMPLES / "coffee.png").resize((140, 93)),
    }
    for number, each in enumerate(pictures.values()):
        each.save(folder / f"{number}.jpg", quality=85)
    rows = "".join(f"{number}.jpg,{caption}\n" for number, caption in enumerate(pictures))
    table = put(folder / "captions.csv", f"file,caption\n{rows}")
    command = Command(tmp_path / "library", "decoder,embedder,photo-classifier,face-finder")
    command.run("index", folder, "--captions", table)

    with command.serving() as server:
        page = visit(server, token=None)
        search(page, "Ann Smith kind:photo width:<150 size:<10k faces:1 face:>=0.5 sort:face")
        expect(page.locator(".heading .chip")).to_have_count(6)
        assert captions(page) == ["Ann Smith from near", "Ann Smith smiling"]

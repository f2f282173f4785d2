"""A picture's view, in a browser."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support import picture, wait_for
from tests.web.palette import FACTS, MARKUP
from tests.web.studio import captions, hit, search, upload


@pytest.fixture
def viewing(studio, visit):
    page = visit(studio, "/?q=green+in:swatches")
    hit(page, "green swatch 1").click()
    page.locator(".frame img").wait_for()
    return page


def test_it_says_where_and_why_and_back_closes_it(viewing):
    view = viewing.get_by_role("dialog", name="green swatch 1")
    expect(view.locator("#why")).to_contain_text("caption: green")
    expect(view).to_contain_text("swatches/01.png")
    with viewing.expect_download() as download:
        view.get_by_label("Download the original").click()
    original = Path(view.locator(".places span").inner_text())
    assert download.value.path().read_bytes() == original.read_bytes()

    viewing.reload()
    expect(view.locator("#why")).to_contain_text("caption: green")
    viewing.go_back()
    expect(view).to_be_hidden()


def test_a_plug_ins_facts_are_drawn_where_they_belong_or_else_listed(viewing):
    layers = viewing.locator(".layer:visible")
    expect(layers).to_have_count(0)
    for title in ("Regions", "Faces", "Lines"):
        viewing.get_by_role("button", name=title).click()
    viewing.keyboard.press("4")
    expect(layers).to_have_count(4)
    expect(layers.locator("text")).to_have_text(["★ roof", MARKUP])
    expect(layers.locator("line")).to_have_count(2)

    frame, face = (viewing.locator(s).bounding_box() for s in (".frame img", ".layer.boxes rect"))
    assert frame["width"] / frame["height"] == pytest.approx(120 / 160, abs=0.01)
    drawn = [(face[side] - frame[side]) / frame[n] for side, n in (("x", "width"), ("y", "height"))]
    drawn += [face[length] / frame[length] for length in ("width", "height")]
    assert drawn == pytest.approx(FACTS["boxes"][0], abs=0.015)

    viewing.locator("#analysis").get_by_text("palette").click()
    expect(viewing.get_by_text(f"nested: 1.5, {MARKUP}")).to_be_visible()
    viewing.locator("#analysis").get_by_role("link", name="green").click()
    expect(viewing.get_by_role("combobox", name="Search")).to_have_value("hue:green")


def test_dragging_a_box_searches_by_that_part(viewing):
    frame = viewing.locator(".frame").bounding_box()
    for share, act in ((0.75, viewing.mouse.down), (0.25, viewing.mouse.up)):
        viewing.mouse.move(
            frame["x"] + share * frame["width"], frame["y"] + share * frame["height"]
        )
        act()
    expect(viewing.get_by_role("link", name="Like a part of this")).to_be_visible()
    box = viewing.get_by_role("combobox").input_value().partition("@")[2].split(",")
    assert list(map(float, box)) == pytest.approx([0.25, 0.25, 0.5, 0.5], abs=0.01)
    assert captions(viewing)[0].startswith("green")


def test_zooming_brings_a_sharper_rendition(studio, visit):
    image = upload(studio, picture(13, (2000, 1500)))
    page = visit(studio, f"/images/{image}", viewport={"width": 800, "height": 400})
    shown = page.locator(".frame img")
    expect(shown).to_have_attribute("src", re.compile("preview$"))
    fitted = shown.bounding_box()["width"]
    shown.dblclick()
    expect(shown).to_have_js_property("naturalWidth", 2000)
    assert shown.bounding_box()["width"] == pytest.approx(2.5 * fitted)


def test_marking_in_the_view_keeps_the_order_of_stepping(studio, visit):
    page = visit(studio, "/?q=in:swatches")
    hit(page, "red swatch 0").click()
    page.get_by_role("dialog").get_by_label("Less like this").click()
    expect(page.locator(".marks")).to_be_attached()
    page.get_by_label("Next picture").click()
    expect(page.locator("#viewer h1")).to_have_text("green swatch 1")


def test_captions_and_keywords_can_be_edited_and_suggestions_accepted(studio, visit):
    image = upload(studio, picture(10), caption="A mistake", keywords="old", creator="Someone")
    page = visit(studio, f"/images/{image}")
    page.get_by_label("Edit the caption").click()
    page.get_by_role("textbox", name="Caption").fill("A quokka")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("A quokka")

    page.get_by_label("Accept flat colour").click()
    page.get_by_label("Remove the keyword old").click()
    page.get_by_label("Add a keyword").fill("new; newer")
    page.keyboard.press("Enter")
    expect(page.locator("#keywords .chip.on")).to_have_text(["flat colour", "new", "newer"])
    expect(page.locator("#keywords .offer")).to_have_text(["plain"])
    texts = studio.read(f"/images/{image}")["texts"]
    assert {text["field"] for text in texts if text["source"] == "edit"} == {"caption", "keywords"}

    page.get_by_label("Edit the caption").click()
    page.get_by_role("button", name="Undo my edits").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("A mistake")


def test_a_corrected_label_is_what_the_service_is_taught(studio, visit):
    image = upload(studio, picture(11))
    page = visit(studio, f"/images/{image}")
    page.get_by_label("Correct the region roof").click()
    page.get_by_role("textbox", name="The right name").fill("awning")
    page.keyboard.press("Enter")
    expect(page.locator("#labels ins")).to_have_text("awning")
    correction = {"names": ["awning"], "box": FACTS["objects"][0]["box"]}
    assert studio.read(f"/images/{image}/corrections") == {"palette": [correction]}

    page.get_by_role("link", name="teach the service").click()
    page.get_by_label("Teach the palette").click()
    expect(page.locator("#teaching")).to_contain_text("Learnt from 1 picture")

    def named():
        return studio.read(f"/images/{image}")["analysis"]["palette"]["objects"][0]["name"]

    wait_for(lambda: named() == "awning", "the taught service")
    studio.command.run("teach", "palette", "--forget")
    wait_for(lambda: named() == "roof", "the service to forget")


def test_markup_stays_text_everywhere(studio, visit):
    words = dict.fromkeys(["caption", "creator"], MARKUP) | {"keywords": "<b>k</b>"}
    upload(studio, picture(12), "<i>.jpg", **words)
    page = visit(studio, "/")

    def assert_inert():
        assert page.locator("body script, img[src=x], b, i").count() == 0
        assert page.evaluate("window.pwned") is None

    page.get_by_role("combobox").fill("tag:<")
    page.get_by_role("option", name="tag:<b>k</b>").click()
    expect(page.locator(".tile")).to_have_count(1)
    page.get_by_role("complementary").get_by_text("Creator").click()
    page.get_by_role("complementary").get_by_text(MARKUP).wait_for()
    hit(page, MARKUP).click()
    expect(page.locator("#viewer h1")).to_have_text(MARKUP)
    assert_inert()

    page.keyboard.press("Escape")
    page.wait_for_url(re.compile("^(?!.*picture=)"))
    search(page, "<script>window.pwned in:marked-up")
    page.get_by_role("link", name="Remove in:marked-up").wait_for()
    page.locator(".tile a").click()
    expect(page.locator(".places")).to_contain_text("<img src=x")
    assert_inert()
    page.goto("/status")
    expect(page.locator("#failures")).to_contain_text("<b>.jpg")
    assert_inert()

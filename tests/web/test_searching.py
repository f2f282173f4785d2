"""The search box, the facets, the grid and the URL, in a browser."""

import re
from itertools import groupby

from playwright.sync_api import expect

from tests.web.studio import SWATCHES, captions, hit, search, send_file, swatch, tile

ALL = "/?q=in:swatches"


def test_the_url_holds_the_search_and_back_works(studio, visit):
    page = visit(studio, ALL)
    search(page, "green swatch")
    expect(page).to_have_title("green swatch · picmesh")
    search(page, '"swatch 4"')
    expect(page.locator(".tile")).to_have_count(1)
    page.reload()
    assert captions(page) == ["green swatch 4"]

    page.go_back()
    expect(page.get_by_role("combobox")).to_have_value("green swatch")
    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_have_text(f"{SWATCHES} pictures")


def test_suggestions_know_a_plug_ins_filter_and_its_values(studio, visit):
    page = visit(studio, ALL)
    box = page.get_by_role("combobox")
    box.fill("in:swatches hu")
    expect(page.get_by_role("option")).to_have_text(["hue:The strongest channel"])
    box.press("ArrowDown")
    box.press("Enter")
    page.get_by_role("option", name="hue:blue").click()
    expect(page.locator(".tile")).to_have_count(SWATCHES // 3)
    expect(box).to_have_value("in:swatches hue:blue")
    expect(page.get_by_role("listbox")).to_be_hidden()


def test_facets_and_chips_write_the_query(studio, visit):
    page = visit(studio, ALL)
    box, facets = page.get_by_role("combobox"), page.get_by_role("complementary")
    expect(facets.get_by_role("link", name=f"1 face {SWATCHES}", exact=True)).to_be_visible()
    facets.get_by_role("link", name="1980s 10").click()
    expect(box).to_have_value("in:swatches date:1980..1989")
    expect(facets.get_by_role("link", name="1989 1")).to_be_visible()

    facets.get_by_text("Shelf", exact=True).click()
    facets.get_by_role("link", name="top shelf 10").click()
    page.get_by_role("link", name="Remove shelf:top shelf").wait_for()
    page.get_by_role("link", name="Remove date:1980..1989").click()
    expect(box).to_have_value('in:swatches shelf:"top shelf"')
    page.get_by_role("link", name="Remove date:").wait_for(state="detached")

    page.get_by_text("Usual order").first.click()
    page.get_by_role("link", name="Oldest").click()
    expect(page.locator(".tile img").first).to_have_attribute("alt", "blue swatch 65")


def test_rows_fill_the_width_and_scrolling_brings_the_rest(studio, visit):
    page = visit(studio, ALL)
    expect(page.locator(".tile")).to_have_count(60)
    page.locator(".tile").last.scroll_into_view_if_needed()
    expect(page.locator(".tile")).to_have_count(SWATCHES)
    assert [int(caption.split()[-1]) for caption in captions(page)] == list(range(SWATCHES))

    boxes = page.locator(".tile").evaluate_all(
        "all => all.map(tile => tile.getBoundingClientRect().toJSON())"
    )
    rows = [list(row) for _, row in groupby(boxes, key=lambda box: box["y"])]
    grid = page.locator("#good").bounding_box()
    assert len(rows) > 5
    for row in rows[:-1]:
        assert abs(row[-1]["right"] - grid["x"] - grid["width"]) < 2
        assert 150 < row[0]["height"] < 320

    # Back returns to the same place in the list, with the pages that had been added.
    scrolled = page.evaluate("scrollY")
    search(page, '"swatch 4"')
    expect(page.locator(".tile")).to_have_count(1)
    page.go_back()
    expect(page.locator(".tile")).to_have_count(SWATCHES)
    assert page.evaluate("scrollY") == scrolled > 0


def test_marks_reorder_the_list_and_can_be_undone(studio, visit):
    page = visit(studio, ALL)
    marks, leader = page.get_by_role("region", name="Your marks"), page.locator(".tile img").first
    hit(page, "blue swatch 2").hover()
    tile(page, "blue swatch 2").get_by_label("More like this").click()
    expect(marks.get_by_role("img")).to_have_count(1)
    assert {caption.split()[0] for caption in captions(page)[:20]} == {"blue"}

    page.locator(".tile a").nth(1).focus()
    page.keyboard.press("-")
    expect(marks).to_contain_text("Less like")
    expect(page.locator(".tile a").nth(1)).to_be_focused()
    page.reload()
    expect(marks.get_by_role("img")).to_have_count(2)

    page.keyboard.press("u")
    expect(marks.get_by_role("img")).to_have_count(1)
    search(page, "in:swatches -hue:red")
    page.get_by_role("link", name="Remove -hue:red").wait_for()
    expect(leader).to_have_attribute("alt", re.compile("^blue"))
    marks.get_by_role("button", name="Undo").click()
    expect(leader).to_have_attribute("alt", "green swatch 1")
    expect(marks).to_be_hidden()


def test_a_pasted_dropped_or_chosen_picture_is_searched_by(studio, visit):
    page = visit(studio, ALL)
    leader = page.locator(".tile img").first
    send_file(page, swatch("green", 70), "pasted.png", "paste", "body")
    expect(leader).to_have_attribute("alt", re.compile("^green"))
    expect(page.locator("#example img")).to_be_visible()

    send_file(page, swatch("blue", 70), "dropped.png", "dragenter", "main")
    expect(page.locator("[data-drop=search]")).to_be_visible()
    send_file(page, swatch("blue", 70), "dropped.png", "drop", "[data-drop=search]")
    expect(leader).to_have_attribute("alt", re.compile("^blue"))
    assert captions(visit(studio, page.url)) == captions(page), "the URL alone repeats the search"

    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Search by a picture").click()
    chooser.value.set_files({"name": "a.png", "mimeType": "image/png", "buffer": b"no picture"})
    expect(page.locator("#toasts")).to_contain_text("The picture cannot be used")


def test_the_grid_and_the_view_work_by_keyboard_alone(studio, visit):
    page = visit(studio, ALL)
    focused, title = page.locator(".tile a:focus"), page.locator("#viewer h1")
    for key in ("ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    expect(focused).to_have_accessible_name("green swatch 1")
    above = focused.bounding_box()
    page.keyboard.press("ArrowDown")
    assert focused.bounding_box()["y"] > above["y"] + above["height"]

    hit(page, "green swatch 1").press("Enter")
    expect(title).to_have_text("green swatch 1")
    page.keyboard.press("ArrowRight")
    expect(title).to_have_text("blue swatch 2")
    page.keyboard.press("Escape")
    expect(focused).to_have_accessible_name("blue swatch 2")
    assert page.url.endswith(ALL)

    page.keyboard.press("x")
    expect(page.get_by_role("form", name="Selection")).to_contain_text("1 selected")
    page.keyboard.press("?")
    page.get_by_label("Use letters and signs as shortcuts").uncheck()
    page.keyboard.press("Escape")
    page.keyboard.press("/")
    expect(focused).to_have_accessible_name("blue swatch 2")


def test_empty_and_failed_searches_say_what_to_do(studio, visit):
    page = visit(studio, "/?q=width:>9999")
    expect(page.get_by_role("main")).to_contain_text("Take a filter away")
    search(page, "heu:red")
    expect(page.get_by_role("main")).to_contain_text("Did you mean hue?")

    page.context.set_offline(True)
    search(page, "hue:red")
    expect(page.locator("#toasts")).to_contain_text("The server cannot be reached")
    page.context.set_offline(False)
    search(page, "hue:red in:swatches")
    expect(page.locator(".tile")).to_have_count(SWATCHES // 3)

"""Every view, by axe's rules: light and wide, and dark on a phone."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.web.studio import PHONE, hit, search


def assert_usable(page):
    found = Axe().run(page).response["violations"]
    assert not [(rule["id"], [node["html"] for node in rule["nodes"]][:3]) for rule in found]
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


@pytest.mark.parametrize("device", [{}, PHONE | {"color_scheme": "dark"}], ids=["wide", "phone"])
def test_every_view_passes_axe_and_fits_the_width(studio, visit, device):
    liked = studio.search('"swatch 1"')["hits"][0]["id"][:12]
    page = visit(studio, f"/?q=date:1995..1999&marks={liked}", **device)
    page.locator(".facet").first.wait_for(state="attached")
    page.locator(".tile a").first.press("x")
    assert_usable(page)

    page.locator(".tile a").first.press("Enter")
    page.get_by_role("button", name="Regions").click()
    page.get_by_label("Edit the caption").click()
    assert_usable(page)

    page.goto("/?q=heu:red")
    page.get_by_role("combobox").fill("hue:")
    page.get_by_role("listbox").wait_for()
    assert_usable(page)
    page.keyboard.press("Escape")
    page.get_by_role("main").get_by_role("button", name="How to search").click()
    assert_usable(page)

    for path in ("/copies", "/status", f"/images/{liked}", "/images/none", "/sign-in"):
        page.goto(path)
        assert_usable(page)


def test_on_a_phone_filters_are_in_a_sheet_and_a_swipe_steps(studio, visit):
    page = visit(studio, "/", **PHONE)
    search(page, "in:swatches")
    page.get_by_role("link", name="Remove in:swatches").wait_for()
    page.get_by_role("button", name="Filters").tap()
    page.get_by_role("link", name="1990s 10").tap()
    expect(page.get_by_role("complementary")).to_be_hidden()
    expect(page.locator(".tile")).to_have_count(10)

    hit(page, "red swatch 0").tap()
    expect(page.locator("#viewer h1")).to_have_text("red swatch 0")
    finger = page.context.new_cdp_session(page)
    for kind, across in (("Start", [260]), ("Move", [180]), ("Move", [100]), ("End", [])):
        points = [{"x": x, "y": 200} for x in across]
        finger.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    expect(page.locator("#viewer h1")).to_have_text("green swatch 1")


def test_the_theme_follows_the_system_until_it_is_switched(studio, visit):
    page = visit(studio, "/copies", color_scheme="dark")
    root, white = page.locator("html"), "rgb(255, 255, 255)"
    expect(root).not_to_have_css("background-color", white)
    page.get_by_label("Switch between light and dark").click()
    page.reload()
    expect(root).to_have_css("background-color", white)

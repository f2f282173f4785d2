"""The snippet from docs/web-sites.md, on another origin than the server's, in a real browser."""

import re
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.crawler.web import WebSite
from tests.public.conftest import MARKUP
from tests.support import PATIENCE

DOCS = Path(__file__).parents[2] / "docs" / "web-sites.md"


@pytest.fixture
def page(browser):
    expect.set_options(timeout=PATIENCE * 1000)
    with closing(browser.new_page()) as opened:
        yield opened


def visit(page, site, offer):
    server = str(offer.owner.base_url).rstrip("/")
    snippet = re.search(r"```html\n(.*?)```", DOCS.read_text(), re.DOTALL)[1]
    policy = f"default-src 'none'; script-src {server}; connect-src {server}; img-src {server}"
    html = snippet.replace("https://search.example.org", server)
    site.files["/find"] = 200, {"content-security-policy": policy}, html
    page.goto(f"{site.url}/find")


def ask(page, words):
    page.get_by_role("searchbox").fill(words)
    page.keyboard.press("Enter")


def test_a_visitor_searches_pages_on_and_follows_a_hit(page, offer):
    visit(page, offer.site, offer)
    ask(page, "pebble")
    expect(page.get_by_role("listitem")).to_have_count(24)
    page.get_by_role("button", name="More").click()
    expect(page.get_by_role("status")).to_have_text("30 pictures")
    expect(page.get_by_role("button", name="More")).to_be_hidden()

    ask(page, "width:wide")
    expect(page.get_by_role("status")).to_contain_text("it takes a number")

    ask(page, "heron")
    expect(page.get_by_role("listitem")).to_have_text([MARKUP])
    expect(page.locator("img")).to_have_js_property("naturalWidth", 64)
    page.get_by_role("link").click()
    expect(page).to_have_url(f"{offer.site.url}/blog/")


def test_a_site_that_is_not_allowed_gets_nothing(page, offer):
    with closing(WebSite()) as other:
        visit(page, other, offer)
        ask(page, "pebble")
        expect(page.get_by_role("status")).to_contain_text("not available")
        expect(page.get_by_role("listitem")).to_have_count(0)

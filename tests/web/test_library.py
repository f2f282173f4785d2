"""Downloads, uploads, copies, the status and signing in, in a browser."""

import csv
import io
import re
from zipfile import ZipFile

from PIL import Image
from playwright.sync_api import expect

from tests.support import SAMPLES, picture, wait_for
from tests.web.studio import READ, WRITE, hit, search, send_file, tile, upload


def test_selected_hits_download_as_originals_or_as_a_table(studio, visit):
    page = visit(studio, "/?q=in:swatches", token=READ)
    hit(page, "red swatch 0").hover()
    tile(page, "red swatch 0").get_by_label("Select").click()
    hit(page, "blue swatch 2").click(modifiers=["Shift"])
    hit(page, "green swatch 1").click()
    search(page, '"swatch 4"')
    expect(page.locator(".tile")).to_have_count(1)
    page.get_by_label("Select all shown").click()

    with page.expect_download() as download:
        page.get_by_role("button", name="Download", exact=True).click()
    with ZipFile(download.value.path()) as archive:
        assert archive.namelist() == ["00.png", "02.png", "04.png", "pictures.csv"]
    with page.expect_download() as download:
        page.get_by_label("Download their table").click()
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert [row["caption"] for row in rows] == ["red swatch 0", "blue swatch 2", "green swatch 4"]


def test_uploads_are_added_and_refusals_named(studio, visit):
    page = visit(studio, "/")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Upload").click()
    files = {"wombat.jpg": picture(20), "notes.txt": b"no picture"}
    chooser.value.set_files([{"name": n, "mimeType": "", "buffer": b} for n, b in files.items()])
    card = page.get_by_role("region", name="Uploads")
    expect(card).to_contain_text("Added 1 picture, refused 1")
    expect(card).to_contain_text("notes.txt: The file is empty, or not a picture")

    send_file(page, picture(21), "numbat.jpg", "drop", "[data-drop=upload]")
    expect(card.get_by_role("status")).to_have_text("Added 1 picture")
    card.get_by_role("link", name="numbat.jpg").click()
    expect(page.locator("#viewer h1")).to_have_text("numbat.jpg")
    wait_for(lambda: studio.search("wombat")["total"] and studio.search("numbat")["total"])


def test_copies_can_be_reviewed_and_removed(studio, visit):
    for name, side in (("large.jpg", 400), ("small.jpg", 200)):
        smaller = Image.open(SAMPLES / "astronaut.png").resize((side, side))
        smaller.save(content := io.BytesIO(), "JPEG")
        image = upload(studio, content.getvalue(), name)
    wait_for(lambda: studio.read(f"/images/{image}/copies"), "the copies to be grouped")

    page = visit(studio, "/copies")
    expect(page.locator(".group", has_text="other.jpg")).to_contain_text("2 identical")
    page.get_by_role("link", name="large.jpg").click()
    page.locator("#copies").get_by_role("link", name="small.jpg").click()
    expect(page.locator("#viewer h1")).to_have_text("small.jpg")
    page.get_by_label("Back to the pictures").click()

    for answer, left in (("Keep it", 1), ("Remove", 0)):
        page.get_by_label("Remove small.jpg").click()
        page.get_by_role("dialog").get_by_role("button", name=answer).click()
        expect(page.locator(".group", has_text="large.jpg")).to_have_count(left)
    assert studio.get(f"/api/v1/images/{image}").status_code == 404


def test_the_status_lists_failures_retries_them_and_keeps_up_to_date(studio, visit):
    page = visit(studio, "/status")
    expect(page.get_by_role("row", name="palette")).to_contain_text(re.compile(r"ready.+/s", re.S))
    expect(page.get_by_role("row", name="broken/")).to_contain_text("decoder")

    def attempts():
        return studio.read("/status")["services"]["decoder"]["failed_attempts"]

    before = attempts()
    page.get_by_role("button", name="Retry all").click()
    wait_for(lambda: attempts() > before, "another attempt")
    upload(studio, picture(30))
    expect(page.locator("#totals strong").first).to_have_text(str(studio.read("/status")["images"]))


def test_signing_in_leads_back_to_the_search_and_signing_out_ends_it(studio, visit):
    page = visit(studio, "/?q=hue:red", token=None)
    for token in ("x" * 16, WRITE):
        expect(page.get_by_role("alert")).to_have_count(int(token == WRITE))
        page.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")
    expect(page.get_by_role("combobox")).to_have_value("hue:red")
    assert page.evaluate("document.cookie") == ""

    page.get_by_label("Sign out").click()
    page.get_by_label("Token").wait_for()
    page.goto("/status")
    expect(page).to_have_title("Sign in · picmesh")


def test_a_reader_is_offered_nothing_that_writes(studio, visit):
    page = visit(studio, "/?q=in:swatches", token=READ)
    expect(page.get_by_role("button", name="Upload")).to_have_count(0)
    hit(page, "red swatch 0").click()
    expect(page.locator("#keywords")).to_contain_text("flat colour")
    writing = re.compile("Edit|Remove|Accept|Correct|Add")
    expect(page.get_by_role("dialog").get_by_label(writing)).to_have_count(0)

    page.keyboard.press("Escape")
    page.wait_for_url("/?q=in:swatches")
    page.context.clear_cookies()
    page.evaluate("document.querySelector('#search').requestSubmit()")
    expect(page).to_have_title("Sign in · picmesh")

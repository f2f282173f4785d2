"""Make docs/screenshot.png from the demo library: a search, and a picture's view on a phone.

python -m scripts.screenshot
"""

import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.harness import Bench
from benchmarks.rig.processes import wait_for
from picmesh.settings import load_settings
from picmesh_gateway.demo import fill
from picmesh_gateway.library import Library

TARGET = Path(__file__).parent.parent / "docs" / "screenshot.png"
MOST_BYTES = 400_000
HEIGHT, MARGIN, CORNER = 720, 16, 14
GROUND, EDGE = "#dfe4f3", "#b9c1da"


def desktop(browser: Browser, url: str) -> Image.Image:
    page = browser.new_page(viewport={"width": 1120, "height": HEIGHT}, reduced_motion="reduce")
    page.goto(f"{url}/?q=kind:photo+-color:gray")
    page.locator(".facet").first.wait_for()
    page.get_by_role("link", name="Chelsea").hover()
    return _shot(page)


def phone(browser: Browser, url: str) -> Image.Image:
    page = browser.new_page(
        viewport={"width": 340, "height": HEIGHT}, is_mobile=True, color_scheme="dark"
    )
    page.goto(f"{url}/?q=photographer")
    page.get_by_role("link", name="A man in a dark coat").click()
    page.get_by_role("button", name="Regions").click()
    return _shot(page)


def _shot(page: Page) -> Image.Image:
    page.wait_for_timeout(2000)  # for the previews that load lazily
    return Image.open(io.BytesIO(page.screenshot(animations="disabled"))).convert("RGB")


def side_by_side(shots: list[Image.Image]) -> Image.Image:
    width = sum(shot.width + MARGIN for shot in shots) + MARGIN
    sheet, left = Image.new("RGB", (width, HEIGHT + 2 * MARGIN), GROUND), MARGIN
    for shot in shots:
        rounded = Image.new("L", shot.size)
        ImageDraw.Draw(rounded).rounded_rectangle((0, 0, *shot.size), CORNER, 255)
        sheet.paste(shot, (left, MARGIN), rounded)
        frame = (left - 1, MARGIN - 1, left + shot.width, MARGIN + HEIGHT)
        ImageDraw.Draw(sheet).rounded_rectangle(frame, CORNER, outline=EDGE)
        left += shot.width + MARGIN
    return sheet


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        with Library(load_settings(Path(folder))) as library:
            fill(library)
        with Bench(Path(folder)).serving() as api, sync_playwright() as playwright:
            wait_for(lambda: not api.get("/status").json()["pending"], "the demo's indexing")
            url = f"http://{api.base_url.netloc.decode()}"
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            sheet = side_by_side([desktop(browser, url), phone(browser, url)])
    # Pillow dithers only towards a palette that it is given.
    palette = sheet.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=3)
    sheet.quantize(palette=palette).save(TARGET, optimize=True)
    if (size := TARGET.stat().st_size) > MOST_BYTES:
        raise SystemExit(f"{TARGET} has {size:,} bytes, which is over {MOST_BYTES:,}.")


if __name__ == "__main__":
    main()

"""The library that the page's tests share, and ways to look at the page."""

import io

from PIL import Image

from tests.support import picture, put, wait_for
from tests.web.palette import HUES, MARKUP

READ, WRITE = "r" * 16, "w" * 16
SWATCHES = 66  # a page and a bit
SHAPES = [(160, 120), (120, 160), (240, 100), (120, 120), (900, 60)]
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}


def swatch(hue, shade, size=(160, 120)):
    colour = [shade % 60, shade // 2 % 60, 20]
    colour[HUES.index(hue)] = 180 + shade
    Image.new("RGB", size, tuple(colour)).save(out := io.BytesIO(), "PNG")
    return out.getvalue()


def fill(folder):
    """Write the pictures, and return their table. Tests change only what they have uploaded."""
    rows = ["file,caption,date,shelf"]
    for number in range(SWATCHES):
        hue = HUES[number % 3]
        put(folder / "swatches" / f"{number:02}.png", swatch(hue, number, SHAPES[number % 5]))
        rows.append(f"swatches/{number:02}.png,{hue} swatch {number},{1999 - number},top shelf")
    put(folder / "twins" / "one.jpg", picture(1))
    put(folder / "twins" / "other.jpg", picture(1))
    put(folder / "marked-up" / f"{MARKUP.replace('/', '')}.jpg", picture(2))
    put(folder / "broken" / "<b>.jpg", picture(3)[:100])
    return put(folder.parent / "captions.csv", "\n".join(rows))


def upload(server, content, name="picture.jpg", **words):
    """Returns the picture's short id, once every service has seen it."""
    sent = server.post("/api/v1/images", files={"file": (name, content)}, data=words)
    image_id = sent.raise_for_status().json()["id"]
    wait_for(lambda: server.read(f"/images/{image_id}")["state"] == "indexed", "the upload")
    return image_id[:12]


def tile(page, caption):
    return page.locator(".tile").filter(has=page.get_by_alt_text(caption, exact=True))


def hit(page, caption):
    return page.locator(".tile").get_by_role("link", name=caption, exact=True)


def captions(page):
    return page.locator(".tile img").evaluate_all("images => images.map(image => image.alt)")


def search(page, q):
    page.get_by_role("combobox", name="Search").fill(q)
    page.keyboard.press("Enter")


def send_file(page, content, name, event, target):
    """Drop or paste a file, as the browser would tell the page of it."""
    page.locator(target).evaluate(
        """(target, [bytes, name, type]) => {
            const files = new DataTransfer();
            files.items.add(new File([new Uint8Array(bytes)], name));
            const options = {bubbles: true, cancelable: true};
            target.dispatchEvent(type === "paste"
                ? new ClipboardEvent(type, {...options, clipboardData: files})
                : new DragEvent(type, {...options, dataTransfer: files}));
        }""",
        [list(content), name, event],
    )

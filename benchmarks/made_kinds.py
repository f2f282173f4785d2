"""Pictures of what the `kinds` set lacks or has few of, such as black-and-white photographs.

Each is made from the pictures of one split. The fonts are Debian's fonts-dejavu and
fonts-liberation.
"""

import random
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

from benchmarks.harness import read_rows

_BOLD = ["DejaVuSans-Bold", "DejaVuSerif-Bold", "LiberationSansNarrow-Bold", "LiberationSans-Bold"]
_PLAIN = ["LiberationSerif-Regular", "LiberationMono-Regular", "DejaVuSerif", "DejaVuSans"]
_PHRASES = (
    "summer sale; visit us today; when you see it; annual report; breaking news; new this week; "
    "greetings from the coast; join the club; 50% off; save the date; how to begin; episode 12; "
    "happy birthday; book now; open day; ten things to know; before and after; free entry; "
    "never give up; the complete guide; live at eight; monday again; welcome home; issue 47"
)
_WORDS = (
    "the of and to in that for with was as on by at from this which have been will shall under "
    "committee report section total amount received letter meeting year general public office "
    "account members number order present subject payment board following request 1924 15 308"
)
_MENU = "Home About News Contact Archive Search Shop Gallery"
_COUNTS = {
    "train": {
        "monochrome": 70,
        "mixed": 160,
        "document": 24,
        "painting": 36,
        "cartoon": 20,
        "screenshot": 16,
    },
    "test": {"monochrome": 100, "mixed": 60, "document": 20},
}
Box = tuple[float, float, float, float]


class Studio:
    """Makes each kind of picture, at random, from real `files` of each kind."""

    def __init__(self, files: dict[str, list[Path]], seed: str) -> None:
        self._files, self._random = files, random.Random(seed)

    def monochrome(self) -> Image.Image:
        """Plain grey, or an old print: toned, faded, soft and grainy."""
        grey = self._photo().convert("L")
        if self._random.random() < 0.4:
            return grey
        grey = self._grainy(grey.filter(ImageFilter.GaussianBlur(self._random.uniform(0, 1.5))))
        return ImageOps.colorize(
            grey, *self._random.choice([("#2b1a0c", "#f1e3c4"), ("#222", "#ddd")])
        )

    def mixed(self) -> Image.Image:
        layouts = self._lettered, self._bannered, self._poster, self._annotated, self._stamped
        return self._random.choice(layouts)()

    def painting(self) -> Image.Image:
        return self._detail("painting")

    def cartoon(self) -> Image.Image:
        return self._detail("cartoon")

    def screenshot(self) -> Image.Image:
        """A web page that shows a photograph: a menu, a heading and a few lines of text."""
        pick = self._random
        page = Image.new("RGB", (960, 600), pick.choice(["white", "#f2f2f2"]))
        draw, font = ImageDraw.Draw(page), _font(pick.choice(_PLAIN), 14)
        window, left, top = pick.choice(
            [
                ((0, 0, 960, 330), 200, 360),
                ((0, 0, 300, 600), 340, 90),
                ((200, 60, 760, 300), 200, 320),
            ]
        )
        size = window[2] - window[0], window[3] - window[1]
        page.paste(ImageOps.fit(self._photo(), size), window)
        ground, ink = self._colours()
        draw.rectangle((0, 0, 960, 44), ground)
        for place, item in enumerate(pick.sample(_MENU.split(), 5)):
            draw.text((440 + 100 * place, 14), item, ink, font)
        draw.text((left, top), self._words(4).title(), "#222", _font(pick.choice(_BOLD), 24))
        for line in range(top + 50, 580, 26):
            draw.text((left, line), self._words(pick.randint(4, 11)), "#555", font)
        return page

    def document(self) -> Image.Image:
        """A letter, an article or a form, clean or scanned."""
        pick = self._random
        page = Image.new("L", (900, 1200), 255)
        draw, size = ImageDraw.Draw(page), pick.randint(15, 26)
        font, columns = _font(pick.choice(_PLAIN), size), pick.choice([1, 1, 1, 2, 3])
        draw.text((80, 70), self._words(3).title(), font=_font(pick.choice(_BOLD), size + 10))
        ruled, width = pick.random() < 0.25, 760 // columns
        for left in range(80, 800, width):
            for top in range(160, pick.randint(800, 1120), int(size * (2 if ruled else 1.4))):
                line = self._words(pick.randint(1, 3) if ruled else 24)
                while draw.textlength(line, font) > width - 20:
                    line = line.rpartition(" ")[0]
                if pick.random() > 0.12:
                    draw.text((left + 4, top), line, font=font)
                if ruled:
                    draw.rectangle((left, top - 6, left + width, top - 6 + 2 * size), outline=0)
        if pick.random() < 0.4:
            return page
        page = page.rotate(pick.uniform(-2, 2), Image.Resampling.BILINEAR, fillcolor=255)
        return ImageOps.colorize(self._grainy(page), "#222", pick.choice(["#eee", "#e6d7b0"]))

    def _lettered(self) -> Image.Image:
        photo, outlined = self._photo(), self._random.random() < 0.6
        width, height = photo.size
        for top in self._random.choice([[0.02, 0.8], [0.05], [0.4], [0.75], [0.3, 0.48]]):
            box = 0.05 * width, top * height, 0.95 * width, (top + 0.17) * height
            self._write(photo, box, self._random.choice(["white", "white", "yellow"]), outlined)
        return photo

    def _bannered(self) -> Image.Image:
        photo = self._photo()
        width, height = photo.size
        top = self._random.choice([0, 0.65, 0.8]) * height
        box = 0, top, self._random.choice([0.6, 1]) * width, top + 0.2 * height
        ground, ink = self._colours()
        ImageDraw.Draw(photo).rectangle(box, ground)
        self._write(photo, box, ink)
        return photo

    def _poster(self) -> Image.Image:
        ground, ink = self._colours()
        size, window, heading, footer = self._random.choice(
            [
                ((420, 560), (30, 110, 390, 460), (30, 20, 390, 90), (60, 485, 360, 525)),
                ((600, 340), (0, 0, 350, 340), (360, 70, 590, 150), (380, 180, 570, 220)),
                ((520, 460), (40, 30, 480, 340), (40, 350, 480, 410), (120, 415, 400, 445)),
            ]
        )
        poster = Image.new("RGB", size, ground)
        left, top, right, bottom = window
        poster.paste(ImageOps.fit(self._photo(), (right - left, bottom - top)), window)
        self._write(poster, heading, ink)
        self._write(poster, footer, ink)
        return poster

    def _annotated(self) -> Image.Image:
        photo = self._photo()
        draw, colour = ImageDraw.Draw(photo), self._random.choice(["red", "yellow", "lime"])
        for _ in range(self._random.randint(2, 4)):
            x, y = (self._random.uniform(0.15, 0.65) * side for side in photo.size)
            self._random.choice([draw.ellipse, draw.rectangle])(
                (x, y, x + 90, y + 70), None, colour, 4
            )
            draw.line((x, y + 20, x - 30, y - 15), colour, 4)
            draw.rectangle(label := (x - 60, y - 42, x + 70, y - 15), "white")
            self._write(photo, label, "black")
        return photo

    def _stamped(self) -> Image.Image:
        photo = self._lettered() if self._random.random() < 0.5 else self._photo()
        for corner in self._random.sample([(0, 0), (0, 1), (1, 0), (1, 1)], 2):
            side = int(min(photo.size) * self._random.uniform(0.35, 0.5))
            emblem = self._any("clipart", "logo")
            emblem = ImageOps.contain(emblem, (side, side))
            x, y = np.multiply(corner, np.subtract(photo.size, emblem.size)).tolist()
            photo.paste(emblem, (x, y), emblem.convert("L").point(lambda v: 255 * (v < 240)))
        return photo

    def _photo(self) -> Image.Image:
        return ImageOps.contain(self._any("photo"), (480, 480))

    def _any(self, *kinds: str) -> Image.Image:
        files = sorted(file for kind in kinds for file in self._files[kind])
        return Image.open(self._random.choice(files)).convert("RGB")

    def _detail(self, kind: str) -> Image.Image:
        """A part, sometimes mirrored, and sometimes grey so that grey does not mean photograph."""
        whole, pick = self._any(kind), self._random
        share = pick.uniform(0.55, 0.9)
        left, top = (pick.uniform(0, 1 - share) * side for side in whole.size)
        part = whole.crop((left, top, left + share * whole.width, top + share * whole.height))
        part = ImageOps.mirror(part) if pick.random() < 0.5 else part
        return part.convert("L") if pick.random() < 0.15 else part

    def _write(self, picture: Image.Image, box: Box, ink: str, outlined: bool = False) -> None:
        """A phrase, as large as fits in the middle of `box`."""
        phrase = self._random.choice([str.upper, str.title])(
            self._random.choice(_PHRASES.split("; "))
        )
        left, top, right, bottom = box
        name = self._random.choice(_BOLD)
        size = min(0.75 * (bottom - top), 92 * (right - left) / _font(name, 100).getlength(phrase))
        middle = (left + right) / 2, (top + bottom) / 2
        ImageDraw.Draw(picture).text(
            middle, phrase, ink, _font(name, size), "mm", stroke_width=2 * outlined, stroke_fill=0
        )

    def _colours(self) -> tuple[str, str]:
        """A ground, and an ink that shows on it."""
        hue, light = self._random.randrange(360), self._random.choice([0, 25, 40, 85, 100])
        return f"hsl({hue}, 75%, {light}%)", "white" if light < 50 else "black"

    def _words(self, count: int) -> str:
        return " ".join(self._random.choices(_WORDS.split(), k=count))

    def _grainy(self, grey: Image.Image) -> Image.Image:
        grain = np.random.default_rng(self._random.getrandbits(32)).normal(0, 7, grey.size[::-1])
        return Image.fromarray((np.asarray(grey) + grain).clip(0, 255).astype(np.uint8))


def _font(name: str, size: float) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(f"{name}.ttf", size)


def make(data: Path, split: str, work: Path) -> Path:
    """A folder of files named after what made them, such as `mixed-7.jpg`. It is kept."""
    folder = work / "kinds-made" / split
    files = defaultdict(list)
    for row in read_rows(data / "kinds/labels.csv"):
        if row["split"] == split:
            files[row["kind"]].append(data / "kinds" / row["file"])
    folder.mkdir(parents=True, exist_ok=True)
    for name, count in _COUNTS[split].items():
        for number in range(count):
            if not (file := folder / f"{name}-{number}.jpg").exists():
                studio = Studio(files, f"{split}/{file.name}")
                maker: Callable[[], Image.Image] = getattr(studio, name)
                maker().save(file, quality=88)
    return folder

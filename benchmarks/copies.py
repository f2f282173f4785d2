"""Near copies: how many altered copies join their originals, and how many pairs are wrong."""

import io
import random
import shutil
from collections import Counter
from collections.abc import Callable
from itertools import combinations
from pathlib import Path

from PIL import Image, ImageOps

from benchmarks.harness import Bench, arguments

Alteration = Callable[[Image.Image, random.Random], Image.Image]


def resized(picture: Image.Image, chance: random.Random) -> Image.Image:
    return ImageOps.scale(picture, chance.uniform(0.35, 0.8))


def recompressed(picture: Image.Image, chance: random.Random) -> Image.Image:
    picture.save(encoded := io.BytesIO(), "JPEG", quality=chance.randint(20, 50))
    return Image.open(encoded)


def bordered(picture: Image.Image, chance: random.Random) -> Image.Image:
    width = round(max(picture.size) * chance.uniform(0.02, 0.12))
    return ImageOps.expand(picture, width, chance.choice(["white", "black", "gray", "navy"]))


def cropped(picture: Image.Image, chance: random.Random) -> Image.Image:
    left, top, right, bottom = (round(side * chance.uniform(0, 0.1)) for side in picture.size * 2)
    return ImageOps.crop(picture, (left, top, right, bottom))


ALTERATIONS: list[Alteration] = [resized, recompressed, bordered, cropped]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--sets", nargs="+", default=["wang", "objects"])
    options = parser.parse_args()
    folder = options.work / "copies"
    shutil.rmtree(folder, ignore_errors=True)
    (pictures := folder / "pictures").mkdir(parents=True)
    originals = sorted(
        p for name in options.sets for p in (options.data / name / "images").iterdir()
    )
    chance = random.Random(0)
    # One copy each, so that no copy can be found by way of another.
    for number, path in enumerate(originals):
        alter = ALTERATIONS[number % len(ALTERATIONS)]
        shutil.copyfile(path, pictures / f"{path.stem}.original.jpg")
        with Image.open(path) as original:
            copy = alter(original.convert("RGB"), chance)
            copy.save(pictures / f"{path.stem}.{alter.__name__}.jpg", quality=85)

    groups = Bench(folder / "library", ["decoder"]).index(pictures).report("duplicates")["groups"]
    names = [[Path(each["locations"][0]).name.split(".") for each in group] for group in groups]
    pairs = [pair for group in names for pair in combinations(group, 2)]
    right = [(one, other) for one, other in pairs if one[0] == other[0]]
    found = Counter(name[1] for pair in right for name in pair)
    made = Counter(path.name.split(".")[1] for path in pictures.iterdir())
    for alter in ALTERATIONS:
        print(f"{alter.__name__:<13} {found[alter.__name__]} of {made[alter.__name__]}")
    print(f"found {len(right) / len(originals):.1%}, precision {len(right) / len(pairs):.1%}")
    for one, other in (pair for pair in pairs if pair not in right):
        print("wrong:", ".".join(one), ".".join(other))


if __name__ == "__main__":
    main()

import io
import random

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from benchmarks.copies import ALTERATIONS
from picmesh.fingerprints import SIDE, inside_borders
from picmesh_gateway.copies.likeness import Likenesses, describe, middle_of
from picmesh_gateway.copies.listing import duplicate_groups
from tests.support import SAMPLES, names, put


def sample(name):
    return Image.open(SAMPLES / name).convert("RGB")


def jpeg(image):
    image.save(out := io.BytesIO(), "JPEG", quality=88)
    return out.getvalue()


def groups(local):
    return [
        [location.rpartition("/")[2] for copy in group for location in copy.locations]
        for group in duplicate_groups(local.library)
    ]


def test_nested_borders_are_peeled_off():
    inner = Image.fromarray(np.random.default_rng(0).integers(0, 256, (20, 30), np.uint8))
    framed = ImageOps.expand(ImageOps.expand(inner, (1, 2, 3, 4), 255), 5, 0)
    assert inside_borders(np.asarray(framed)) == (6, 7, 36, 27)


def test_each_fingerprint_finds_itself_however_the_runs_were_merged():
    chance = np.random.default_rng(1)
    windows = [describe(chance.integers(0, 256, SIDE**2, np.uint8).tobytes()) for _ in range(150)]
    known = Likenesses()
    for number, each in enumerate(windows):
        known.add([(str(number), middle_of(each))])
    assert [known.resembling(each)[0].image_id for each in windows] == list(map(str, range(150)))


@pytest.mark.parametrize("alter", ALTERATIONS)
def test_altered_copies_join_their_originals(local, tmp_path, alter):
    chance = random.Random(2)
    for name in ("astronaut.png", "coffee.png", "rocket.jpg"):
        put(tmp_path / "in" / f"{name[0]}.jpg", jpeg(sample(name)))
        put(tmp_path / "in" / f"{name[0]}2.jpg", jpeg(alter(sample(name), chance)))
    local.index(tmp_path / "in")
    assert sorted(map(sorted, groups(local))) == [[f"{x}.jpg", f"{x}2.jpg"] for x in "acr"]


def test_other_shots_pages_and_versions_stay_apart(local, tmp_path):
    def page(seed):
        sheet, chance = Image.new("RGB", (500, 700), "white"), random.Random(seed)
        for line in range(30):
            words = ("".join(chance.choices("etaoinshr", k=5)) for _ in range(10))
            ImageDraw.Draw(sheet).text((30, 30 + 21 * line), " ".join(words), "black", font_size=16)
        return sheet

    moved = sample("coffee.png")
    moved.paste(moved.crop((330, 240, 400, 320)), (345, 225))  # the spoon
    pictures = [
        *map(sample, ["motorcycle_left.png", "motorcycle_right.png", "coffee.png"]),
        moved,
        sample("coffee.png").convert("L"),
        *map(page, range(3)),
        *(Image.new("RGB", (90, 90), colour) for colour in ("red", "darkred")),
    ]
    for number, image in enumerate(pictures):
        put(tmp_path / "in" / f"{number}.jpg", jpeg(image))
    assert local.index(tmp_path / "in").images == len(pictures)
    assert groups(local) == []


def test_copies_fold_into_one_hit_and_each_stays_findable(local, tmp_path):
    folder, cat = tmp_path / "in", sample("chelsea.png")
    put(folder / "medium.jpg", jpeg(ImageOps.scale(cat, 0.7)))
    put(folder / "web" / "small.jpg", jpeg(ImageOps.scale(cat, 0.5)))
    put(folder / "web" / "small.txt", "Harbour")
    put(folder / "other.jpg", 1)
    local.index(folder)
    put(folder / "large.jpg", jpeg(cat))
    put(folder / "twin.jpg", jpeg(cat))
    local.index(folder)

    answer = local.search()
    assert (names(answer), answer["total"]) == (["large.jpg", "other.jpg"], 2)
    assert [hit["copies"] for hit in answer["hits"]] == [3, 0]
    assert len(local.search("jpg")["hits"]) == 2
    assert local.found("harbour") == local.found("in:web") == ["small.jpg"]
    assert len(local.found("copies:all")) == 4
    assert groups(local)[0][:2] == ["large.jpg", "twin.jpg"]

    for name in ("large.jpg", "twin.jpg"):
        (folder / name).unlink()
    local.index(folder)
    assert (local.found(), groups(local)) == (
        ["medium.jpg", "other.jpg"],
        [["medium.jpg", "small.jpg"]],
    )
    (folder / "medium.jpg").unlink()
    local.index(folder)
    assert (local.found(), groups(local)) == (["other.jpg", "small.jpg"], [])

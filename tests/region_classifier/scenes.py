"""Pictures drawn in letters, with made-up vectors in which each word has its own direction."""

import io
import zlib
from dataclasses import replace

import numpy as np
from PIL import Image

from picmesh.plugin import Context
from picmesh.regions import COLORS, overlaps, pack_labels, pack_vectors
from picmesh.v1.caption_pb2 import ParsedCaption
from picmesh.v1.service_pb2 import Clause, Example, Label, Output, Shortlist, Subject, Task
from picmesh.vectors import pack
from picmesh_services.region_classifier.plugin import RegionClassifierPlugin
from picmesh_services.segmenter import colors, statistics

SPACE = "made up"
CELL = 10
LETTERS = {
    "s": ("sky", (120, 170, 240)),
    "g": ("grass", (40, 140, 50)),
    "c": ("car", (220, 20, 20)),
    "C": ("car", (20, 20, 220)),
    "d": ("dog", (130, 80, 30)),
    "f": ("a human face", (240, 180, 160)),
    "p": ("person", (20, 20, 20)),
    "u": ("unicycle", (250, 240, 20)),
    "?": ("dog+cat", (128, 128, 128)),
    "w": ("a plain white background", (255, 255, 255)),
}


def direction(words):
    seeds = (zlib.crc32(word.encode()) for word in words.split("+"))
    return sum(np.random.default_rng(seed).normal(size=2048) for seed in seeds)


def embed_text(prompts):
    return [pack(direction(each.removeprefix("a photo of ")[:-1]), SPACE) for each in prompts]


def classifier(**settings):
    context = replace(Context.bare("analyze"), embed_text=embed_text)
    return RegionClassifierPlugin(**settings).load(context)


def cells(drawing):
    return np.array([list(row) for row in drawing.split()]).repeat(CELL, 0).repeat(CELL, 1)


def needs(drawing, *things, vectors=True, tone=""):
    """Each letter of `drawing` is a region of its own."""
    rows = drawing.split()
    kinds = [LETTERS[letter] for letter in "".join(rows)]
    labels = np.arange(len(kinds)).reshape(len(rows), -1).repeat(CELL, 0).repeat(CELL, 1)
    pixels = np.uint8([color for _, color in kinds])[labels]
    basic = statistics.basic(pixels, labels)
    palettes = overlaps(labels, colors.color_names(pixels), (len(kinds), len(COLORS)))
    segmentation = pack_labels(labels)
    segmentation.tone = tone
    for row in zip(
        np.transpose(basic), statistics.derived(basic, labels.shape), palettes, strict=True
    ):
        segmentation.regions.add(basic=row[0], derived=row[1], colors=row[2])
    outputs = {
        "segmenter": Output(details=segmentation.SerializeToString()),
        "caption-parser": Output(details=ParsedCaption(things=things).SerializeToString()),
    }
    if vectors:
        each = np.array([direction(word) for word, _ in kinds])
        details = pack_vectors(each, SPACE).SerializeToString()
        outputs["embedder"] = Output(vector=pack(each.sum(axis=0), SPACE), details=details)
    return outputs


def analysed(service, outputs):
    own = service.analyze(Task(needs=outputs))
    return Subject(outputs={**outputs, "region-classifier": own})


def found(service, outputs):
    return list(service.analyze(Task(needs=outputs)).facts["objects"])


def names(service, outputs):
    return sorted(each["name"] for each in found(service, outputs))


def example(drawing, *things, vectors=True, **labels):
    """With a mask for each `letter="label"`."""
    masks = []
    for letter, name in labels.items():
        Image.fromarray(cells(drawing) == letter).save(encoded := io.BytesIO(), "PNG")
        masks.append(Label(names=[name], mask=encoded.getvalue()))
    return Example(subject=Subject(outputs=needs(drawing, *things, vectors=vectors)), labels=masks)


def search(service, library, **clause):
    """As the gateway does it: the keys of the pictures that pass, best first."""
    meaning = service.interpret(Clause(**clause))
    passing = {
        key: picture
        for key, picture in library.items()
        if not meaning.tags
        or any(tag in meaning.tags for tag in picture.outputs["region-classifier"].tags)
    }
    shown = [
        Subject(outputs={name: each.outputs[name] for name in meaning.rescoring.outputs})
        for each in passing.values()
    ]
    scores = service.rescore(Shortlist(clause=Clause(**clause), candidates=shown))
    assert all(score <= 1 for score in scores)
    ranked = sorted(zip(scores, passing, strict=True), key=lambda pair: -pair[0])
    return [key for score, key in ranked if score >= 0]

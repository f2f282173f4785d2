"""What `has:`, `focus:`, `color:` and a part of a picture mean, and how well a picture fits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from picmesh import kernels
from picmesh.errors import BadInput
from picmesh.v1.regions_pb2 import Findings
from picmesh.v1.service_pb2 import Clause, Interpretation, Rescoring, Subject, Tag, Vector
from picmesh.vectors import pack, unpack, unpack_all
from picmesh_services.region_classifier import lessons, objects, palette, wishes
from picmesh_services.region_classifier.naming import SHARPNESS, Namer
from picmesh_services.region_classifier.prototypes import Prototypes, prompt
from picmesh_services.region_classifier.scene import Scene
from picmesh_services.region_classifier.vocabulary import Vocabulary, plain
from picmesh_services.region_classifier.wishes import Wish

DEPTH = 1000
MOST_NEW_WORDS = 8

_OWN = "region-classifier"
_ALL = [_OWN, "segmenter", "embedder"]
# A word may lag a region's best name by this cosine, since that is the best of hundreds.
_NEARLY = 0.035
# Where no name fits, any word comes that near. Plain backdrops score low even for the right one.
_LEAST_FOR_BACKDROP = 0.005
_LEAST_FOR_THING = 0.02
_PART_SHARPNESS = 20

Judge = Callable[[Subject], float]


@dataclass(frozen=True)
class Query:
    meaning: Interpretation
    judge: Judge
    """See `picmesh.v1.Scores`."""


def _findings(picture: Subject) -> Findings:
    own = picture.outputs.get(_OWN)
    return Findings.FromString(own.details if own else b"")


def _second_look(clause: Clause) -> Rescoring | None:
    """Words rank better than a filter's own scores do, and then those are not worth their time."""
    return None if clause.text else Rescoring(depth=DEPTH, outputs=[_OWN])


def by_color(clause: Clause) -> Query:
    names = [palette.SPELLINGS.get(word, word) for word in map(plain, clause.values)]
    if not set(names) <= set(palette.NAMES):
        raise BadInput(f"choose from: {', '.join(palette.NAMES)}.")

    def judge(picture: Subject) -> float:
        shares = _findings(picture).colors
        return min(1, sum(shares.get(name, 0) for name in set(names)))

    tags = [Tag(field=clause.field, value=name) for name in names]
    return Query(Interpretation(tags=tags, rescoring=_second_look(clause)), judge)


def by_things(
    clause: Clause,
    vocabulary: Vocabulary,
    prototypes: Prototypes,
    namer: Callable[[str], Namer] | None,
) -> Query:
    """`namer` gives the untaught method for a space. Without it, only classes can be asked for."""
    asked = [wishes.parse(clause.field, value) for value in clause.values]
    if not asked:
        raise BadInput("it takes the name of a thing. To search by a part, use like:ID@x,y,w,h.")
    known = [replace(wish, name=name) for wish in asked if (name := vocabulary.find(wish.name))]
    new = [wish for wish in asked if not vocabulary.find(wish.name)]

    def by_class(picture: Subject) -> float:
        found = _findings(picture).objects
        return max((wish.fit(each) for wish in known for each in found), default=-1)

    aims = [aim for wish in known for aim in _shipped_aim(wish.name, vocabulary, prototypes)]
    if not new:
        meaning = Interpretation(
            tags=[tag for wish in known for tag in wish.tags()],
            vector=_mean(aims),
            rescoring=_second_look(clause),
        )
        # The tags have decided, or a caption table's column of the same name. This only orders.
        return Query(meaning, lambda picture: max(0, by_class(picture)))

    if namer is None:
        raise BadInput(
            f"{new[0].name} is not a class, and only the method `vectors` takes any word."
        )
    if len(new) > MOST_NEW_WORDS:
        raise BadInput(f"it takes at most {MOST_NEW_WORDS} words that are not in the vocabulary.")
    words = prototypes.embed_text([prompt(wish.name) for wish in new])
    closest = namer(words[0].space).cosines(unpack_all(words)).argmax(axis=1)
    judges = [by_class, *map(_by_word, new, words, vocabulary.backdrop[closest])]
    meaning = Interpretation(
        vector=_mean(aims + words), rescoring=Rescoring(depth=DEPTH, outputs=_ALL)
    )
    return Query(meaning, lambda picture: max(judge(picture) for judge in judges))


def _shipped_aim(name: str, vocabulary: Vocabulary, prototypes: Prototypes) -> list[Vector]:
    """Chooses which pictures get a second look when over DEPTH pass. It needs no text encoder."""
    kinds = (vocabulary.names[number] for number in vocabulary.within[name])
    looks = [look for kind in kinds for look in vocabulary.looks(kind) if look in prototypes.looks]
    if not looks:
        return []
    return [pack(prototypes.vectors(looks, prototypes.space).mean(axis=0), prototypes.space)]


def _mean(vectors: Sequence[Vector]) -> Vector | None:
    alike = [unpack(vector) for vector in vectors if vector.space == vectors[-1].space]
    return pack(np.mean(alike, axis=0), vectors[-1].space) if alike else None


def _by_word(wish: Wish, word: Vector, is_backdrop: bool) -> Judge:
    """The object is made of all the regions that the word names about as well as any class."""
    text = unpack(word)
    least = _LEAST_FOR_BACKDROP if is_backdrop else _LEAST_FOR_THING

    def judge(picture: Subject) -> float:
        scene, findings = Scene(picture.outputs), _findings(picture)
        bars = findings.backdrop_bars if is_backdrop else findings.thing_bars
        if scene.space != word.space or len(bars) != len(scene.vectors):
            return -1
        leads = scene.vectors @ text - np.maximum(np.array(bars[:]) - _NEARLY, least)
        if not (regions := np.flatnonzero(leads > 0).tolist()):
            return -1
        confidences = kernels.probability(SHARPNESS * leads)
        group = objects.Group(wish.name, regions)
        return wish.fit(objects.measure(group, scene, confidences, findings.focus[:]))

    return judge


def by_part(clause: Clause, prototypes: Prototypes) -> Query:
    """The part is the mean of the regions that lie in the box, and is matched with any region."""
    example = Scene(clause.examples[0].outputs)
    if not example.space:
        raise BadInput(
            "That picture has no region vectors yet. A part needs them, and the embedder."
        )
    inside = lessons.share_inside(
        example.labels, lessons.box_mask(clause.box, example.labels.shape)
    )
    # Cubed, so that a large backdrop which merely reaches into the box counts for little.
    part = (example.areas * inside**3) @ example.vectors
    centre = prototypes.centre if example.space == prototypes.space else np.zeros_like(part)
    aim = kernels.centred(kernels.unit(part), centre).astype(np.float32)

    def judge(picture: Subject) -> float:
        scene = Scene(picture.outputs)
        if scene.space != example.space:
            return -1
        cosines = kernels.centred(scene.vectors, centre) @ aim
        weights = np.exp(_PART_SHARPNESS * cosines)
        return float(np.clip(weights @ cosines / weights.sum(), 0, 1))

    rescoring = Rescoring(depth=DEPTH, outputs=["embedder"])
    return Query(Interpretation(vector=pack(aim, example.space), rescoring=rescoring), judge)

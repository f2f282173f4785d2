"""Plugs the two methods into the service contract."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from picmesh import models
from picmesh.errors import BadInput
from picmesh.lessons import labelled
from picmesh.pixel_sample import take_tiles, unpack_tiles
from picmesh.plugin import Service
from picmesh.previews import open_preview
from picmesh.prompted import PromptedClassifier
from picmesh.v1.sample_pb2 import PixelSample
from picmesh.v1.service_pb2 import Example, Output, Subject, Tag, Task, Vector
from picmesh.vectors import unpack, unpack_all
from picmesh_services.photo_classifier import webseer
from picmesh_services.photo_classifier.kinds import ALIASES, MIXED, PHOTO
from picmesh_services.photo_classifier.measures import TESTS, Census, scores, take_census
from picmesh_services.photo_classifier.verdict import MEANINGS, Verdict, from_belief, from_shares

DATA = Path(__file__).with_name("data")
"""Written by scripts/fit_kinds.py."""

_MEANINGS = MEANINGS | {alias: MEANINGS[value] for alias, value in ALIASES.items()}
_LESSON_PENALTY = 0.01


@dataclass(frozen=True)
class PhotoClassifier(Service):
    judges: dict[str, webseer.Judge]
    """By family of formats."""
    namer: PromptedClassifier | None
    """None under the paper's method."""

    @classmethod
    def shipped(cls, method: str) -> "PhotoClassifier":
        judges = webseer.load((DATA / "paper.safetensors").read_bytes())
        if method == "paper":
            return cls(judges, None)
        return cls(judges, PromptedClassifier.load((DATA / "vector.safetensors").read_bytes()))

    def analyze(self, task: Task) -> Output:
        if self.namer and "embedder" in task.needs:
            return _output(_name(self.namer, task.needs["embedder"].vector), "vector")
        family, census = census_of(task.needs["decoder"], task.preview)
        judge = self.judges[family]
        output = _output(from_belief(judge(census)), "paper")
        results = scores(census, judge.tables).astype(float).round(3).tolist()
        output.facts.update({"trees": family, "tests": dict(zip(TESTS, results, strict=True))})
        output.details = census.pack()
        return output

    def fit(self, examples: Sequence[Example]) -> bytes:
        lesson = labelled(examples, _MEANINGS)
        if self.namer and (seen := [each for each in lesson if each[0].HasField("vector")]):
            rows = unpack_all(subject.vector for subject, _ in seen)
            taught = self.namer.corrected(rows, [kinds for _, kinds in seen], _LESSON_PENALTY)
            return taught.dump(method="vector")

        by_family = defaultdict(list)
        for subject, kinds in lesson:
            family, census = _stored(subject)
            is_photo = not kinds.isdisjoint(MEANINGS[PHOTO])
            by_family[family].append((census, is_photo))
        judges = {
            family: webseer.train(*zip(*pairs, strict=True))
            for family, pairs in by_family.items()
            if np.bincount([side for _, side in pairs], minlength=2).min() >= webseer.LEAST_EXAMPLES
        }
        if not judges:
            raise BadInput(
                f"The paper's method needs {webseer.LEAST_EXAMPLES} photographs and "
                f"{webseer.LEAST_EXAMPLES} graphics in one file format."
            )
        return webseer.dump(judges)

    def taught(self, model: bytes) -> Service:
        if self.namer and models.load(model)[1].get("method") == "vector":
            return replace(self, namer=PromptedClassifier.load(model, space=self.namer.space))
        return replace(self, judges=self.judges | webseer.load(model))

    def score(self, examples: Sequence[Example]) -> float:
        return float(np.mean([self._is_right(*each) for each in labelled(examples, _MEANINGS)]))

    def _is_right(self, subject: Subject, kinds: set[str]) -> bool:
        """As far as the method can tell."""
        if self.namer and subject.HasField("vector"):
            verdict = _name(self.namer, subject.vector)
            return (MIXED if verdict.mixed else verdict.kind) in kinds
        family, census = _stored(subject)
        return not kinds.isdisjoint(MEANINGS[from_belief(self.judges[family](census)).kind])


def census_of(decoded: Output, preview: bytes) -> tuple[str, Census]:
    """The family of formats whose judge fits, and the census, from the decoder's output."""
    if decoded.details:
        family = webseer.family(str(decoded.facts["format"]))
        tiles = unpack_tiles(PixelSample.FromString(decoded.details))
    else:
        # The default method asks for no sample. A preview is a JPEG, whatever its original was.
        family = "jpeg"
        with open_preview(preview) as picture:
            tiles = take_tiles(picture.convert("RGB"))
    return family, take_census(tiles, decoded.picture.width, decoded.picture.height)


def _name(namer: PromptedClassifier, vector: Vector) -> Verdict:
    if vector.space != namer.space:
        raise BadInput(
            f"kinds are known in the space {namer.space}, not {vector.space}: "
            "set PICMESH_PHOTO_CLASSIFIER_METHOD=paper"
        )
    return from_shares(namer(unpack(vector)))


def _stored(subject: Subject) -> tuple[str, Census]:
    own = subject.outputs["photo-classifier"]
    return str(own.facts["trees"]), Census.unpack(own.details)


def _output(verdict: Verdict, method: str) -> Output:
    output = Output(tags=[Tag(field="kind", value=value) for value in sorted(verdict.values())])
    output.facts.update(
        {
            "kind": verdict.kind,
            "confidence": round(verdict.confidence, 3),
            "mixed": verdict.mixed,
            "method": method,
        }
    )
    return output

"""Plugs the analysis and its classifiers into the service contract."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from picmesh import models
from picmesh.errors import BadInput
from picmesh.lessons import labelled
from picmesh.plugin import Service
from picmesh.prompted import PromptedClassifier
from picmesh.v1.service_pb2 import Example, Output, Subject, Tag, Task, Vector
from picmesh.vectors import unpack
from picmesh_services.structure_analyzer import analysis
from picmesh_services.structure_analyzer.classifiers import (
    LEAST_EXAMPLES,
    Features,
    PaperClassifiers,
)
from picmesh_services.structure_analyzer.levels import BROAD, LEVELS, NONE, integrated, likeliest

DATA = Path(__file__).with_name("data")
"""Written by scripts/fit_structure.py."""

_MEANINGS = {level: {level} for level in LEVELS}
_LESSON_PENALTY = 0.01


@dataclass(frozen=True)
class StructureAnalyzer(Service):
    paper: PaperClassifiers
    joint: PromptedClassifier | None
    """Of the vector and the geometry. None under the paper's method."""
    texture: str

    @classmethod
    def shipped(cls, method: str, texture: str) -> "StructureAnalyzer":
        paper = PaperClassifiers.load((DATA / "paper.safetensors").read_bytes())
        if method == "paper":
            return cls(paper, None, texture)
        return cls(
            paper, PromptedClassifier.load((DATA / "vector.safetensors").read_bytes()), texture
        )

    def analyze(self, task: Task) -> Output:
        vector = task.needs.get("embedder", Output()).vector
        grouping, features = analysis.analyse(task.preview, with_texture=not self._knows(vector))
        facts, filters = self.classify(features, vector)
        output = Output(
            tags=[Tag(field="structure", value=value) for value in sorted(filters)],
            details=features.pack(),
        )
        output.facts.update(
            {
                **facts,
                "counts": analysis.counts(grouping),
                "feature": features.geometry.astype(float).round(3).tolist(),
                "lines": analysis.drawn_lines(grouping),
                # Tree trunks are parallel too, but their hull is no man-made region.
                "region": [] if NONE in filters else analysis.drawn_regions(grouping),
            }
        )
        return output

    def classify(self, features: Features, vector: Vector) -> tuple[dict[str, Any], set[str]]:
        """Facts, with the level under `structure`, and the values of the filter."""
        if not (self.joint and self._knows(vector)):
            votes = self.paper.votes(features)
            level = votes["geometry"]
            facts = {"structure": level, "method": "paper", "votes": votes}
            return facts, {level, *integrated(level, votes[f"{self.texture}_texture"])}

        shares = self.joint(analysis.joined(unpack(vector), features.geometry))
        level = likeliest(shares)
        geometry = self.paper.by_geometry(features.geometry)
        filters = {level, *integrated(level, geometry), *([BROAD] if shares[NONE] < 0.5 else [])}
        return {
            "structure": level,
            "method": "vector",
            "man_made": round(1 - shares[NONE], 3),
            "votes": {"geometry": geometry},
        }, filters

    def fit(self, examples: Sequence[Example]) -> bytes:
        lesson = labelled(examples, _MEANINGS)
        if self.joint and (seen := [each for each in lesson if self._knows(each[0].vector)]):
            rows = [analysis.joined(unpack(s.vector), _features(s).geometry) for s, _ in seen]
            taught = self.joint.corrected(np.array(rows), [of for _, of in seen], _LESSON_PENALTY)
            return taught.dump(method="vector")

        labels = [min(levels) for _, levels in lesson]
        counts = Counter(labels)
        if len(counts) < 2 or min(counts.values()) < LEAST_EXAMPLES:
            raise BadInput(
                f"The paper's method needs two levels or more, and {LEAST_EXAMPLES} pictures of "
                f"each. There are {', '.join(f'{n} {level}' for level, n in counts.items())}."
            )
        return PaperClassifiers.train([_features(subject) for subject, _ in lesson], labels).dump()

    def taught(self, model: bytes) -> Service:
        if self.joint and models.load(model)[1].get("method") == "vector":
            return replace(self, joint=PromptedClassifier.load(model, space=self.joint.space))
        return replace(self, paper=PaperClassifiers.load(model))

    def score(self, examples: Sequence[Example]) -> float:
        right = [
            self.classify(_features(subject), subject.vector)[0]["structure"] in levels
            for subject, levels in labelled(examples, _MEANINGS)
        ]
        return float(np.mean(right))

    def _knows(self, vector: Vector) -> bool:
        return self.joint is not None and vector.space == self.joint.space


def _features(subject: Subject) -> Features:
    return Features.unpack(subject.outputs["structure-analyzer"].details)

"""Plugs the classifiers and the filters into the service contract."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any

from picmesh.errors import BadInput
from picmesh.plugin import Service
from picmesh.v1.regions_pb2 import Finding, Findings
from picmesh.v1.service_pb2 import Clause, Example, Interpretation, Output, Shortlist, Tag, Task
from picmesh_services.region_classifier import fitting, objects, palette, queries, wishes
from picmesh_services.region_classifier.model import Model
from picmesh_services.region_classifier.naming import Namer, Verdict
from picmesh_services.region_classifier.plugin import RegionClassifierPlugin
from picmesh_services.region_classifier.prototypes import Prototypes
from picmesh_services.region_classifier.scene import Scene
from picmesh_services.region_classifier.vocabulary import Vocabulary

UNTAUGHT = "without region vectors, regions are named only after `picmesh teach region-classifier`"


class RegionClassifier(Service):
    def __init__(
        self,
        settings: RegionClassifierPlugin,
        vocabulary: Vocabulary,
        prototypes: Prototypes,
        taught: Model | None = None,
    ) -> None:
        self._settings, self._vocabulary = settings, vocabulary
        self._prototypes, self._model = prototypes, taught
        self._namer = cache(partial(Namer, vocabulary, prototypes))

    def _judge(self, scene: Scene) -> Verdict | None:
        if self._model and not self._model.space:
            return self._model.by_statistics(scene)
        if self._settings.method != "vectors" or not scene.space:
            return None
        verdict = self._namer(scene.space)(scene)
        if self._model and self._model.space == scene.space:
            return self._model.correct(scene, verdict)
        return verdict

    def analyze(self, task: Task) -> Output:
        scene = Scene(task.needs)
        colors = palette.main_colors(scene)
        findings = Findings(colors=colors)
        output = Output()
        by_share = sorted(colors, key=lambda name: -colors[name])
        output.facts["colors"] = by_share
        if verdict := self._judge(scene):
            output.facts.update(self._find_objects(scene, verdict, findings))
        else:
            output.facts.update({"objects": [], "note": UNTAUGHT})
        tags = [tag for found in findings.objects for tag in wishes.tags_of(found)]
        tags += [Tag(field="color", value=name) for name in colors]
        output.tags.extend({(tag.field, tag.value): tag for tag in tags}.values())
        output.details = findings.SerializeToString(deterministic=True)
        return output

    def _find_objects(self, scene: Scene, verdict: Verdict, findings: Findings) -> dict[str, Any]:
        """Fill in `findings`, and return the facts."""
        vocabulary = self._vocabulary
        names = objects.name_regions(verdict, vocabulary)
        groups = objects.objects(names, scene)
        in_focus = objects.visual_focus(groups, scene, verdict, vocabulary)

        def measure(group: objects.Group) -> Finding:
            confidences = verdict.chances[:, vocabulary.within[group.name]].sum(axis=1)
            return objects.measure(group, scene, confidences, in_focus)

        nested = objects.objects_at_every_level(names, scene, vocabulary)
        findings.objects.extend(objects.worth_finding(list(map(measure, nested))))
        findings.focus.extend(in_focus)
        if verdict.bars is not None:
            findings.backdrop_bars[:], findings.thing_bars[:] = verdict.bars.tolist()
        shown = [objects.facts(measure(group), group.regions, scene) for group in groups]
        return {
            "focus": names[in_focus[0]] if in_focus else None,
            "objects": sorted(shown, key=lambda each: -each["area"]),
        }

    def _query(self, clause: Clause) -> queries.Query:
        if clause.HasField("box"):
            return queries.by_part(clause, self._prototypes)
        if clause.field == "color":
            return queries.by_color(clause)
        by_vectors = self._settings.method == "vectors"
        if not (by_vectors or self._model):
            raise BadInput(f"{UNTAUGHT}.")
        namer = self._namer if by_vectors else None
        return queries.by_things(clause, self._vocabulary, self._prototypes, namer)

    def interpret(self, clause: Clause) -> Interpretation:
        return self._query(clause).meaning

    def rescore(self, shortlist: Shortlist) -> Sequence[float]:
        return list(map(self._query(shortlist.clause).judge, shortlist.candidates))

    def fit(self, examples: Sequence[Example]) -> bytes:
        settings = self._settings
        return fitting.fit(
            examples, settings.method, self._vocabulary, wide=settings.inputs == "wide"
        )

    def taught(self, model: bytes) -> Service:
        loaded = Model.load(model, self._settings.method, self._vocabulary)
        return RegionClassifier(self._settings, loaded.vocabulary, self._prototypes, loaded)

    def score(self, examples: Sequence[Example]) -> float | None:
        """A narrower class than the label is right, unless it is a label too. Unknown is wrong."""
        labels, pictures = fitting.label_regions(examples)
        wanted = [self._vocabulary.find(label) for label in labels]
        taught, right = set(filter(None, wanted)), []
        for scene, classes in pictures:
            if verdict := self._judge(scene):
                names = objects.name_regions(verdict, self._vocabulary)
                given = [self._vocabulary.nearest(name, taught) for name in names]
                pairs = zip(given, classes, strict=True)
                right += [bool(name) and name == wanted[n] for name, n in pairs if n >= 0]
        return sum(right) / len(right) if right else None

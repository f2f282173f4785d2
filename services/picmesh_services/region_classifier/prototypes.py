"""What the default method knows without labels. scripts/fit_regions.py makes the shipped file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from picmesh import models
from picmesh.plugin import EmbedText
from picmesh.regions import Floats
from picmesh.vectors import unpack
from picmesh_services.region_classifier.plugin import DATA

FILE = DATA / "prototypes.safetensors"


def prompt(look: str) -> str:
    return f"a photo of {look}."


@dataclass(frozen=True)
class Prototypes:
    embed_text: EmbedText
    space: str
    looks: Mapping[str, Floats]
    """The text vectors of the built-in vocabularies, which would take seconds to make."""
    habits: Mapping[str, Floats]
    """For a backdrop, the weights and then the bias that turn `Scene.appearance` into its odds of
    being there: sky is smooth, pale or blue, and high."""
    centre: Floats
    """What all regions' vectors have in common."""

    @classmethod
    def shipped(cls, embed_text: EmbedText) -> "Prototypes":
        arrays, about = models.load(FILE.read_bytes())
        looks, habits = (dict(zip(about[k], arrays[k], strict=True)) for k in ("looks", "habits"))
        return cls(embed_text, about["space"], looks, habits, arrays["centre"])

    def dump(self) -> bytes:
        arrays: dict[str, Floats] = {
            "looks": np.array(list(self.looks.values()), np.float16),
            "habits": np.array(list(self.habits.values()), np.float32),
            "centre": self.centre.astype(np.float32),
        }
        return models.dump(arrays, space=self.space, looks=[*self.looks], habits=[*self.habits])

    def vectors(self, looks: Sequence[str], space: str) -> Floats:
        """Shape (len(looks), dimensions). Only those that did not ship are encoded."""
        known = dict(self.looks) if space == self.space else {}
        if missing := [look for look in looks if look not in known]:
            made = self.embed_text([prompt(look) for look in missing])
            known.update(zip(missing, map(unpack, made), strict=True))
        return np.array([known[look] for look in looks], np.float32)

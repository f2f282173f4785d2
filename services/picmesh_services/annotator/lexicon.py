"""Any word as a detector of its concept, with no examples.

A *head* is a row of weights, one for each dimension of a picture's vector and then a bias. It gives
the log odds that a cataloguer would keyword the picture with the concept.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from picmesh import kernels, models
from picmesh.kernels import Floats
from picmesh.plugin import EmbedText
from picmesh.vectors import unpack_all
from picmesh_services.annotator.names import Names

SHIPPED = Path(__file__).parent / "data" / "lexicon.safetensors"
REMEMBERED = 5000  # heads of words that are not built in


def caption_for(name: str, caption: str = "") -> str:
    return f"{caption or f'this is a photo of {name}'}."


def log_odds(heads: Floats, vectors: Floats) -> Floats:
    """Shape (pictures, concepts)."""
    return vectors @ heads[:, :-1].T + heads[:, -1]


@dataclass(frozen=True)
class Calibration:
    """Turns the vectors of captions into heads. scripts/fit_annotator.py fits it."""

    themes: Floats
    """What groups of concepts have in common. Damping it tells a fox from the other animals."""
    common: Floats
    """What all captions share after that, which only shows how well a picture suits any words."""
    centre: Floats
    """An average picture."""
    line: Floats
    """The log odds' slope in a picture's fit, their slope in `centre`'s fit, and their bias."""

    def directions(self, captions: Floats) -> Floats:
        return kernels.centred(kernels.damped(captions, self.themes), self.common)

    def heads(self, captions: Floats) -> Floats:
        directions, (slope, usual, bias) = self.directions(captions), self.line
        return np.column_stack([slope * directions, usual * directions @ self.centre + bias])


class Lexicon:
    def __init__(self, embed_text: EmbedText) -> None:
        stored, about = models.load(SHIPPED.read_bytes())
        arrays = {name: array.astype(np.float32) for name, array in stored.items()}
        self.space: str = about["space"]
        self.names, self._heads = Names(about["names"]), arrays.pop("heads")
        self.calibration = Calibration(**arrays)
        self._embed_text = embed_text
        self._made: dict[str, Floats] = {}

    def heads(self, concepts: Sequence[tuple[str, str]]) -> Floats:
        """For names, each with its caption or "". Only those that are not built in take time."""
        captions = [caption_for(*concept) for concept in concepts]
        # A lesson asks for the same words several times. The dictionary is replaced, never
        # changed, because calls come from many threads.
        made = self._made if len(self._made) < REMEMBERED else {}
        built_in = {
            caption_for(name): self._heads[row]
            for name, caption in concepts
            if not caption and (row := self.names.find(name)) is not None
        }
        if new := [text for text in captions if text not in built_in and text not in made]:
            vectors = unpack_all(self._embed_text(new))
            made = self._made = made | dict(zip(new, self.calibration.heads(vectors), strict=True))
        rows = [built_in[text] if text in built_in else made[text] for text in captions]
        return np.array(rows, np.float32).reshape(len(rows), self._heads.shape[1])

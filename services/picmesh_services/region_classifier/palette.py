"""The main colours of a whole picture."""

from picmesh.regions import COLORS
from picmesh_services.region_classifier.scene import Scene

NAMES = (*COLORS, "sepia")
SPELLINGS = {"grey": "gray", "bw": "gray", "monochrome": "gray", "violet": "purple"}

# The share of the picture that makes a main colour. Less will do for those that catch the eye.
_VIVID = 0.08
_COMMON = {"green": 0.2, "blue": 0.2, "brown": 0.35, "black": 0.35, "white": 0.35}


def main_colors(scene: Scene) -> dict[str, float]:
    """With the share of each. Gray is kept for black-and-white pictures, toned ones included."""
    shares = dict(zip(COLORS, scene.colors.sum(axis=0).tolist(), strict=True))
    tone = scene.segmentation.tone
    possible = ["black", "white"] if tone else [name for name in COLORS if name != "gray"]
    main = {name: shares[name] for name in possible if shares[name] >= _COMMON.get(name, _VIVID)}
    return main | {"gray": 0.5, tone: 1.0} if tone else main

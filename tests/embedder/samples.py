"""The pictures and texts whose vectors scripts/record_encoder_vectors.py records."""

from pathlib import Path

import numpy as np
from PIL import Image
from skimage import data

RECORDED = Path(__file__).with_name("recorded.npz")

TEXTS = [
    "cat",
    "An Astronaut, smiling beside a flag.",
    "eine Tasse Kaffee auf dem Tisch",
    "une fusée prête à décoller",
    "赤いオートバイ",
    "страница книги",
    "قطة",
    "F-18  no. 4711 🚀",
    "",
    "a very long query about a cup of coffee, " * 20,
]


def pictures() -> dict[str, Image.Image]:
    """Photographs, a document, graphics and flat pictures. Most are not square."""
    bars = np.full((300, 500, 3), 255, np.uint8)
    for index, height in enumerate((80, 200, 140, 260)):
        bars[-height:, 40 + 110 * index : 120 + 110 * index] = (40, 90, 200)
    arrays = {
        "astronaut": data.astronaut(),
        "cat": data.chelsea(),
        "coffee": data.coffee(),
        "motorcycle": data.stereo_motorcycle()[0],
        "rocket": data.rocket(),
        "strip": data.astronaut()[:, 180:270],
        "page": data.page(),
        "silhouette": data.horse(),
        "chessboard": data.checkerboard(),
        "bars": bars,
        "black": np.zeros((50, 80, 3), np.uint8),
        "white": np.full((640, 480, 3), 255, np.uint8),
        "dot": np.array([[[200, 30, 30]]], np.uint8),
    }
    return {name: Image.fromarray(array).convert("RGB") for name, array in arrays.items()}

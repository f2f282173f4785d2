"""Which model this is, and its dimensions. Light enough for every command to import."""

from typing import Literal

Precision = Literal["fast", "exact"]

REPOSITORY = "google/siglip2-base-patch16-224"
COMMIT = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
WEIGHTS = "model.safetensors"
VOCABULARY = "tokenizer.model"
SHA256 = {
    VOCABULARY: "61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2",
    WEIGHTS: "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b",
}
SPACE = f"{REPOSITORY}@{SHA256[WEIGHTS][:12]}"

# Raise a precision's number with any change to its graphs, or to the files in data/ that they are
# built from. It names the cached graphs, and has every picture encoded again.
REVISIONS: dict[Precision, int] = {"fast": 3, "exact": 1}
# Raise this instead when the cached files change and every vector stays the same.
LAYOUT = 2

# Both towers have the same shape.
LAYERS = 12
HEADS = 12
WIDTH = 768
HEAD_WIDTH = WIDTH // HEADS
NORM_EPSILON = 1e-6

SIDE = 224
PATCH = 16
GRID = SIDE // PATCH
PATCHES = GRID * GRID

TEXT_LENGTH = 64
VOCABULARY_SIZE = 256_000
TOKEN_TABLE = "tokens.f16"
REGION_PROJECTION = "regions.npy"

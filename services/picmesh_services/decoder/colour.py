"""From any samples, profile and transparency to opaque 8-bit sRGB."""

import io
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms

_WHITE, _GREY = (255, 255, 255), (112, 112, 112)
_MODES_BY_BANDS = {1: "L", 2: "LA", 3: "RGB", 4: "RGBA"}


def from_samples(samples: NDArray[Any], *, cmyk: bool = False) -> Image.Image:
    """An 8-bit picture from samples of any type, shaped (height, width) or (height, width, bands).

    Bands are grey, RGB or CMYK, then alpha. Any further ones are ignored.
    """
    samples = np.atleast_3d(samples)[..., :4]
    height, width, bands = samples.shape
    if samples.dtype != np.uint8:
        black, white = _tonal_range(samples)
        # In place, because a JPEG XL comes here at its full size.
        levels = np.subtract(samples, black, dtype=np.float32)
        levels *= 255 / (white - black)
        np.fmin(np.fmax(levels, 0, out=levels), 255, out=levels)  # Unlike clip, these drop NaN.
        samples = np.rint(levels, out=levels).astype(np.uint8)
    mode = "CMYK" if cmyk and bands == 4 else _MODES_BY_BANDS[bands]
    return Image.frombytes(mode, (width, height), samples.tobytes())


def to_eight_bits(image: Image.Image) -> Image.Image:
    """`image` as L, LA, RGB, RGBA or CMYK, the modes that Pillow resamples properly."""
    if image.mode.startswith(("I", "F")):
        # Pillow's own conversion clips at 255, which turns a 16-bit scan white.
        return from_samples(np.asarray(image))
    if image.mode in ("LA", "RGBA", "CMYK"):
        return image
    if image.has_transparency_data:
        return image.convert("RGBA")
    mode = "L" if image.mode in ("1", "L") else "RGB"
    return image if image.mode == mode else image.convert(mode)


def is_transparent(image: Image.Image) -> bool:
    return image.mode in ("LA", "RGBA") and np.asarray(image.getchannel("A")).min() < 250


def is_srgb(profile: bytes) -> bool:
    """Whether RGB pixels with this profile can be shown as they are."""
    return _transform(profile, "RGB") is None


def to_srgb(image: Image.Image, profile: bytes) -> Image.Image:
    """An opaque RGB picture from one in any mode that `to_eight_bits` gives."""
    alpha = image.getchannel("A") if is_transparent(image) else None
    if image.mode in ("LA", "RGBA"):
        image = image.convert(image.mode[:-1])
    transform = _transform(profile, image.mode)
    image = transform.apply(image) if transform else image.convert("RGB")
    if alpha is None:
        return image
    return Image.composite(image, Image.new("RGB", image.size, _ground(image, alpha)), alpha)


def _ground(image: Image.Image, alpha: Image.Image) -> tuple[int, int, int]:
    """White, unless that would hide most of the picture. Grey shows both white and black lines."""
    opacity = np.asarray(alpha)
    pale = np.asarray(image.convert("L")) > 224
    return _GREY if 2 * int(opacity[pale].sum()) > int(opacity.sum()) else _WHITE


def _tonal_range(samples: NDArray[Any]) -> tuple[float, float]:
    """The sample values that stand for black and white."""
    if samples.dtype.kind == "u" and samples.itemsize == 2:
        # Instruments store 12 bits in 16 without scaling them, which would look black.
        return 0, 4095 if samples.shape[2] == 1 and samples.max() <= 4095 else 65535
    finite = samples[np.isfinite(samples)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
    # Resampling overshoots a little, and colour beyond 1 is a highlight. Other values are
    # measurements, in units that only their own range tells.
    if low == high or (low > -0.5 and high < (1.5 if samples.shape[2] == 1 else 32)):
        return 0, 1
    return low, high


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None where there is nothing to do, or the profile is damaged or meant for another mode."""
    if not profile:
        return None
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        transform = ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    except (OSError, ValueError, ImageCms.PyCMSError):
        return None
    if mode == "RGB":
        # sRGB goes by many names and checksums, so it is known by what it does to a colour cube.
        cube = (np.indices((6, 6, 6)) * 51).astype(np.uint8).T.reshape(1, -1, 3)
        moved = np.asarray(transform.apply(Image.fromarray(cube)), dtype=int) - cube
        if np.abs(moved).max() <= 2:
            return None
    return transform

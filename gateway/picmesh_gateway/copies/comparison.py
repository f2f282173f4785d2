"""Whether two previews show the very same picture, and not just the same scene.

They are laid over each other. A copy then agrees everywhere. Another shot differs somewhere,
where something has moved, and so it is the worst patch that decides and not the average.
"""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from picmesh.fingerprints import inside_borders
from picmesh_gateway.copies.likeness import MARGIN, Window
from picmesh_gateway.transport.worker import SPAWNING

with SPAWNING:  # while it loads, its own folder is on the path, where `typing` is a package
    import cv2
    from cv2.typing import MatLike

DETAIL = 224  # pixels along the longer side, at which the two are compared
MAX_MISMATCH = 0.2
MAX_TINT = 12.0  # levels of chroma
_NOISE = 30.0  # the variance, in grey levels, below which a patch counts as plain

Pixels = NDArray[np.float32]


def prepare(preview: bytes) -> Pixels:
    """Luma and chroma inside the borders, shape (height, width, 3)."""
    with Image.open(io.BytesIO(preview)) as picture:
        picture.draft("YCbCr", (DETAIL, DETAIL))
        whole = picture.convert("YCbCr")
    inner = whole.crop(inside_borders(np.asarray(whole.getchannel(0))))
    inner.thumbnail((DETAIL, DETAIL), Image.Resampling.BILINEAR)
    return np.asarray(inner, np.float32)


def is_copy(first: Pixels, second: Pixels, window: Window) -> bool:
    mismatch, tint = difference(first, second, window)
    return mismatch <= MAX_MISMATCH and tint <= MAX_TINT


def difference(first: Pixels, second: Pixels, window: Window) -> tuple[float, float]:
    """How much the worst patch differs, from 0 to about 1, and how far its colour is off.

    `window` is roughly where the middle of `second` lies in `first`.
    """
    (height, width), (other_height, other_width) = first.shape[:2], second.shape[:2]
    if min(height, width, other_height, other_width) < 24:
        return np.inf, np.inf
    left, top, right, bottom = window
    zoom = np.array([(right - left) * width / other_width, (bottom - top) * height / other_height])
    zoom /= 1 - 2 * MARGIN
    shift = np.array([left * width, top * height]) - MARGIN * zoom * (other_width, other_height)
    warp = np.column_stack([np.diag(zoom), shift])  # from second's pixels to first's
    if zoom.prod() < 1:  # compare on the coarser grid, which has no detail that the other lacks
        first, second, warp = second, first, cv2.invertAffineTransform(warp)
    try:
        warp = _align(first[..., 0], second[..., 0], warp.astype(np.float32))
    except cv2.error:  # how it reports that the two do not converge
        return np.inf, np.inf
    return _worst_patch(first, second, warp)


def _align(moving: Pixels, fixed: Pixels, warp: Pixels) -> Pixels:
    """Refine `warp` by enhanced correlation (Evangelidis and Psarakis, 2008), coarse to fine."""
    levels: list[tuple[MatLike, MatLike]] = [(moving, fixed)]
    while min(*levels[-1][0].shape, *levels[-1][1].shape) >= 48 and len(levels) < 3:
        levels.append((cv2.pyrDown(levels[-1][0]), cv2.pyrDown(levels[-1][1])))
    enough = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 1e-3)
    for level in range(len(levels) - 1, -1, -1):
        scale = np.array([1, 1, 2**level], np.float32)
        small_moving, small_fixed = levels[level]
        inner = np.pad(
            np.ones(np.subtract(small_moving.shape, 4), np.uint8), 2
        )  # no border's remains
        _, found = cv2.findTransformECC(
            small_fixed, small_moving, warp / scale, cv2.MOTION_AFFINE, enough, inner, 5
        )
        warp = np.asarray(found * scale, np.float32)
    return warp


def _worst_patch(moving: Pixels, fixed: Pixels, warp: Pixels) -> tuple[float, float]:
    height, width = fixed.shape[:2]
    rim = 3 + min(height, width) // 50
    moving = np.pad(
        moving[rim:-rim, rim:-rim], ((rim, rim), (rim, rim), (0, 0)), constant_values=np.nan
    )
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    laid = cv2.warpAffine(moving, warp, (width, height), flags=flags, borderValue=(np.nan,) * 3)
    # Resampling and compression disagree about the finest detail, and about the very edge.
    one, other = (cv2.GaussianBlur(each, (0, 0), 1.0)[rim:-rim, rim:-rim] for each in (laid, fixed))
    patch = max(6, min(height, width) // 12)

    def local_mean(values: MatLike) -> Pixels:
        rows, columns = values.shape[0] // patch, values.shape[1] // patch
        cut = values[: rows * patch, : columns * patch]
        return np.asarray(
            cv2.resize(cut, (columns, rows), interpolation=cv2.INTER_AREA), np.float32
        )

    gap = one - other
    mean_gap = local_mean(gap)
    if np.isfinite(mean_gap).mean() < 0.5:
        return np.inf, np.inf
    energy = np.add(*(local_mean(y * y) - local_mean(y) ** 2 for y in (one[..., 0], other[..., 0])))
    # A little of the mean's shift counts too, or a plain patch could be any shade.
    unexplained = local_mean(gap[..., 0] ** 2) - 0.95 * mean_gap[..., 0] ** 2
    mismatch = unexplained / (energy + 2 * _NOISE)
    return float(np.nanmax(mismatch)), float(np.nanmax(np.abs(mean_gap[..., 1:])))

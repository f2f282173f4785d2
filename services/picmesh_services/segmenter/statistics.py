"""The 26 basic and 17 derived statistics of regions, from Rowe and Frew's figures 3 and 5."""

from typing import Any

import numpy as np

from picmesh.regions import DERIVED, Basic, Floats, Labels
from picmesh_services.segmenter import boundary, grid
from picmesh_services.segmenter.reduction import Pixels


def basic(pixels: Pixels, labels: Labels) -> Basic:
    area = np.bincount(labels.ravel())
    count = len(area)
    image = pixels.astype(np.float32)
    light = image @ np.full(3, 1 / 3, np.float32)
    rows, columns = np.indices(labels.shape, np.float32)
    planes: list[Any] = [*image.transpose(2, 0, 1), light, columns, rows]
    products = [plane * plane for plane in planes] + [light * columns, light * rows]
    means, squares, mixed = np.split(
        grid.totals(labels, planes + products, count).T / area, [6, 12]
    )
    deviations = np.sqrt((squares - means**2).clip(0))
    # Under a tenth of a level or a pixel, a deviation is rounding and correlates with nothing.
    scales = np.where(deviations > 0.1, deviations, np.inf)
    correlations = (mixed - means[3] * means[4:]) / (scales[3] * scales[4:])

    first, second = grid.adjacent(labels)
    inside = first == second
    changes = np.abs(np.subtract(*grid.adjacent(light)))
    pairs, variation = grid.totals(first, [inside, changes * inside], count).T
    facing = np.concatenate([first[~inside], second[~inside]])
    circumference = np.bincount(facing, minlength=count)
    strength = np.bincount(facing, np.tile(grid.steps(image)[~inside], 2), count)
    border = np.bincount(grid.on_border(labels), minlength=count)
    skews = (2 * means[4:] + 1) / np.array(labels.shape[::-1])[:, None] - 1
    columns_a_to_z = [
        *(np.arange(1, count + 1), area, circumference, border),
        *grid.boxes(labels, count).T,
        *skews,
        *means[:3],
        *deviations[:3],
        variation / pairs.clip(1),
        *correlations.clip(-1, 1),
        strength / circumference.clip(1),
        *np.transpose([boundary.shape(labels == region) for region in range(count)]),
        border == 0,
    ]
    return Basic(*np.array(columns_a_to_z, np.float64))


def derived(of: Basic, size: tuple[int, ...]) -> Floats:
    """a to q, shape (regions, 17), in a picture of `size` (height, width)."""
    width, height = of.max_x - of.min_x + 1, of.max_y - of.min_y + 1
    outline = of.circumference + of.border
    off_x = ((of.x_skew + 1) * size[1] - (of.min_x + of.max_x + 1)) / width
    off_y = ((of.y_skew + 1) * size[0] - (of.min_y + of.max_y + 1)) / height
    statistics = {
        "circularity": of.area / outline**2,
        "narrowness": height / width,
        "marginality": of.border / outline,
        "red": of.red,
        "green": of.green,
        "blue": of.blue,
        "texture": of.variation,
        "trend": np.hypot(of.x_correlation, of.y_correlation) / 2**0.5,
        "symmetry": np.hypot(off_x, off_y),
        "contrast": of.boundary_strength,
        "diagonality": of.diagonality,
        "curviness": of.curviness,
        "segments": of.inflections,
        "rectangularity": of.right_angles,
        "size": of.area,
        "density": of.area / (width * height),
        "height": np.abs(of.y_skew),
    }
    return np.column_stack([statistics[name] for name in DERIVED])

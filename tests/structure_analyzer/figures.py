"""Figures whose junctions, groups and polygons can be counted by eye."""

from itertools import pairwise

import cv2
import numpy as np

SIZE = (224, 224)


def path(*points):
    return list(pairwise(points))


def closed(*points):
    return path(*points, points[0])


def box(left, top, right, bottom):
    return closed((left, top), (right, top), (right, bottom), (left, bottom))


def segments(figure):
    return np.array(figure, np.float32).reshape(-1, 2, 2)


def filled(*figures, scale=1):
    """Dark shapes on a light ground."""
    picture = np.full((SIZE[1] * scale, SIZE[0] * scale), 230, np.uint8)
    for figure in figures:
        cv2.fillPoly(picture, [scale * segments(figure)[:, 0].astype(np.int32)], 40, cv2.LINE_AA)
    return picture


def facade(scale=1):
    """Three rows of four windows."""
    windows = [box(x, y, x + 24, y + 32) for x in range(30, 190, 44) for y in range(30, 190, 60)]
    return filled(*windows, scale=scale)


def clouds(seed):
    blobs = np.random.default_rng(seed).integers(0, 256, (12, 12), np.uint8)
    return cv2.resize(blobs, SIZE, interpolation=cv2.INTER_CUBIC)

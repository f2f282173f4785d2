"""Exact counts on figures, given as segments and as pixels."""

import math
from itertools import combinations

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from picmesh_services.structure_analyzer.analysis import counts
from picmesh_services.structure_analyzer.graphs import components, fundamental_circuits
from picmesh_services.structure_analyzer.grouping import group_picture, group_segments
from picmesh_services.structure_analyzer.lines import MAX_LINES, longer_lines
from picmesh_services.structure_analyzer.polygons import is_polygon
from picmesh_services.structure_analyzer.region import merged_hulls
from tests.structure_analyzer.figures import SIZE, box, closed, facade, filled, path, segments

RECTANGLE = box(50, 50, 86, 80)
HOUSE = closed((60, 190), (60, 100), (110, 80), (160, 100), (160, 190))
TRIANGLE = closed((30, 150), (190, 150), (110, 90))
RUNGS = [((60, y), (120, y)) for y in (60, 75, 90)]


def tally(grouping):
    """Lines, Ls, Us, parallel groups, significant groups, polygons."""
    return tuple(counts(grouping).values())


@pytest.mark.parametrize(
    ("figure", "expected"),
    [
        pytest.param([], (0, 0, 0, 0, 0, 0), id="nothing"),
        pytest.param(path((20, 20), (20, 90), (80, 90)), (2, 1, 0, 0, 0, 0), id="L"),
        pytest.param(path((20, 20), (20, 90), (50, 30)), (2, 0, 0, 0, 0, 0), id="V"),
        pytest.param([((20, 20), (90, 20)), ((55, 20), (55, 90))], (2, 0, 0, 0, 0, 0), id="T"),
        pytest.param(path((20, 20), (20, 90), (120, 90), (120, 20)), (3, 2, 1, 0, 0, 0), id="U"),
        pytest.param(path((20, 20), (20, 90), (120, 90), (120, 160)), (3, 2, 0, 0, 0, 0), id="Z"),
        pytest.param(RECTANGLE, (4, 4, 4, 2, 2, 1), id="rectangle"),
        pytest.param(TRIANGLE, (3, 1, 0, 0, 0, 1), id="triangle"),
        pytest.param(HOUSE, (5, 4, 3, 0, 0, 1), id="house"),
        pytest.param(RUNGS, (3, 0, 0, 1, 0, 0), id="bare rungs"),
        pytest.param(RUNGS + path((40, 30), (40, 150), (190, 150)), (5, 1, 0, 1, 1, 0), id="in L"),
        pytest.param(RUNGS + path((40, 30), (40, 150), (0, 150)), (5, 1, 0, 1, 0, 0), id="by L"),
        pytest.param([((0, 0), (50, 0)), ((45, 9), (95, 9))], (2, 0, 0, 0, 0, 0), id="staggered"),
        pytest.param([((0, 0), (90, 0)), ((30, 9), (50, 9))], (2, 0, 0, 0, 0, 0), id="unequal"),
        pytest.param([((0, 0), (30, 24)), ((0, 35), (30, 59))], (2, 0, 0, 1, 0, 0), id="oblique"),
    ],
)
def test_counts(figure, expected):
    assert tally(group_segments(segments(figure), SIZE)) == expected


@given(st.floats(0, 2 * math.pi), st.permutations(range(4)), st.lists(st.integers(0, 3)))
def test_counts_ignore_rotation_order_and_direction(angle, order, reversed_lines):
    cosine, sine = math.cos(angle), math.sin(angle)
    turned = segments(RECTANGLE)[order] @ np.array([[cosine, sine], [-sine, cosine]], np.float32)
    turned[reversed_lines] = turned[reversed_lines, ::-1]
    assert tally(group_segments(turned, SIZE)) == (4, 4, 4, 2, 2, 1)


@pytest.mark.parametrize("scale", [1, 3])
def test_counts_from_pixels(scale):
    assert tally(group_picture(filled(RECTANGLE, scale=scale))) == (4, 4, 4, 2, 2, 1)
    assert tally(group_picture(filled(HOUSE, scale=scale))) == (5, 4, 3, 0, 0, 1)
    assert tally(group_picture(filled(TRIANGLE, scale=scale))) == (3, 1, 0, 0, 0, 1)
    # Uprights are one group in each row of windows, and sills one in each column.
    assert tally(group_picture(facade(scale))) == (48, 48, 48, 7, 7, 12)


def test_the_feature_is_three_shares_of_the_lines():
    corner, stray = path((120, 20), (120, 90), (200, 90)), path((0, 200), (60, 180), (120, 200))
    grouping = group_segments(segments(RECTANGLE + corner + stray), SIZE)
    assert grouping.feature().tolist() == [6 / 8, 4 / 8, 4 / 8]


def test_fragments_join_across_small_gaps_only():
    dashes = [((x, 50), (x + 8, 50)) for x in (0, 11, 22, 33, 60, 71, 120)]
    assert longer_lines(segments(dashes)).ends.tolist() == [
        [[0, 50], [41, 50]],
        [[60, 50], [79, 50]],
    ]


def test_a_curve_does_not_chain_into_one_line():
    arc = [(150 * math.cos(a), 150 * math.sin(a)) for a in np.radians(np.arange(0, 91, 5))]
    assert longer_lines(segments(path(*arc))).lengths.max() < 45


def test_two_rooms_give_two_circuits():
    edges = [(0, 1), (1, 2), (2, 5), (5, 4), (4, 3), (3, 0), (1, 4)]
    assert sorted(map(sorted, fundamental_circuits(edges))) == [[0, 1, 3, 4], [1, 2, 4, 5]]


@given(st.lists(st.sampled_from(list(combinations(range(9), 2))), unique=True))
def test_there_are_as_many_circuits_as_the_cycle_rank(edges):
    circuits, parts = list(fundamental_circuits(edges)), components(edges)
    assert len(circuits) == len(edges) - sum(map(len, parts)) + len(parts)
    for circuit in circuits:
        assert len(set(circuit)) == len(circuit)
        assert all(tuple(sorted(edge)) in edges for edge in closed(*circuit))


@pytest.mark.parametrize(
    ("corners", "accepted"),
    [
        pytest.param([(0, 0), (9, 0), (9, 4), (4, 4), (4, 9), (0, 9)], True, id="one cavity"),
        pytest.param([(0, 0), (9, 0), (7, 4), (9, 9), (0, 9), (2, 4)], False, id="two cavities"),
        pytest.param([(0, 0), (90, 0), (90, 4), (0, 4)], False, id="sliver"),
        pytest.param([(0, 0), (20, 0), (20, 22), (23, 20), (0, 20)], False, id="crosses itself"),
    ],
)
def test_what_counts_as_a_polygon(corners, accepted):
    assert is_polygon(np.array(corners, np.float32)) == accepted


def test_hulls_merge_until_none_touch():
    # The small square touches neither bar. It lies in the hull that the two make together.
    bars = [box(0, 0, 100, 10), box(0, 12, 10, 100)]
    figures = [box(30, 30, 40, 40), box(150, 150, 170, 170), *bars]
    for order in (figures, figures[::-1]):
        areas = [cv2.contourArea(hull) for hull in merged_hulls(map(segments, order))]
        assert areas == [100 * 100 - 90 * 90 / 2, 20 * 20]


def test_work_is_bounded_however_many_edges_there_are():
    tangle = np.random.default_rng(0).uniform(0, 224, (50_000, 2, 2)).astype(np.float32)
    assert 0 < len(group_segments(tangle, SIZE).lines) <= MAX_LINES

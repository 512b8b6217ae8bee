"""Clipping of polygons by hyperplanes. Vertices are values of the plot's two attributes."""

from collections.abc import Sequence

import numpy as np

from dtlearn.model.arrays import Floats
from dtlearn.model.split_tests import HyperplaneTest
from dtlearn.view.graphics.scene import Point

HalfSpace = tuple[HyperplaneTest, int]  # a plane, and one of its branches


def compute_signed_distances(plane: HyperplaneTest, columns: tuple[int, int], vertices: Sequence[Point]) -> Floats:
    """Return w·x − θ at each vertex. A nominal attribute takes the vertices' mean code."""
    coordinates, total = np.array(vertices).reshape(-1, 2).T, np.zeros(len(vertices))
    for term in plane.attribute.terms:
        values = coordinates[columns.index(term.column)]
        total += term.weight * (values if term.code is None else round(values.mean()) == term.code)
    return total - plane.threshold


def clip_polygon(vertices: list[Point], values: Floats) -> list[Point]:
    """Return the part of a convex polygon where a linear function with vertex `values` is ≤ 0.

    >>> clip_polygon([(0, 0), (2, 0), (0, 2)], np.array([-1, 1, -1]))
    [(0, 0), (1.0, 0.0), (1.0, 1.0), (0, 2)]
    """
    kept = []
    for index, vertex in enumerate(vertices):
        kept += [vertex] * bool(values[index] <= 0) + _find_zero_crossing(vertices, values, index)
    return kept


def clip_to_half_spaces(
    half_spaces: Sequence[HalfSpace], columns: tuple[int, int], vertices: list[Point]
) -> list[Point]:
    for plane, branch in half_spaces:
        if vertices:
            vertices = clip_polygon(
                vertices, compute_signed_distances(plane, columns, vertices) * (-1 if branch else 1)
            )
    return vertices


def find_chord(vertices: list[Point], values: Floats) -> list[Point]:
    """Return the zero crossings, the rising one first so that the order is stable in animation."""
    order = sorted(range(len(vertices)), key=lambda index: bool(values[index] > 0))
    return [point for index in order for point in _find_zero_crossing(vertices, values, index)]


def is_inside_polygon(vertices: Sequence[Point], x: float, y: float) -> bool:
    following = [*vertices[1:], vertices[0]]
    cross_products = [
        (x1 - x0) * (y - y0) - (y1 - y0) * (x - x0) for (x0, y0), (x1, y1) in zip(vertices, following, strict=True)
    ]
    return min(cross_products) >= 0 or max(cross_products) <= 0


def _find_zero_crossing(vertices: list[Point], values: Floats, index: int) -> list[Point]:
    """Return the zero crossing, if any, on the edge that starts at vertex `index`."""
    following = (index + 1) % len(vertices)
    if (values[index] > 0) == (values[following] > 0):
        return []
    fraction = float(values[index] / (values[index] - values[following]))
    (x0, y0), (x1, y1) = vertices[index], vertices[following]
    return [(x0 + fraction * (x1 - x0), y0 + fraction * (y1 - y0))]

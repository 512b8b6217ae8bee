"""The renderers' input: a display list of layers, each with polygons and texts clipped to its area."""

import math
from typing import NamedTuple

from dtlearn.view.graphics.scene import Area, Box, Item, Mark, Point, Polygon, Stroke, Text
from dtlearn.view.graphics.theme import compute_shape_vertices

DASH_LENGTH, DASH_GAP = 5, 4
CORNER_ARC = [(1 - math.cos(turn), 1 - math.sin(turn)) for turn in (step * math.pi / 12 for step in range(7))]


class Shape(NamedTuple):
    corners: list[Point]
    fill: str
    line: str = ""
    width: float = 1
    dashed: bool = False
    closed: bool = True


class Layer(NamedTuple):
    area: Area
    primitives: list[Shape | Text]  # measured from the area's top left


class DisplayList(NamedTuple):
    width: float
    height: float
    colour: str
    layers: list[Layer]


def convert_to_primitive(item: Item) -> Shape | Text:
    """Convert a box, stroke or marker to a `Shape`, so that renderers handle only shapes and text."""
    match item:
        case Box():
            return Shape(_compute_outline(item), item.colour, item.outline, item.width, item.dashed)
        case Polygon(points, colour, line):
            return Shape(list(zip(points[::2], points[1::2], strict=True)), colour, line)
        case Stroke():
            corners = list(zip(item.points[::2], item.points[1::2], strict=True))
            return Shape(corners, "", item.colour, item.width, item.dashed, closed=False)
        case Mark((x, y), colour, shape, size):
            return Shape([(x + size * u, y + size * v) for u, v in compute_shape_vertices(shape)], colour)
    assert isinstance(item, Text)
    return item


def _compute_outline(box: Box) -> list[Point]:
    left, top, right, bottom = box.points
    radius = min(box.radius, (right - left) / 2, (bottom - top) / 2)
    arc = [(radius * u, radius * v) for u, v in CORNER_ARC] if radius > 0 else [(0.0, 0.0)]
    return [
        *((left + dx, top + dy) for dx, dy in arc),
        *((right - dy, top + dx) for dx, dy in arc),
        *((right - dx, bottom - dy) for dx, dy in arc),
        *((left + dy, bottom - dx) for dx, dy in arc),
    ]

"""Edges between nodes: bands whose widths are proportional to the class counts, and outcome labels."""

import math
from typing import NamedTuple

from dtlearn.view.graphics.scene import Area, Box, Point, Polygon, Scene, Stroke, Text
from dtlearn.view.nodes.base import NodeRole, PlacedNode, select_line_colour
from dtlearn.view.nodes.labels import format_outcome, has_yes_no_branches
from dtlearn.view.widgets.parts import get_target_colour

LABEL_SCALE, MAX_LABEL_WIDTH = 0.92, 14  # in multiples of the font size
MIN_BAND_WIDTH = 2.5  # pixels; a narrower edge is a line
BEZIER_WEIGHTS = [(3 * (1 - t) * t * t + t**3, 3 * (1 - t) * t, t**3) for t in (step / 12 for step in range(13))]


class Edge(NamedTuple):
    """`start` and `end` are (along the level, across the levels), which is (x, y) in a vertical tree."""

    start: Point
    end: Point
    width: float
    shape: str
    is_vertical: bool

    def compute_points(self, offset: float = 0) -> list[Point]:
        """Return the screen points of the line that runs `offset` pixels beside the centre line."""
        (u0, v0), (u1, v1) = self.start, self.end
        # The bend of each line is displaced, so that the band keeps its width where it runs sideways.
        slope = (u1 - u0) / (math.hypot(u1 - u0, v1 - v0) or 1)
        bend = (v1 - v0) / 2 - offset * (math.copysign(1, slope) if self.shape == "angled" else slope)
        u0, u1, bend = u0 + offset, u1 + offset, min(max(bend, 0), v1 - v0)
        if self.shape == "curved":
            points = [(u0 + (u1 - u0) * a, v0 + bend * b + (v1 - v0) * c) for a, b, c in BEZIER_WEIGHTS]
        else:
            points = [(u0, v0), *([(u0, v0 + bend), (u1, v0 + bend)] if self.shape == "angled" else []), (u1, v1)]
        return points if self.is_vertical else [(v, u) for u, v in points]


def draw_line_edge(scene: Scene, child: PlacedNode, edge: Edge, colour: str) -> None:
    is_dashed = child.role in (NodeRole.PREVIEW, NodeRole.PRUNED)
    colour = scene.style.theme.accent if child.role in (NodeRole.HIGHLIGHTED, NodeRole.PREVIEW) else colour
    width = 1 if is_dashed else max(round(edge.width), 2 if child.role == NodeRole.HIGHLIGHTED else 1)
    scene[child.key, "edge"] = Stroke(_flatten_points(edge.compute_points()), colour, width, is_dashed)


def draw_band_edge(scene: Scene, child: PlacedNode, edge: Edge) -> None:
    """Draw one band for each class of `child`, or one in the colour of its mean."""
    theme, node = scene.style.theme, child.node
    opacity = 0.32 if child.role == NodeRole.PREVIEW else 0.65
    if child.role == NodeRole.PRUNED or not node.weight:
        draw_line_edge(scene, child, edge, theme.grey)
        return
    if edge.width < MIN_BAND_WIDTH:
        colour = select_line_colour(theme, get_target_colour(theme, node.tree, node.prediction))
        draw_line_edge(scene, child, edge, theme.fade_colour(colour, 0.7))
        return
    if child.role == NodeRole.HIGHLIGHTED:
        outline = [*edge.compute_points(-edge.width / 2 - 2), *reversed(edge.compute_points(edge.width / 2 + 2))]
        scene[child.key, "edge"] = Polygon(_flatten_points(outline), theme.accent)
    bands = [(node.prediction, node.weight)] if node.tree.target.is_numeric else enumerate(node.statistics.tolist())
    offset = -edge.width / 2
    side = edge.compute_points(offset)
    for index, (value, weight) in enumerate(bands):
        offset += (width := edge.width * weight / node.weight)
        if width >= 0.3:  # a narrower band is invisible, and joins the next
            previous_side, side = side, edge.compute_points(offset)
            colour = theme.fade_colour(get_target_colour(theme, node.tree, value), opacity)
            scene[child.key, "band", index] = Polygon(_flatten_points([*previous_side, *reversed(side)]), colour)


def draw_edge_label(scene: Scene, child: PlacedNode, edge: Edge, max_width: float) -> None:
    """Draw the outcome that leads to `child`: yes or no beside the edge, and a value on it."""
    style, area, parent = scene.style, child.area, child.node.parent
    size, gap = round(LABEL_SCALE * child.font_size), edge.end[1] - edge.start[1]
    if not (parent and (test := parent.test)) or gap < 1.15 * size:
        return
    branch = child.node.branch
    text, size = style.fit_text(
        format_outcome(test, branch), (max_width if edge.is_vertical else gap) - 0.6 * size, size
    )
    width, height = style.measure_text(text, size) + 0.6 * size, min(1.3 * size, gap - 2)
    is_beside = has_yes_no_branches(test) and (width + edge.width / 2 < max_width / 2 or not edge.is_vertical)
    side = 2 * branch - 1 if is_beside else 0
    if edge.is_vertical:
        x, y = area.x + side * (edge.width + width + 2) / 2, area.top - min((0.9 if is_beside else 1.2) * size, gap / 2)
    else:
        x, y = area.left - width / 2 - 0.2 * size, area.y + side * (edge.width + height) / 2
    theme = style.theme
    if not is_beside or (side * (edge.end[0] - edge.start[0]) < 0):  # the edge passes under the label
        scene[child.key, "outcome box"] = Box(
            Area.from_centre(x, y, width, height),
            theme.background,
            "" if is_beside else theme.border,
            radius=0.4 * size,
        )
    colour = theme.muted if child.role == NodeRole.PRUNED else theme.foreground
    scene[child.key, "outcome"] = Text((x, y), colour, text, size, False, "center")


def _flatten_points(points: list[Point]) -> tuple[float, ...]:
    return tuple([value for point in points for value in point])

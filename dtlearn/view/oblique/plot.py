"""Plot layers of oblique trees: regions, and the focused hyperplane with margins and violations."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from dtlearn.model.split_tests import HyperplaneTest
from dtlearn.model.steps.oblique import PerturbHyperplaneStep, SolveProgramStep
from dtlearn.model.tree import Node
from dtlearn.view.graphics.scene import Point, Scene, Stroke
from dtlearn.view.oblique.polygons import clip_to_half_spaces, compute_signed_distances, find_chord
from dtlearn.view.panes.plot_regions import Region, Span, compute_region
from dtlearn.view.view_model import StepViewModel
from dtlearn.view.widgets.parts import Scale, sample_evenly

MAX_VIOLATIONS = 120


@dataclass(frozen=True)
class PlotFrame:
    """The plot's two columns and their scales."""

    columns: tuple[int, int]
    scales: tuple[Scale, Scale]
    is_numeric: tuple[bool, bool]

    def to_pixels(self, vertices: list[Point]) -> tuple[float, ...]:
        return tuple(scale(value) for vertex in vertices for scale, value in zip(self.scales, vertex, strict=True))

    def generate_polygons(self, region: Region) -> Iterator[list[Point]]:
        for (left, right), (low, high) in product(*map(self._clip_spans, (0, 1), region.spans, strict=False)):
            box = [(left, low), (right, low), (right, high), (left, high)]
            if len(vertices := clip_to_half_spaces(region.half_spaces, self.columns, box)) > 2:
                yield vertices

    def _clip_spans(self, axis: int, spans: list[Span]) -> list[Span]:
        """Clip `spans` to the visible range. A nominal axis gives one span for each value."""
        scale = self.scales[axis]
        clipped = [(max(low, scale.low), min(high, scale.high)) for low, high in spans]
        if self.is_numeric[axis]:
            return [(low, high) for low, high in clipped if low < high]
        return [(edge, edge + 1) for low, high in clipped for edge in np.arange(low, high).tolist()]


def draw_plane(scene: Scene, view_model: StepViewModel, frame: PlotFrame) -> None:
    """Draw the focused hyperplane in its node's region, if it uses only the plot's columns."""
    theme, step, plane = scene.style.theme, view_model.step, view_model.test
    if not isinstance(plane, HyperplaneTest) or not set(plane.columns) <= set(frame.columns):
        return
    polygons = list(frame.generate_polygons(compute_region(Node(view_model.displayed_tree, step.node), frame.columns)))

    def draw_line(key: str, test: HyperplaneTest, offset: float, colour: str, width: float, dashed: bool) -> None:
        for index, vertices in enumerate(polygons):
            if len(ends := find_chord(vertices, compute_signed_distances(test, frame.columns, vertices) - offset)) == 2:
                scene["plane", key, index] = Stroke(frame.to_pixels(ends), colour, width, dashed)

    if isinstance(step, PerturbHyperplaneStep) and step.before and isinstance(step.before.test, HyperplaneTest):
        if set(step.before.test.columns) <= set(frame.columns):
            draw_line("before", step.before.test, 0, theme.grey, 2, True)
    elif isinstance(step, SolveProgramStep):
        draw_line("margin of B", plane, -1, theme.muted, 1, True)
        draw_line("margin of A", plane, 1, theme.muted, 1, True)
        _draw_violations(scene, view_model, step, plane, frame)
    draw_line("itself", plane, 0, theme.accent, 3, False)


def _draw_violations(
    scene: Scene, view_model: StepViewModel, step: SolveProgramStep, plane: HyperplaneTest, frame: PlotFrame
) -> None:
    """Draw the shortest screen segment from each violating row to its margin."""
    numeric = {term.column: term.weight for term in plane.attribute.terms if term.code is None}
    weights = np.array([numeric.get(column, 0.0) for column in frame.columns])
    if not weights.any() or not all(frame.is_numeric):
        return
    units = np.array([(scale.high - scale.low) / (scale.end - scale.start) for scale in frame.scales])
    slope = weights * units  # of w·x, for each pixel
    direction = units * slope / (slope @ slope)  # increases w·x by 1
    lows, highs = np.array([(scale.low, scale.high) for scale in frame.scales]).T
    indices = np.flatnonzero(step.violations)
    for index in indices[sample_evenly(len(indices), MAX_VIOLATIONS)].tolist():
        row = int(step.samples.rows[index])
        start = view_model.data.x[list(frame.columns), row]
        if not np.isnan(start).any():
            shift = direction * step.violations[index] * (1 if step.in_a[index] else -1)
            limit = np.where(shift > 0, highs - start, start - lows)
            end = start + shift / max(1, *(np.abs(shift) / limit))  # clipped to the plot
            points = frame.to_pixels([tuple(start), tuple(end)])
            scene["plane", "violation", row] = Stroke(
                points, scene.style.theme.fade_colour(scene.style.theme.accent, 0.6)
            )

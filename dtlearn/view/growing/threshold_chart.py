"""The score at every threshold of a numeric attribute, over the rows in sorted order."""

import numpy as np

from dtlearn.engine.threshold_curve import ThresholdCurve
from dtlearn.model.arrays import Ints
from dtlearn.model.node_array import MEAN, VARIANCE
from dtlearn.model.split_tests import ThresholdTest
from dtlearn.view.graphics.scene import Area, Box, Mark, Scene, Stroke, Text
from dtlearn.view.selection import RowSelection, SplitTestSelection
from dtlearn.view.view_model import StepViewModel
from dtlearn.view.widgets.parts import (
    Scale,
    compute_jitter,
    draw_x_ticks,
    draw_y_ticks,
    make_target_marks,
    sample_evenly,
)

MAX_POINTS = 240
MAX_ROWS = 200


def select_threshold(test: ThresholdTest, curve: ThresholdCurve, index: int) -> SplitTestSelection:
    """Return a selection of `test`'s attribute at threshold `index` of `curve`, clamped."""
    index = min(max(index, 0), len(curve.thresholds) - 1)
    threshold, tolerance = float(curve.thresholds[index]), float(curve.rounding_tolerances[index])
    return SplitTestSelection(ThresholdTest(test.column, test.attribute, threshold, tolerance))


def draw_thresholds(
    scene: Scene, area: Area, view_model: StepViewModel, test: ThresholdTest, curve: ThresholdCurve
) -> None:
    theme, em = scene.style.theme, scene.style.em
    area = area._replace(top=area.top + 0.4 * em, bottom=area.bottom - 1.5 * em)
    chart, strip = area.split_top(area.height * (0.52 if view_model.tree.target.is_numeric else 0.66))
    strip = area if view_model.hides_scores else strip
    max_score = _compute_max_score(view_model, curve)
    y_scale = Scale(0, 1.05 * max_score, chart.bottom - 0.4 * em, chart.top)
    left = (
        area.left + 1.5 * em if view_model.hides_scores else draw_y_ticks(scene, ("chart", "score"), y_scale, area.left)
    )
    cells = view_model.data.x[test.column, view_model.step.samples.rows]
    x_scale = Scale.from_values(cells, left, area.right)
    scene["chart", "axes"] = Stroke((left, area.top, left, area.bottom, area.right, area.bottom), theme.border)
    draw_x_ticks(scene, ("chart", test.column), x_scale, area.bottom, test.attribute)
    _draw_rows(scene, strip, view_model, test, x_scale)

    x = x_scale(test.threshold)
    scene["chart", "cut"] = Stroke((x, area.top, x, area.bottom), theme.accent, 2, dashed=True)

    def find_nearest(x: float, y: float) -> SplitTestSelection:
        value = x_scale.low + (x - x_scale.start) / (x_scale.end - x_scale.start) * (x_scale.high - x_scale.low)
        return select_threshold(test, curve, int(np.abs(curve.thresholds - value).argmin()))

    scene.hotspots.append((area._replace(left=left), find_nearest))
    if not view_model.hides_scores:
        _draw_curve(scene, test, curve, x_scale, y_scale)


def _compute_max_score(view_model: StepViewModel, curve: ThresholdCurve) -> float:
    """Return the y axis maximum, without magnifying rounding error when every score is 0."""
    top, problem = float(curve.scores.max()), view_model.problem
    unit = 1 if problem.class_count else view_model.node.statistics[VARIANCE] ** (problem.config.measure.power / 2)
    return top if top > 1e-12 * unit else float(unit) or 1.0


def _draw_curve(scene: Scene, test: ThresholdTest, curve: ThresholdCurve, x_scale: Scale, y_scale: Scale) -> None:
    theme, em, indices = scene.style.theme, scene.style.em, _downsample_curve(curve)
    points = [(x_scale(curve.thresholds[index]), y_scale(curve.scores[index])) for index in indices]
    if len(points) > 1:
        scene["chart", "curve", test.column] = Stroke(tuple(v for point in points for v in point), theme.accent, 2)
    if len(curve.thresholds) <= 60:
        for index, point in zip(indices.tolist(), points, strict=True):
            scene["chart", "dot", test.column, index] = Mark(point, theme.accent, "circle", round(0.45 * em))
    for index in np.flatnonzero(~curve.allowed)[:50].tolist():  # a branch would be too small
        point = x_scale(curve.thresholds[index]), y_scale(0)
        scene["chart", "barred", test.column, index] = Mark(point, theme.grey, "cross", round(0.55 * em))

    x, current = x_scale(test.threshold), int(np.abs(curve.thresholds - test.threshold).argmin())
    scene["chart", "here"] = Mark((x, y_scale(curve.scores[current])), theme.accent, "circle", round(0.85 * em))


def _downsample_curve(curve: ThresholdCurve) -> Ints:
    """Return the indices of the allowed thresholds or, if too many, the best of each chunk."""
    indices = np.flatnonzero(curve.allowed)
    if len(indices) <= MAX_POINTS:
        return indices
    return np.array([chunk[curve.scores[chunk].argmax()] for chunk in np.array_split(indices, MAX_POINTS)])


def _draw_rows(scene: Scene, strip: Area, view_model: StepViewModel, test: ThresholdTest, x_scale: Scale) -> None:
    """Plot the rows along the attribute, with y given by the class or the numeric target."""
    data, theme, em = view_model.data, scene.style.theme, scene.style.em
    rows = view_model.step.samples.rows
    rows = rows[~np.isnan(data.x[test.column, rows])]
    rows = rows[sample_evenly(len(rows), MAX_ROWS)]
    heights = data.y[rows]
    if not data.target.is_numeric:
        heights = -np.unique(heights, return_inverse=True)[1] + 0.25 * compute_jitter(rows) * (len(rows) > 12)
    y_scale = Scale.from_values(heights, strip.bottom - 0.45 * em, strip.top + 0.35 * em, padding=0)
    if data.target.is_numeric:
        scene["chart", "divider"] = Stroke((x_scale.start, strip.top, x_scale.end, strip.top), theme.border)
        name, small = scene.style.fit_text(data.target_name, strip.height, scene.style.get_font_size(0.85))
        scene["chart", "target"] = Text((x_scale.start - em, strip.y), theme.muted, name, small, False, "center", True)
        ends = x_scale.start, x_scale(test.threshold), x_scale.end
        for side, statistics in enumerate(view_model.candidate.branch_statistics if view_model.candidate else ()):
            y = y_scale(statistics[MEAN])
            scene["chart", "mean", side] = Stroke((ends[side], y, ends[side + 1], y), theme.foreground, 2)
    size = round(em * (0.8 if len(rows) <= 30 else 0.55))
    points = zip(
        x_scale.map_values(data.x[test.column, rows]).tolist(), y_scale.map_values(heights).tolist(), strict=True
    )
    selected = view_model.selection.row if isinstance(view_model.selection, RowSelection) else None
    for row, mark in zip(
        rows.tolist(), make_target_marks(theme, view_model.tree, data.y[rows], points, size), strict=True
    ):
        scene["token", row, 0] = mark
        if row == selected:
            x, y = mark.points
            scene["token", row, "ring"] = Box(Area.from_centre(x, y, em, em), "", theme.accent, 2, 0.3 * em)

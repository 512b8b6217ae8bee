"""Training and test error against leaf count, during growth and then during pruning."""

import math
from bisect import bisect_right
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from dtlearn.engine.evaluation.error_curve import ErrorCurvePoint
from dtlearn.view.graphics.scene import Area, Mark, Scene, Stroke, Text
from dtlearn.view.selection import Button
from dtlearn.view.text.numbers import choose_precision, format_fixed, format_leaf_count, format_percent
from dtlearn.view.widgets.parts import Scale, draw_y_ticks

SERIES_SHAPES = {"training": "square", "test": "circle"}
MAX_MARKED_POINTS = 60  # points


@dataclass(frozen=True)
class StepButton(Button):
    step: int


def draw_error_curve(scene: Scene, points: list[ErrorCurvePoint], cursor: int | None, is_numeric: bool) -> None:
    """Draw `points`, fading those after step `cursor`, or all if it is None."""
    style = scene.style
    scene.style = replace(style, em=style.em * (1.35 if scene.area.height > 26 * style.em else 1))
    theme, em, size = style.theme, scene.style.em, scene.style.get_font_size(0.9)
    area = scene.area.inset(0.9 * em, 0.4 * em)
    chart, legend_area = area.split_left(area.width - min(11.5 * em, 0.35 * area.width))
    chart = chart._replace(bottom=chart.bottom - 1.2 * em, right=chart.right - em)
    errors = {name: [getattr(point, name) for point in points] for name in SERIES_SHAPES}
    errors = {name: values for name, values in errors.items() if values[0] is not None}
    unit = 1 if is_numeric else 100
    y_scale = Scale(0, 1.05 * unit * max(map(max, errors.values())) or 1, chart.bottom, chart.top)
    left = draw_y_ticks(scene, ("curve", "y"), y_scale, chart.left + 1.1 * em)
    max_leaves = max(point.leaf_count for point in points)
    x_scale = Scale(0, max_leaves, left, chart.right)
    _draw_sizes(scene, x_scale, chart.bottom)
    scene["curve", "axes"] = Stroke((left, chart.top, left, chart.bottom, chart.right, chart.bottom), theme.grey)
    title = "RMSE" if is_numeric else "error rate, %"
    scene["curve", "title"] = Text((chart.left + 0.3 * em, chart.y), theme.muted, title, size, False, "center", True)
    footer = Area(chart.right + 1.5 * em, chart.bottom + 0.9 * em, area.right, chart.bottom + 0.9 * em)
    scene.add_text(("curve", "leaves"), "leaves", footer, size, theme.muted)

    current = -1 if cursor is None else bisect_right([point.step_index for point in points], cursor) - 1
    colours = {"training": theme.foreground, "test": theme.accent}
    positions = {
        name: [(x_scale(point.leaf_count), y_scale(unit * error)) for point, error in zip(points, values, strict=True)]
        for name, values in errors.items()
    }
    if current >= 0:
        x = x_scale(points[current].leaf_count)
        scene["curve", "now"] = Stroke((x, chart.top, x, chart.bottom), theme.grey)
    for name, line in positions.items():
        _draw_line(scene, name, points, line, current, colours[name])
    if current >= 0:
        _draw_legend(scene, legend_area._replace(bottom=chart.bottom), points, current, colours, is_numeric)

        def find_nearest(x: float, y: float) -> StepButton:
            distances = (
                (math.dist((x, y), position), point.step_index)
                for line in positions.values()
                for position, point in zip(line, points, strict=True)
            )
            return StepButton("go to this tree", min(distances)[1])

        scene.hotspots.append((chart._replace(left=left).inset(-0.5 * em, -0.4 * em), find_nearest))
    scene.style = style


def _draw_sizes(scene: Scene, x_scale: Scale, y: float) -> None:
    """Label the x axis with integer leaf counts only."""
    style = scene.style
    for value, text in x_scale.compute_ticks(4 * style.em):
        if value % 1 == 0:
            position = x_scale(value), y + 0.9 * style.em
            scene["curve", "size", value] = Text(
                position, style.theme.muted, text, style.get_font_size(0.85), anchor="center"
            )


def _draw_line(
    scene: Scene,
    name: str,
    points: list[ErrorCurvePoint],
    positions: list[tuple[float, float]],
    current: int,
    colour: str,
) -> None:
    em, faded = scene.style.em, scene.style.theme.fade_colour(colour, 0.3)
    segments = [(end > current, points[end].is_pruning) for _, end in pairwise(range(len(points)))]
    runs = [(kind, list(run)) for kind, run in groupby(range(len(segments)), segments.__getitem__)]
    for (is_ahead, is_pruning), run in reversed(runs):  # later steps are painted first
        vertices = tuple(value for position in positions[run[0] : run[-1] + 2] for value in position)
        scene["curve", name, run[0]] = Stroke(
            vertices, faded if is_ahead else colour, max(2, round(em / 7)), is_pruning
        )
    for index, position in reversed(list(enumerate(positions))) if len(positions) <= MAX_MARKED_POINTS else ():
        scene["curve", name, index, "dot"] = Mark(
            position, faded if index > current else colour, SERIES_SHAPES[name], round(0.45 * em)
        )
    if current >= 0:
        scene["curve", name, "now"] = Mark(positions[current], colour, SERIES_SHAPES[name], round(0.95 * em))


def _draw_legend(
    scene: Scene, area: Area, points: list[ErrorCurvePoint], current: int, colours: dict[str, str], is_numeric: bool
) -> None:
    """Draw the legend, with the size and errors of the tree at index `current`."""
    theme, em, size, point = scene.style.theme, scene.style.em, scene.style.get_font_size(), points[current]
    errors = {name: error for name in reversed(SERIES_SHAPES) if (error := getattr(point, name)) is not None}
    is_pruned = any(other.is_pruning for other in points)
    pitch = min(1.7 * em, area.height / (1 + len(errors) + is_pruned))
    row, area = area.split_top(pitch)
    scene.add_text(("key", "size"), f"With {format_leaf_count(point.leaf_count)}", row, size, theme.foreground, True)
    for name, error in errors.items():
        row, area = area.split_top(pitch)
        text = format_fixed(error, choose_precision(errors.values())) if is_numeric else format_percent(error)
        scene["key", name, "mark"] = Mark(
            (row.left + 0.5 * em, row.y), colours[name], SERIES_SHAPES[name], round(0.9 * em)
        )
        row = row.split_left(1.4 * em)[1]
        used_width = scene.add_text(("key", name, "error"), text, row, size, theme.foreground, True, "e")
        scene.add_text(
            ("key", name), name, row._replace(right=row.right - used_width - 0.3 * em), size, theme.foreground
        )
    if is_pruned:
        swatch, row = area.split_top(pitch)[0].split_left(1.4 * em)
        scene["key", "dashes"] = Stroke((swatch.left, row.y, swatch.right - 0.2 * em, row.y), theme.muted, 2, True)
        scene.add_text(("key", "pruned"), "as it is pruned", row, scene.style.get_font_size(0.9), theme.muted)

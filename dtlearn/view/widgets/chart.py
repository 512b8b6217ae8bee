"""A line chart of named series over integers: rows seen, tree count or depth."""

from typing import NamedTuple

import numpy as np

from dtlearn.model.arrays import Floats
from dtlearn.view.graphics.scene import Area, Box, Mark, Scene, Stroke
from dtlearn.view.widgets.parts import Scale, draw_y_ticks, sample_evenly

MAX_POINTS = 120


class Series(NamedTuple):
    name: str
    colour: str
    xs: Floats
    ys: Floats
    dashed: bool = False


def draw_chart(
    scene: Scene, area: Area, x_name: str, span: tuple[int, int], lines: list[Series], current_x: int
) -> None:
    """Draw `lines`, each with a marker at `current_x`. The first line is the thickest."""
    style, theme, em, size = scene.style, scene.style.theme, scene.style.em, scene.style.get_font_size(0.9)
    legend_area, area = area.split_top(1.5 * em)
    frame = area._replace(top=area.top + 0.6 * em, bottom=area.bottom - 2.6 * em, right=area.right - 0.8 * em)
    y = Scale(0, 1.05 * max(line.ys.max(initial=0) for line in lines) or 1, frame.bottom, frame.top)
    left = draw_y_ticks(scene, ("chart", "y"), y, frame.left)
    x = Scale(span[0], max(span[1], span[0] + 1), left + 0.5 * em, frame.right)
    scene["chart", "axes"] = Stroke((left, frame.top, left, frame.bottom, frame.right, frame.bottom), theme.grey)
    for value, text in x.compute_ticks(3 * em):
        if value.is_integer():
            label_area = Area.from_centre(x(value), frame.bottom + 0.8 * em, 3 * em, 0)
            scene.add_text(
                ("chart", "x", value), text, label_area, style.get_font_size(0.85), theme.muted, anchor="center"
            )
    footer = Area(left, area.bottom - 1.2 * em, frame.right, area.bottom)
    scene.add_text(("chart", "x name"), x_name, footer, size, theme.muted, anchor="center")

    for line in lines:
        swatch, legend_area = legend_area.split_left(1.3 * em)
        scene["chart", line.name, "key"] = Box(
            Area.from_centre(swatch.left + 0.5 * em, swatch.y, em, 0.3 * em), line.colour
        )
        legend_area = legend_area.split_left(
            scene.add_text(("chart", line.name, "name"), line.name, legend_area, size, theme.foreground) + em
        )[1]
    for line in reversed(lines):
        shown = sample_evenly(len(line.xs), MAX_POINTS)
        points = [(x(a), y(b)) for a, b in zip(line.xs[shown].tolist(), line.ys[shown].tolist(), strict=True)]
        if len(points) > 1:
            width = 3 if line is lines[0] else 2
            scene["chart", line.name] = Stroke(tuple(np.ravel(points).tolist()), line.colour, width, line.dashed)
        for height in line.ys[line.xs == current_x].tolist():
            scene["chart", line.name, "now"] = Mark(
                (x(current_x), y(height)), line.colour, "circle", style.get_font_size(0.8)
            )

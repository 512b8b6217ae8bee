"""Each impurity measure against the class proportion of a binary node, with one proportion marked."""

from dataclasses import dataclass

import numpy as np

from dtlearn.engine.measures import MEASURES
from dtlearn.view.graphics.scene import Area, Mark, Scene, Stroke
from dtlearn.view.graphics.theme import get_class_shape
from dtlearn.view.text.numbers import format_fixed, format_percent
from dtlearn.view.text.tree_text import format_statistics
from dtlearn.view.view_model import StepViewModel
from dtlearn.view.widgets.parts import Scale, draw_x_ticks, draw_y_ticks

IMPURITY_TITLES = {"gain": "entropy, in bits", "gini": "Gini impurity", "error": "error rate"}
FIRST_COLOUR = 2  # colours 0 and 1 are used by the classes


@dataclass(frozen=True)
class ProportionSelection:
    """A class proportion selected by the user."""

    proportion: float


def draw_impurities(scene: Scene, view_model: StepViewModel, selection: ProportionSelection | None = None) -> None:
    style, theme, em = scene.style, scene.style.theme, scene.style.em
    impurities = {
        IMPURITY_TITLES.get(name, name): measure.impurity
        for name, measure in MEASURES.items()
        if measure.impurity and measure.task == "classification" and not measure.is_ratio
    }
    is_binary = view_model.problem.class_count == 2
    node, name = (
        view_model.selected_node or view_model.node,
        view_model.tree.target.labels[1] if is_binary else "one class",
    )
    if selection or not (is_binary and node.weight):
        proportion = selection.proportion if selection else 0.5
        title = f"A node with {format_percent(proportion)} {name}"
    else:
        proportion, title = (
            float(node.statistics[1] / node.weight),
            f"A node with {format_statistics(node.tree, node.statistics)}",
        )
    area = scene.area.inset(0.9 * em, 0.2 * em)
    area = scene.add_heading("curves", area._replace(right=area.right - em), title)
    legend_area, chart = area.split_top((1.9 * len(impurities) + 1) * em)
    proportions = np.linspace(0, 1, 201)
    curves = [impurity(np.array([1 - proportions, proportions])) for impurity in impurities.values()]
    axis_y = chart.bottom - 3.4 * em
    y_scale = Scale(0, 1.05 * float(np.max(curves)), axis_y, chart.top)
    x_scale = Scale(0, 1, draw_y_ticks(scene, ("curves", "y"), y_scale, chart.left), chart.right)
    draw_x_ticks(scene, ("curves", "x"), x_scale, axis_y)
    scene["curves", "axes"] = Stroke((x_scale.start, chart.top, x_scale.start, axis_y, x_scale.end, axis_y), theme.grey)
    caption = Area(x_scale.start, axis_y + 1.8 * em, x_scale.end, chart.bottom)
    scene.add_text(
        ("curves", "caption"),
        f"proportion of {name}",
        caption,
        style.get_font_size(),
        theme.foreground,
        anchor="center",
    )
    scene["curves", "mix"] = Stroke(
        (x_scale(proportion), chart.top, x_scale(proportion), axis_y), theme.accent, 2, True
    )
    for number, ((label, impurity), curve) in enumerate(zip(impurities.items(), curves, strict=True)):
        colour, shape = theme.get_class_colour(FIRST_COLOUR + number), get_class_shape(FIRST_COLOUR + number)
        points = tuple(xy for p, y in zip(proportions, curve, strict=True) for xy in (x_scale(p), y_scale(y)))
        value = float(impurity(np.array([1 - proportion, proportion])))
        scene["curve", label] = Stroke(points, colour, 3)
        scene["curve", label, "dot"] = Mark((x_scale(proportion), y_scale(value)), colour, shape, 1.3 * em)
        row, legend_area = legend_area.split_top(1.9 * em)
        row = row.split_left(min(row.width, 20 * em))[0].split_left(2 * em)[1]
        scene["legend", label] = Mark((row.left - em, row.y), colour, shape, 1.3 * em)
        scene.add_text(
            ("legend", label, "name"), label, row.slice_width(0, 0.72), style.get_font_size(1.2), theme.foreground
        )
        scene.add_text(
            ("legend", label, "value"), format_fixed(value), row, style.get_font_size(1.2), theme.foreground, True, "e"
        )

    def select_proportion(x: float, y: float) -> ProportionSelection:
        return ProportionSelection(round(min(max((x - x_scale.start) / (x_scale.end - x_scale.start), 0), 1), 2))

    scene.hotspots.append((Area(x_scale.start - em, chart.top, x_scale.end + em, axis_y), select_proportion))

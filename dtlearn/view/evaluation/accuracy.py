"""An evaluation's metrics, beside or above the confusion matrix or a plot of the predictions."""

from dataclasses import replace

import numpy as np

from dtlearn.engine.evaluation.validation import Evaluation
from dtlearn.view.evaluation import report
from dtlearn.view.evaluation.confusion_matrix import draw_confusion
from dtlearn.view.graphics.scene import Area, Mark, Scene, Stroke, Text
from dtlearn.view.panes.row_group import draw_row_group
from dtlearn.view.view_model import StepViewModel
from dtlearn.view.widgets.parts import Scale, draw_x_ticks, draw_y_ticks, sample_evenly

LARGE_LAYOUT_HEIGHT = 26  # ems; a taller pane has larger text and lists a cell's rows
MAX_POINTS = 500


def draw_accuracy(
    scene: Scene, view_model: StepViewModel, result: Evaluation, note: str, first: int | None = None
) -> None:
    style, area = scene.style, scene.area.inset(0.9 * scene.style.em, 0.2 * scene.style.em)
    is_tall = area.height > LARGE_LAYOUT_HEIGHT * style.em
    is_stacked = is_tall and area.width < 55 * style.em
    if is_stacked:
        scores, area = area.split_top(8.5 * style.em)
    if is_tall:
        if not result.target.is_numeric:
            area, below = area.split_top((0.58 if len(result.target.labels) <= 5 else 0.7) * area.height)
            if view_model.selected_rows:
                draw_row_group(scene, below, view_model, view_model.selected_rows, first)
            else:
                draw_message(scene, below, style.format_hint("Click a cell, or press K, to see its rows."))
        scene.style = replace(style, em=min(1.45 * style.em, max(area.width / 55, style.em)))
    if not is_stacked:
        scores, area = area.split_left(min(18 * scene.style.em, 0.4 * area.width))
    _draw_scores(scene, scores.split_left(scores.width - scene.style.em)[0], result, note)
    if result.target.is_numeric:
        _draw_predictions(scene, area, result)
    else:
        draw_confusion(scene, area, view_model, result)
    scene.style = style


def draw_message(scene: Scene, area: Area, text: str) -> None:
    """Draw `text` wrapped and centred in the otherwise empty `area`."""
    style, size = scene.style, scene.style.get_font_size()
    lines = style.wrap_text(text, min(area.width - 2 * style.em, 44 * style.em), size)
    for index, line in enumerate(lines):
        y = area.y + (index - (len(lines) - 1) / 2) * 1.4 * size
        scene["message", index] = Text((area.x, y), style.theme.muted, line, size, anchor="center")


def _draw_scores(scene: Scene, area: Area, result: Evaluation, note: str) -> None:
    """Draw the metrics of `result` at the largest font size that fits `area`."""
    style, theme = scene.style, scene.style.theme
    (name, value), *others = report.format_metrics(result)
    value, _, detail = value.partition(" ")
    metrics = [f"{name} {value}" for name, value in others]
    warning = report.format_evaluation_warning(result)
    paragraphs = [
        (report.format_evaluation_title(result), 1.0, theme.foreground, True),
        (f"{name} {value}", 1.55, theme.foreground, True),
        (f"{detail.strip('()')} correct" if detail else ", ".join(metrics[:-2]), 1.0, theme.foreground, False),
        (f"{metrics[-2]}, {metrics[-1].removeprefix('mean ')}", 1.0, theme.foreground, False),
        (warning or note, 0.92, theme.error if warning else theme.muted, False),
    ]
    for scale in np.arange(1, 0.55, -0.05):
        lines = [
            (line, size, colour, bold)
            for text, ems, colour, bold in paragraphs
            for size in [style.get_font_size(ems * scale)]
            for line in style.wrap_text(text, area.width, size, bold)
        ]
        if (text_height := sum(size for _, size, _, _ in lines)) * 1.25 <= area.height:
            break
    leading = min(area.height / text_height, 1.5)
    for index, (line, size, colour, bold) in enumerate(lines):
        strip, area = area.split_top(leading * size)
        scene["scores", index] = Text((strip.left, strip.y), colour, line, size, bold)


def _draw_predictions(scene: Scene, area: Area, result: Evaluation) -> None:
    """Plot predicted against actual values; exact predictions lie on the diagonal."""
    theme, em, size = scene.style.theme, scene.style.em, scene.style.get_font_size(0.9)
    area = area._replace(top=area.top + 0.5 * em, bottom=area.bottom - 2.5 * em)
    values = np.append(result.actual, result.predicted)
    y_scale = Scale.from_values(values, area.bottom, area.top)
    left = draw_y_ticks(scene, ("fit", "y"), y_scale, area.left + 1.3 * em, result.target)
    x_scale = Scale.from_values(values, left, min(area.right, left + 3.2 * area.height))
    draw_x_ticks(scene, ("fit", "x"), x_scale, area.bottom, result.target)
    scene["fit", "axes"] = Stroke((left, area.top, left, area.bottom, x_scale.end, area.bottom), theme.grey)
    scene["fit", "perfect"] = Stroke((left, area.bottom, x_scale.end, area.top), theme.muted, 1, dashed=True)
    scene["fit", "predicted"] = Text(
        (area.left + 0.5 * em, area.y), theme.muted, "predicted", size, False, "center", True
    )
    footer = Area(left, area.bottom + 2 * em, x_scale.end, area.bottom + 2 * em)
    scene.add_text(("fit", "actual"), f"actual {result.target.name}", footer, size, theme.muted, anchor="center")
    for index in sample_evenly(len(result.actual), MAX_POINTS).tolist():
        point = x_scale(result.actual[index]), y_scale(result.predicted[index])
        scene["fit", index] = Mark(point, theme.get_class_colour(0), "circle", round(0.45 * em))

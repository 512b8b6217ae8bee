"""Rows drawn as marks (tokens), grouped into bins."""

import math
from typing import NamedTuple

import numpy as np

from dtlearn.model.dataset import Samples
from dtlearn.model.node_array import MEAN
from dtlearn.view.graphics.scene import Area, Box, Scene, Stroke
from dtlearn.view.selection import RowSelection
from dtlearn.view.text.numbers import format_count
from dtlearn.view.text.tree_text import format_statistics, format_target
from dtlearn.view.view_model import StepViewModel
from dtlearn.view.widgets.parts import (
    Scale,
    compute_jitter,
    draw_target_bar,
    draw_y_ticks,
    make_target_mark,
    sample_evenly,
)

MAX_TOKENS = 400


class Bin(NamedTuple):
    label: str
    cases: Samples
    prediction: float | None = None  # of a leaf; errors or residuals are marked against it
    caption: str = ""


def draw_bins(scene: Scene, area: Area, view_model: StepViewModel, bins: list[Bin]) -> None:
    style, theme, em, tree = scene.style, scene.style.theme, scene.style.em, view_model.tree
    max_bins = max(2, int(area.width / (3.6 * em)))
    if len(bins) > max_bins:
        rest = bins[max_bins - 1 :]
        joined = Samples(*(np.concatenate([getattr(b.cases, part) for b in rest]) for part in ("rows", "weights")))
        bins = [*bins[: max_bins - 1], Bin(f"{len(rest)} more", joined)]
    labels, area = area.split_top(1.5 * em if any(group.label for group in bins) else 0)
    area, captions = area.split_top(area.height - 1.5 * em)
    heights = None
    if tree.target.is_numeric:
        targets = np.append(view_model.data.y[view_model.step.samples.rows], tree.target_range)
        heights = Scale.from_values(targets, area.bottom - 0.3 * em, area.top + 0.3 * em)
        left = draw_y_ticks(scene, ("bins", "y"), heights, area.left, tree.target)
        labels, area, captions = (strip._replace(left=left) for strip in (labels, area, captions))

    largest, token_count = max(len(group.cases) for group in bins), sum(len(group.cases) for group in bins)
    copies: dict[int, int] = {}
    for number, group in enumerate(bins):
        label, box, caption = (
            strip.slice_width(number / len(bins), (number + 1) / len(bins)).inset(0.2 * em)
            for strip in (labels, area, captions)
        )
        key, statistics = ("bins", number), view_model.problem.compute_statistics(group.cases)
        scene.items = {(*key, "box"): Box(box, theme.window_background, radius=0.4 * em), **scene.items}
        scene.add_text((*key, "label"), group.label, label, style.get_font_size(0.95), theme.foreground, True, "center")
        scene.add_text(
            (*key, "caption"),
            group.caption or _format_caption(scene, view_model, group, caption),
            caption,
            style.get_font_size(0.9),
            theme.muted,
            anchor="center",
        )
        inner = box.inset(0.3 * em, 0.3 * em)
        pitch = _compute_pitch(inner, largest, 1.9 * em)
        if heights:
            shown = group.cases[sample_evenly(len(group.cases), MAX_TOKENS // len(bins))]
            xs = inner.x + 0.42 * inner.width * compute_jitter(shown.rows)
            positions = list(zip(xs.tolist(), map(heights, view_model.data.y[shown.rows].tolist()), strict=True))
            y = heights(statistics[MEAN] if group.prediction is None else group.prediction)
            for index, (x, row_y) in enumerate(positions if group.prediction is not None and token_count <= 80 else ()):
                scene[*key, "miss", index] = Stroke((x, row_y, x, y), theme.error)
            _draw_tokens(scene, view_model, shown, positions, em * (0.8 if token_count < 40 else 0.5), copies, None)
            if group.prediction is not None or (len(shown) and not group.caption):  # the usual caption names it
                scene[*key, "mean"] = Stroke((box.left, y, box.right, y), theme.foreground, 2)
        elif token_count > MAX_TOKENS or pitch < 0.4 * em:
            bar = Area.from_centre(inner.x, inner.y, inner.width, min(inner.height, 2 * em))
            draw_target_bar(scene, key, tree, statistics, bar, style.get_font_size(0.9))
        else:
            shown = group.cases[view_model.data.y[group.cases.rows].argsort(kind="stable")]
            _draw_tokens(
                scene, view_model, shown, _compute_grid(inner, len(shown), pitch), 0.8 * pitch, copies, group.prediction
            )


def _format_caption(scene: Scene, view_model: StepViewModel, group: Bin, area: Area) -> str:
    """Return the most detailed description of `group` that fits `area`."""
    tree, statistics = view_model.tree, view_model.problem.compute_statistics(group.cases)
    choices = [format_statistics(tree, statistics)]
    if tree.target.is_numeric:
        choices.append(f"mean {format_target(tree, statistics[MEAN])}")
    fitting = (text for text in choices if scene.style.measure_text(text, scene.style.get_font_size(0.8)) <= area.width)
    return next(fitting, format_count(group.cases.weight)) if len(group.cases) else "no rows"


def _compute_pitch(area: Area, token_count: int, max_pitch: float) -> float:
    """Return the widest spacing, up to `max_pitch`, at which `token_count` tokens fit."""
    pitch = min(max_pitch, area.width, area.height, math.sqrt(max(area.width * area.height, 0) / max(token_count, 1)))
    while pitch > 2 and (area.width // pitch) * (area.height // pitch) < token_count:
        pitch *= 0.95
    return pitch


def _compute_grid(area: Area, token_count: int, pitch: float) -> list[tuple[float, float]]:
    column_count = max(1, min(token_count, int(area.width // pitch)))
    row_count = math.ceil(token_count / column_count)
    column_count = math.ceil(token_count / max(row_count, 1))
    left, top = area.x - pitch * (column_count - 1) / 2, area.y - pitch * (row_count - 1) / 2
    return [
        (left + pitch * (index % column_count), top + pitch * (index // column_count)) for index in range(token_count)
    ]


def _draw_tokens(
    scene: Scene,
    view_model: StepViewModel,
    samples: Samples,
    positions: list[tuple[float, float]],
    size: float,
    copies: dict[int, int],
    prediction: float | None,
) -> None:
    """Draw `samples`, keyed by row to animate between bins. Fractional rows are smaller."""
    theme, selected = (
        scene.style.theme,
        view_model.selection.row if isinstance(view_model.selection, RowSelection) else None,
    )
    for row, weight, (x, y) in zip(samples.rows.tolist(), samples.weights.tolist(), positions, strict=True):
        copy = copies[row] = copies.get(row, -1) + 1
        target, hit_area = view_model.data.y[row], Area.from_centre(x, y, 1.2 * size, 1.2 * size)
        if row == selected or (prediction is not None and target != prediction and not view_model.hides_scores):
            colour = theme.accent if row == selected else theme.error
            scene["token", row, copy, "ring"] = Box(hit_area, "", colour, 2, 0.3 * size)
        token_size = round(size * max(min(weight, 1), 0.2) ** 0.5)
        scene["token", row, copy] = make_target_mark(theme, view_model.tree, target, x, y, token_size)
        scene.hotspots.append((hit_area, RowSelection(row)))

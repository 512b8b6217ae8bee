"""An ensemble's predictions over a plot. Attributes not on an axis are fixed at typical values."""

from dataclasses import replace
from functools import lru_cache
from itertools import groupby

import numpy as np

from dtlearn.engine.config.options import Options
from dtlearn.engine.evaluation.importance import compute_importances
from dtlearn.engine.problem import Problem
from dtlearn.engine.vectorized.level_builder import grow_by_levels
from dtlearn.model.arrays import Floats
from dtlearn.model.dataset import Dataset
from dtlearn.model.ensemble import Ensemble
from dtlearn.model.tree import Tree
from dtlearn.view.graphics.scene import Area, Box, Scene, Stroke
from dtlearn.view.widgets.parts import Scale, get_target_colour, sample_evenly

GRID_COLUMNS, GRID_ROWS, CURVE_POINTS = 90, 36, 300  # prediction resolution
MAX_CURVES = 40
GridAxis = tuple[int, float, float, int]  # (column, low, high, step count)


@lru_cache(2)
def rank_plot_columns(problem: Problem) -> list[int]:
    """Rank columns by importance in one shallow tree, so the axes are stable between steps."""
    sample = problem.training_samples[sample_evenly(len(problem.training_samples), 1000)]
    shallow_tree = grow_by_levels(replace(problem, options=Options(max_depth=4), training_samples=sample))
    return np.argsort(-compute_importances(shallow_tree), kind="stable").tolist()


def describe_fixed_attributes(data: Dataset, columns: tuple[int, ...]) -> str:
    return "" if set(columns) >= set(range(len(data.used_columns))) else "other attributes at typical values"


def draw_boundary(
    scene: Scene, data: Dataset, ensemble: Ensemble, columns: tuple[int, int], x: Scale, y: Scale
) -> None:
    """Draw the decision regions, with an opacity that grows with the vote margin."""
    axes = (columns[0], x.low, x.high, GRID_COLUMNS), (columns[1], y.low, y.high, GRID_ROWS)
    predictions = np.array([_predict_grid(tree, data, axes) for tree in ensemble.trees])
    pooled, theme = ensemble.aggregate_predictions(predictions), scene.style.theme
    values, opacities = ensemble.select_predictions(pooled), np.full(len(pooled), 0.3)
    if not ensemble.target.is_numeric and ensemble.code is None:
        margin = np.diff(np.sort(pooled, axis=1)[:, -2:], prepend=0)[:, -1]
        opacities = 0.06 + 0.3 * np.rint(6 * margin) / 6
    shades = list(zip(values.tolist(), opacities.tolist(), strict=True))
    palette = {
        shade: theme.fade_colour(get_target_colour(theme, ensemble, shade[0]), shade[1]) for shade in set(shades)
    }
    colours = [palette[shade] for shade in shades]
    xs, ys = (
        np.linspace(x.start, x.end, GRID_COLUMNS + 1).round().tolist(),
        np.linspace(y.start, y.end, GRID_ROWS + 1).round().tolist(),
    )
    for line in range(GRID_ROWS):
        start = 0
        for colour, run in groupby(colours[line * GRID_COLUMNS : (line + 1) * GRID_COLUMNS]):
            end = start + len(list(run))
            area = Area(xs[start], ys[line + 1], xs[end], ys[line])
            scene["boundary", line, start, end] = scene.initial_items["boundary", line, start, end] = Box(area, colour)
            start = end


def draw_prediction_curves(
    scene: Scene, data: Dataset, ensemble: Ensemble, column: int, x: Scale, y: Scale, show_members: bool
) -> None:
    """Plot the mean prediction against `column` and, if `show_members`, each tree's."""
    theme, axes = scene.style.theme, ((column, x.low, x.high, CURVE_POINTS),)
    predictions = np.array([_predict_grid(tree, data, axes) for tree in ensemble.trees])
    xs = np.linspace(x.start, x.end, CURVE_POINTS + 1).repeat(2)[1:-1]

    def build_points(heights: Floats) -> tuple[float, ...]:
        ys = y.map_values(heights).repeat(2)
        return tuple(np.column_stack([xs, ys]).ravel().tolist())

    for index in sample_evenly(len(predictions), MAX_CURVES * show_members).tolist():
        scene["curve", index] = Stroke(build_points(predictions[index]), theme.grey)
    scene["curve", "mean"] = Stroke(build_points(predictions.mean(axis=0)), theme.accent, 3)


@lru_cache(512)
def _predict_grid(tree: Tree, data: Dataset, axes: tuple[GridAxis, ...]) -> Floats:
    grids = np.meshgrid(*(low + (high - low) * (np.arange(n) + 0.5) / n for _, low, high, n in axes))
    values = _compute_typical_values(data)[:, None].repeat(grids[0].size, axis=1)
    for (column, *_), grid in zip(axes, grids, strict=True):
        values[column] = grid.ravel() if data.attributes[column].is_numeric else grid.ravel().round()
    return tree.predict_encoded(values)


@lru_cache(2)
def _compute_typical_values(data: Dataset) -> Floats:
    """Return each attribute's median, or its mode if it is nominal."""
    values = np.full(len(data.used_columns), np.nan)
    for index, column in enumerate(data.used_columns):
        if len(known := column.encoded[column.encoded >= (-np.inf if column.attribute.is_numeric else 0)]):
            values[index] = np.median(known) if column.attribute.is_numeric else np.bincount(known.astype(int)).argmax()
    return values

"""The evidence for a hyperplane: the rows projected on w, and the values that the step compares."""

import numpy as np

from dtlearn.engine.oblique.msmt import ROUNDING_TOLERANCE
from dtlearn.model.arrays import Floats, Ints
from dtlearn.model.attribute import Attribute
from dtlearn.model.split_tests import HyperplaneTest
from dtlearn.model.steps.oblique import (
    CompareHyperplaneStep,
    GroupClassesStep,
    PerturbHyperplaneStep,
    SolveProgramStep,
)
from dtlearn.view.graphics.scene import Area, Box, Scene, Stroke, Text
from dtlearn.view.growing.split_calculation import get_score_title
from dtlearn.view.oblique.presenter import format_class_set
from dtlearn.view.selection import RowSelection
from dtlearn.view.step_drawing import BarChart, StepDrawing, StepDrawings
from dtlearn.view.text.numbers import format_distinct_numbers, format_weight
from dtlearn.view.view_model import StepViewModel
from dtlearn.view.widgets.bars import Bar
from dtlearn.view.widgets.parts import Scale, compute_jitter, draw_x_ticks, make_target_mark, sample_evenly
from dtlearn.view.widgets.tokens import Bin, draw_bins

MAX_ROWS = 200
type SetStep = GroupClassesStep | SolveProgramStep


def _build_set_bars(view_model: StepViewModel, step: SetStep, values: list[float], texts: list[str]) -> list[Bar]:
    a, b = (format_class_set(view_model.problem, step, mask) for mask in (step.in_a, ~step.in_a))
    return _build_bars("AB", [f"A: {a}", f"B: {b}"], values, texts)


def _build_size_chart(view_model: StepViewModel, step: GroupClassesStep) -> BarChart:
    sizes = [step.samples[mask].weight for mask in (step.in_a, ~step.in_a)]
    return "The two sets", "rows", _build_set_bars(view_model, step, sizes, list(map(format_weight, sizes))), None


def _build_violation_chart(view_model: StepViewModel, step: SolveProgramStep) -> BarChart:
    means = [float(np.average(step.violations, weights=step.samples.weights * s)) for s in (step.in_a, ~step.in_a)]
    bars = _build_set_bars(view_model, step, means, format_distinct_numbers(*means))
    return "Mean violation in each set", "lower is better", bars, None


def _build_score_chart(view_model: StepViewModel, step: PerturbHyperplaneStep | CompareHyperplaneStep) -> BarChart:
    assert step.alternative.test
    plane, label = (
        (step.after, "this plane") if isinstance(step, PerturbHyperplaneStep) else (step.best, "the best plane")
    )
    scores = [step.alternative.score, *([plane.score] if plane else [])]
    bars = _build_bars("rp", [step.alternative.test.question, label], scores, format_distinct_numbers(*scores))
    return (
        "One attribute, or a plane?",
        get_score_title(view_model.problem),
        bars,
        "p" if step.candidate is plane else "r",
    )


def _draw_sets(scene: Scene, area: Area, view_model: StepViewModel, step: SetStep) -> bool:
    sets = [Bin("A", step.samples[step.in_a]), Bin("B", step.samples[~step.in_a])]
    draw_bins(scene, scene.add_heading("picture", area, "The rows, as two sets"), view_model, sets)
    return True


def _build_bars(keys: str, labels: list[str], values: list[float], texts: list[str]) -> list[Bar]:
    fractions = [value / (max(values) or 1) for value in values]
    return list(map(Bar, keys, labels, fractions, texts, strict=False))


def _select_visible_indices(distances: Floats, solve_step: SolveProgramStep | None) -> Ints:
    """Return a subsample, plus rows on or violating a margin, which determine the plane."""
    shown = sample_evenly(len(distances), MAX_ROWS)
    if solve_step is None:
        return shown
    support = np.flatnonzero(np.where(solve_step.in_a, distances, -distances) <= 1 + 2 * ROUNDING_TOLERANCE)
    return np.union1d(shown, support[sample_evenly(len(support), MAX_ROWS)])


def draw_projection(scene: Scene, area: Area, view_model: StepViewModel, plane: HyperplaneTest) -> None:
    """Plot each row at its w·x, with y given by its set, class or numeric target."""
    style, theme, em = scene.style, scene.style.theme, scene.style.em
    step, data, samples = view_model.step, view_model.data, view_model.step.samples
    solve_step = step if isinstance(step, SolveProgramStep) else None
    subtitle = "dashed: margins" + " · lines: violations" * bool(solve_step.violations.any()) if solve_step else ""
    sums, theta = plane.compute_values(data.x, samples.rows), plane.threshold
    shown = _select_visible_indices(sums - theta, solve_step)
    title = "The rows" if len(shown) == len(samples) else f"{len(shown)} of {len(samples):,} rows"
    area = scene.add_heading("picture", area, f"{title} by w·x", subtitle)
    area = area._replace(left=area.left + 1.3 * em, top=area.top + 1.1 * em, bottom=area.bottom - 1.6 * em)

    x_scale = Scale.from_values(np.append(sums, [theta - 1, theta + 1] if solve_step else theta), area.left, area.right)
    heights = data.y[samples.rows]
    if not data.target.is_numeric:
        lanes = solve_step.in_a * 1 if solve_step else -np.unique(heights, return_inverse=True)[1]
        heights = lanes + 0.36 * compute_jitter(samples.rows)
    y_scale = Scale.from_values(heights, area.bottom - 0.5 * em, area.top + 0.5 * em, padding=0)
    scene["along", "axis"] = Stroke((area.left, area.bottom, area.right, area.bottom), theme.border)
    draw_x_ticks(scene, ("along", "tick"), x_scale, area.bottom, Attribute("w·x"))

    if solve_step:
        for name, side, fraction in ("A", 1, 0.25), ("B", -1, 0.75):
            x, position = x_scale(theta + side), (area.left - 0.8 * em, area.top + fraction * area.height)
            scene["along", "margin", name] = Stroke((x, area.top, x, area.bottom), theme.muted, 1, True)
            scene["along", "set", name] = Text(position, theme.muted, name, style.get_font_size(), True, "center")
        for sample_index in shown[solve_step.violations[shown] > 0].tolist():
            margin, y = x_scale(theta + (1 if solve_step.in_a[sample_index] else -1)), y_scale(heights[sample_index])
            scene["along", "violation", sample_index] = Stroke(
                (x_scale(sums[sample_index]), y, margin, y), theme.fade_colour(theme.accent, 0.6)
            )

    x, label = x_scale(theta), f"θ = {plane.attribute.format_value(theta)}"
    half = style.measure_text(label, style.get_font_size(0.9), True) / 2
    scene["along", "plane"] = Stroke((x, area.top, x, area.bottom), theme.accent, 2)
    above = max(min(x, area.right - half), area.left + half), area.top - 0.6 * em
    scene["along", "theta"] = Text(above, theme.accent, label, style.get_font_size(0.9), True, "center")

    size = round(em * (0.8 if len(shown) <= 30 else 0.55))
    for sample_index, row in zip(shown.tolist(), samples.rows[shown].tolist(), strict=True):
        x, y = x_scale(sums[sample_index]), y_scale(heights[sample_index])
        scene["token", row, 0] = make_target_mark(theme, view_model.tree, data.y[row], x, y, size)
        scene.hotspots.append((Area.from_centre(x, y, size + 4, size + 4), RowSelection(row)))
        if isinstance(view_model.selection, RowSelection) and view_model.selection.row == row:
            scene["token", row, "ring"] = Box(Area.from_centre(x, y, em, em), "", theme.accent, 2, 0.3 * em)


DRAWINGS: StepDrawings = {
    GroupClassesStep: StepDrawing(build_bars=_build_size_chart, draw_diagram=_draw_sets),
    SolveProgramStep: StepDrawing(build_bars=_build_violation_chart, draw_diagram=_draw_sets),
    PerturbHyperplaneStep: StepDrawing(build_bars=_build_score_chart),
    CompareHyperplaneStep: StepDrawing(build_bars=_build_score_chart),
}

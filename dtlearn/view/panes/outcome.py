"""The evidence pane of a complete tree: attribute importances and rules."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from dtlearn.engine.evaluation.importance import compute_importances
from dtlearn.engine.measures import entropy, gini
from dtlearn.model.steps.base import DoneStep, Step
from dtlearn.model.steps.pruning import PruningDoneStep
from dtlearn.model.steps.rules import CompareConditionsStep, CompareRuleStep, SelectRulesStep, SimplificationStep
from dtlearn.view.graphics.scene import Area, Scene
from dtlearn.view.growing.pixel_image import draw_pixels, is_image
from dtlearn.view.oblique.text import abbreviate_sums
from dtlearn.view.pruning.before_after import draw_before_and_after, get_after_viewport
from dtlearn.view.rules.drawing import draw_rules
from dtlearn.view.rules.selection import format_bits, label_subsets
from dtlearn.view.stages import GrownTreeStage
from dtlearn.view.step_drawing import BarChart, StepDrawing, StepDrawings
from dtlearn.view.text.numbers import choose_decimals, format_fixed, format_percent, format_weight
from dtlearn.view.view_model import StepViewModel
from dtlearn.view.widgets.bars import ROW_HEIGHTS, Bar, draw_bars

type BarBuilder = Callable[[StepViewModel, Any], BarChart]


def _draw_outcome(
    scene: Scene,
    area: Area,
    view_model: StepViewModel,
    step: Step,
    first: int | None,
    toolbar_width: float,
    build_bars: BarBuilder,
) -> None:
    em, is_wide = scene.style.em, area.width > 1.6 * area.height
    side, rest = area.split_left(0.42 * area.width) if is_wide else (area, area)
    title, unit, bars, focus = build_bars(view_model, step)
    row = 1.1 * ROW_HEIGHTS[0] * em
    bars = bars[: max(int((0.8 if is_wide else 0.35) * area.height / row), 1)]
    if bars:
        below = scene.add_heading("bars", side._replace(right=side.right - toolbar_width * (not is_wide)), title, unit)
        bar_area, side = below._replace(right=side.right).split_top(len(bars) * row)
        if is_image(view_model.tree):
            bar_area, image = bar_area.split_left(bar_area.width - min(bar_area.height, 0.4 * bar_area.width))
            draw_pixels(scene, image, view_model)
        draw_bars(scene, bar_area, bars, focus)

    rules = rest.split_left(2 * em)[1] if is_wide else side.inset(0, 0.3 * em)
    draw_rules(scene, view_model, first, scene.add_heading("picture", rules, "The rules"))


def _build_condition_bars(view_model: StepViewModel, step: CompareConditionsStep) -> BarChart:
    rates = {"all conditions": step.estimate.rate}
    for condition, estimate in step.estimates_without:
        rates[f"without {abbreviate_sums(view_model.tree, condition.format_text(True))}"] = estimate.rate
    bars = _build_bars(rates, partial(format_fixed, decimals=choose_decimals(rates.values())))
    bars[1:] = sorted(bars[1:], key=lambda bar: bar.fraction or 0)
    return "The rule's pessimistic error rate", "lower is better", bars, bars[step.is_dropped].key


def _build_subset_bars(view_model: StepViewModel, step: SelectRulesStep) -> BarChart:
    bars = _build_bars({label: length.total_bits for label, length in label_subsets(step).items()}, format_bits)
    return "Description length, in bits", "lower is better", bars, bars[0].key


def _build_error_bars(view_model: StepViewModel, step: CompareRuleStep) -> BarChart:
    bars = _build_bars({"with the rule": step.errors_with, "without it": step.errors_without}, format_weight)
    return "Errors on the rows that it classifies", "lower is better", bars, bars[step.is_dropped].key


def _build_bars(values: dict[str, float], format_value: Callable[[float], str]) -> list[Bar]:
    return [Bar(label, label, n / (max(values.values()) or 1), format_value(n)) for label, n in values.items()]


def _build_importance_bars(view_model: StepViewModel, step: Step) -> BarChart:
    if view_model.tree.root.is_leaf:
        return "", "", [], None
    impurity = (None if view_model.problem.saved_tree else view_model.problem.config.measure.impurity) or gini
    fractions = compute_importances(view_model.tree, impurity)
    name = "Gini" if impurity is gini else "entropy" if impurity is entropy else "impurity"
    name = "variance" if view_model.tree.target.is_numeric else name
    bars = [
        Bar(
            column, view_model.tree.attributes[column].name, fraction / (fractions.max() or 1), format_percent(fraction)
        )
        for column, fraction in sorted(enumerate(fractions.tolist()), key=lambda pair: -round(pair[1], 9))
    ]
    return "The most important attributes", f"proportion of the {name} removed", bars, None


def _create_drawing(build_bars: BarBuilder = lambda *_: ("", "", [], None)) -> StepDrawing[Any]:
    draw_pane = partial(_draw_outcome, build_bars=build_bars)
    return StepDrawing(draw_pane, shows_whole_tree=lambda step: not step.node)


DRAWINGS: StepDrawings = {
    DoneStep: _create_drawing(_build_importance_bars),
    GrownTreeStage: _create_drawing(_build_importance_bars),
    PruningDoneStep: replace(
        _create_drawing(_build_importance_bars), get_viewport=get_after_viewport, draw_overlay=draw_before_and_after
    ),
    SimplificationStep: _create_drawing(),
    CompareConditionsStep: _create_drawing(_build_condition_bars),
    SelectRulesStep: _create_drawing(_build_subset_bars),
    CompareRuleStep: _create_drawing(_build_error_bars),
}

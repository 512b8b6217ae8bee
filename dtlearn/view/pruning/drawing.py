"""The details of a pruning step: a bar chart of the costs, and the pruner's diagram."""

from dataclasses import replace
from typing import Any

from dtlearn.model.steps.pruning import (
    CompareCostsStep,
    KeepSubtreeStep,
    PruneSubtreeStep,
    RaiseSubtreeStep,
    RouteValidationStep,
    SelectAlphaStep,
)
from dtlearn.model.tree import Node
from dtlearn.view.graphics.scene import Area, Scene
from dtlearn.view.pruning.alpha_chart import draw_alphas
from dtlearn.view.pruning.base import DecisionStep, format_cost_term, get_error_name
from dtlearn.view.pruning.error_based import compute_observed_errors, format_errors
from dtlearn.view.pruning.leaf_rows import draw_leaf_rows, group_samples_by_leaf
from dtlearn.view.pruning.presenter import create_pruner_presenter
from dtlearn.view.stages import LeafBoundStage, ObservedErrorsStage
from dtlearn.view.step_drawing import BarChart, StepDrawing, StepDrawings, get_first_descendants
from dtlearn.view.view_model import StepViewModel
from dtlearn.view.widgets.bars import Bar


def build_cost_bars(view_model: StepViewModel, step: DecisionStep) -> BarChart:
    presenter, comparison = create_pruner_presenter(view_model.problem, step), step.comparison
    costs = {"keep": comparison.subtree_cost, "replace": comparison.leaf_cost, "raise": comparison.raised_cost}
    texts = {"keep": presenter.subtree_cost, "replace": presenter.leaf_cost, "raise": presenter.raised_cost}
    max_cost = max(abs(cost or 0) for cost in costs.values()) or 1
    bars = [
        Bar(key, label, max(cost, 0) / max_cost, texts[key])
        for key, label in presenter.get_bar_labels().items()
        if (cost := costs[key]) is not None
    ]
    return presenter.chart_title, presenter.get_cost_unit(), bars, presenter.get_focused_bar()


def _build_observed_bars(view_model: StepViewModel, step: ObservedErrorsStage) -> BarChart:
    problem, errors = view_model.problem, compute_observed_errors(step)
    title, _, bars, _ = build_cost_bars(view_model, step)
    bars = [
        bar._replace(fraction=value / (max(errors) or 1), value=format_errors(problem, value))
        for bar, value in zip(bars, errors, strict=False)
    ]
    return title, f"training {get_error_name(problem)}", bars, None


def _build_leaf_bound_bars(view_model: StepViewModel, step: LeafBoundStage) -> BarChart:
    title, unit, bars, _ = build_cost_bars(view_model, step)
    return title, unit, [bar if bar.key == "replace" else Bar(bar.key, bar.label, None) for bar in bars], "replace"


def _draw_diagram(
    scene: Scene, area: Area, view_model: StepViewModel, step: RouteValidationStep | DecisionStep
) -> bool:
    """Draw the pruner's diagram, or the rows by leaf. In a quiz the diagram would reveal the answer."""
    if view_model.hides_scores:
        if not len(step.samples):
            return False
    elif isinstance(step, DecisionStep):
        presenter = create_pruner_presenter(view_model.problem, step)
        if not isinstance(step, RaiseSubtreeStep) and presenter.draw_diagram(scene, area):
            return True
        if not (presenter.shows_leaf_rows and (len(step.samples) or presenter.uses_validation_set)):
            return False
    draw_leaf_rows(scene, area, view_model, step)
    return True


_DECISION = StepDrawing[Any](build_bars=build_cost_bars, draw_diagram=_draw_diagram)
_COMPARISON = replace(
    _DECISION,
    highlights_subtree=True,
    get_focus_nodes=lambda step, renderer: [Node(renderer.tree, leaf) for leaf, _ in step.comparison.cost_terms[:6]],
    get_badges=lambda step: {n: format_cost_term(step.comparison, cost) for n, cost in step.comparison.cost_terms},
)
DRAWINGS: StepDrawings = {
    RouteValidationStep: replace(
        _DECISION, build_bars=None, shows_whole_tree=lambda step: True, route_samples=group_samples_by_leaf
    ),
    SelectAlphaStep: StepDrawing(draw_alphas, shows_whole_tree=lambda step: True),
    CompareCostsStep: _COMPARISON,
    ObservedErrorsStage: replace(_COMPARISON, build_bars=_build_observed_bars, get_badges=lambda step: {}),
    LeafBoundStage: replace(_COMPARISON, build_bars=_build_leaf_bound_bars, get_badges=lambda step: {}),
    KeepSubtreeStep: _COMPARISON,
    PruneSubtreeStep: replace(
        _DECISION, get_focus_nodes=lambda step, renderer: [*Node(renderer.layout.visible_tree, step.node).children[:7]]
    ),
    RaiseSubtreeStep: replace(
        _DECISION, highlights_subtree=True, get_focus_nodes=get_first_descendants, route_samples=group_samples_by_leaf
    ),
}

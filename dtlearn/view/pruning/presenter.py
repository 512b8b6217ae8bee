"""The presenter of each pruner, and of each pruning step."""

from functools import partial
from typing import Any

from dtlearn.engine import training
from dtlearn.engine.problem import Problem
from dtlearn.model.steps.base import Step
from dtlearn.model.steps.pruning import (
    CompareCostsStep,
    KeepSubtreeStep,
    PruneSubtreeStep,
    PruningDoneStep,
    RaiseSubtreeStep,
    RouteValidationStep,
    SelectAlphaStep,
)
from dtlearn.view.pruning import cost_complexity, error_based, mdl, pessimistic, reduced_error, summary, top_down
from dtlearn.view.pruning.base import DecisionStep, PrunerPresenter
from dtlearn.view.stages import GrownTreeStage, LeafBoundStage, ObservedErrorsStage
from dtlearn.view.step_presenter import Pseudocode, StepPresenter, StepPresenters
from dtlearn.view.text.line import Line

PRUNER_PRESENTERS: dict[str, type[PrunerPresenter]] = {
    "reduced-error": reduced_error.ReducedErrorPresenter,
    "pre-pruning": reduced_error.PrePruningPresenter,
    "pessimistic": pessimistic.PessimisticPresenter,
    "confidence": error_based.ErrorBasedPresenter,
    "cost-complexity": cost_complexity.CostComplexityPresenter,
    "mdl": mdl.MdlPresenter,
    "min-points": top_down.MinPointsPresenter,
    "collapse": top_down.CollapsePresenter,
    "height": top_down.HeightLimitPresenter,
    "hand": top_down.ManualPruningPresenter,
}


def create_pruner_presenter(problem: Problem, step: DecisionStep) -> PrunerPresenter:
    return PRUNER_PRESENTERS.get(step.comparison.pruner, PrunerPresenter)(problem, step)


def build_pruning_pseudocode(problem: Problem) -> Pseudocode:
    """Return the lines of every pruning pass. Each key is prefixed with the name of its pruner."""
    names = ["pre-pruning"] * problem.options.pre_prune + [pruner.name for pruner in training.get_pruners(problem)]
    return [
        (text, *(f"{name} {key}" for key in keys))
        for name in names
        for text, *keys in PRUNER_PRESENTERS.get(name, PrunerPresenter).build_pseudocode(problem)
    ]


def _get_line_key(problem: Problem, step: Step) -> str:
    return f"{step.comparison.pruner if isinstance(step, DecisionStep) else problem.config.prune} {step.kind}"


def _describe_decision(problem: Problem, step: PruneSubtreeStep | KeepSubtreeStep) -> str:
    presenter = create_pruner_presenter(problem, step)
    if step.comparison.is_overridden:
        return f"You {step.kind} {presenter.subtree_name}, although {step.comparison.pruner} pruning would not."
    return presenter.describe_prune() if step.kind == "prune" else presenter.describe_keep()


def _format_decision(problem: Problem, step: DecisionStep) -> list[Line]:
    presenter = create_pruner_presenter(problem, step)
    return [*presenter.format_cost_calculation(), presenter.format_decision()]


def _format_displayed_decision(problem: Problem, step: DecisionStep) -> list[Line]:
    presenter = create_pruner_presenter(problem, step)
    return [*presenter.format_displayed_costs(), presenter.format_decision()]


_create_presenter = partial(StepPresenter[Any], get_line_key=_get_line_key)
_create_decision_presenter = partial(_create_presenter, format_displayed_calculation=_format_displayed_decision)
PRESENTERS: StepPresenters = {
    GrownTreeStage: StepPresenter(summary.describe_grown_tree, summary.format_grown_tree_summary),
    ObservedErrorsStage: _create_presenter(error_based.describe_observed_errors, error_based.format_observed_errors),
    LeafBoundStage: _create_presenter(error_based.describe_leaf_bound, error_based.format_leaf_bound),
    PruningDoneStep: StepPresenter(
        summary.describe_pruning_result, summary.format_pruning_summary, summary.serialize_pruning_result
    ),
    RouteValidationStep: _create_presenter(reduced_error.describe_validation, reduced_error.format_validation_score),
    SelectAlphaStep: _create_presenter(cost_complexity.describe_alpha_selection, cost_complexity.format_alpha_table),
    CompareCostsStep: _create_decision_presenter(
        lambda problem, step: create_pruner_presenter(problem, step).describe_comparison(),
        _format_decision,
        lambda step: {"keep": float(step.keep), "replace": float(step.replace)},
    ),
    PruneSubtreeStep: _create_decision_presenter(_describe_decision, _format_decision),
    KeepSubtreeStep: _create_decision_presenter(_describe_decision, _format_decision),
    RaiseSubtreeStep: _create_presenter(error_based.describe_raising, error_based.format_raising_calculation),
}

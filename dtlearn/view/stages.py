"""Stages: screens that precede a step. A run never yields them, so they have no step number."""

from dataclasses import dataclass

from dtlearn.engine.problem import Problem
from dtlearn.model.steps.base import Phase, Step
from dtlearn.model.steps.pruning import CompareCostsStep, PruningStep


@dataclass(frozen=True, eq=False)
class GrownTreeStage(Step):
    """The whole tree, between growing and pruning."""

    kind = "grown"
    phase = Phase.PRUNING


@dataclass(frozen=True, eq=False)
class ObservedErrorsStage(CompareCostsStep):
    """Error-based pruning counts the training errors, before it applies any bound."""


@dataclass(frozen=True, eq=False)
class LeafBoundStage(CompareCostsStep):
    """Error-based pruning derives the upper bound of the leaf that could replace the subtree."""


def is_post_pruning(step: Step) -> bool:
    """Return whether `step` prunes the grown tree. Pre-pruning is part of growing."""
    comparison = getattr(step, "comparison", None)
    return isinstance(step, PruningStep) and not (comparison and comparison.pruner == "pre-pruning")


def list_stages(problem: Problem, step: Step, previous: Step | None) -> list[Step]:
    """Return the stages between `previous` and `step`."""
    stages: list[Step] = []
    if is_post_pruning(step) and not (previous and is_post_pruning(previous)):
        grown_tree = previous.tree if previous else problem.saved_tree or step.tree
        stages.append(GrownTreeStage(lambda: grown_tree, 0, (), problem.training_samples))
    if isinstance(step, CompareCostsStep) and step.comparison.pruner == "confidence":
        fields = step.snapshot, step.node, step.path, step.samples, step.comparison
        stages += [ObservedErrorsStage(*fields), LeafBoundStage(*fields)]
    return stages

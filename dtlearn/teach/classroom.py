"""Classroom mode: user overrides, the steps that ask a question, and the final comparison."""

from collections.abc import Callable
from dataclasses import replace

from dtlearn.engine.evaluation.validation import score_tree
from dtlearn.engine.problem import Problem
from dtlearn.engine.pruning.reduced_error import PrePruner
from dtlearn.model.overrides import PruningOverride
from dtlearn.model.split_tests import Test
from dtlearn.model.steps.base import DoneStep, Phase, Step
from dtlearn.model.steps.growing import CheckStoppingStep, VisitNodeStep
from dtlearn.model.steps.pruning import CompareCostsStep
from dtlearn.model.tree import Path, Tree
from dtlearn.teach.run_config import RunConfig
from dtlearn.teach.timeline import StepLocator, Timeline, locate_index, locate_last
from dtlearn.view.text.numbers import format_count, format_distinct_numbers, format_leaf_count, format_percent


def add_test_override(run_config: RunConfig, path: Path, test: Test | None) -> RunConfig:
    """Override the test at `path`; None makes a leaf. Discard overrides below `path`, and all
    post-pruning overrides, because they refer to the previous tree.
    """

    def is_outside_subtree(other: Path) -> bool:
        return other[: len(path)] != path

    overrides = {other: user_test for other, user_test in run_config.overrides.items() if is_outside_subtree(other)}
    pre_pruning = (cut for cut in run_config.cuts if isinstance(cut, PruningOverride) and cut.pruner == PrePruner.name)
    cuts = tuple(override for override in pre_pruning if is_outside_subtree(override.path))
    return replace(run_config, overrides={**overrides, path: test}, cuts=cuts)


def add_pruning_override(run_config: RunConfig, step: CompareCostsStep, prunes: bool) -> RunConfig:
    comparison = step.comparison
    others = [
        cut
        for cut in run_config.cuts
        if not (isinstance(cut, PruningOverride) and cut.applies_to(step.path, comparison))
    ]
    return replace(
        run_config, cuts=(*others, PruningOverride(step.path, comparison.pruner, len(comparison.cost_terms), prunes))
    )


def locate_first_after(index: int, predicate: Callable[[Step], bool]) -> StepLocator:
    """Locate the first step after `index` that satisfies `predicate`, or else the last step."""

    def locate_step(timeline: Timeline) -> int | None:
        end = locate_last(timeline)  # read first: another thread may be adding steps
        return next((n for n in range(index + 1, len(timeline.steps)) if predicate(timeline.steps[n])), end)

    return locate_step


def locate_next_question(index: int) -> StepLocator:
    return locate_first_after(index, lambda step: isinstance(step, CheckStoppingStep | CompareCostsStep | DoneStep))


def locate_current_question(timeline: Timeline, index: int) -> StepLocator:
    """Locate the question that step `index` belongs to, or else the next. After `Done`, the first."""
    steps = timeline.steps
    if any(step.phase is Phase.DONE for step in steps[: index + 1]):
        return locate_next_question(-1)
    for earlier in range(index, -1, -1):
        if isinstance(steps[earlier], VisitNodeStep) or steps[earlier].node != steps[index].node:
            break
        if isinstance(steps[earlier], CheckStoppingStep | CompareCostsStep):
            return locate_index(earlier)
    return locate_next_question(index)


def describe_tree_comparison(problem: Problem, user_tree: Tree, greedy: Tree) -> str:
    """Return a sentence that compares the size and test score of `user_tree` and `greedy`."""
    sizes = f"Your tree has {format_leaf_count(user_tree.n_leaves)}, and the greedy tree {greedy.n_leaves}."
    if not len(problem.test_samples):
        return sizes + " To compare them on a test set, press H." * (problem.saved_tree is None)
    results = [score_tree(problem, tree, "hold-out") for tree in (user_tree, greedy)]
    prefix = f"On {format_count(len(problem.test_samples), 'test row')}"
    if user_tree.target.is_numeric:
        return "{} {}, yours has RMSE {}, against {}.".format(
            sizes, prefix, *format_distinct_numbers(*(r.rmse for r in results))
        )
    return "{} {}, yours classifies {} correctly, against {}.".format(
        sizes, prefix, *(format_percent(r.accuracy) for r in results)
    )

"""Training and test error against the size of the tree, along a run."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from dtlearn.engine.evaluation.validation import score_tree
from dtlearn.engine.problem import Problem
from dtlearn.model.errors import UserError
from dtlearn.model.steps.base import Phase, Step
from dtlearn.model.tree import Tree


class ErrorCurvePoint(NamedTuple):
    """Misclassification rates or, for a numeric target, root mean squared errors. None if there
    are no rows.
    """

    step_index: int  # in the run
    leaf_count: int
    is_pruning: bool
    training: float | None
    validation: float | None
    test: float | None


def compute_error_curve(problem: Problem, steps: Iterable[Step], max_points: int = 300) -> list[ErrorCurvePoint]:
    """Return a point for the first step, and for each step that changes the tree.

    Growing and pruning each get at most `max_points` evenly spaced points, including their last.

    >>> from dtlearn.engine import doctest_fixtures, training
    >>> problem, _ = doctest_fixtures.build_example("aaabaabbb")
    >>> points = compute_error_curve(problem, training.generate_steps(problem))
    >>> [(point.leaf_count, round(9 * point.training)) for point in points]
    [(1, 4), (2, 1), (3, 1), (4, 0)]
    """
    validate_error_curve(problem)
    growing, pruning = list[tuple[int, Step]](), list[tuple[int, Step]]()
    for step_index, step in enumerate(steps):
        if step_index == 0:
            growing.append((step_index, step))
        elif step.changes_tree and step.phase in (Phase.GROWING, Phase.PRUNING):
            (growing if step.phase is Phase.GROWING else pruning).append((step_index, step))
    points, subsets = (
        [],
        {"training": problem.training_samples, "pruning": problem.validation_samples, "hold-out": problem.test_samples},
    )
    for changes in (growing, pruning):
        for index in np.linspace(len(changes) - 1, 0, min(len(changes), max_points)).round().astype(int):
            step_index, tree = changes[index][0], changes[index][1].tree
            errors = (
                _compute_error(problem, tree, subset) if len(samples) else None for subset, samples in subsets.items()
            )
            points.append(ErrorCurvePoint(step_index, tree.n_leaves, changes is pruning, *errors))
    return sorted(points)


def validate_error_curve(problem: Problem) -> None:
    if problem.is_ensemble or problem.config.is_incremental:
        raise UserError("This curve follows one tree as it grows from the top. Choose a method such as ID3.")


def _compute_error(problem: Problem, tree: Tree, subset: str) -> float:
    result = score_tree(problem, tree, subset)
    return result.rmse if tree.target.is_numeric else result.error

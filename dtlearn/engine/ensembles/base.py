"""Functions that the ensembles share."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from dtlearn.engine.problem import Problem
from dtlearn.engine.registry import get_ensemble_spec
from dtlearn.engine.training import fit_tree
from dtlearn.model.arrays import Bools
from dtlearn.model.dataset import Samples
from dtlearn.model.ensemble import Ensemble
from dtlearn.model.tree import Path, Tree

MAX_EXAMPLE_ROWS = 2000


def create_ensemble(problem: Problem, code: Bools | None = None) -> Ensemble:
    """Create the ensemble of `problem`, with no trees yet."""
    return Ensemble(problem.initial_tree, str(problem.options.ensemble), (), code)


def fit_members(problem: Problem, code: Bools | None = None) -> Ensemble:
    """Fit an ensemble whose trees are independent of each other."""
    numbers = range(1, get_ensemble_spec(problem).get_tree_count(problem) + 1)
    return replace(create_ensemble(problem, code), trees=tuple(_fit_member(problem, number) for number in numbers))


def add_tree(problem: Problem, ensemble: Ensemble) -> Ensemble:
    """Return `ensemble` with its next tree."""
    return replace(ensemble, trees=(*ensemble.trees, _fit_member(problem, len(ensemble.trees) + 1)))


def _fit_member(problem: Problem, number: int) -> Tree:
    return fit_tree(get_ensemble_spec(problem).build_member_problem(problem, number))


def get_step_fields(problem: Problem, ensemble: Ensemble) -> tuple[Callable[[], Ensemble], int, Path, Samples]:
    return lambda: ensemble, 0, (), problem.training_samples


def select_example_row(problem: Problem, ensemble: Ensemble) -> int:
    """Return a row, from the test set if any, that `ensemble` predicts correctly but some trees do not."""
    rows = (problem.test_samples if len(problem.test_samples) else problem.training_samples).rows[:MAX_EXAMPLE_ROWS]
    x, y = problem.data.x[:, rows], problem.data.y[rows]
    member_predictions = ensemble.predict_members(x)
    if ensemble.target.is_numeric:
        return int(rows[(member_predictions.std(axis=0) - np.abs(member_predictions.mean(axis=0) - y)).argmax()])
    expected = y if ensemble.code is None else ensemble.code[y.astype(np.intp)].T
    error_rate = (member_predictions != expected).mean(axis=0)
    probabilities = np.sort(ensemble.predict_values(x), axis=1)
    is_clear = (ensemble.predict_encoded(x) == y) & (probabilities[:, -1:] > probabilities[:, :-1]).all(axis=1)
    target_rate = 0.35 if ensemble.code is None else 0.12  # the most illustrative fraction of wrong trees
    return int(rows[np.lexsort((np.abs(error_rate - target_rate), error_rate == 0, ~is_clear))[0]])

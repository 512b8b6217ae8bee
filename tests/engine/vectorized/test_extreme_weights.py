"""Weights from 1e-12 to 1e12, against an exhaustive search in exact rational arithmetic."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from dtlearn.engine import training
from dtlearn.engine.vectorized.level_builder import grow_by_levels
from dtlearn.model.dataset import Dataset
from dtlearn.model.steps.growing import SplitNodeStep
from tests.engine import brute_force
from tests.engine.samples import make_problem

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
ROW_COUNT = 16
# Of a score; in regression, relative to the impurity. The square root in "sd" magnifies rounding errors.
TOLERANCES = {"variance": 1e-7, "sd": 2e-6, "gini": 1e-9, "gain": 1e-9}


def make_table(seed, is_regression):
    random = np.random.default_rng(seed)
    x = np.column_stack([random.normal(size=ROW_COUNT), random.integers(4, size=ROW_COUNT)])
    y = random.normal(50, 10, ROW_COUNT) if is_regression else random.integers(3, size=ROW_COUNT)
    exponents = random.uniform(-12, 12 if seed % 2 else -10, ROW_COUNT)
    exponents[:2] = -12, 12
    data = Dataset.from_arrays(x, y, task="regression" if is_regression else "classification")
    return replace(data, weights=10**exponents)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("measure", TOLERANCES)
def test_every_split_is_optimal(measure, seed):
    is_regression = measure in ("variance", "sd")
    data = make_table(seed, is_regression)
    problem = make_problem(data, measure=measure)
    steps = list(training.generate_steps(problem))
    splits = [step for step in steps if isinstance(step, SplitNodeStep)]
    for step in splits:
        scores = {}
        for column, cells in enumerate(data.x):
            rows = [(cells[row], Fraction(data.y[row]), Fraction(data.weights[row])) for row in step.samples.rows]
            for threshold, parts in brute_force.generate_partitions(rows, "threshold"):
                scores[column, round(threshold, 9)] = float(brute_force.compute_raw_score(measure, parts))
        tolerance = TOLERANCES[measure] * (float(brute_force.IMPURITIES[measure](rows)) if is_regression else 1)
        test, expected = step.chosen.test, pytest.approx(max(scores.values()), rel=0, abs=tolerance)
        assert scores[test.column, round(test.threshold, 9)] == expected
        assert step.chosen.score == expected
    for tree in (steps[-1].tree, grow_by_levels(problem)):
        assert tree.n_leaves == len(splits) + 1
        # A node is pure once its minority classes are below the float precision of its weight.
        is_wrong = ~np.isclose(tree.predict_encoded(data.x), data.y)
        rows, nodes, _ = tree.find_terminal_nodes(data.x)
        fractions = data.weights[rows] / tree.weights[nodes]
        assert not is_wrong.any() if is_regression else (fractions[is_wrong[rows]] < 1e-15).all()

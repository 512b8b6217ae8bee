import pytest

import dtlearn
from dtlearn.engine import training
from dtlearn.engine.config.options import Options
from dtlearn.engine.problem_setup import build_problem
from dtlearn.view.text.tree_text import compute_training_fit, describe_training_fit


@pytest.mark.parametrize("name", ["iris", "golf-hours"])
def test_leaf_counts_give_training_accuracy_without_missing_values(name):
    problem = build_problem(dtlearn.load(name), Options(max_depth=1))
    tree = training.fit_model(problem)
    assert compute_training_fit(tree) == pytest.approx(compute_training_fit(tree, problem))


def test_balancing_does_not_change_how_rows_are_counted():
    data = dtlearn.Dataset.from_arrays([[1]] * 4, list("abbb"))
    problem = build_problem(data, Options(balance=True))
    assert describe_training_fit(training.fit_model(problem), problem) == "has a training accuracy of 25% (1 of 4 rows)"


def test_impure_leaf_shows_stop_reason():
    tree = dtlearn.fit(dtlearn.Dataset.from_arrays([[1]] * 2, list("ba")))
    assert str(tree) == "a (2 rows, 1 wrong; no attribute separates the rows; a tie, so the first class)"

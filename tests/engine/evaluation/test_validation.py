from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics

import dtlearn
from dtlearn.engine import training
from dtlearn.engine.config.options import Options
from dtlearn.engine.evaluation import validation
from dtlearn.engine.evaluation.error_curve import compute_error_curve
from dtlearn.engine.evaluation.tree_diff import find_tree_differences
from dtlearn.engine.problem_setup import build_pruning_problem
from dtlearn.engine.statistics.sampling import assign_folds
from dtlearn.model.dataset import Dataset
from dtlearn.model.errors import UserError
from tests.engine.samples import (
    assert_same_tree,
    fit_tree,
    make_problem,
    make_random_dataset,
    replace_cells,
    select_rows,
)


def test_class_scores_equal_scikit_learns():
    result = validation.cross_validate(make_random_dataset(1, 90, weighted=True), Options(), 4)
    pairs, weights = (result.actual, result.predicted), {"sample_weight": result.samples.weights}
    assert result.accuracy == pytest.approx(metrics.accuracy_score(*pairs, **weights))
    assert result.confusion == pytest.approx(metrics.confusion_matrix(*pairs, **weights))
    assert result.precision == pytest.approx(metrics.precision_score(*pairs, average=None, **weights))
    assert result.recall == pytest.approx(metrics.recall_score(*pairs, average=None, **weights))
    rows = result.find_confusion_rows(0, 1)
    assert (result.data.y[rows] == 0).all() and result.data.weights[rows].sum() == result.confusion[0, 1] > 0


def test_regression_scores_equal_scikit_learns():
    result = validation.evaluate_hold_out(make_random_dataset(1, 90, 0, weighted=True), Options())
    pairs, weights = (result.actual, result.predicted), {"sample_weight": result.samples.weights}
    assert len(result.samples) == 30
    assert result.rmse == pytest.approx(metrics.root_mean_squared_error(*pairs, **weights))
    assert result.mae == pytest.approx(metrics.mean_absolute_error(*pairs, **weights))
    assert result.r_squared == pytest.approx(metrics.r2_score(*pairs, **weights))


def test_leave_one_out_equals_a_table_without_each_row():
    data, options = make_random_dataset(2, 30, missing=0.1), {"method": "c4.5", "balance": True}
    result = validation.evaluate_leave_one_out(data, Options(**options))
    trees = [fit_tree(select_rows(data, np.delete(np.arange(30), row)), **options) for row in range(30)]
    assert result.predicted.tolist() == [tree.predict_encoded(data.x)[row] for row, tree in enumerate(trees)]
    assert result.mean_leaves == np.mean([tree.n_leaves for tree in trees])
    assert result.mean_tests == pytest.approx(np.mean([tree.n_nodes - tree.n_leaves for tree in trees]))


def test_folds_are_stratified_and_seeded():
    data = dtlearn.load("iris")
    one, repeated, other = (assign_folds(data, data.select_samples(), 10, seed) for seed in (1, 1, 2))
    assert (np.bincount(one * 3 + data.y.astype(int)) == 5).all()
    assert (one == repeated).all() and (one != other).any()


@pytest.mark.parametrize(
    "options",
    [
        {"method": "c4.5", "balance": True},
        {"prune": "reduced-error", "noise": 0.2},
        {"prune": "cost-complexity"},
    ],
    ids=str,
)
def test_test_set_is_excluded_from_training_and_pruning(options):
    data = make_random_dataset(3, 150, missing=0.05)
    problem = make_problem(data, test_share=0.4, **options)
    others = np.setdiff1d(np.arange(150), problem.test_samples.rows)
    assert len(others) == 90
    assert_same_tree(training.fit_model(problem), fit_tree(select_rows(data, others), **options))


def test_evaluation_on_seen_rows_is_labelled():
    data, other, options = (
        make_random_dataset(1),
        select_rows(make_random_dataset(1, noise=3), np.arange(40)),
        Options(),
    )
    backwards = select_rows(other, np.arange(40)[::-1])
    assert validation.evaluate_on_test_file(data, options, other).used_for == ""
    assert validation.evaluate_on_test_file(data, options, data).used_for == "growing"
    assert validation.evaluate_on_test_file(data, options, backwards, validation=other).used_for == "pruning"
    assert validation.cross_validate(data, options, 3, validation=data).used_for == "pruning"
    problem = make_problem(data, prune="reduced-error", test_share=0.2)
    labels = [
        validation.score_tree(problem, training.fit_model(problem), rows).used_for
        for rows in ("training", "pruning", "hold-out")
    ]
    assert labels == ["growing", "pruning", ""]


def test_class_only_in_test_file_counts_as_error():
    data = Dataset.from_arrays([[1], [2]], ["b", "c"])
    result = validation.evaluate_on_test_file(data, Options(), Dataset.from_arrays([[1], [1], [2]], ["a", "b", None]))
    assert result.target.labels == ("b", "c", "a")
    assert (result.accuracy, result.recall, result.precision) == (0.5, [1, None, 0], [0.5, None, None])


def test_progress_can_cancel_and_invalid_fold_count_is_rejected():
    seen = []

    def cancel_at_midpoint(fraction):
        seen.append(fraction)
        if fraction >= 0.5:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        validation.cross_validate(make_random_dataset(1), Options(), 4, on_progress=cancel_at_midpoint)
    assert seen == [0, 0.25, 0.5]
    with pytest.raises(UserError, match="2 to 60"):
        validation.cross_validate(make_random_dataset(1), Options(), 61)


def test_noise_affects_only_training_rows_and_is_nested_across_levels():
    data = dtlearn.load("iris")
    low_noise, high_noise = (make_problem(data, test_share=1 / 3, noise=noise) for noise in (0.1, 0.3))
    noisy = [np.flatnonzero(problem.data.y != data.y) for problem in (low_noise, high_noise)]
    assert list(map(len, noisy)) == [10, 30] and {*noisy[1]} <= {*high_noise.training_samples.rows}
    assert (high_noise.data.y[noisy[0]] == low_noise.data.y[noisy[0]]).all()
    numbers = make_random_dataset(1, 2000, 0)
    added = make_problem(numbers, noise=0.5).data.y - numbers.y
    assert added.std() == pytest.approx(0.5 * numbers.y.std(), rel=0.05)


def test_error_curve_shows_overfitting_and_effect_of_pruning():
    problem = make_problem(dtlearn.load("iris"), method="cart", prune="cost-complexity", test_share=0.4, noise=0.2)
    steps = list(training.generate_steps(problem))
    points = compute_error_curve(problem, steps)
    assert [p.step_index for p in points[1:]] == [n for n, step in enumerate(steps) if step.kind in ("split", "prune")]
    assert all(point.leaf_count == steps[point.step_index].tree.n_leaves for point in points)
    grown = [point for point in points if not point.is_pruning][-1]
    assert grown.training < points[-1].training and grown.test > points[-1].test
    assert points[-1].test == validation.score_tree(problem, steps[-1].tree, "hold-out").error
    assert {points[0], grown, points[-1]} < {*compute_error_curve(problem, steps, max_points=3)} < {*points}


def test_tree_differences_are_matched_by_name():
    data = dtlearn.load("play-tennis")
    tree = fit_tree(data)
    flipped = replace_cells(data, data.target_name, 1 - data.y)

    def find_values(other):
        return [(difference.path, difference.kind) for difference in find_tree_differences(tree, other)]

    assert find_values(fit_tree(replace(data, columns=data.columns[::-1]))) == []
    assert find_values(fit_tree(data, max_depth=1)) == [((0,), "leaf"), ((2,), "leaf")]
    assert find_values(fit_tree(data, method="cart")) == [((), "test")]
    assert [kind for _, kind in find_values(fit_tree(flipped))] == ["prediction"] * 5
    assert find_values(training.fit_model(build_pruning_problem(tree, Options()))) == []

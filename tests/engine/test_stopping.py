"""Boundary values of every stopping rule, and invalid option combinations."""

import numpy as np
import pytest
from scipy.stats import chi2

import dtlearn
from dtlearn.engine import training
from dtlearn.engine.statistics.significance import compute_critical_value, compute_p_value
from dtlearn.model.dataset import Dataset
from dtlearn.model.errors import UserError
from dtlearn.model.node_array import StopReason
from dtlearn.model.split_tests import MultiwayTest
from tests.engine.samples import collect_steps, fit_tree, make_problem, make_random_dataset


@pytest.mark.parametrize(
    ("option", "stops_at", "splits_at", "reason"),
    [
        ("max_depth", 0, 1, StopReason.MAX_DEPTH),
        ("min_rows", 7.5, 7, StopReason.TOO_FEW_ROWS),  # Humidity gives 7 and 7
        ("min_score", 0.247, 0.246, StopReason.LOW_SCORE),
        ("purity", 5 / 14, 0.357, StopReason.NEARLY_PURE),
        ("lopsided", 0.29, 0.28, StopReason.LOPSIDED),  # (9 − 5)²/14 has p = 0.285
        ("significance", 0.16, 0.17, StopReason.NOT_SIGNIFICANT),  # Outlook has p = 0.1698
    ],
)
def test_stopping_rule_triggers_exactly_at_limit(option, stops_at, splits_at, reason):
    data = dtlearn.load("play-tennis")
    assert fit_tree(data, **{option: stops_at}).root.stop == reason
    assert collect_steps(data, **{option: stops_at})[-2].stop == reason
    assert not fit_tree(data, **{option: splits_at}).root.is_leaf


def test_min_rows_must_hold_in_two_branches():
    data = Dataset.from_arrays([["p"]] * 5 + [["q"], ["r"]], list("aaaaabb"))
    assert fit_tree(data, min_rows=2).root.stop == StopReason.BRANCHES_TOO_SMALL
    data = Dataset.from_arrays([["p"]] * 4 + [["q"], ["q"], ["r"]], list("aaaabbb"))
    assert [child.weight for child in fit_tree(data, min_rows=2).root.children] == [4, 2, 1]


def test_regression_limits_use_target_units():
    data = dtlearn.load("golf-hours")
    assert [fit_tree(data, measure="sd", min_score=limit).root.is_leaf for limit in (1.66, 1.67)] == [False, True]
    overcast = 3.4911 / 9.3211  # of the root's deviation
    trees = [fit_tree(data, purity=overcast + change) for change in (-0.001, 0.001)]
    leaves = [[c.condition.format_label() for c in tree.root.children if c.is_leaf] for tree in trees]
    assert leaves == [[], ["Overcast"]]


def test_every_leaf_has_stop_reason_and_empty_leaf_uses_parent_prediction():
    tree = fit_tree(make_random_dataset(2, missing=0.1))
    leaves = [node for node, _ in tree.root.iterate_preorder() if node.is_leaf]
    assert {StopReason.EMPTY, StopReason.PURE} <= {leaf.stop for leaf in leaves} and all(leaf.stop for leaf in leaves)
    assert all(leaf.prediction == leaf.parent.prediction for leaf in leaves if leaf.stop == StopReason.EMPTY)


def test_balance_gives_each_class_the_same_weight():
    assert fit_tree(dtlearn.load("play-tennis"), balance=True).root.statistics == pytest.approx([7, 7])


def test_overrides_force_test_or_leaf():
    data = dtlearn.load("play-tennis")
    overrides = {(): MultiwayTest(3, data.attributes[3]), (0,): None}
    tree = list(training.generate_steps(make_problem(data), overrides))[-1].tree
    assert (tree.root.test.question, tree.at((0,)).stop, tree.at((1,)).is_leaf) == (
        "Wind",
        StopReason.BY_HAND,
        False,
    )


@pytest.mark.parametrize("freedom", [1, 2, 3, 10, 101, 2000])
def test_chi_square_distribution_equals_scipys(freedom):
    for level in (1e-6, 0.05, 0.9):
        assert compute_critical_value(level, freedom) == pytest.approx(chi2.isf(level, freedom), rel=1e-8)
        assert compute_p_value(chi2.isf(level, freedom), freedom) == pytest.approx(level, rel=1e-8)


@pytest.mark.parametrize(
    ("name", "options", "expected_hint"),
    [
        ("golf-hours", {"measure": "gini"}, "variance, sd"),
        ("golf-hours", {"balance": True}, "purity"),
        ("golf-hours", {"prune": "mdl"}, "cost-complexity"),
        ("golf-hours", {"prune": "min-points"}, "cost-complexity"),
        ("golf-hours", {"bound": "quinlan"}, "squared error"),
        ("play-tennis", {"measure": "twoing", "nominal_test": "each-value"}, "subsets"),
        ("play-tennis", {"prune": "reduced-error", "prune_share": 0.01}, "pessimistic"),
        ("play-tennis", {"pre_prune": True, "prune_share": 1}, "pessimistic"),
        ("play-tennis", {"test_share": 1}, "neither empty"),
        ("play-tennis", {"prefer": "Outlok", "max_depth": 0}, "Outlook"),
        ("play-tennis", {"confidence": 25}, "0 to 1"),
    ],
)
def test_invalid_option_error_includes_hint(name, options, expected_hint):
    with pytest.raises(UserError, match=expected_hint):
        make_problem(dtlearn.load(name), **options)


@pytest.mark.parametrize("prune", ["none", "pessimistic", "confidence", "cost-complexity", "mdl", "min-points"])
@pytest.mark.parametrize(
    ("X", "y"), [([[1]], ["a"]), ([[np.nan], [np.nan]], ["a", "b"]), (np.zeros((2, 0)), ["a", "b"])]
)
def test_uninformative_dataset_gives_single_leaf(X, y, prune):
    data = Dataset.from_arrays(X, y)
    assert fit_tree(data, prune=prune).n_nodes == collect_steps(data, prune=prune)[-1].tree.n_nodes == 1

"""Edge-case data sets that other libraries handle incorrectly."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pytest

import dtlearn
from dtlearn.engine import training
from dtlearn.engine.config.options import Options
from dtlearn.engine.problem_setup import build_pruning_problem
from dtlearn.engine.registry import METHODS, PRUNERS
from dtlearn.engine.thresholds import compute_midpoints
from dtlearn.model.dataset import Dataset
from dtlearn.model.node_array import StopReason
from dtlearn.model.steps.growing import SelectSplitStep
from tests.engine.samples import assert_same_tree, collect_steps, fit_tree

ID3_AND_CART = pytest.mark.parametrize("method", ["id3", "cart"])
UNIVARIATE_METHODS = [method for method in METHODS if method != "msmt"]


def load_case(name, **read_options):
    return dtlearn.load(Path(__file__).with_name("data") / f"{name}.csv", **read_options)


def predicts_all_rows(tree, data):
    return (tree.predict_encoded(data.x) == data.y).all()


def get_first_search_result(data, **options):
    return next(step.contest for step in collect_steps(data, **options) if isinstance(step, SelectSplitStep))


@pytest.mark.parametrize("method", UNIVARIATE_METHODS)
def test_displayed_threshold_partitions_rows_like_the_tree(method):
    data = load_case("rounded-threshold")
    tree = fit_tree(data, method=method)
    assert tree.n_leaves == 2 and predicts_all_rows(tree, data)
    assert 0.00013 <= float(tree.root.test.question.split()[-1]) < 0.00014


@ID3_AND_CART
def test_a_value_on_the_threshold_goes_left(method):
    tree = dtlearn.fit(load_case("value-on-threshold"), method=method)
    assert (tree.root.test.threshold, tree.predict([[0.65]]).tolist()) == (0.65, ["shallow"])


@ID3_AND_CART
def test_adjacent_floats_are_separated(method):
    data = load_case("midpoint-collapse")
    tree = fit_tree(data, method=method)
    assert tree.root.test.threshold == 0.3 and predicts_all_rows(tree, data)
    assert fit_tree(data, method="c4.5").root.test.threshold == 0.3


def test_midpoints_lie_between_any_two_floats():
    rng = np.random.default_rng(0)
    low = np.append(rng.normal(size=2000) * 10.0 ** rng.integers(-320, 307, 2000), [0, -5e-324, -1.7e308])
    for high in (np.nextafter(low, np.inf), np.nextafter(np.abs(low), np.inf)):
        middle = compute_midpoints(low, high)
        assert ((low <= middle) & (middle < high)).all()


def test_identifier_is_selected_only_if_included():
    for read_options, name, gain in [({"ignore": "ticket"}, "queue", 0.350), ({"use": "ticket"}, "ticket", 1)]:
        best_candidate = get_first_search_result(load_case("id-column", **read_options)).best_candidate
        assert (best_candidate.test.question, round(best_candidate.score, 3)) == (name, gain)


@ID3_AND_CART
def test_unseen_value_predicts_majority_class(method):
    assert dtlearn.fit(load_case("unseen-category"), method=method).predict([["peat"]]).tolist() == ["yes"]


def test_tie_selects_first_column_and_is_reported():
    search_result = get_first_search_result(load_case("tied-splits"))
    assert [
        candidate.test.attribute.name for candidate in (search_result.best_candidate, *search_result.tied_candidates)
    ] == [
        "width",
        "height",
    ]


def test_large_target_offset_loses_no_precision():
    tree = fit_tree(load_case("huge-target-offset", task="regression"))
    assert tree.root.statistics[2] == 0.234375 and 5 <= tree.root.test.threshold < 6
    assert [leaf.prediction for leaf in tree.root.children] == [1e10, 1e10 + 1]


def test_both_children_may_predict_the_same_class():
    data = load_case("same-class-children")
    tree = fit_tree(data, method="cart", max_depth=1)
    assert tree.root.test.threshold == 5.5
    assert [child.statistics.tolist() for child in tree.root.children] == [[5, 0], [3, 2]]
    assert fit_tree(data, method="cart", max_depth=1, collapse=True).n_leaves == 1


@pytest.mark.parametrize("method", [method for method in UNIVARIATE_METHODS if method != "iti"])
def test_missingness_alone_is_not_a_split(method):
    """Except in ITI, where a missing value fails a test like any other value."""
    tree = fit_tree(load_case("missing-as-split"), method=method)
    assert tree.n_leaves == 1 and tree.root.stop and tree.target.format_value(tree.root.prediction) == "yes"


@pytest.mark.parametrize("method", UNIVARIATE_METHODS)
def test_default_limits_do_not_stop_small_dataset(method):
    data = load_case("small-data-root-only")
    tree = fit_tree(data, method=method)
    assert tree.root.test.attribute.name == "rain" and predicts_all_rows(tree, data)


@ID3_AND_CART
def test_xor_is_learned_but_not_by_c45(method):
    data = load_case("xor-zero-gain")
    assert [candidate.score for candidate in get_first_search_result(data, method=method).candidates] == [0, 0]
    assert fit_tree(data, method=method).n_leaves == 4 and predicts_all_rows(fit_tree(data, method=method), data)
    assert fit_tree(data, method="c4.5").root.stop == StopReason.NO_GAIN


@pytest.mark.parametrize("method", METHODS)
def test_contradictory_rows_leave_a_tied_leaf_with_the_first_class(method):
    root = fit_tree(load_case("contradictory-rows"), method=method).root
    assert (root.statistics.tolist(), root.prediction, root.stop) == ([2, 2], 0, StopReason.NOTHING_DIVIDES)


@pytest.fixture(scope="module")
def deep_tree():
    """Runs of eight rows, so that pruning has reason to keep the depth."""
    data = Dataset.from_arrays(np.arange(9600)[:, None], np.arange(9600) // 8 % 2)
    return data, fit_tree(data, method="cart")


def test_a_deep_tree_is_grown_used_and_copied(deep_tree):
    data, tree = deep_tree
    assert (tree.n_leaves, tree.depth) == (1200, 1199) and predicts_all_rows(tree, data)
    assert pickle.loads(pickle.dumps(copy.deepcopy(tree))).depth == 1199


@pytest.mark.parametrize("prune", list(PRUNERS)[1:])
def test_a_deep_tree_is_pruned(deep_tree, prune):
    data, tree = deep_tree
    problem = build_pruning_problem(tree, Options(prune=prune, alpha=1e-6), data)
    pruned = training.fit_model(problem)
    assert pruned.depth == (0 if prune == "mdl" else 1199)
    if prune in ("pessimistic", "cost-complexity"):
        assert_same_tree(list(training.generate_steps(problem))[-1].tree, pruned)

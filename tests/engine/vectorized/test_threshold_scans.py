"""Compare the fast paths (proxy measures, scans, excluded columns, prediction) with the general ones."""

import numpy as np
import pytest

from dtlearn.engine.measures import MEASURES
from dtlearn.engine.splitting import choose_best_attribute
from dtlearn.engine.vectorized import batch_search
from dtlearn.engine.vectorized.batch import Batch
from dtlearn.engine.vectorized.batch_search import SplitSearch
from dtlearn.engine.vectorized.column_index import get_column_index
from dtlearn.engine.vectorized.level_builder import grow_by_levels
from dtlearn.engine.vectorized.proxy_measures import get_proxy_measure
from dtlearn.model.dataset import Dataset
from dtlearn.model.split_tests import MISSING, UNSEEN
from tests.engine.samples import assert_same_tree, fit_tree, make_problem, make_random_dataset

TARGETS = [("gini", 2), ("gini", 3), ("gini", 12), ("gain", 2), ("gain", 3), ("gain", 6), ("variance", 0)]
TABLES = {
    "complete": ({}, {}),
    "weighted": ({"weighted": True}, {}),
    "missing": ({"missing": 0.1}, {}),
    "min rows": ({}, {"min_rows": 4}),
    "whole gain": ({"missing": 0.3, "weighted": True}, {"known_share": False}),
}
parametrize_targets = pytest.mark.parametrize(("measure", "class_count"), TARGETS)


@pytest.fixture(autouse=True)
def force_both_scans(monkeypatch):
    """As in a large table, columns with few values are counted."""
    monkeypatch.setattr("dtlearn.engine.vectorized.column_index.MIN_COUNTED_SIZE", 0)


def disable_proxy_measures(monkeypatch):
    monkeypatch.setattr("dtlearn.engine.vectorized.bin_splits.get_proxy_measure", lambda *_: None)
    monkeypatch.setattr(batch_search, "get_proxy_measure", lambda *_: None)


@parametrize_targets
@pytest.mark.parametrize("branch_count", [2, 4])
def test_proxy_measure_matches_formula(measure, class_count, branch_count):
    rng = np.random.default_rng(0)
    shape = (class_count or 6, branch_count, 500)
    weights = rng.random(shape) * 10 * (rng.random(shape) < 0.6)
    weights[0, 0] += 1
    y = rng.normal(size=shape)
    branches = weights if class_count else np.array([(weights * y**power).sum(axis=0) for power in range(3)])
    scores = get_proxy_measure(MEASURES[measure], class_count).score_splits(branches, weights.sum(axis=0))
    assert scores == pytest.approx(MEASURES[measure].formula(branches), abs=1e-13)


@parametrize_targets
@pytest.mark.parametrize("variant", TABLES)
def test_scans_build_same_tree_as_formulas(measure, class_count, variant, monkeypatch):
    table, options = TABLES[variant]
    data = make_random_dataset(class_count, 700, class_count, **table)
    monkeypatch.setattr("dtlearn.engine.vectorized.batch.BLOCK_SIZE", 1_000)
    scanned = fit_tree(data, method="cart", measure=measure, **options)
    disable_proxy_measures(monkeypatch)
    assert_same_tree(scanned, fit_tree(data, method="cart", measure=measure, **options))


@parametrize_targets
@pytest.mark.parametrize("variant", TABLES)
def test_scans_give_same_scores_as_plain_search(measure, class_count, variant):
    table, options = TABLES[variant]
    problem = make_problem(make_random_dataset(1, 300, class_count, **table), measure=measure, **options)
    samples, statistics = problem.training_samples, problem.initial_tree.root.statistics
    scanned = SplitSearch(problem, Batch.from_node(get_column_index(problem), samples, statistics))
    candidates = choose_best_attribute(problem, samples)[0].candidates
    scale = 1 if class_count else statistics[-1]
    assert scanned.score[:, 0] == pytest.approx([candidate.score / scale for candidate in candidates], abs=1e-12)
    assert scanned.rejection[:, 0].tolist() == [candidate.rejection for candidate in candidates]


@pytest.mark.parametrize(("measure", "class_count"), TARGETS[::2] + TARGETS[-1:])
@pytest.mark.parametrize("missing", [0, 0.1])
def test_excluded_columns_are_ignored(measure, class_count, missing, monkeypatch):
    problem = make_problem(make_random_dataset(2, 400, class_count, missing), method="cart", measure=measure)

    def build_tree():
        rng = np.random.default_rng(0)
        return grow_by_levels(problem, lambda batch: rng.random((6, batch.node_count)) < 0.5)

    without_first = grow_by_levels(problem, lambda batch: np.indices((6, batch.node_count))[0] < 3)
    assert without_first.nodes["column"][without_first.internal_nodes].min() == 3
    scanned = build_tree()
    disable_proxy_measures(monkeypatch)
    assert_same_tree(scanned, build_tree())


@pytest.mark.parametrize("method", ["cart", "c4.5"])
@pytest.mark.parametrize("class_count", [0, 3])
def test_level_can_be_built_in_chunks(method, class_count, monkeypatch):
    data = make_random_dataset(4, 800, class_count, missing=0.05)
    unchunked = fit_tree(data, method=method, max_depth=9)
    monkeypatch.setattr("dtlearn.engine.vectorized.batch.MAX_BATCH_SAMPLES", 60)
    assert_same_tree(unchunked, fit_tree(data, method=method, max_depth=9))


@pytest.mark.parametrize("class_count", [0, 2, 4])
def test_fit_accepts_weights_of_any_magnitude(class_count):
    data = make_random_dataset(0, 200, class_count)
    weights = 10 ** np.random.default_rng(0).uniform(-9, 9, 200)
    assert fit_tree(Dataset("", data.columns, "y", weights=weights), method="cart").n_leaves > 10


def predict_by_traversal(tree, x, row):
    """Return the predicted value of `row`, traversing one node at a time."""
    answer, stack = 0, [(tree.root, 1.0)]
    while stack:
        node, fraction = stack.pop()
        branch = node.test.route_rows(x, np.array([row]))[0] if node.test else UNSEEN
        if branch == UNSEEN:
            answer += fraction * tree.node_values[node.index]
        elif branch == MISSING:
            stack += [(child, fraction * child.weight / node.weight) for child in node.children if child.weight]
        else:
            stack.append((node.children[branch], fraction))
    return answer


@pytest.mark.parametrize("missing", [0, 0.2])
@pytest.mark.parametrize("lay_out", [np.ascontiguousarray, np.asfortranarray, lambda x: x[:, ::2]])
def test_vectorized_prediction_equals_traversal(missing, lay_out, monkeypatch):
    monkeypatch.setattr("dtlearn.model.tree.TRAVERSAL_BLOCK_ROWS", 50)
    tree, x = (
        fit_tree(make_random_dataset(3, 400), method="cart"),
        lay_out(make_random_dataset(3, 120, missing=missing).x),
    )
    expected = np.array([predict_by_traversal(tree, x, row) for row in range(x.shape[1])])
    assert tree.predict_values(x) == pytest.approx(expected)
    assert tree.predict_encoded(x).tolist() == tree.select_predictions(expected).tolist()


def test_a_table_of_numbers_is_copied_once():
    table = np.arange(12.0).reshape(4, 3)
    data = Dataset.from_arrays(table, list("abab"))
    assert np.shares_memory(data.x, data.columns[0].encoded) and not np.shares_memory(data.x, table)
    assert data.encode_attributes(data.attributes[::-1]).tolist() == table.T[::-1].tolist()
    assert data.encode_attributes(data.attributes[:2]).tolist() == table.T[:2].tolist()

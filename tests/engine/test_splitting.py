"""The batched search against an exhaustive one, and against scikit-learn."""

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from dtlearn.engine import training
from dtlearn.engine.measures import MEASURES
from dtlearn.engine.scoring import score_test
from dtlearn.engine.splitting import choose_best_attribute
from dtlearn.engine.threshold_curve import build_threshold_curve
from dtlearn.model.dataset import Dataset
from dtlearn.model.steps.growing import SelectSplitStep
from tests.engine import brute_force
from tests.engine.samples import fit_tree, make_problem, make_random_dataset

COMBINATIONS = [
    (name, kind)
    for name, measure in MEASURES.items()
    for kind in ("each-value", "one-value", "subsets")
    if not (measure.two_branches_only and kind == "each-value")
]
TABLES = {
    "complete": ({"class_count": 2}, {}),
    "missing": ({"missing": 0.15, "weighted": True}, {}),
    "limited": ({"missing": 0.1, "class_count": 4}, {"min_rows": 4, "known_share": False}),
}


def get_column_rows(problem, samples, column):
    cells = (problem.data.x[column, samples.rows], problem.data.y[samples.rows], samples.weights)
    return list(zip(*(part.tolist() for part in cells), strict=True))


@pytest.mark.parametrize("variant", TABLES)
@pytest.mark.parametrize(("measure", "kind"), COMBINATIONS)
def test_search_equals_brute_force(measure, kind, variant):
    table, options = TABLES[variant]
    table = table | ({"class_count": 0} if MEASURES[measure].power else {})
    data = make_random_dataset(COMBINATIONS.index((measure, kind)), row_count=45, **table)
    problem = make_problem(data, measure=measure, nominal_test=kind, max_depth=3, **options)
    limits = options.get("min_rows", 1), options.get("known_share", True)
    search_results = [step for step in training.generate_steps(problem) if isinstance(step, SelectSplitStep)]
    assert len(search_results) > 1
    for step in search_results:
        best = {}
        for column, candidate in enumerate(step.contest.candidates):
            test_kind = "threshold" if data.attributes[column].is_numeric else kind
            expected = brute_force.find_best_test(
                get_column_rows(problem, step.samples, column), test_kind, measure, *limits
            )
            assert (candidate.test is None) == (expected is None)
            if expected:
                best[column] = expected[0]
                assert candidate.score == pytest.approx(expected[0], abs=1e-7)
                assert score_test(problem, candidate.test, step.samples).score == pytest.approx(expected[0], abs=1e-7)
                assert getattr(candidate.test, "threshold", None) == pytest.approx(expected[1])
        assert step.contest.best_candidate.column == next(c for c in best if best[c] >= max(best.values()) - 1e-9)


@pytest.mark.parametrize(("measure", "class_count"), [("gini", 3), ("gain", 2), ("variance", 0), ("sd", 0)])
def test_curve_scores_every_threshold(measure, class_count):
    problem = make_problem(make_random_dataset(1, class_count=class_count, missing=0.1), measure=measure)
    for column in np.flatnonzero([attribute.is_numeric for attribute in problem.data.attributes]):
        rows = get_column_rows(problem, problem.training_samples, column)
        known = [row for row in rows if row[0] == row[0]]
        thresholds, parts = zip(*brute_force.generate_partitions(known, "threshold"), strict=True)
        scores = [brute_force.compute_score(measure, part, len(rows) - len(known), True) for part in parts]
        curve = build_threshold_curve(problem, problem.training_samples, column)
        assert curve.thresholds == pytest.approx(thresholds)
        assert curve.scores == pytest.approx(scores, abs=1e-7)


def test_high_cardinality_heuristic_finds_separable_grouping():
    values = np.arange(200) % 40
    data = Dataset.from_arrays([[f"v{value:02}"] for value in values], np.minimum(values % 4, 2))
    test = fit_tree(data, method="cart").root.test
    assert {code % 4 for code in test.left} == {0, 1} and {code % 4 for code in test.right} == {2, 3}


def test_preferred_attribute_only_breaks_ties():
    data = Dataset.from_arrays([[0, 0, 0], [0, 0, 1], [1, 1, 1], [1, 1, 1]], list("aabb"), names=list("pqr"))
    assert [fit_tree(data, prefer=name).root.test.attribute.name for name in "qr"] == ["q", "p"]
    problem = make_problem(data, prefer="q")
    assert [
        alternative.column
        for alternative in choose_best_attribute(problem, problem.training_samples)[0].tied_candidates
    ] == [0]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
def test_cart_equals_scikit_learn(criterion, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(300, 5)).astype(np.float32).astype(float)  # scikit-learn works in float32
    y = X[:, 0] * X[:, 1] + X[:, 2] + rng.normal(size=300)
    weights = rng.integers(1000, 3000, 300)  # unequal, to avoid ties; integers, or it splits pure nodes
    if criterion != "squared_error":
        y = np.digitize(y, [-1, 1])
    model = DecisionTreeRegressor if criterion == "squared_error" else DecisionTreeClassifier
    reference = model(criterion=criterion, random_state=0).fit(X, y, weights).tree_
    data = Dataset.from_arrays(X, y, weights=weights)
    actual = fit_tree(data, method="cart", measure="gain" if criterion == "entropy" else None)

    assert actual.n_nodes == reference.node_count
    stack = [(actual.root, 0, np.arange(300))]
    while stack:
        node, index, rows = stack.pop()
        assert node.weight == pytest.approx(reference.weighted_n_node_samples[index])
        assert actual.node_values[node.index] == pytest.approx(reference.value[index, 0])
        if test := node.test:
            left = X[rows, test.column] <= test.threshold
            reference_left = X[rows, reference.feature[index]] <= reference.threshold[index]
            children = [reference.children_left[index], reference.children_right[index]]
            if test.column == reference.feature[index]:
                assert test.threshold == pytest.approx(reference.threshold[index])
            elif (left != reference_left).all():
                children.reverse()
            else:
                assert (left == reference_left).all()
            stack += zip(node.children, children, [rows[left], rows[~left]], strict=True)

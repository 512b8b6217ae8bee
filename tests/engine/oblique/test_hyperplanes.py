"""MSM-T and OC1, against another solver, brute force and exact arithmetic."""

import re
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from scipy.optimize import linprog

import dtlearn
from dtlearn.engine.config.options import Options
from dtlearn.engine.evaluation.importance import compute_importances
from dtlearn.engine.oblique.hill_climbing import HillClimbingSearch
from dtlearn.engine.oblique.standardization import PointSet
from dtlearn.engine.problem_setup import build_problem
from dtlearn.engine.registry import PRUNERS
from dtlearn.model.errors import UserError
from dtlearn.model.node_array import StopReason
from dtlearn.model.split_tests import HyperplaneTest, ThresholdTest

OBLIQUE_METHODS = ["msmt", "oc1"]
make_dataset = dtlearn.Dataset.from_arrays


def collect_steps_of_kind(kind, data, **options):
    return [step for step in dtlearn.steps(data, **options) if step.kind == kind]


def make_separable_data(seed, row_count=300, column_count=3):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(row_count, column_count))
    return x, (x @ (rng.uniform(0.5, 1, column_count) * rng.choice([-1, 1], column_count)) > 0.2) * 1


def make_noisy_data(seed, row_count=60):
    x, y = make_separable_data(seed, row_count)
    return x.round(2), np.where(np.arange(row_count) % 6, y, 1 - y)


def get_node_statistics(tree):
    return [node.statistics.tolist() for node, _ in tree.root.iterate_preorder()]


def test_lp_optimum_on_wisconsin():
    data = dtlearn.load("breast-cancer-wisconsin")
    complete = ~np.isnan(data.x).any(axis=0)
    [root] = collect_steps_of_kind(
        "program", make_dataset(data.x.T[complete], data.y[complete].astype(int)), method="msmt", max_depth=1
    )
    assert (len(root.samples), round(root.optimum, 6)) == (683, 0.122854)


def test_wisconsin_needs_few_hyperplanes():
    data = dtlearn.load("breast-cancer-wisconsin")
    one, whole, default, strict = (
        dtlearn.evaluate(data, method="msmt", **options)
        for options in ({"max_depth": 1}, {}, {"confidence": 0.25}, {"confidence": 0.01})
    )
    assert one.accuracy > 0.96 and strict.accuracy > 0.95 and 0.92 < whole.accuracy < one.accuracy
    assert strict.mean_tests < 4 < 0.6 * whole.mean_tests < default.mean_tests


@pytest.mark.parametrize("seed", range(6))
def test_optimum_matches_published_linear_program(seed):
    x, y = make_noisy_data(seed)
    weights = np.random.default_rng(seed).choice([1, 2, 0.5], len(y)) if seed % 2 else np.ones(len(y))
    [root] = collect_steps_of_kind("program", make_dataset(x, y, weights=weights), method="msmt", max_depth=1)
    signs = np.where(y == 0, 1, -1)
    costs = weights / np.array([weights[y == own].sum() for own in y])
    constraints = -np.column_stack([signs[:, None] * x, -signs, np.eye(len(y))])
    bounds = [(None, None)] * 4 + [(0, None)] * len(y)
    assert root.optimum == pytest.approx(linprog([0] * 4 + [*costs], constraints, -(signs**2), bounds=bounds).fun)
    manual = 1 - signs * (root.plane.attribute.compute_values(x.T) - root.plane.threshold)
    assert root.violations == pytest.approx(manual.clip(0), abs=0.005)


@pytest.mark.parametrize(("seed", "column_count"), [(0, 2), (1, 2), (2, 3), (3, 3), (4, 5)])
def test_separable_data_needs_few_hyperplanes(seed, column_count):
    data = make_dataset(*make_separable_data(seed, column_count=column_count))
    msmt, oc1, cart = (dtlearn.fit(data, method=method) for method in ("msmt", "oc1", "cart"))
    assert msmt.n_leaves == 2 and (msmt.predict(data) == data.y).all()
    assert oc1.n_leaves <= cart.n_leaves / 4


@pytest.mark.parametrize("wrong", [0, 40])
def test_simplex_and_interior_point_solvers_agree(wrong, monkeypatch):
    x, y = make_separable_data(5, 2000)
    y[:wrong] = 1 - y[:wrong]
    [by_simplex] = collect_steps_of_kind("program", make_dataset(x, y), method="msmt", max_depth=1)
    monkeypatch.setattr("dtlearn.engine.oblique.msmt.MAX_SIMPLEX_POINTS", 0)
    [by_interior_point] = collect_steps_of_kind("program", make_dataset(x, y), method="msmt", max_depth=1)
    assert by_interior_point.plane == by_simplex.plane and (by_interior_point.optimum > 0) == bool(wrong)


def test_null_solution_falls_back_to_one_attribute():
    data = make_dataset([[0, 0], [0, 1], [1, 0], [1, 1]], list("abba"))
    root = collect_steps_of_kind("program", data, method="msmt")[0]
    assert (root.plane, root.optimum) == (None, 2)
    tree = dtlearn.fit(data, method="msmt")
    assert isinstance(tree.root.test, ThresholdTest) and "".join(tree.predict(data)) == "abba"


def test_classes_are_grouped_with_nearer_of_two_farthest_classes():
    data = make_dataset([[0], [1], [2], [3], [8], [9], [10], [11]], list("ccaaddbb"))
    assert collect_steps_of_kind("sets", data, method="msmt")[0].in_a.tolist() == [False] * 4 + [True] * 4


@pytest.mark.parametrize("method", OBLIQUE_METHODS)
@pytest.mark.parametrize("name", ["moons", "hepatitis", "penguins"])
def test_printed_hyperplane_partitions_rows_like_the_tree(name, method):
    data = dtlearn.load(name)

    def parse_number(word, row):
        attribute, _, value = word.strip("[]").partition(" = ")
        column = data.get_column(attribute)
        known = sorted(column.encoded[~np.isnan(column.encoded)])
        imputed_value = max(sorted(set(known)), key=known.count) if value else known[(len(known) - 1) // 2]
        text = column.attribute.format_value(imputed_value if np.isnan(column.encoded[row]) else column.encoded[row])
        return text == value if value else Fraction(text)

    planes = [
        s for s in collect_steps_of_kind("split", data, method=method) if isinstance(s.chosen.test, HyperplaneTest)
    ]
    for step in planes:
        left, theta = step.chosen.test.question.replace("−", "-").split(" ≤ ")
        terms = [term.rpartition("·") for term in re.sub(r"^-| - ", " + -1·", left).split(" + ") if term]
        terms = [(np.prod([Fraction(f) for f in (w or "1").split("·")]), word) for w, _, word in terms]
        sums = [sum(w * parse_number(word, row) for w, word in terms) for row in step.samples.rows]
        assert [total > Fraction(theta) for total in sums] == step.chosen.test.route_rows(
            data.x, step.samples.rows
        ).tolist()
    assert planes


@pytest.mark.parametrize("method", OBLIQUE_METHODS)
def test_tree_is_invariant_to_scale_and_offset(method):
    x, y = make_noisy_data(1)
    expected = get_node_statistics(dtlearn.fit(make_dataset(x, y), method=method))
    for moved in (x * [1e-9, 1, 1e12], x * 100 + [1e6, -5, 0], x * [1e100, 1e-100, 1]):
        assert get_node_statistics(dtlearn.fit(make_dataset(moved, y), method=method)) == expected


@pytest.mark.parametrize("seed", range(4))
def test_line_search_finds_optimal_step(seed):
    x, y = make_noisy_data(seed, 30)
    problem = build_problem(make_dataset(x, y), Options(method="oc1", measure="error"))
    points = PointSet.from_samples(problem, problem.training_samples)
    search = HillClimbingSearch(problem, points, problem.training_samples, np.random.default_rng(seed))
    plane, direction = search.sample_plane(), search.sample_direction()

    def count_errors(t):
        above = (plane + t * direction) @ points.z > 0
        return sum(min(np.bincount(side, minlength=2)) for side in (y[above], y[~above]))

    crossings = np.sort(-(plane @ points.z) / (direction @ points.z))
    distance, score = search.search_line(plane, direction)
    assert count_errors(distance) == min(count_errors((a + b) / 2) for a, b in pairwise(crossings))
    assert score == pytest.approx((min(np.bincount(y)) - count_errors(distance)) / len(y))


@pytest.mark.parametrize(("name", "measure"), [("moons", None), ("iris", "gain-ratio"), ("auto-mpg", "sd")])
def test_oc1_accepts_only_improving_hyperplanes(name, measure):
    run = list(dtlearn.steps(dtlearn.load(name), method="oc1", measure=measure, max_depth=3))
    perturbations = [step for step in run if step.kind == "swing"]
    assert all(step.after.score > step.before.score for step in perturbations if step.before)
    assert all(s.after.score == pytest.approx(s.alternative.score) for s in perturbations if s.move.value == "start")
    evaluated = [(step, following) for step, following in pairwise(run) if step.kind == "plane" and step.best]
    for step, split in evaluated:
        assert step.best.score == pytest.approx(max(s.after.score for s in perturbations if s.path == step.path))
        assert isinstance(split.chosen.test, HyperplaneTest) == (step.best.score > step.alternative.score + 1e-9)
    assert evaluated and perturbations


@pytest.mark.parametrize("name", ["iris", "auto-mpg"])
def test_perturbation_step_changes_only_its_own_weight(name):
    def get_weights(candidate):
        return {(term.name, term.weight) for term in candidate.test.attribute.terms}

    perturbations = collect_steps_of_kind("swing", dtlearn.load(name), method="oc1", max_depth=2)
    single = [step for step in perturbations if step.move.value in ("perturb", "shift")]
    for step in single:
        changed = {name for name, _ in get_weights(step.before) ^ get_weights(step.after)}
        assert changed <= ({step.term.name} if step.term else set())
    assert single


@pytest.mark.parametrize("is_numeric", [False, True])
def test_only_two_searches_use_all_rows_at_large_node(monkeypatch, is_numeric):
    sizes, original_method = [], HillClimbingSearch.find_local_optimum
    monkeypatch.setattr(
        HillClimbingSearch,
        "find_local_optimum",
        lambda self, *args: sizes.append(len(self.y)) or original_method(self, *args),
    )
    x, y = make_separable_data(1, 6000)
    noisy_y = np.where(np.arange(6000) % 10, y, 1 - y)
    data = make_dataset(x, noisy_y * 1.0 if is_numeric else noisy_y)
    *_, done = dtlearn.steps(data, method="oc1", max_depth=1, min_rows=1500)
    assert sizes == [6000, *[2500] * 10, 6000]
    assert ((done.tree.predict(x) > 0.5) == y).mean() > 0.99


def test_oc1_respects_seed_restarts_and_jumps():
    data = make_dataset(*make_noisy_data(3))
    first, repeated, other = (str(dtlearn.fit(data, method="oc1", seed=seed)) for seed in (1, 1, 2))
    assert first == repeated != other
    assert collect_steps_of_kind("plane", data, method="oc1", restarts=3)[0].climb_count == 4
    moves = [{s.move.value for s in collect_steps_of_kind("swing", data, method="oc1", jumps=n)} for n in (0, 20)]
    assert moves[1] - moves[0] >= {"jump"}


@pytest.mark.parametrize("method", OBLIQUE_METHODS)
@pytest.mark.parametrize("prune", PRUNERS)
def test_pruning_steps_end_with_fitted_tree(method, prune):
    data, options = (
        make_dataset(*make_noisy_data(2)),
        {"method": method, "prune": prune, "restarts": 1, "alpha_folds": 3},
    )
    *_, last = dtlearn.steps(data, **options)
    assert str(last.tree) == str(dtlearn.fit(data, **options))
    assert (last.tree.n_leaves < dtlearn.fit(data, method=method, restarts=1).n_leaves) == (prune != "none")


def test_alpha_is_validated_on_oblique_trees():
    [step] = collect_steps_of_kind("alphas", dtlearn.load("diagonal"), method="msmt", prune="cost-complexity")
    assert step.sequence.errors[0] <= 0.02  # axis-parallel trees have about 10% error


@pytest.mark.parametrize("method", OBLIQUE_METHODS)
def test_stopping_limits_apply_to_hyperplanes(method):
    data = make_dataset(*make_noisy_data(4))
    tree = dtlearn.fit(data, method=method, min_rows=12)
    assert tree.n_leaves > 1 and tree.weights[tree.reachable_nodes].min() >= 12
    assert dtlearn.fit(data, method=method, significance=1e-30).root.stop == StopReason.NOT_SIGNIFICANT
    tolerant = dtlearn.fit(data, method=method, purity=0.3)
    assert 1 < tolerant.n_leaves < dtlearn.fit(data, method=method).n_leaves


def test_a_plane_may_pass_a_min_score_that_no_attribute_does():
    data = dtlearn.load("diagonal")
    assert [dtlearn.fit(data, method="oc1", min_score=minimum).n_leaves for minimum in (0.2, 0.3)] == [2, 1]


def test_hyperplane_importance_is_divided_among_its_attributes():
    assert compute_importances(dtlearn.fit(dtlearn.load("diagonal"), method="msmt")) == pytest.approx(
        [0.5, 0.5], abs=0.05
    )


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("auto-mpg", {"method": "msmt"}, "MSM-T separates classes"),
        ("iris", {"method": "msmt", "measure": "gini"}, '"measure" has no meaning'),
        ("iris", {"method": "msmt", "min_score": 0.1}, '"min score" has no meaning'),
        ("iris", {"method": "oc1", "nominal_test": "each-value"}, "no meaning for oc1"),
        ("iris", {"method": "oc1", "thresholds": "value"}, "midpoint"),
    ],
)
def test_invalid_options_are_rejected(name, options, message):
    with pytest.raises(UserError, match=message):
        dtlearn.fit(dtlearn.load(name), **options)


def test_identifier_column_is_rejected():
    with pytest.raises(UserError, match='Ignore "name", which has 900 values'):
        dtlearn.fit(make_dataset([[f"n{n}"] for n in range(900)], ["a", "b"] * 450, names=["name"]), method="msmt")

"""Compare ensembles with scikit-learn, and with directly computed votes, codes and errors."""

import doctest
import json
from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from sklearn.ensemble import BaggingClassifier, BaggingRegressor

import dtlearn
from dtlearn.cli.main import main
from dtlearn.engine import training
from dtlearn.engine.config.options import Options
from dtlearn.engine.ensembles.output_codes import build_code_matrix, compute_min_distance
from dtlearn.engine.problem_setup import build_problem
from dtlearn.model.predictor import Predictor
from dtlearn.model.steps.base import RejectionReason
from dtlearn.model.steps.growing import SelectSplitStep
from dtlearn.view.presenter import describe_step, format_calculation
from dtlearn.view.pseudocode import build_pseudocode, get_pseudocode_index


def split_train_test(name):
    data = dtlearn.load(name)
    X, is_test = data.x.T, np.random.default_rng(0).random(len(data)) < 0.4
    train = dtlearn.Dataset.from_arrays(X[~is_test], data.y[~is_test], data.task)
    return train, X[is_test], data.y[is_test]


def get_oob_rows(data, number, **options):
    """Return the out-of-bag rows of tree `number`."""
    return np.setdiff1d(np.arange(len(data)), next(dtlearn.steps(data, member=number, **options)).samples.rows)


@pytest.mark.parametrize("ensemble", ["bagging", "forest", "ecoc"])
def test_thirty_trees_on_digits_match_scikit_learns_bagging(ensemble):
    train, X, y = split_train_test("digits")
    reference = BaggingClassifier(n_estimators=30, random_state=0).fit(train.x.T, train.y).score(X, y)
    actual = dtlearn.fit(train, ensemble=ensemble, trees=30)
    assert (actual.predict_encoded(X.T) == y).mean() >= reference - 0.02


@pytest.mark.parametrize("ensemble", ["bagging", "forest"])
def test_regression_matches_scikit_learns_bagging(ensemble):
    train, X, y = split_train_test("auto-mpg")
    reference = BaggingRegressor(n_estimators=25, random_state=0).fit(train.x.T, train.y).predict(X)
    actual = dtlearn.fit(train, ensemble=ensemble)
    assert np.allclose(actual.predict(X), np.mean([tree.predict(X) for tree in actual.trees], axis=0))
    assert np.sqrt(np.mean((actual.predict(X) - y) ** 2)) < 1.1 * np.sqrt(np.mean((reference - y) ** 2))


def test_the_vote_and_the_out_of_bag_error():
    data, options = dtlearn.load("moons"), {"ensemble": "bagging", "trees": 6}
    ensemble = dtlearn.fit(data, **options)
    predicted = [tree.predict_encoded(data.x) for tree in ensemble.trees]
    unseen = [get_oob_rows(data, n, **options) for n in range(1, 7)]

    def get_majority_class(votes):
        return max(sorted(set(votes)), key=Counter(votes).get)

    assert ensemble.predict_encoded(data.x).tolist() == [
        get_majority_class(votes) for votes in zip(*predicted, strict=True)
    ]
    ensemble_votes = {
        row: [s[row] for s, rows in zip(predicted, unseen, strict=True) if row in rows] for row in range(120)
    }
    misclassified = [get_majority_class(votes) != data.y[row] for row, votes in ensemble_votes.items() if votes]
    assert dtlearn.out_of_bag_error(data, **options) == pytest.approx(np.mean(misclassified))
    assert all(tree.root.weight == 120 for tree in ensemble.trees)
    assert np.mean([len(rows) for rows in unseen]) / 120 == pytest.approx(np.exp(-1), abs=0.04)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("hepatitis", {"ensemble": "forest"}),
        ("penguins", {"ensemble": "forest", "method": "c4.5"}),
        ("auto-mpg", {"ensemble": "forest", "max_depth": 4}),
        ("iris", {"ensemble": "ecoc", "prune": "reduced-error"}),
        ("play-tennis", {"ensemble": "bagging", "method": "iti"}),
        ("diagonal", {"ensemble": "bagging", "method": "msmt"}),
    ],
)
def test_stepping_through_a_member_ends_at_that_tree(name, options):
    data = dtlearn.load(name)
    *_, done = dtlearn.steps(data, trees=3, member=2, **options)
    assert str(done.tree) == str(dtlearn.fit(data, trees=3, **options).trees[1])


def test_forest_samples_attributes_uniformly_at_each_node():
    data, draws = dtlearn.load("iris"), []
    for number in range(1, 61):
        run = dtlearn.steps(data, ensemble="forest", trees=60, member=number, max_depth=2)
        search_results = [step.contest for step in run if isinstance(step, SelectSplitStep)]
        draws.append(
            [
                tuple(c.column for c in one.candidates if c.rejection != RejectionReason.NOT_DRAWN)
                for one in search_results
            ]
        )
    assert {nodes[0] for nodes in draws} == set(combinations(range(4), 2))
    assert sum(nodes[0] != nodes[1] for nodes in draws) > 40


@pytest.mark.parametrize(
    ("class_count", "bit_count", "min_distance"), [(5, 15, 8), (10, 4, 1), (10, 15, 6), (10, 30, 14), (4, 6, 3)]
)
def test_codewords_have_large_hamming_distance_and_distinct_columns(class_count, bit_count, min_distance):
    code = build_code_matrix(class_count, bit_count, seed=1)
    assert min_distance <= compute_min_distance(code) == min((a != b).sum() for a, b in combinations(code, 2))
    groups = {frozenset(np.flatnonzero(column == column[0])) for column in code.T}
    assert len(groups) == bit_count and max(map(len, groups)) < class_count


@pytest.mark.parametrize(("test_fraction", "words"), [(0.2, "wrong, but"), (0, "on purpose")])
def test_a_wrong_bit_is_corrected_on_digits(test_fraction, words):
    problem = build_problem(dtlearn.load("digits"), Options(ensemble="ecoc", test_share=test_fraction))
    *_, vote, _ = training.generate_steps(problem)
    x, y = problem.data.x[:, [vote.row]], int(problem.data.y[vote.row])
    bits = [bool(tree.predict_encoded(x)[0]) ^ (n in vote.flipped_bits) for n, tree in enumerate(vote.ensemble.trees)]
    distances = (vote.ensemble.code != bits).sum(axis=1)
    assert distances.argmin() == y and distances[y] > 0
    assert words in describe_step(problem, vote)
    assert f"to class {y} = {distances[y]} " in format_calculation(problem, vote)[0].text


def test_bias_and_variance_add_up_to_the_error_of_trees_grown_to_that_depth():
    data, options = dtlearn.load("noisy-sine"), {"ensemble": "bias-variance", "trees": 25}
    parts = dtlearn.bias_variance(data, **options)
    predicted = [tree.predict(data) for tree in dtlearn.fit(data, max_depth=2, **options).trees]
    unseen = [get_oob_rows(data, n, **options) for n in range(1, 26)]
    requested = [np.array([s[r] for s, rows in zip(predicted, unseen, strict=True) if r in rows]) for r in range(80)]
    assert parts.error[2] == pytest.approx(
        np.mean([np.mean((a - y) ** 2) for a, y in zip(requested, data.y, strict=True)])
    )
    assert parts.variance[2] == pytest.approx(np.mean([a.var() for a in requested]))
    assert parts.bias[0] > 3 * parts.bias[-1] and parts.variance[-1] > parts.variance[0]
    assert parts.bias[-1] == pytest.approx(0.2**2, rel=0.15)  # only the noise that made the data is left


def test_best_depth_is_first_with_minimum_error():
    problem = build_problem(dtlearn.load("noisy-sine"), Options(ensemble="bias-variance"))
    predicted = [describe_step(problem, step) for step in training.generate_steps(problem)]
    assert "lowest here" in predicted[3] and "stays at 0.040" in predicted[4] and "overfit" in predicted[4]


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("penguins", "forest"),
        ("golf-hours", "bagging"),
        ("contact-lenses", "ecoc"),
        ("auto-mpg", "bias-variance"),
    ],
)
def test_ensemble_descriptions_serialization_and_cli(name, kind, tmp_path, capsys):
    problem, path = build_problem(dtlearn.load(name), Options(ensemble=kind, trees=5)), str(tmp_path / "e.json")
    *run, done = training.generate_steps(problem)
    for step in run:
        assert (
            describe_step(problem, step)
            and format_calculation(problem, step)
            and build_pseudocode(problem)[get_pseudocode_index(problem, step)]
        )

    def capture_output(*words):
        assert main(words) == 0
        return capsys.readouterr().out

    flags = "--ensemble", kind, "--trees", "5"
    assert json.loads(capture_output("fit", name, *flags, "-o", path, "--json"))["leaves"] == done.ensemble.n_leaves
    assert np.array_equal(
        dtlearn.load_tree(path).predict_values(problem.data.x), done.ensemble.predict_values(problem.data.x)
    )
    assert capture_output("rules", path, "--member", "2") == capture_output("rules", name, *flags, "--member", "2")
    assert json.loads(capture_output("steps", name, *flags, "--json").splitlines()[-1])["kind"] == "done"
    assert json.loads(capture_output("evaluate", name, *flags, "--folds", "2", "--json"))["rows"] == len(problem.data)
    written = [line.split(",")[-3] for line in capture_output("predict", path, name).splitlines()[1:]]
    assert list(map(problem.data.target.parse_value, written)) == pytest.approx(
        done.ensemble.predict_encoded(problem.data.x)
    )
    for rejected in (["rules", path], ["prune", path, "--prune", "pessimistic"]):
        assert main(rejected) == 2 and "--member" in capsys.readouterr().err


def test_invalid_code_matrix_is_rejected(tmp_path):
    path = tmp_path / "e.json"
    dtlearn.fit(dtlearn.load("iris"), ensemble="ecoc").save(path)
    path.write_text(path.read_text().replace('"111"', '"11"'))
    with pytest.raises(dtlearn.UserError, match="a bit for each tree"):
        dtlearn.load_tree(path)


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("play-tennis", {"ensemble": "ecoc"}, "3 or more classes"),
        ("auto-mpg", {"ensemble": "ecoc"}, "is numeric"),
        ("digits", {"ensemble": "ecoc", "trees": 3}, "4 bits or more"),
        ("iris", {"ensemble": "bias-variance"}, "numeric target"),
        ("iris", {"ensemble": "forest", "method": "oc1"}, "Use bagging"),
        ("iris", {"ensemble": "bagging", "member": 26}, "1 to 25"),
        ("iris", {"ensemble": "bagging", "simplify": True}, "one tree"),
        ("iris", {"ensemble": "bagging", "attributes_drawn": 2}, "Only a forest"),
        ("iris", {"trees": 5}, "needs an ensemble"),
    ],
)
def test_invalid_options_are_rejected(name, options, words):
    with pytest.raises(dtlearn.UserError, match=words):
        dtlearn.fit(dtlearn.load(name), **options)


@pytest.mark.parametrize("page", ["ensembles.md", "incremental.md"])
def test_manual_examples_match_output(page):
    result = doctest.testfile(str(Path(__file__).parents[3] / "docs" / page), False, encoding="utf-8")
    assert result.attempted and not result.failed


def test_an_ensemble_is_a_predictor_and_not_a_tree():
    data = dtlearn.load("play-tennis")
    forest = dtlearn.fit(data, ensemble="forest", trees=3)
    assert isinstance(forest, Predictor) and isinstance(forest.trees[0], Predictor)
    assert not isinstance(forest, dtlearn.Tree)
    *_, done = dtlearn.steps(data, ensemble="forest", trees=3)
    assert isinstance(done.tree, dtlearn.Ensemble) and str(done.tree) == str(forest)

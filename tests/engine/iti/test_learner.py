"""ITI against a plain recursive learner, and against ID3 with the same binary tests."""

import math
import sqlite3
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

import dtlearn
from dtlearn.engine import training
from dtlearn.engine.config.options import Options
from dtlearn.engine.iti.learner import ItiLearner, find_reusable_steps, generate_iti_steps
from dtlearn.engine.iti.value_counts import ValueCounts
from dtlearn.engine.problem_setup import build_problem
from dtlearn.files.tables import editing
from dtlearn.model.dataset import Dataset
from dtlearn.model.split_tests import OneVsRestTest
from dtlearn.model.steps.iti import ChangeTestStep, InsertRowStep, RevisionStep, TransposeStep
from dtlearn.view.presenter import describe_step, format_calculation
from dtlearn.view.pseudocode import build_pseudocode, get_pseudocode_index


def make_dataset(seed, missing, row_count=24):
    """Few distinct values, so that ties and repeated rows are common."""
    rng = np.random.default_rng(seed)
    columns = [rng.integers(6, size=row_count).tolist(), rng.choice(list("pqr"), row_count).tolist()]
    columns += [rng.integers(30, size=row_count).tolist(), rng.choice(list("uv"), row_count).tolist()]
    rows = [[None if rng.random() < missing else cell for cell in row] for row in zip(*columns, strict=True)]
    return Dataset.from_arrays(rows, rng.choice(list("abc"), row_count))


def get_structure(node):
    if (test := node.test) is None:
        return node.statistics.round(9).tolist()
    return (
        test.column,
        test.code if isinstance(test, OneVsRestTest) else test.threshold,
        *map(get_structure, node.children),
    )


def build_reference_tree(data, rows, depth):
    """Information gain over every binary test, where a missing value fails."""

    def entropy(subset):
        return -sum(n * math.log2(n / len(subset)) for n in Counter(data.y[subset]).values())

    best = None
    for column, x in enumerate(data.x if depth and len(set(data.y[rows])) > 1 else ()):
        values, is_numeric = sorted({x[r] for r in rows if x[r] == x[r]}), data.attributes[column].is_numeric
        for value in [(a + b) / 2 for a, b in pairwise(values)] if is_numeric else values:
            yes = [r for r in rows if (x[r] <= value if is_numeric else x[r] == value)]
            no = [r for r in rows if r not in yes]
            if no and (best is None or entropy(yes) + entropy(no) < best[0] - 1e-9):
                best = entropy(yes) + entropy(no), column, value, yes, no
    if best is None:
        return [float((data.y[rows] == code).sum()) for code in range(len(data.target.labels))]
    return *best[1:3], *(build_reference_tree(data, side, depth - 1) for side in best[3:])


@pytest.mark.parametrize("seed", range(24))
def test_incremental_tree_equals_batch_tree_after_each_row_in_any_order(seed):
    data, depth = make_dataset(seed, missing=0.2 * (seed % 2)), 3 if seed % 3 == 0 else None
    problem = build_problem(data, Options(method="iti", max_depth=depth))
    iti, samples = ItiLearner(problem), data.select_samples()[np.random.default_rng(seed).permutation(len(data))]
    for n in range(1, len(samples) + 1):
        last = iti.add_sample(samples[:n])[-1]
        assert get_structure(iti.tree.root) == build_reference_tree(data, samples.rows[:n].tolist(), depth or 99)
        assert get_structure(last.tree.root) == get_structure(iti.tree.root)
    assert str(dtlearn.Tree.from_model(iti.tree)) == str(dtlearn.Tree.from_model(training.fit_model(problem)))


@pytest.mark.parametrize("measure", ["gain-ratio", "gini", "error", "twoing", "chi-square", "ks"])
@pytest.mark.parametrize("limits", [{}, {"min_rows": 3}, {"min_score": 0.1, "prefer": "3"}, {"balance": True}])
def test_iti_matches_id3_with_same_tests(measure, limits):
    data = make_dataset(len(measure), missing=0)
    *_, done = dtlearn.steps(data, method="iti", measure=measure, shuffle=True, **limits)
    assert str(done.tree) == str(dtlearn.fit(data, nominal_test="one-value", measure=measure, **limits))


def test_reported_row_reads_match_actual_reads(monkeypatch):
    read, counted = [], ValueCounts.from_samples
    monkeypatch.setattr(
        ValueCounts, "from_samples", lambda problem, samples: read.append(len(samples)) or counted(problem, samples)
    )
    run = list(dtlearn.steps(dtlearn.load("moons"), method="iti", shuffle=True))
    passed = sum(len(step.path) for step in run if isinstance(step, InsertRowStep))  # nodes above the leaf
    update, tree = run[-2].update, run[-1].tree
    assert any(isinstance(step, TransposeStep) and step.lowered_test for step in run)
    assert update.total_revision_cost.rows_counted == sum(read) + passed
    assert update.refit_cost.rows_counted == tree.weights[tree.reachable_nodes].sum()
    assert update.total_revision_cost.rows_counted < update.total_refit_cost.rows_counted / 5


def test_a_transposition_keeps_every_row_in_a_leaf_whose_tests_it_meets():
    data = make_dataset(5, missing=0.2)
    for step in dtlearn.steps(data, method="iti"):
        if isinstance(step, TransposeStep):
            rows, tree = step.update.seen_samples.rows, step.tree
            ends = Counter(tree.find_terminal_nodes(data.x[:, rows])[1].tolist())
            assert ends == {n.index: n.weight for n, _ in tree.root.iterate_preorder() if n.is_leaf}
            assert tree.at(step.path).test == step.raised_test != step.before().at(step.path).test


def test_every_step_has_description_and_pseudocode_line():
    problem = build_problem(make_dataset(1, missing=0.2, row_count=40), Options(method="iti", prune="pessimistic"))
    run = list(training.generate_steps(problem))
    assert {"insert", "split", "slide", "candidates", "transpose", "leaf", "prune"} <= {s.kind for s in run}
    for step in run[:-1]:
        assert describe_step(problem, step).endswith(".")
        assert not isinstance(step, RevisionStep) or build_pseudocode(problem)[get_pseudocode_index(problem, step)]
        lines = format_calculation(problem, step)
        if isinstance(step, ChangeTestStep):
            [result] = (line.text for line in lines if line.role == "result")
            assert float(result.split()[-1]) == pytest.approx(step.contest.best_candidate.score, abs=5e-4)
            assert (
                step.previous_candidate is None
                or step.previous_candidate.score <= step.contest.best_candidate.score + 1e-9
            )


@pytest.mark.parametrize("options", [{}, {"min_rows": 3}, {"balance": True, "max_depth": 2}])
def test_reported_reason_for_test_change_is_correct(options):
    problem = build_problem(dtlearn.load("hepatitis"), Options(method="iti", **options))
    changes = [
        step
        for step in training.generate_steps(problem)
        if isinstance(step, ChangeTestStep) and step.previous_candidate
    ]
    for step in changes:
        description, new, old = describe_step(problem, step), step.contest.best_candidate, step.previous_candidate
        goes_left = old.test.route_rows(problem.data.x, step.samples.rows) == 0
        is_known = ~np.isnan(problem.data.x[old.column, step.samples.rows])
        is_small = min(goes_left.sum(), (~goes_left).sum()) < options.get("min_rows", 1)
        assert ("too few rows" in description) == is_small
        assert "every known value" not in description or goes_left[is_known].all()
        assert not ("beats" in description or "against" in description) or new.score > old.score
        assert "the lower is chosen" not in description or new.test.threshold < old.test.threshold
    assert changes


def collect_displayed_output(problem, run):
    """Return all displayed output of a run. Node ids are renumbered by first appearance."""
    names = {}
    return [
        (
            describe_step(problem, step),
            format_calculation(problem, step),
            get_structure(step.tree.root),
            [names.setdefault(identity, len(names)) for identity in step.get_node_ids()],
            step.update.total_revision_cost,
            step.update.total_refit_cost,
        )
        for step in run
    ]


@pytest.mark.parametrize("depth", [None, 3])
@pytest.mark.parametrize(
    ("change", "shared_step_count"),
    [
        (lambda data: editing.add_row(data, {"1": "4", "2": "p", "y": "a"}), 39),
        (lambda data: editing.set_cell(data, 25, "3", "77"), 25),
        (lambda data: editing.delete_rows(data, [30]), 30),
        (lambda data: editing.add_row(data, {"y": "a new class"}), 0),
    ],
)
def test_run_resumed_after_edit_equals_fresh_run(change, shared_step_count, depth):
    data, options = make_dataset(2, missing=0.1, row_count=40), Options(method="iti", max_depth=depth)
    old, new = build_problem(data, options), build_problem(change(data), options)
    run = list(training.generate_steps(old))
    known = find_reusable_steps(old, run, new)
    assert sum(isinstance(step, InsertRowStep) for step in known) == shared_step_count
    assert collect_displayed_output(new, generate_iti_steps(ItiLearner(new), known)) == collect_displayed_output(
        new, generate_iti_steps(ItiLearner(new))
    )
    assert not find_reusable_steps(old, run, build_problem(data, Options(method="iti", measure="gini")))


def test_new_row_can_add_value_and_class():
    learner = dtlearn.incremental(dtlearn.load("play-tennis"))
    added = learner.add({"Outlook": "Snow", "Wind": "Weak", learner.data.target_name: "Ski"})
    assert str(added).startswith("Row D15 (Ski)")
    assert get_structure(learner.tree.root) == build_reference_tree(learner.data, list(range(15)), 99)
    with pytest.raises(dtlearn.UserError, match="needs a value"):
        learner.add({"Outlook": "Rain"})
    assert len(learner.data) == 15


def test_missing_value_fails_test_in_saved_tree_and_all_rule_formats(tmp_path):
    data = make_dataset(3, missing=0.25, row_count=60)
    tree = dtlearn.fit(data, method="iti")
    tree.save(tmp_path / "t.json")
    assert "or missing" in tree.rules() and dtlearn.load_tree(tmp_path / "t.json").rules() == tree.rules()

    def to_rows(subset):
        def get_value(column, cell):
            return (
                None if cell != cell else cell if column.attribute.is_numeric else column.attribute.format_value(cell)
            )

        return [
            {c.name: get_value(c, c.encoded[row].item()) for c in subset.used_columns} for row in range(len(subset))
        ]

    other, module = make_dataset(4, missing=0.3, row_count=200), {}
    exec(tree.rules("python"), module)
    assert list(map(module["predict"], to_rows(other))) == tree.predict(other).tolist()
    assert (dtlearn.load_tree(tmp_path / "t.json").predict(other) == tree.predict(other)).all()
    database = sqlite3.connect(":memory:")
    database.execute('CREATE TABLE data ("1", "2", "3", "4")')
    database.executemany("INSERT INTO data VALUES (?, ?, ?, ?)", [[*row.values()] for row in to_rows(data)])
    assert [row[-1] for row in database.execute(tree.rules("sql"))] == tree.predict(data).tolist()
    database.close()


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("noisy-sine", {}, "numeric"),
        ("iris", {"nominal_test": "subsets"}, "one value against the rest"),
        ("iris", {"pre_prune": True}, "pre prune"),
        ("iris", {"ensemble": "forest"}, "Use bagging"),
    ],
)
def test_invalid_options_are_rejected(name, options, words):
    with pytest.raises(dtlearn.UserError, match=words):
        dtlearn.fit(dtlearn.load(name), method="iti", **options)

"""Simplifying rules: each step's numbers are recounted here, row by row."""

from itertools import pairwise

import numpy as np
import pytest

import dtlearn
from dtlearn.engine.rules.extraction import build_path_rule, build_rule_list, generate_leaf_rules
from dtlearn.export.rules.formats import export_rules
from dtlearn.model.conditions import MembershipCondition
from dtlearn.model.steps.rules import DropRuleStep, RuleRemovalReason, SimplificationStep
from tests.export.samples import METHODS, make_random_dataset


def collect_simplification_steps(data, **options):
    return [step for step in dtlearn.steps(data, simplify=True, **options) if isinstance(step, SimplificationStep)]


def satisfies_conditions(data, conditions, row):
    def is_satisfied(condition):
        cell = data.get_column(condition.attribute.name).encoded[row]
        if isinstance(condition, MembershipCondition):
            return not np.isnan(cell) and (cell in condition.codes) != condition.negated
        low, high = condition.low, condition.high
        return (low.value if low else -np.inf) < cell <= (high.value if high else np.inf)

    return all(map(is_satisfied, conditions))


def compute_weighted_error(data, samples, rules):
    predicted = [
        next(r.prediction for r in rules if satisfies_conditions(data, r.premises[0], row)) for row in samples.rows
    ]
    return samples.weights[data.y[samples.rows] != predicted].sum()


def test_children_of_one_class_simplify_to_that_class():
    ages = np.arange(1, 11)
    buys = np.where(np.isin(ages, [6, 9]), "yes", "no")
    data = dtlearn.Dataset.from_arrays(ages[:, None], buys, names=["age"], target="buys")
    assert dtlearn.fit(data, measure="gini", max_depth=1).n_leaves == 2
    simplified = dtlearn.simplify(data, measure="gini", max_depth=1)
    assert str(simplified) == "ALWAYS buys = no  (10 rows, coverage 100%, accuracy 80%)"


def test_a_repeated_subtree_becomes_one_rule():
    x = np.array([[n >> bit & 1 for bit in range(4)] for n in range(16)] * 4)
    y = np.where((x[:, 0] & x[:, 1]) | (x[:, 2] & x[:, 3]), "yes", "no")
    data = dtlearn.Dataset.from_arrays(x, y, names=list("abcd"))
    run = collect_simplification_steps(data)
    premises = [{c.format_text() for c in rule.premises[0]} for rule in run[-1].rules]
    assert sorted(premises, key=sorted) == [set(), {"a > 0.5", "b > 0.5"}, {"c > 0.5", "d > 0.5"}]
    assert RuleRemovalReason.DUPLICATE in [step.reason for step in run if isinstance(step, DropRuleStep)]
    assert dtlearn.simplify(data).predict(x).tolist() == y.tolist()


@pytest.mark.parametrize("seed", range(10))
def test_step_counts_match_recomputed_counts(seed):
    data = make_random_dataset(seed, row_count=40)
    run = collect_simplification_steps(data, **METHODS[seed % 5])
    samples = run[0].samples

    def count_rows(conditions, prediction):
        rows = samples[np.array([satisfies_conditions(data, conditions, row) for row in samples.rows])]
        return pytest.approx((rows.weight, rows.weights[data.y[rows.rows] != prediction].sum()))

    for step, following in pairwise(run):
        assert step.tree.at(step.path).index == step.node
        if step.rule_index is not None:
            assert step.rules[step.rule_index] is step.rule
        if step.kind == "weigh-conditions":
            assert step.estimate[:2] == count_rows(step.rule.premises[0], step.rule.prediction)
            for condition, estimate in step.estimates_without:
                others = [other for other, _ in step.estimates_without if other is not condition]
                assert estimate[:2] == count_rows(others, step.rule.prediction)
            lowest = min(estimate.rate for _, estimate in step.estimates_without)
            assert (following.kind == "drop-condition") == (lowest <= step.estimate.rate + 1e-12)
        elif step.kind == "drop-condition":
            assert (step.rule.coverage, step.rule.errors) == count_rows(step.rule.premises[0], step.rule.prediction)
        elif step.kind == "weigh-rule":
            without = [rule for rule in step.rules if rule is not step.rule]
            saved = compute_weighted_error(data, samples, without) - compute_weighted_error(data, samples, step.rules)
            assert step.errors_without - step.errors_with == pytest.approx(saved)
            assert (following.kind == "drop-rule") == (saved <= 0)

    last = run[-1]
    by_tree, by_rules = (model.predict_encoded(data.x)[samples.rows] for model in (last.tree, last.rules))
    assert last.samples.rows.tolist() == samples.rows[by_tree != by_rules].tolist()
    assert last.tree_errors == pytest.approx(samples.weights[by_tree != data.y[samples.rows]].sum())
    assert last.rule_errors == pytest.approx(compute_weighted_error(data, samples, last.rules))
    assert sum(rule.errors for rule in last.rules) == pytest.approx(last.rule_errors)
    assert sum(rule.coverage for rule in last.rules) == pytest.approx(samples.weight)


def test_classes_are_ordered_by_false_positives_and_default_uses_uncovered_rows():
    x = [["p"]] * 21 + [["q"]] * 20 + [["r"]] * 3
    y = ["a"] * 20 + ["b"] * 21 + ["c", "c", "a"]
    steps = {step.kind: step for step in collect_simplification_steps(dtlearn.Dataset.from_arrays(x, y))}
    assert steps["order-rules"].classes == ((1, 0), (0, 1), (2, 1))
    assert steps["add-default"].rule.prediction == 0  # all are covered; a and b have 21 rows each


def test_steps_can_be_read_in_any_order():
    run = collect_simplification_steps(dtlearn.load("contact-lenses"))
    forwards = [step.rules.rules for step in run]
    assert [step.rules.rules for step in reversed(run)] == forwards[::-1]
    assert len(forwards[0]) == run[0].tree.n_leaves > len(forwards[-1])


def test_simplification_runs_after_fitting_and_only_if_enabled():
    data = dtlearn.load("play-tennis")
    plain = [step.kind for step in dtlearn.steps(data)]
    assert plain[-1] == "done"
    assert [step.kind for step in dtlearn.steps(data, simplify=True)][: len(plain) + 1] == [
        *plain,
        "list-rules",
    ]


def test_regression_is_refused():
    with pytest.raises(dtlearn.UserError, match="needs classes"):
        dtlearn.simplify(make_random_dataset(0, regression=True))


def test_an_unfinished_list_is_not_exported():
    with pytest.raises(dtlearn.UserError, match="last step"):
        export_rules(collect_simplification_steps(dtlearn.load("play-tennis"))[1].rules, "python")


@pytest.mark.parametrize("options", METHODS)
def test_unsimplified_rules_are_equivalent_to_tree(options):
    data = make_random_dataset(2)
    tree = dtlearn.fit(data, **options)
    predicted = build_rule_list(tree).predict_encoded(data.x)
    at_leaves = ~np.isnan(predicted)
    assert at_leaves.mean() > 0.8
    assert predicted[at_leaves].tolist() == tree.predict_encoded(data.x)[at_leaves].tolist()
    assert all(build_path_rule(rule.leaf) == rule for rule in generate_leaf_rules(tree))

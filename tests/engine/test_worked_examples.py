"""Textbook worked examples. The values in data/values.json were computed independently of dtlearn."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import dtlearn
from dtlearn.engine import training
from dtlearn.engine.evaluation.validation import score_tree
from dtlearn.engine.measures import entropy, gini, split_information
from dtlearn.engine.pruning import confidence_bounds
from dtlearn.engine.scoring import score_test
from dtlearn.engine.splitting import choose_best_attribute
from dtlearn.engine.threshold_curve import build_threshold_curve
from dtlearn.model.attribute import Attribute, Column
from dtlearn.model.dataset import Dataset
from dtlearn.model.split_tests import OneVsRestTest, ThresholdTest
from dtlearn.model.steps.growing import SelectSplitStep
from dtlearn.model.steps.pruning import CompareCostsStep, PruneSubtreeStep, RouteValidationStep
from tests.engine.samples import collect_steps, fit_tree, format_compact_tree, make_problem

DATA_DIRECTORY = Path(__file__).with_name("data")
BOOKS = json.loads((DATA_DIRECTORY / "values.json").read_text(encoding="utf-8"))


def get_expected_values(book):
    return {entry["name"]: entry["exact"] for entry in BOOKS[book]["values"]}


def assert_textbook_values(book, actual, excluded=()):
    """Assert that `actual` matches every value of `book` that is not in `excluded`."""
    expected = {name: value for name, value in get_expected_values(book).items() if name not in excluded}
    assert {name: actual[name] for name in expected} == {
        name: value if isinstance(value, str) else pytest.approx(value, abs=5.1e-7) for name, value in expected.items()
    }


def get_root_candidates(data, **options):
    problem = make_problem(data, **options)
    return {c.test.attribute.name: c for c in choose_best_attribute(problem, problem.training_samples)[0].candidates}


def compute_scores(prefix, data, **options):
    return {prefix + name: candidate.score for name, candidate in get_root_candidates(data, **options).items()}


def compute_branch_scores(data, value, **options):
    """At the root's branch with this value, or at the root."""
    steps = [step for step in collect_steps(data, **options) if isinstance(step, SelectSplitStep)]
    if value:
        steps = [step for step in steps[1:] if step.tree.at(step.path).condition.format_label() == value]
    return {c.test.attribute.name: c.score for c in steps[0].contest.candidates if c.test}


def compute_weighted_impurity(data, test, measure):
    problem = make_problem(data, measure=measure)
    return (
        problem.config.measure.impurity(problem.initial_tree.root.statistics)
        - score_test(problem, test, problem.training_samples).score
    )


def make_one_vs_rest_test(data, name, label):
    attribute = data.get_column(name).attribute
    return OneVsRestTest(data.attributes.index(attribute), attribute, attribute.labels.index(label))


def test_mitchell_example_values():
    data, with_day = dtlearn.load("play-tennis"), dtlearn.load("play-tennis", use="Day")
    found = compute_scores("gain ", data) | compute_scores("gain ratio ", with_day, measure="gain-ratio")
    found |= {f"Sunny gain {name}": gain for name, gain in compute_branch_scores(data, "Sunny").items()}
    found |= {
        "entropy": entropy(fit_tree(data).root.statistics),
        "gain Day (ID column)": get_root_candidates(with_day)["Day"].score,
    }
    assert_textbook_values("mitchell", found)
    tree = "Outlook(Sunny:Humidity(High:No, Normal:Yes), Overcast:Yes, Rain:Wind(Strong:No, Weak:Yes))"
    assert format_compact_tree(fit_tree(data).root) == tree
    assert fit_tree(with_day, measure="gain-ratio").root.test.question == "Day"


def test_russell_and_norvig_example_values():
    data = dtlearn.load("restaurant")
    assert_textbook_values(
        "aima",
        compute_scores("gain ", data) | {"gains at Pat=Full": compute_branch_scores(data, "Full")},
        excluded=["book tree"],
    )
    # The book says Yes where no row goes and the parent is tied; No is the table's first class.
    assert format_compact_tree(fit_tree(data).root) == get_expected_values("aima")["book tree"].replace(
        ",Yes", ", Yes"
    ).replace("Yes [empty, parent tied 2-2]", data.target.labels[0])


def test_han_example_values():
    data = dtlearn.load("buys-computer")
    root = fit_tree(data).root.statistics
    found = compute_scores("gain ", data) | compute_scores("gain ratio ", data, measure="gain-ratio")
    found |= compute_scores("Gini reduction ", data, method="cart") | {"Gini": gini(root)}
    found["Info_age"] = entropy(root) - found["gain age"]
    found["SplitInfo income"] = split_information(get_root_candidates(data)["income"].branch_statistics.sum(axis=1))
    for name in get_expected_values("han"):
        if "[" in name:
            attribute = name.split()[1]
            other = next(label for label in data.get_column(attribute).attribute.labels if repr(label) not in name)
            found[name] = compute_weighted_impurity(data, make_one_vs_rest_test(data, attribute, other), "gini")
    assert_textbook_values("han", found)


def test_tan_example_values():
    data = dtlearn.load("loan-default")
    problem, root = make_problem(data, method="cart"), gini(fit_tree(data).root.statistics)
    curve, each_value = (
        build_threshold_curve(problem, problem.training_samples, 2),
        get_root_candidates(data, measure="gini"),
    )
    found = {f"Gini income<={t}": root - s for t, s in zip(curve.thresholds, curve.scores, strict=True)}
    found["Gini HomeOwner"] = root - each_value["HomeOwner"].score
    found["Gini Marital multiway"] = root - each_value["MaritalStatus"].score
    found["Gini Married vs rest"] = compute_weighted_impurity(
        data, make_one_vs_rest_test(data, "MaritalStatus", "Married"), "gini"
    )
    assert_textbook_values("tan", found | {"Gini root": root})
    outcome = choose_best_attribute(problem, problem.training_samples)[0]
    assert (outcome.best_candidate.column, [alternative.test.threshold for alternative in outcome.tied_candidates]) == (
        1,
        [97.5],
    )
    assert fit_tree(data, method="hunt").root.test.attribute.name == "HomeOwner"


def test_witten_weather_example_values():
    data = dtlearn.load("weather-numeric")
    ratios, found = make_problem(data, measure="gain-ratio"), {}
    for threshold in (70.5, 71.5):
        found[f"info temperature<{threshold}"] = compute_weighted_impurity(
            data, ThresholdTest(1, data.attributes[1], threshold), "gain"
        )
    for name in ("temperature", "humidity"):
        best = get_root_candidates(data)[name]
        found[f"best gain {name}<={best.test.threshold}"] = best.score
        found[f"gain ratio {name}<={best.test.threshold}"] = score_test(
            ratios, best.test, ratios.training_samples
        ).score
    sunny = (data.attributes[0].labels.index("sunny"),)
    assert_textbook_values(
        "witten_weather", found | {"Sunny humidity midpoint": fit_tree(data).at(sunny).test.threshold}
    )
    assert fit_tree(data, method="c4.5").at(sunny).test.threshold == 75


def test_golf_example_values():
    data = dtlearn.load("golf-hours")
    found = compute_scores("SDR ", data, measure="sd") | {"SD": np.sqrt(fit_tree(data).root.statistics[2])}
    found["SD after Outlook"] = found["SD"] - found["SDR Outlook"]
    assert_textbook_values("golf", found, excluded=["SDR Outlook with sample SD"])


def get_pruning_comparison(example, majorities, bound):
    """The one decision on a table with the counts of the book's subtree."""
    X, y = [], []
    leaves = [
        row
        for row in csv.DictReader((DATA_DIRECTORY / "pruning-leaves.csv").read_text().splitlines())
        if row["example"] == example
    ]
    for leaf, majority in zip(leaves[:-1], majorities, strict=True):
        n, error_count = int(leaf["N"]), int(leaf["E"])
        X += [[leaf["branch"]]] * n
        y += [majority] * (n - error_count) + [1 - majority] * error_count
    steps = collect_steps(Dataset.from_arrays(X, y), bound=bound)
    return next(step for step in steps if isinstance(step, CompareCostsStep)), steps[-1].tree.n_leaves == 1


def compute_upper_bound(formula, errors, n):
    return confidence_bounds.BOUND_FORMULAS[formula](np.array(errors), np.array(n), 0.25)


def test_quinlans_pruning_example():
    (textbook_result, quinlan_prunes), (reference, witten_prunes) = (
        get_pruning_comparison("quinlan_education", (0, 0, 1), b) for b in ("quinlan", "witten")
    )
    found = {f"U(0,{n})": compute_upper_bound("quinlan", 0, n) for n in (6, 9, 1)}
    names = {"C4.5 code": "quinlan", "exact binomial": "exact", "Weka": "j48", "Witten formula": "witten"}
    found |= {f"U(1,16) {name}": compute_upper_bound(formula, 1, 16) for name, formula in names.items()}
    for prefix, step in [("", textbook_result), ("Witten formula: ", reference)]:
        found |= {f"{prefix}subtree errors": step.keep, f"{prefix}leaf errors": step.replace}
    assert_textbook_values("quinlan_c45_pruning", found)
    assert quinlan_prunes and not witten_prunes


def test_witten_and_franks_pruning_example():
    step, prunes = get_pruning_comparison("witten_health_plan", (0, 0, 0), "witten")
    found = {f"Weka J48 formula ({e},{n})": compute_upper_bound("j48", e, n) for e, n in [(2, 6), (1, 2), (5, 14)]}
    found |= {f"e({e},{n})": compute_upper_bound("witten", e, n) for e, n in [(2, 6), (1, 2)]}
    assert_textbook_values(
        "witten_labor_pruning", found | {"combined": step.keep / 14, "parent e(5,14)": step.replace / 14}
    )
    assert prunes


def test_zhou_example_values():
    data, yes_first = dtlearn.load("watermelon"), Attribute("good", ("yes", "no"))
    target = Column(yes_first, data.get_column("good").encode_as(yes_first))
    data = replace(data, columns=(*data.columns[:-1], target))
    problem = make_problem(data, prune="reduced-error", prefer="navel", keep_ties=True)
    steps = list(training.generate_steps(problem))
    grown = next(step.tree for step in steps if isinstance(step, RouteValidationStep))
    in_column_order = next(
        step.tree for step in collect_steps(data, prune="reduced-error") if isinstance(step, RouteValidationStep)
    )

    def compute_accuracy(tree):
        return 100 * score_tree(problem, tree, "pruning").accuracy

    found = compute_scores("gain ", data) | {
        "entropy": entropy(fit_tree(data).root.statistics),
        "training root gains": compute_branch_scores(data, None, prune="reduced-error"),
        "unpruned tree (ties: navel, then column order; class ties: yes)": format_compact_tree(grown.root),
        "unpruned accuracy %": compute_accuracy(grown),
        "root-only accuracy %": compute_accuracy(problem.initial_tree),
        "pre-pruned stump accuracy %": compute_accuracy(fit_tree(data, pre_prune=True, prefer="navel")),
        "post-pruned tree": format_compact_tree(steps[-1].tree.root),
        "unpruned accuracy % with plain column-order ties": compute_accuracy(in_column_order),
    }
    # The book visits the deepest nodes first, and dtlearn goes in postorder: each gains or loses the same.
    paths = {
        "6 (texture)": (1, 1, 1),
        "5 (color)": (1, 1),
        "2 (color)": (0,),
        "3 (root)": (1,),
        "1 (navel)": (),
    }
    compared, level = {step.path: step for step in steps if isinstance(step, CompareCostsStep)}, compute_accuracy(grown)
    for name, path in paths.items():
        found[f"accuracy % if node {name} pruned"] = level + 100 * (compared[path].keep - compared[path].replace) / 7
        level = max(level, found[f"accuracy % if node {name} pruned"])
    assert_textbook_values("zhou", found)
    assert [
        round(compute_accuracy(step.tree), 1)
        for step in steps
        if isinstance(step, RouteValidationStep | PruneSubtreeStep)
    ] == [
        42.9,
        57.1,
        71.4,
    ]

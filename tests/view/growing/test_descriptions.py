import itertools

import numpy as np
import pytest

import dtlearn
from dtlearn.engine import training
from dtlearn.engine.config.options import Options
from dtlearn.engine.problem_setup import build_problem
from dtlearn.files.builtin import load_catalogue
from dtlearn.model.split_tests import MultiwayTest
from dtlearn.model.steps.pruning import PruningStep
from dtlearn.view.presenter import describe_step, format_calculation


def make_dataset(rows, targets):
    return dtlearn.Dataset.from_arrays(rows, list(targets), names=list("pqr"[: len(rows[0])]))


def describe_steps(data, kind, overrides=None, **options):
    """Return the description and calculation of each step of `kind`."""
    problem = build_problem(dtlearn.load(data) if isinstance(data, str) else data, Options(**options))
    steps = (step for step in training.generate_steps(problem, overrides or {}) if step.kind == kind)
    return [
        "\n".join([describe_step(problem, s), *(line.text for line in format_calculation(problem, s))]) for s in steps
    ]


XOR = make_dataset([[0, 0], [0, 1], [1, 0], [1, 1]] * 2, "abba" * 2)
SEQUENTIAL_ROWS = [[n] for n in range(200)]
NOMINAL_ROWS = [[f"v{n % 15}"] for n in range(90)]


@pytest.mark.parametrize("name", load_catalogue())
def test_descriptions_are_short(name):
    data = dtlearn.load(name)
    for method in ("id3", "hunt", "c4.5", "cart"):
        problem = build_problem(data, Options(method=method))
        for step in itertools.islice(training.generate_steps(problem), 80):
            text = describe_step(problem, step)
            assert isinstance(step, PruningStep) or (len(text) <= 135 and text.endswith(".")), text


@pytest.mark.parametrize(
    ("data", "kind", "options", "expected"),
    [
        (
            "play-tennis",
            "arrive",
            {},
            "predict PlayTennis from 4 attributes. The training set has 14 rows: 9 Yes and 5 No",
        ),
        (
            "play-tennis",
            "candidates",
            {},
            "Outlook: it has the highest information gain, 0.247 of the node's 0.940 bits",
        ),
        ("play-tennis", "done", {}, "with 5 leaves, has a training accuracy of 100% (14 of 14 rows)"),
        ("iris", "candidates", {}, "A tie at 0.918 between petal length and petal width: we choose the first column"),
        ("iris", "candidates", {"prefer": "petal width"}, "the preferred one, petal width."),
        ("iris", "arrive", {"test_share": 0.2, "noise": 0.1}, "120 rows (30 more held out, 10% noise)"),
        ("iris", "split", {}, "a numeric one can be reused"),
        ("iris", "split", {"method": "c4.5"}, "a value of the data, not a midpoint"),
        ("digits", "try", {"max_depth": 1}, "attributes, we show the best 3"),
        (
            "loan-default",
            "candidates",
            {"method": "hunt"},
            "first attribute that divides the rows, HomeOwner",
        ),
        ("hepatitis", "split", {"max_depth": 1, "method": "c4.5"}, "in the proportions 130/150 and 20/150"),
        ("weather-numeric", "try", {"method": "c4.5"}, "no more than its MDL penalty"),
        ("restaurant", "leaf", {}, "predicts its parent's majority class: No (a tie, so the first class)"),
        (
            "golf-hours",
            "leaf",
            {"max_depth": 0},
            "depth of 0 is reached, so the leaf predicts the mean, 39.786",
        ),
        ("play-tennis", "leaf", {"purity": 0.4}, "35.7% are misclassified, and 40% is tolerated"),
        ("play-tennis", "leaf", {"lopsided": 0.3}, "χ² is 1.143, and level 0.3 needs 1.074"),
        ("play-tennis", "leaf", {"significance": 0.05}, "χ² is 3.547, and level 0.05 needs 5.991"),
        ("play-tennis", "leaf", {"min_score": 0.3}, "0.247, does not exceed the minimum of 0.3"),
        ("play-tennis", "leaf", {"min_rows": 8}, "below the minimum leaf size of 8"),
        (XOR, "candidates", {}, "Every test scores 0"),
        (XOR, "leaf", {"method": "c4.5", "thresholds": "midpoint"}, "MDL penalty; a and b tie"),
        (make_dataset([[1]] * 4, "abab"), "leaf", {}, "No attribute separates these 4 rows; a and b tie"),
        (make_dataset([[1], [2], [3]], "aba"), "try", {}, "2 thresholds tie, and the lowest, ≤ 1.5,"),
        (make_dataset(SEQUENTIAL_ROWS[:10], "aaaaababaa"), "leaf", {"max_depth": 1}, "as its sibling does"),
        (
            make_dataset(SEQUENTIAL_ROWS, "b" * 6 + "a" * 194),
            "try",
            {"method": "c4.5"},
            "a better one leaves too few rows",
        ),
        (
            make_dataset([[0]] * 3 + [[1]] * 197, "b" * 3 + "a" * 197),
            "leaf",
            {"method": "c4.5"},
            "10 for a threshold",
        ),
        (
            make_dataset([[0]] * 3 + [[1e-6]] * 3 + [[1]] * 6, "aaabbbcccccc"),
            "leaf",
            {"method": "c4.5"},
            "as close as",
        ),
        (make_dataset(NOMINAL_ROWS, np.arange(90) % 3), "try", {"method": "cart"}, "a heuristic finds"),
    ],
)
def test_deciding_step_states_the_reason(data, kind, options, expected):
    sentences = [text.partition("\n")[0] for text in describe_steps(data, kind, **options)]
    assert any(expected in text for text in sentences), sentences


def test_gain_guard_is_mentioned_when_it_changes_selection():
    rows = [["x" if n < 4 else "y", "abcd"[n // 10]] for n in range(40)]
    targets = "AAAAAAAABB" + "AAAAAAABBB" + "AAABBBBBBB" + "AABBBBBBBB"
    assert (
        "p has a higher gain ratio but below-average gain"
        in describe_steps(make_dataset(rows, targets), "candidates", method="c4.5")[0]
    )


def test_rank_names_the_first_tied_attribute():
    sentences = [text.partition("\n")[0] for text in describe_steps("weather-numeric", "try", test_share=0.3)]
    assert sentences[2].endswith("the same as outlook.") and sentences[3].endswith("less than outlook.")


def test_numeric_class_labels_are_named_with_the_target():
    data = dtlearn.Dataset.from_arrays([[1], [2], [3]], ["0", "0", "1"], names=["p"])
    assert f"2 with {data.target_name} = 0 and 1 with {data.target_name} = 1." in describe_steps(data, "arrive")[0]


def test_inactive_rules_are_not_mentioned():
    assert "a better one" not in "".join(describe_steps("iris", "try", method="c4.5", max_depth=1))
    assert (
        "heuristic"
        not in "".join(describe_steps(make_dataset(NOMINAL_ROWS, np.arange(90) % 15 < 7), "try", method="cart")).lower()
    )


def test_overrides_are_attributed_to_user():
    data = dtlearn.load("play-tennis")
    overrides = {(): MultiwayTest(3, data.attributes[3]), (0,): None}
    assert describe_steps(data, "split", overrides)[0].startswith("You chose to split on Wind")
    assert describe_steps(data, "leaf", overrides)[0].startswith("You chose to stop")

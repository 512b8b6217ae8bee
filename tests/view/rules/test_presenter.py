"""Descriptions of rule simplification steps."""

import pytest

import dtlearn
from dtlearn.engine import training
from dtlearn.engine.config.options import Options
from dtlearn.engine.problem_setup import build_problem
from dtlearn.model.steps.rules import SimplificationStep
from dtlearn.view.presenter import describe_step, format_calculation
from dtlearn.view.pseudocode import build_pseudocode, get_pseudocode_index


def collect_simplification_steps(name, **options):
    problem = build_problem(dtlearn.load(name), Options(simplify=True, **options))
    return problem, [step for step in training.generate_steps(problem) if isinstance(step, SimplificationStep)]


@pytest.mark.parametrize("name", ["play-tennis", "restaurant", "contact-lenses", "iris", "hepatitis", "xor"])
def test_every_step_has_a_short_sentence_and_its_line_of_pseudocode(name):
    problem, steps = collect_simplification_steps(name, max_depth=4)
    key_words = {
        "weigh-conditions": "estimate",
        "add-default": "default",
        "simplified": "compare",
        "drop-rule": "drop",
    }
    for step in steps:
        assert 20 < len(describe_step(problem, step)) <= 135
        assert all(line.text for line in format_calculation(problem, step))
        assert key_words.get(step.kind, "") in build_pseudocode(problem)[get_pseudocode_index(problem, step)]


def test_the_estimates_are_shown_with_their_counts():
    problem, steps = collect_simplification_steps("play-tennis")
    lines = format_calculation(problem, steps[1])
    assert lines[1].text == "all conditions: 0 wrong of 3, U(0, 3) = 0.370"  # 1 − 0.25^(1/3)
    assert lines[1].role == "result"
    assert lines[2].text.startswith("without Outlook = Sunny: 3 wrong of 7")


def test_last_step_reports_where_rules_differ_from_the_tree():
    problem, steps = collect_simplification_steps("play-tennis")
    assert "agrees with the tree on every training row" in describe_step(problem, steps[-1])
    problem, steps = collect_simplification_steps("iris")
    last = steps[-1]
    assert f"differs from the tree on {len(last.samples)} of 150 rows" in describe_step(problem, last)
    assert format_calculation(problem, last)[1].text.startswith(f"row {last.samples.rows[0] + 1} is ")


def test_selection_shows_the_bits_of_play_tennis():
    problem, steps = collect_simplification_steps("play-tennis")
    encode, select = [step for step in steps if getattr(step, "class_code", None) == 0]
    # Outlook = Sunny takes log₂ 4 + log₂ 3 bits, and Humidity = High takes log₂ 4 + log₂ 2.
    assert format_calculation(problem, encode)[0].text == "rule 1 = 3.58 + 3.00 − log₂(2!) = 5.58 bits"
    assert [line.text for line in format_calculation(problem, select) if line.role != "note"] == [
        "theory = 5.58 + 5.58 − log₂(2!) = 10.17",
        "exceptions = log₂ C(5, 0) + log₂ C(9, 0) = 0.00",
        "rules 1 and 4: 0.5 × 10.17 + 0.00 = 5.08 bits",
        "no rule: 0.5 × 0.00 + 10.97 = 10.97 bits",  # C(14, 5) = 2002
    ]

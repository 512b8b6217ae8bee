"""Parse each printed calculation, and check that it evaluates to its printed result."""

import itertools
import math
import re
from decimal import Decimal

import numpy as np
import pytest

import dtlearn
from dtlearn.engine import training
from dtlearn.engine.config.options import Options
from dtlearn.engine.measures import MEASURES
from dtlearn.engine.problem_setup import build_problem
from dtlearn.engine.scoring import score_test
from dtlearn.engine.splitting import choose_best_attribute
from dtlearn.files.builtin import load_catalogue
from dtlearn.model.split_tests import MultiwayTest, ThresholdTest
from dtlearn.model.steps.growing import SelectSplitStep
from dtlearn.model.steps.pruning import PruningStep
from dtlearn.view.growing.split_calculation import describe_rejection, format_candidate_calculation, format_scores
from dtlearn.view.presenter import describe_step, format_calculation
from dtlearn.view.text.expression import (
    Alternative,
    Brackets,
    Fraction,
    Root,
    Row,
    Script,
    Symbol,
    format_plain,
    split_before,
)

EQUATION = re.compile(r".* = (?P<formula>[^=]+) (?P<sign>[=≈]) (?P<result>−?[\d.]+(e−?\d+)?)")
FORBIDDEN = re.compile(r"\bnan\b|\binf\b|[-−]0(\.0*)?(?![\d./])|\d{17}")
PYTHON_OPERATORS = {"−": "-", "·": "*", "²": "**2", "log₂": "log2", "√": "sqrt"}


def evaluate_formula(formula):
    for sign, python in PYTHON_OPERATORS.items():
        formula = formula.replace(sign, python)
    return eval(re.sub(r"\|([^|]+)\|", r"abs(\1)", formula), {"log2": math.log2, "sqrt": math.sqrt})


def format_as_typeset(part):
    """Return `part` as Python, with the grouping that a reader sees in the typeset formula."""
    match part:
        case Alternative(typeset, "·"):
            return "*"
        case Alternative(Row((Symbol(" "), argument))):  # of a logarithm
            return f"({format_as_typeset(argument)})"
        case Alternative(typeset):
            return format_as_typeset(typeset)
        case Row(parts):
            return "".join(map(format_as_typeset, parts))
        case Fraction(numerator, denominator):
            return f"(({format_as_typeset(numerator)})/({format_as_typeset(denominator)}))"
        case Script(base, None, exponent):
            return f"{format_as_typeset(base)}**({format_as_typeset(exponent)})"
        case Root(radicand):
            return f"sqrt({format_as_typeset(radicand)})"
        case Brackets(body, pair):
            return f"{'abs' * (pair == '||')}({format_as_typeset(body)})"
    return format_plain(part).replace("×", "*")


def format_typeset_side(line):
    """Return the side of the equation that precedes its result."""
    *_, side, _ = split_before(line.formula, "=≈")
    return format_as_typeset(Row(side.parts[1:]))


def check_lines(lines):
    """Check the equations in `lines`, and return their count."""
    assert [line.role for line in lines].count("result") == 1
    checked_count = 0
    for line in lines:
        assert not FORBIDDEN.search(line.text), line.text
        if (found := EQUATION.fullmatch(line.text)) and "…" not in found["formula"]:
            printed = Decimal(found["result"].replace("−", "-"))
            value = evaluate_formula(found["formula"])
            assert evaluate_formula(format_typeset_side(line)) == pytest.approx(value), line.text
            last_digits = abs(value - float(printed)) / 10.0 ** printed.as_tuple().exponent
            if found["sign"] == "=":
                assert last_digits <= 0.5 + 1e-6 + abs(value) * 1e-11, line.text
            else:
                assert last_digits >= 0.5 - 1e-6 or printed == 0, line.text
            checked_count += 1
    return checked_count


def check_run(problem, max_steps):
    checked_count = 0
    for step in itertools.islice(training.generate_steps(problem), max_steps):
        if isinstance(step, PruningStep):
            break
        assert not FORBIDDEN.search(describe_step(problem, step))
        checked_count += check_lines(format_calculation(problem, step))
        if isinstance(step, SelectSplitStep):
            for candidate, score in list(zip(step.contest.candidates, format_scores(step.contest), strict=True))[:8]:
                lines = format_candidate_calculation(problem, candidate, step.contest)
                checked_count += check_lines(lines)
                check_result(lines, candidate, score, problem)
    return checked_count


def check_result(lines, candidate, score, problem):
    """Assert that the calculation evaluates to the engine's score, besides printing it."""
    (result,) = [line for line in lines if line.role == "result"]
    if candidate.test is None:
        assert describe_rejection(candidate) in result.text
        return
    assert result.text.endswith(f" {score}") and result.brief.endswith(f"= {score}")
    if "…" not in result.text:
        size = problem.initial_tree.root.statistics[-1] ** (problem.config.measure.power / 2)
        value = evaluate_formula(EQUATION.fullmatch(result.text)["formula"])
        assert value == pytest.approx(candidate.score, rel=0.03, abs=0.006 * size), result.text


def get_root_calculation(data, column, **options):
    problem = build_problem(data, Options(**options))
    search_result, _ = choose_best_attribute(problem, problem.training_samples)
    return [
        line.text for line in format_candidate_calculation(problem, search_result.candidates[column], search_result)
    ]


@pytest.mark.parametrize("name", load_catalogue())
def test_equations_are_correct_on_builtin_data(name):
    data = dtlearn.load(name)
    for method in ("id3", "hunt", "c4.5", "cart"):
        assert check_run(build_problem(data, Options(method=method)), max_steps=25) > 0


@pytest.mark.parametrize("measure", MEASURES)
def test_equations_are_correct_on_random_data(measure):
    for seed in range(16):
        rng, task = np.random.default_rng(seed), MEASURES[measure].task
        n = int(rng.integers(6, 40))
        table = np.array([rng.choice(list("abcdefg"[: 2 + seed % 6]), n), rng.integers(-5, 6, n) / 4], object).T
        table[rng.random(table.shape) < seed % 2 * 0.2] = None
        y = rng.integers(0, 2 + seed % 4, n)
        if task == "regression":
            y = (y + rng.random(n).round(1) - 2) * [1, 1e-9, 1e12, 1e4, 1e-3][seed % 5]
        weights = rng.random(n) * 3 if seed % 3 == 0 else None
        data = dtlearn.Dataset.from_arrays(table, y, task, weights=weights)
        stops = {"significance": 0.6, "lopsided": 0.01} if seed % 5 == 0 and task == "classification" else {}
        method = ("id3", "c4.5", "cart")[seed // 2 % 3]
        options = Options(method=method, measure=measure, known_share=seed != 5, **stops)
        assert check_run(build_problem(data, options), max_steps=40) > 0


def test_outlook_calculation_matches_textbook():
    assert get_root_calculation(dtlearn.load("play-tennis"), 0)[1:] == [
        "H(Sunny) = −3/5·log₂(3/5) − 2/5·log₂(2/5) = 0.971",
        "H(Overcast) = −4/4·log₂(4/4) = 0.000",
        "H(Rain) = −2/5·log₂(2/5) − 3/5·log₂(3/5) = 0.971",
        "weighted entropy = 5/14·0.971 + 4/14·0.000 + 5/14·0.971 = 0.694",
        "gain = 0.940 − 0.694 ≈ 0.247",
    ]


def test_known_share_penalty_and_split_information_each_get_a_line():
    data = dtlearn.load("hepatitis")
    bilirubin = [attribute.name for attribute in data.attributes].index("bilirubin")
    lines = get_root_calculation(data, bilirubin, method="c4.5")
    assert "MDL penalty = log₂(26)/155 = 0.030" in lines
    assert "gain = 149/155·0.138 − 0.030 ≈ 0.102" in lines
    assert any(line.startswith("split info") and "6/155" in line for line in lines)


def test_a_large_offset_keeps_its_last_digit():
    data = dtlearn.Dataset.from_arrays([[1], [2], [3], [4]], 1e10 + np.array([0, 0, 1, 1]))
    means = [re.search(r"y − ([\d.e]+)", line)[1] for line in get_root_calculation(data, 0)[:3]]
    assert means == ["10000000000.5", "10000000000", "10000000001"]


def test_many_classes_and_branches_are_abridged():
    data = dtlearn.Dataset.from_arrays([[f"v{n % 50}"] for n in range(500)], np.arange(500) // 7 % 10)
    lines = get_root_calculation(data, 0)
    assert len(lines) <= 7 and max(map(len, lines)) <= 80


def test_scores_get_more_digits_where_three_would_hide_a_difference():
    data = dtlearn.Dataset.from_arrays([[0, 0], [0, 1], [1, 0], [1, 1]], list("abbb"), weights=[9, 5, 5.001, 9])
    problem = build_problem(data, Options())
    first, second = format_scores(choose_best_attribute(problem, problem.training_samples)[0])
    assert first != second and len(first) == len(second) > len("0.000")


def test_user_proposed_test_has_calculation():
    problem = build_problem(dtlearn.load("weather-numeric"), Options())
    outlook, _, humidity, _ = problem.data.attributes
    tests = [MultiwayTest(0, outlook), ThresholdTest(2, humidity, 82.5), ThresholdTest(2, humidity, 1000)]
    results = [
        format_candidate_calculation(problem, score_test(problem, test, problem.training_samples))[-1] for test in tests
    ]
    assert [line.brief for line in results[:2]] == ["gain = 0.247", "gain = 0.152"]
    assert "only one value" in results[2].text

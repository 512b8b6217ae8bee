"""Grades a typed impurity or score, and diagnoses a wrong answer by comparing it with common mistakes."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dtlearn.engine import measures
from dtlearn.engine.measures import split_information
from dtlearn.engine.problem import Problem
from dtlearn.model.arrays import Floats
from dtlearn.model.node_array import VARIANCE, WEIGHT
from dtlearn.model.steps.base import Candidate
from dtlearn.view.growing.measure_calculation import compute_node_impurity, get_measure_labels, pool_statistics
from dtlearn.view.growing.split_calculation import build_branch_table
from dtlearn.view.quiz.view_models import SplitQuizViewModel
from dtlearn.view.text.numbers import DECIMALS, choose_precision, format_fixed

Mistake = tuple[float, str]  # the resulting value, and the feedback for it

LOG_BASE_MISTAKES = (
    (math.log(2), "That comes from natural logarithms. Use base 2: log₂(x) = ln(x)/ln(2)."),
    (math.log10(2), "That comes from logarithms to base 10. Use base 2: log₂(x) = log(x)/log(2)."),
)
SAMPLE_VARIANCE_FEEDBACK = "That divides by n − 1. Here a variance divides by n."


class Grade(NamedTuple):
    is_correct: bool
    feedback: str


def grade_answer(quiz: SplitQuizViewModel, answer: str) -> Grade:
    """Grade `answer` against the score of the test of `quiz` or, without a test, the node's impurity."""
    if (actual := _parse_answer(answer)) is None:
        return Grade(False, "Type a number, such as 0.247 or 3/8.")
    problem, candidate = quiz.problem, quiz.candidate
    node_impurity = compute_node_impurity(problem, quiz.node.statistics)
    expected = candidate.score if candidate else node_impurity
    decimals = DECIMALS if problem.class_count else choose_precision([node_impurity])

    def matches_answer(value: float, digits: int = decimals - 1) -> bool:
        """Compare with `value`, allowing rounding error in the last digit, or one digit fewer."""
        tolerance = max(1.5 * 10.0**-decimals, 0.0005 * node_impurity)
        return abs(actual - value) <= tolerance or math.isclose(actual, round(value, digits))

    if matches_answer(expected):
        return Grade(True, f"Correct: {quiz.requested_quantity} is {format_fixed(expected, decimals)}.")
    mistakes = (
        _generate_score_mistakes(problem, candidate)
        if candidate
        else _generate_impurity_mistakes(problem, quiz.node.statistics)
    )
    if matches := [(abs(actual - value), feedback) for value, feedback in mistakes if matches_answer(value)]:
        return Grade(False, min(matches, key=lambda mistake: round(mistake[0], 9))[1])
    if matches_answer(expected, decimals - 2) or abs(actual - expected) <= 6 * 10.0**-decimals:
        return Grade(False, "Close. Keep more digits, both in the calculation and in the answer.")
    if candidate is None:
        return Grade(False, f"That is not correct. Start from the {'class counts' if problem.class_count else 'mean'}.")
    return Grade(False, "That is not correct. Check each branch's counts, and its proportion of the rows.")


def _parse_answer(text: str) -> float | None:
    numerator, slash, denominator = text.replace(",", ".").replace("−", "-").partition("/")
    try:
        number = float(numerator) / (float(denominator) if slash else 1)
    except ValueError, ZeroDivisionError:
        return None
    return number if math.isfinite(number) else None


def _generate_impurity_mistakes(problem: Problem, statistics: Floats) -> Iterator[Mistake]:
    symbol, expected = get_measure_labels(problem).symbol, compute_node_impurity(problem, statistics)
    if not problem.class_count:
        variance = float(statistics[VARIANCE])
        yield _compute_sample_impurity(problem, statistics), SAMPLE_VARIANCE_FEEDBACK
        yield variance * statistics[WEIGHT], "That is the sum of the squared deviations. Divide it by n."
        yield variance, "That is the variance. Take its square root."
        yield math.sqrt(variance), "That is the standard deviation. The variance is its square."
        return
    proportions = statistics[statistics > 0] / statistics.sum()
    if symbol == "H":
        yield from ((expected * factor, feedback) for factor, feedback in LOG_BASE_MISTAKES)
        yield -expected, "Entropy is never negative: the formula has a minus sign before each term."
        for proportion in proportions.tolist():
            yield proportion, "That is a class's proportion of the rows. Entropy adds up −p·log₂(p) over the classes."
        for term in (-proportions * np.log2(proportions)).tolist():
            yield term, "That is the term of one class. Add the terms of all the classes."
        yield float(measures.gini(statistics)), "That is the Gini impurity. Entropy adds up −p·log₂(p)."
        return
    if symbol == "Gini":
        yield 1 - expected, "That is the sum of the squared proportions. Subtract it from 1."
        yield float(measures.error(statistics)), "That is the error rate. For Gini, square each class's proportion."
    yield float(measures.entropy(statistics)), f"That is the entropy, not the {get_measure_labels(problem).impurity}."


def _generate_score_mistakes(problem: Problem, candidate: Candidate) -> Iterator[Mistake]:
    measure, name, table = (
        problem.config.measure,
        get_measure_labels(problem).impurity,
        build_branch_table(problem, candidate, DECIMALS),
    )
    if measure.impurity is None:
        return
    node, sizes = pool_statistics(problem, table.branches), table.sizes
    before, after = (
        compute_node_impurity(problem, node),
        [compute_node_impurity(problem, branch) for branch in table.branches],
    )
    remainder = float(np.average(after, weights=sizes))
    known_fraction = sizes.sum() / (sizes.sum() + candidate.missing_weight) if problem.options.known_share else 1.0
    split_info = (
        float(split_information(sizes, candidate.missing_weight * problem.options.known_share))
        if measure.is_ratio
        else 1.0
    )

    def compute_score(gain: float) -> float:
        return (gain * known_fraction - candidate.penalty) / (split_info or 1)

    weighting_hint = "Weight each branch by its proportion of the rows."
    yield remainder, f"That is the weighted {name}. Subtract it from the node's {name}."
    yield before, f"That is the node's {name} before the split. Subtract the weighted {name}."
    yield compute_score(before - float(np.mean(after))), f"That gives every branch the same weight. {weighting_hint}"
    yield compute_score(before - sum(after)), f"That subtracts each branch's unweighted {name}. {weighting_hint}"
    yield float(np.mean(after)), f"That is the unweighted average of the branches' {name}. {weighting_hint}"
    yield -candidate.score, "The sign is wrong: subtract the weighted impurity from the node's, not the reverse."
    yield (
        compute_score((before - remainder) / known_fraction),
        "Some rows lack the value. Multiply by the proportion that has it.",
    )
    yield candidate.score + candidate.penalty / (split_info or 1), "Now subtract C4.5's penalty for the threshold."
    if measure.is_ratio:
        yield candidate.gain, "That is the gain. Divide it by the split information."
        yield split_info, "That is the split information. Divide the gain by it."
    elif get_measure_labels(problem).symbol == "H":
        yield from ((candidate.score * factor, feedback) for factor, feedback in LOG_BASE_MISTAKES)
    if not problem.class_count:
        sample_remainder = np.average(
            [_compute_sample_impurity(problem, branch) for branch in table.branches], weights=sizes
        )
        yield compute_score(_compute_sample_impurity(problem, node) - float(sample_remainder)), SAMPLE_VARIANCE_FEEDBACK


def _compute_sample_impurity(problem: Problem, statistics: Floats) -> float:
    """Return the impurity computed from the sample variance, which divides by n - 1."""
    n = float(statistics[WEIGHT])
    return compute_node_impurity(problem, statistics) * (n / (n - 1) if n > 1 else 0) ** (
        problem.config.measure.power / 2
    )

"""The stopping rules: when a node becomes a leaf, and why. The first rule that applies is the reason.

Each function accepts one node, or arrays with one entry for each of many nodes.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from dtlearn.engine.measures import chi_square, compute_tie_threshold, error
from dtlearn.engine.problem import Problem
from dtlearn.engine.statistics.significance import (
    compute_critical_value,
    compute_critical_values,
    compute_majority_chi_square,
    count_degrees_of_freedom,
)
from dtlearn.model.arrays import RELATIVE_TOLERANCE, Bools, Floats, Ints
from dtlearn.model.node_array import VARIANCE, StopReason
from dtlearn.model.steps.base import Candidate, RejectionReason
from dtlearn.model.tree import compute_weights


def find_stop_reason(problem: Problem, statistics: Floats, depth: int) -> StopReason:
    """Apply `find_stop_reasons` to one node."""
    return StopReason(int(find_stop_reasons(problem, statistics, depth)))


def find_stop_reasons(problem: Problem, statistics: Floats, depth: int) -> Ints:
    """Before the search: return why not to split a node, or `StopReason.NONE`, which is 0.

    `statistics` are the node's class counts or, for a numeric target, its weight, mean and variance.
    """
    options, weight = problem.options, compute_weights(statistics, problem.data.target)
    impurity = compute_residual_impurity(problem, statistics)
    rules = {
        StopReason.EMPTY: weight == 0,
        StopReason.PURE: impurity == 0,
        StopReason.NEARLY_PURE: impurity <= options.purity * (1 + RELATIVE_TOLERANCE),
        StopReason.LOPSIDED: options.lopsided is not None  # the majority class is significantly larger than the rest
        and compute_majority_chi_square(statistics.T) > compute_critical_value(options.lopsided, 1),
        StopReason.MAX_DEPTH: options.max_depth is not None and depth >= options.max_depth,
        StopReason.TOO_FEW_ROWS: weight < 2 * problem.min_branch_weight,
    }
    return _select_first_reason(rules, weight.shape)


def find_search_stop_reasons(
    problem: Problem, rejections: Ints, score: Floats | float, score_scale: Floats | float, is_significant: Bools | bool
) -> Ints:
    """After the search: return why not to use the best test, whose score is `score` × `score_scale`.

    `rejections` holds each attribute's `RejectionReason`, which is 0 if it has a valid test.
    """
    config, min_score = problem.config, problem.options.min_score
    has_no_test = rejections.all(axis=0)
    last_rejection = rejections.max(axis=0, initial=0)  # the reasons are numbered in the order of their checks
    rules = {
        StopReason.NOTHING_DIVIDES: has_no_test & (last_rejection < RejectionReason.BRANCHES_TOO_SMALL.value),
        StopReason.BRANCHES_TOO_SMALL: has_no_test & (last_rejection == RejectionReason.BRANCHES_TOO_SMALL.value),
        StopReason.NO_GAIN: has_no_test | (config.needs_gain and score <= config.tolerance),  # ID3 accepts gain 0
        StopReason.LOW_SCORE: min_score is not None
        and compute_tie_threshold(score, config.tolerance) * score_scale <= min_score,
        StopReason.NOT_SIGNIFICANT: np.logical_not(is_significant),
    }
    return _select_first_reason(rules, has_no_test.shape)


def find_candidate_stop_reason(
    problem: Problem, best: Candidate | None, candidates: Sequence[Candidate], score_scale: float = 1.0
) -> StopReason:
    """Apply `find_search_stop_reasons` to one node, where `best` is the best of `candidates`, if any is valid."""
    rejections = np.array([candidate.rejection for candidate in candidates], dtype=int)
    score = best.score / score_scale if best else 0.0
    is_significant = best is None or is_split_significant(problem, best.branch_statistics.T)
    return StopReason(int(find_search_stop_reasons(problem, rejections, score, score_scale, is_significant)))


def is_split_significant(problem: Problem, branches: Floats) -> Bools | bool:
    """Return whether `branches`, class counts shaped (class, branch), pass the optional chi-square test."""
    level = problem.options.significance
    return level is None or chi_square(branches) >= compute_critical_values(level, count_degrees_of_freedom(branches))


def compute_residual_impurity(problem: Problem, statistics: Floats) -> Floats:
    """Return what the option `purity` limits: the error rate, or the standard deviation relative to the root's."""
    if problem.class_count:
        return error(statistics.T)
    return np.sqrt(statistics[..., VARIANCE] / (problem.initial_tree.root.statistics[VARIANCE] or 1))


def _select_first_reason(rules: Mapping[StopReason, Bools | np.bool | bool], shape: tuple[int, ...]) -> Ints:
    reasons = np.zeros(shape, dtype=np.int8)
    for reason, applies in reversed([*rules.items()]):  # so that an earlier rule overwrites a later one
        if applies is not False:
            reasons[applies] = reason.value
    return reasons

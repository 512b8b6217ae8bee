"""Scoring of tests: from the rows at a node to a table of counts, and from that table to a score.

`branches` is a table of counts, shaped (class, branch) for one test and (class, branch, test) for many.
`missing` is the weight of the rows whose value is missing.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dtlearn.engine import method_rules
from dtlearn.engine.measures import gain_ratio
from dtlearn.engine.problem import Problem
from dtlearn.model.arrays import Bools, Floats, Ints
from dtlearn.model.dataset import Samples
from dtlearn.model.split_tests import MISSING, Test, ThresholdTest
from dtlearn.model.steps.base import Candidate, RejectionReason
from dtlearn.model.tree import compute_weights


class NodeRows(NamedTuple):
    """The rows at a node, and what each of them adds to the counts of a branch."""

    samples: Samples  # the indices and weights of the rows
    counts: Floats  # (class, row): the row's weight w under its class. For a numeric target z: w, w·z and w·z².
    score_scale: float  # z is standardized; this factor converts a score back to the units of the target

    @classmethod
    def from_samples(cls, problem: Problem, samples: Samples) -> NodeRows:
        y = problem.data.y[samples.rows]
        if problem.class_count:
            return cls(samples, (y == np.arange(problem.class_count)[:, None]) * samples.weights, 1.0)
        _, mean, variance = problem.compute_statistics(samples)
        deviation = float(np.sqrt(variance)) or 1.0
        z = (y - mean) / deviation
        return cls(samples, np.array([z**0, z, z**2]) * samples.weights, deviation**problem.config.measure.power)

    def select_known(self, column_values: Floats) -> tuple[Floats, Floats, float]:
        """Return the values and the counts of the rows whose value is known, and the weight of the other rows."""
        values = column_values.take(self.samples.rows)
        is_known = ~np.isnan(values)
        if is_known.all():
            return values, self.counts, 0.0
        return values[is_known], self.counts.compress(is_known, axis=1), self.samples[~is_known].weight


def rank_splits(
    problem: Problem,
    branches: Floats,
    missing: Floats | float,
    min_weight: Floats | float,
    fast_formula: Callable[[Floats, Floats], Floats] | None = None,  # `fit` passes an equivalent of the formula
) -> Floats:
    """Return the scores that rank one attribute's tests, or −∞ for a test whose branches are too small."""
    measure = problem.config.measure
    sizes = measure.compute_sizes(branches)
    scores = fast_formula(branches, sizes) if fast_formula else measure.formula(branches)
    if problem.config.ranks_by_ratio:
        scores = gain_ratio(scores, sizes, missing * problem.options.known_share)
    scores[~has_two_large_branches(sizes, min_weight)] = -np.inf
    return scores


def has_two_large_branches(sizes: Floats, min_weight: Floats | float) -> Bools:
    is_large = sizes >= min_weight
    return is_large[0] & is_large[1] if len(sizes) == 2 else is_large.sum(axis=0) >= 2


def has_valid_branch_sizes(problem: Problem, candidate: Candidate) -> bool:
    sizes = compute_weights(candidate.branch_statistics, problem.data.target)
    return bool(has_two_large_branches(sizes, problem.min_branch_weight))


def build_candidate(
    problem: Problem, rows: NodeRows, test: Test, branches: Floats, missing: float, test_count: int, tie_count: int
) -> Candidate:
    """Return the record of `test`, which is the best of an attribute's `test_count` tests."""
    penalty, rejection = 0.0, RejectionReason.NO
    if has_penalty := problem.config.threshold_penalty and isinstance(test, ThresholdTest):
        penalty = float(method_rules.compute_threshold_penalty(test_count, rows.samples.weight))
    gain, score = _score_branches(problem, rows, branches, missing, penalty)
    if has_penalty:
        rejection = RejectionReason(int(method_rules.reject_penalized_gains(problem, gain)))
    is_counted = problem.class_count and isinstance(test, ThresholdTest)  # then the rows need not be routed again
    statistics = branches.T.copy() if is_counted else _compute_branch_statistics(problem, test, rows.samples)
    return Candidate(test.column, test, statistics, missing, score, gain, penalty, test_count, tie_count, rejection)


def score_test(problem: Problem, test: Test, samples: Samples, penalty: float = 0.0) -> Candidate:
    """Score any `test`, such as the user's, on `samples`."""
    rows, routes = NodeRows.from_samples(problem, samples), test.route_rows(problem.data.x, samples.rows)
    branches = count_by_group(rows.counts.compress(routes >= 0, axis=1), routes[routes >= 0], test.branch_count)
    statistics, missing_weight = _compute_branch_statistics(problem, test, samples), samples[routes == MISSING].weight
    if np.count_nonzero(problem.config.measure.compute_sizes(branches)) < 2:
        return Candidate(test.column, test, statistics, missing_weight, 0.0, 0.0, rejection=RejectionReason.ONE_VALUE)
    gain, score = _score_branches(problem, rows, branches, missing_weight, penalty)
    return Candidate(test.column, test, statistics, missing_weight, score, gain, penalty)


def count_by_group(counts: Floats, groups: Ints, group_count: int = 0) -> Floats:
    """Sum `counts`, shaped (class, row), over the rows of each group."""
    return np.array([np.bincount(groups, class_counts, group_count) for class_counts in counts], dtype=float)


def reject_column(column: int, rejection: RejectionReason) -> Candidate:
    return Candidate(column, None, np.zeros((0, 0)), 0.0, 0.0, 0.0, rejection=rejection)


def _score_branches(
    problem: Problem, rows: NodeRows, branches: Floats, missing: float, penalty: float
) -> tuple[float, float]:
    """Return the gain and the score of one test, in the units of the target."""
    gain, score = problem.config.measure.score_splits(branches, missing * problem.options.known_share, penalty)
    return float(gain) * rows.score_scale, float(score) * rows.score_scale


def _compute_branch_statistics(problem: Problem, test: Test, samples: Samples) -> Floats:
    """Return the class counts of each branch or, for a numeric target, its weight, mean and variance."""
    routes = test.route_rows(problem.data.x, samples.rows)  # each row's branch; negative if its value is missing
    return problem.compute_group_statistics(samples[routes >= 0], routes[routes >= 0], test.branch_count)

"""The split search at one node: find each attribute's best test, then choose the best attribute.

`counts` is shaped (class, row): each row's weight, usually 1, under its class. Summing it over the rows of each
branch gives `branches`, shaped (class, branch, test), which the formulas of measures.py score.
`missing` is the weight of the rows whose value is missing. A `Candidate` records an attribute's best test and
its score, or the reason why the attribute is rejected.

>>> from dtlearn.engine.doctest_fixtures import build_example
>>> problem, _ = build_example("aabb")  # the classes of four rows, at x = 0, 1, 2 and 3
>>> best = choose_best_attribute(problem, problem.training_samples)[0].best_candidate
>>> best.test.question, best.score
('x ≤ 1.5', 1.0)
"""

from collections.abc import Callable

import numpy as np

from dtlearn.engine import method_rules
from dtlearn.engine.ensembles.attribute_sampling import find_excluded_columns
from dtlearn.engine.measures import compute_tie_threshold
from dtlearn.engine.problem import Problem
from dtlearn.engine.scoring import NodeRows, build_candidate, count_by_group, rank_splits, reject_column
from dtlearn.engine.stopping import find_candidate_stop_reason
from dtlearn.engine.subsets import enumerate_subset_tests
from dtlearn.engine.thresholds import build_threshold_test, find_cuts
from dtlearn.model.arrays import Bools, Floats, Ints
from dtlearn.model.dataset import Samples
from dtlearn.model.node_array import StopReason
from dtlearn.model.split_tests import MultiwayTest, Test
from dtlearn.model.steps.base import Candidate, RejectionReason, SplitSearchResult

SearchOutcome = tuple[SplitSearchResult, StopReason]  # with the reason, if any, not to split
Tests = tuple[Floats, Floats, Callable[[int], Test]]  # their branches, their scores, and a function to build the nth
NO_TESTS: Tests = (np.zeros(0), np.zeros(0), list[Test]().__getitem__)
BLOCK_SIZE = 10_000  # thresholds to score at a time, so that the arrays fit in the CPU cache


def choose_best_attribute(problem: Problem, samples: Samples) -> SearchOutcome:
    """Return every attribute's candidate, the best one, and any reason to stop."""
    rows = NodeRows.from_samples(problem, samples)
    candidates = []
    for column, is_excluded in enumerate(find_excluded_columns(problem, samples)):
        if is_excluded:  # only in a random forest
            candidates.append(reject_column(column, RejectionReason.NOT_DRAWN))
        else:
            candidates.append(find_best_test(problem, rows, column))
    candidates, average_gain = method_rules.apply_average_gain_rule(problem, candidates)  # only in C4.5

    best, tied = select_best_candidate(problem, rows, candidates)
    stop = find_candidate_stop_reason(problem, best, candidates, rows.score_scale)
    return SplitSearchResult(tuple(candidates), best, tied, average_gain), stop


def find_best_test(problem: Problem, rows: NodeRows, column: int) -> Candidate:
    """Return the best test of one attribute. Of tied tests, the first wins."""
    values, counts, missing = rows.select_known(problem.data.x[column])
    if missing and problem.config.measure.is_pure(counts.sum(axis=1)):
        return reject_column(column, RejectionReason.KNOWN_ROWS_AGREE)

    is_numeric = problem.data.attributes[column].is_numeric
    enumerate_tests = enumerate_thresholds if is_numeric else enumerate_nominal_tests
    branches, scores, build_test = enumerate_tests(problem, column, values, counts, missing)
    if len(scores) == 0:
        return reject_column(column, RejectionReason.ONE_VALUE)
    test_count = int(np.count_nonzero(scores > -np.inf))
    if test_count == 0:
        return reject_column(column, RejectionReason.BRANCHES_TOO_SMALL)

    tied = np.flatnonzero(scores >= compute_tie_threshold(scores.max(), problem.config.tolerance))
    best = int(tied[0])
    return build_candidate(problem, rows, build_test(best), branches[:, :, best], missing, test_count, len(tied))


def enumerate_nominal_tests(problem: Problem, column: int, values: Floats, counts: Floats, missing: float) -> Tests:
    """Return ID3's one test, with a branch for each value, or else the tests with two subsets of the values."""
    attribute, codes = problem.data.attributes[column], values.astype(int)
    present = np.flatnonzero(np.bincount(codes))
    if len(present) < 2:
        return NO_TESTS
    table = count_by_group(counts, codes)[:, present]  # (class, value)
    build_test: Callable[[int], Test]
    if problem.config.nominal_test == "each-value":
        branches, build_test = table[:, :, None], lambda _: MultiwayTest(column, attribute)
    else:
        branches, build_test = enumerate_subset_tests(problem, column, present, table)
    return branches, rank_splits(problem, branches, missing, problem.min_branch_weight), build_test


def enumerate_thresholds(problem: Problem, column: int, values: Floats, counts: Floats, missing: float) -> Tests:
    """Return a test, value ≤ threshold, between each two adjacent `values`."""
    order = values.argsort()
    values, counts = values.take(order), counts.take(order, axis=1)
    cuts = find_cuts(problem, column, values)  # the index of the last row with each value but the largest
    if len(cuts) == 0:
        return NO_TESTS
    branches = np.empty((len(counts), 2, len(cuts)))
    branches[:, 0] = counts.cumsum(axis=1).take(cuts, axis=1)  # the counts of the rows up to each cut
    branches[:, 1] = counts[:, ::-1].cumsum(axis=1).take(len(values) - 2 - cuts, axis=1)  # and of the rows after it
    min_weight = method_rules.compute_min_branch_weight(problem, counts.sum())
    blocks = (branches[:, :, start : start + BLOCK_SIZE] for start in range(0, len(cuts), BLOCK_SIZE))
    scores = np.concatenate([rank_splits(problem, block, missing, min_weight) for block in blocks])
    return branches, scores, lambda n: build_threshold_test(problem, column, values[cuts[n]], values[cuts[n] + 1])


def select_best_candidate(
    problem: Problem, rows: NodeRows, candidates: list[Candidate]
) -> tuple[Candidate | None, tuple[Candidate, ...]]:
    """Return the candidate with the highest score, or None if all are rejected, and those that tie with it."""
    rejections = np.array([candidate.rejection for candidate in candidates], dtype=int)
    if rejections.all():
        return None, ()
    scores = np.array([candidate.score for candidate in candidates]) / rows.score_scale  # ties must not depend on units
    best, is_tied = select_best_column(problem, scores, rejections, method_rules.count_values(problem, rows.samples))
    return candidates[best], tuple(other for other in candidates if is_tied[other.column] and other.column != best)


def select_best_column(
    problem: Problem, scores: Floats, rejections: Ints, value_counts: Ints | None = None
) -> tuple[Ints, Bools]:
    """Return the column with the highest score, of those whose rejection is 0, and the mask of the tied columns.

    A tie goes to the user's preferred column, or else to the first. Arrays are shaped (column,) or (column, node).
    """
    is_valid = rejections == 0
    if problem.config.selects_first_attribute:  # Hunt's algorithm ignores the scores
        is_best, is_tied = method_rules.find_hunt_columns(problem, is_valid, value_counts), np.zeros_like(is_valid)
    else:
        best_score = (scores * is_valid).max(axis=0)
        is_best = is_tied = is_valid & (scores >= compute_tie_threshold(best_score, problem.config.tolerance))
    first, preferred = is_best.argmax(axis=0), problem.preferred_column
    return first if preferred is None else np.where(is_best[preferred], preferred, first), is_tied

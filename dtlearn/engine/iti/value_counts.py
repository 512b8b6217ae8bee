"""ITI's counts at each node: the weight of each class for each attribute value (Utgoff, Berkman and Clouse 1997).

From these counts every two-way test can be scored without reading a row, and the counts of two nodes add up
to those of their parent. A missing value fails every test.

>>> from dtlearn.engine.doctest_fixtures import build_example
>>> problem, _ = build_example("aabb")
>>> samples = problem.training_samples
>>> counts = ValueCounts.from_samples(problem, samples[:3]) + ValueCounts.from_samples(problem, samples[3:])
>>> BinaryTestScores(problem, counts).best_test.question
'x ≤ 1.5'
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from dtlearn.engine.measures import compute_tie_threshold
from dtlearn.engine.problem import Problem
from dtlearn.engine.scoring import has_valid_branch_sizes, rank_splits, reject_column
from dtlearn.engine.splitting import select_best_column
from dtlearn.engine.stopping import find_search_stop_reasons
from dtlearn.engine.thresholds import build_threshold_test
from dtlearn.model.arrays import Bools, Floats, Ints
from dtlearn.model.dataset import Samples
from dtlearn.model.node_array import StopReason
from dtlearn.model.split_tests import OneVsRestTest, Test, ThresholdTest
from dtlearn.model.steps.base import Candidate, RejectionReason, SplitSearchResult

# A column's number is the real part and a value the imaginary part, so keys sort by column and then by value.
Keys = NDArray[np.complex128]
MISSING_KEY = np.inf  # encodes a missing value, which sorts last


@dataclass(frozen=True, eq=False)
class ValueCounts:
    keys: Keys  # sorted, and all different
    weights: Floats  # (key, class)
    total: Floats  # (class,)

    @classmethod
    def from_samples(cls, problem: Problem, samples: Samples) -> ValueCounts:
        values = problem.data.x[:, samples.rows]
        keys = np.empty(values.shape, dtype=complex)
        keys.real, keys.imag = np.arange(len(values))[:, None], np.fmin(values, MISSING_KEY)
        distinct, indices = _find_unique_keys(keys.ravel())
        classes = problem.classes[samples.rows]
        weights, total = np.zeros((len(distinct), problem.class_count)), np.zeros(problem.class_count)
        np.add.at(weights, (indices.reshape(values.shape), classes), samples.weights)
        np.add.at(total, classes, samples.weights)
        return cls(distinct, weights, total)

    def __add__(self, other: ValueCounts) -> ValueCounts:
        keys, indices = _find_unique_keys(np.concatenate([self.keys, other.keys]))
        total = self.total + other.total
        weights = np.zeros((len(keys), len(total)))
        weights[indices[: len(self.keys)]] = self.weights
        weights[indices[len(self.keys) :]] += other.weights
        return ValueCounts(keys, weights, total)

    def pad_classes(self, class_count: int) -> ValueCounts:
        padding = (0, class_count - len(self.total))
        return ValueCounts(self.keys, np.pad(self.weights, ((0, 0), padding)), np.pad(self.total, padding))

    def get_column_slice(self, column: int) -> slice:
        return slice(*self.keys.searchsorted([complex(column, -np.inf), complex(column + 1, -np.inf)]))

    def compute_branch_weights(self, test: Test) -> Floats:
        """Return the class weights of the two branches of `test`, shaped (branch, class)."""
        indices = self.get_column_slice(test.column)
        values, weights = self.keys.imag[indices], self.weights[indices]
        passes = test.route_values(np.where(values < MISSING_KEY, values, np.nan)) == 0
        return np.array([passes @ weights, ~passes @ weights])


def _find_unique_keys(keys: Keys) -> tuple[Keys, Ints]:
    """Return `np.unique(keys)` and its inverse. A stable sort merges two sorted runs in linear time."""
    order = keys.argsort(kind="stable")
    keys, is_first, indices = keys[order], np.ones(len(keys), dtype=bool), np.empty_like(order)
    is_first[1:] = keys[1:] != keys[:-1]
    indices[order] = is_first.cumsum() - 1
    return keys[is_first], indices


class BinaryTestScores:
    """The score of one binary test for each key: value ≤ key if numeric, value = key if nominal."""

    def __init__(self, problem: Problem, counts: ValueCounts) -> None:
        self.problem, self.counts = problem, counts
        columns, values = counts.keys.real.astype(np.intp), counts.keys.imag
        is_numeric = np.array([attribute.is_numeric for attribute in problem.data.attributes], dtype=bool)[columns]
        is_known = values < MISSING_KEY
        value_count = np.bincount(columns)[columns]
        has_next = np.append((columns[1:] == columns[:-1]) & is_known[1:], False)[: len(columns)]
        has_previous = np.append(False, has_next)[:-1]
        is_mirror = (value_count == 2) & has_previous  # with two values, both tests give the same split
        is_split = np.where(is_numeric, has_next, is_known & (value_count > 1) & ~is_mirror)

        weights, total = np.ascontiguousarray(counts.weights.T), counts.total[:, None]
        cumulative = weights.cumsum(axis=1) - columns * total  # each column's weights sum to `total`
        passing = np.where(is_numeric, cumulative, weights)
        branches = np.maximum(np.stack([passing, total - passing], axis=1), 0)
        self.scores = np.where(is_split, rank_splits(problem, branches, 0.0, problem.min_branch_weight), -np.inf)
        self.test_count = int(is_split.sum())

        starts = columns.searchsorted(np.arange(len(problem.data.attributes)))
        self._best_scores = np.maximum.reduceat(self.scores, starts)  # of each column
        can_split = np.logical_or.reduceat(is_split, starts)
        reasons = np.where(can_split, RejectionReason.BRANCHES_TOO_SMALL.value, RejectionReason.ONE_VALUE.value)
        self._rejections = reasons * (self._best_scores == -np.inf)
        best_score = self._best_scores.max(initial=0)
        self.stop = StopReason(int(find_search_stop_reasons(problem, self._rejections, best_score, 1.0, True)))

    @cached_property
    def best_test(self) -> Test:
        """The best test. Requires that some column has a valid one."""
        return self._build_test(int(self._select_column()[0]))[0]

    def build_search_result(self) -> SplitSearchResult:
        candidates = tuple(map(self._build_candidate, range(len(self._rejections))))
        best, is_tied = self._select_column()
        tied = (candidates[column] for column in np.flatnonzero(is_tied) if column != best)
        return SplitSearchResult(candidates, candidates[int(best)], tuple(tied))

    def score_test(self, test: Test) -> Candidate:
        """Score `test` on these counts. An earlier test may now be rejected, regardless of its score."""
        branches = self.counts.compute_branch_weights(test)
        gain, score = self.problem.config.measure.score_splits(branches.T)
        candidate = Candidate(test.column, test, branches, 0.0, float(score), float(gain))
        if not has_valid_branch_sizes(self.problem, candidate):
            return replace(candidate, rejection=RejectionReason.BRANCHES_TOO_SMALL)
        values = self.counts.keys.imag[self.counts.get_column_slice(test.column)]
        if isinstance(test, ThresholdTest) and test.threshold >= values[values < MISSING_KEY].max():
            return replace(candidate, rejection=RejectionReason.ONE_VALUE)
        return candidate

    def _select_column(self) -> tuple[Ints, Bools]:
        return select_best_column(self.problem, np.maximum(self._best_scores, 0), self._rejections)

    def _build_candidate(self, column: int) -> Candidate:
        if self._rejections[column]:
            return reject_column(column, RejectionReason(self._rejections[column]))
        test, tie_count = self._build_test(column)
        test_count = int((self.scores[self.counts.get_column_slice(column)] > -np.inf).sum())
        return replace(self.score_test(test), test_count=test_count, tie_count=tie_count)

    def _build_test(self, column: int) -> tuple[Test, int]:
        """Return the first best test of `column`, and the number of its tests with that score."""
        indices, attribute = self.counts.get_column_slice(column), self.problem.data.attributes[column]
        min_score = compute_tie_threshold(self._best_scores[column], self.problem.config.tolerance)
        tied = np.flatnonzero(self.scores[indices] >= min_score)
        values = self.counts.keys.imag[indices][tied[0] :]
        test = (
            build_threshold_test(self.problem, column, *values[:2])
            if attribute.is_numeric
            else OneVsRestTest(column, attribute, int(values[0]))
        )
        return replace(test, missing_fails=True, has_missing=bool(values[-1] == MISSING_KEY)), len(tied)

"""The threshold scan for columns with many values: cumulative sums along the sorted samples.

    node 0           | node 1
    1.4   1.5   4.7  |  5.1   5.1   6.0   missing      one lane's values
    yes   yes   no   |  no    yes   no    no           is a cut after it allowed?

Arrays are shaped (lane, sample). Values common to all lanes are computed once, shaped (1, sample).
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dtlearn.engine.vectorized.bin_splits import find_first_best
from dtlearn.engine.vectorized.segmented_cumsum import SegmentedCumsum
from dtlearn.engine.vectorized.sufficient_statistics import ClassStatistics
from dtlearn.engine.vectorized.threshold_scan import SCORE_OFFSET, ThresholdScan
from dtlearn.model.arrays import Bools, Floats, Ints, gather_values

MAX_CUMSUM_CLASSES_GINI = 5  # up to this many, one cumsum per class beats sorting by class
MAX_CUMSUM_CLASSES_ENTROPY = 3  # the same for entropy, if the samples have weights
MAX_WEIGHT_RATIO = 1e7  # of a node to a branch; beyond it, fixed-point terms are too coarse
EMPTY_WEIGHT = 1e-30  # avoids division by 0; a non-empty branch weighs at least 1 fixed-point unit

BranchSums = tuple[Floats, Floats]  # some sum, to the left and to the right of each cut


class BranchWeights:
    """The known weight left and right of each cut and in total, and whether both reach the minimum."""

    def __init__(self, left: Floats, known: Floats, min_weight: Floats) -> None:
        self.left, self.right, self.known = left, known - left, known
        self.allowed = np.minimum(self.left, self.right) >= min_weight
        self._expected: dict[int, Floats] = {}

    def compute_expected_left(self, statistic: int, total: Floats) -> Floats:
        """Return the left branch's part of `total` if `statistic` were proportional to weight."""
        if statistic not in self._expected:
            self._expected[statistic] = self._left_fraction * total
        return self._expected[statistic]

    @cached_property
    def _left_fraction(self) -> Floats:
        return self.left / (self.known + EMPTY_WEIGHT)

    @cached_property
    def product(self) -> Floats:
        product = self.left * self.right
        return np.add(product, EMPTY_WEIGHT, out=product)


class SortedScores(NamedTuple):
    order: Ints  # indices into the batch
    scores: Floats  # offset by SCORE_OFFSET
    known_weights: Floats


class SortedScan(ThresholdScan):
    @cached_property
    def _node_segments(self) -> SegmentedCumsum:
        return SegmentedCumsum(self.batch.sizes, same_totals=not self.column_index.any_missing)

    @property
    def lane_size(self) -> int:
        return len(self.batch.samples)

    def find_best_cuts(self, column_indices: Ints) -> tuple[Floats, Floats]:
        batch, shape = self.batch, (len(column_indices), self.batch.node_count)
        order, scores, _ = self._score_cuts(column_indices)
        scores -= SCORE_OFFSET
        _, cut = find_first_best(self.problem, scores.ravel(), np.tile(batch.sizes, len(column_indices)))
        rows = batch.samples.rows.take(order.take([cut, cut + 1], mode="clip"))
        low, high = gather_values(self.column_index.x, column_indices, rows.reshape(2, *shape))
        return low, high

    def _compute_max_scores(self, column_indices: Ints) -> tuple[Floats, Floats]:
        ranking = self._score_cuts(column_indices)
        # Floats of 0 or more are in the same order as their bits, which numpy compares faster.
        best = np.maximum.reduceat(ranking.scores.view(np.int64), self.batch.starts, axis=1)
        return best.view(float), ranking.known_weights.take(self.batch.starts, axis=1)

    def _score_cuts(self, column_indices: Ints) -> SortedScores:
        accumulator = self.accumulator
        order = self._gather_lanes(self.batch.order, column_indices).astype(np.intp, copy=False)
        increases, is_known = self._find_ties(column_indices)
        weights = (
            None if accumulator.is_unweighted and is_known is None else accumulator.gather_weights(order, is_known)
        )
        sizes = self._unweighted_sizes if weights is None else self._compute_branch_weights(weights)
        contributions = accumulator.gather_contributions(order, self.proxy.statistics, weights, is_known)
        if isinstance(accumulator, ClassStatistics) and self._has_many_classes(weights is None):
            scores = self._compute_gains(self._sum_terms_by_class(accumulator, order, weights), sizes)
        elif self.proxy.term is np.square:
            scores = self._compute_gains_from_deviations(contributions, sizes)
        else:
            scores = self._compute_gains(self._sum_terms(contributions), sizes)
        allowed = sizes.allowed if increases is None else sizes.allowed & increases
        scores += SCORE_OFFSET
        scores *= allowed
        return SortedScores(order, scores, sizes.known)

    def _compute_gains(self, terms: BranchSums, sizes: BranchWeights) -> Floats:
        gains = self.proxy.proxy_score(terms[0], sizes.left + EMPTY_WEIGHT)
        gains += self.proxy.proxy_score(terms[1], sizes.right + EMPTY_WEIGHT)
        gains -= self._node_segments.broadcast_segments(
            self._node_segments.take_segment_ends(gains)
        )  # there, all rows go left
        gains /= sizes.known + EMPTY_WEIGHT
        return gains

    def _compute_gains_from_deviations(self, contributions: Iterator[Ints], sizes: BranchWeights) -> Floats:
        """Return the gain for squared terms, as Σ d² / (left weight × right weight).

        Here d is the left branch's statistic minus its expected value.
        """
        squares = None
        for statistic, values in enumerate(contributions):
            deviation, total = self._node_segments.compute_prefix_and_total(statistic, values)
            deviation -= sizes.compute_expected_left(statistic, total)
            deviation *= deviation
            squares = deviation if squares is None else np.add(squares, deviation, out=squares)
        assert squares is not None
        return self.proxy.proxy_score(squares, sizes.product)

    def _find_ties(self, column_indices: Ints) -> tuple[Bools | None, Bools | None]:
        """Return masks of whether the next value is larger and whether this one is known. None is all True."""
        if self.batch.ranks is None:
            return None, None
        ranks = self._gather_lanes(self.batch.ranks, column_indices)
        increases = np.zeros(ranks.shape, dtype=bool)
        np.greater(ranks[:, 1:], ranks[:, :-1], out=increases[:, :-1])
        return increases, ranks > 0 if self.column_index.any_missing else None

    def _gather_lanes(self, table: Ints, column_indices: Ints) -> Ints:
        """Gather `table` from (sorted column, sample) to (lane, sample)."""
        indices, sample_count = self.column_index.list_index[column_indices], table.shape[1]
        if column_indices.shape[1] == 1:
            return table.take(indices[:, 0], axis=0)
        return table.take(self._node_segments.broadcast_segments(indices * sample_count) + np.arange(sample_count))

    def _compute_branch_weights(self, weights: Ints) -> BranchWeights:
        return BranchWeights(*self._node_segments.compute_prefix_and_total("weight", weights), self._min_weights)

    @cached_property
    def _unweighted_sizes(self) -> BranchWeights:
        return self._compute_branch_weights(self.accumulator.weights[None])

    @cached_property
    def _min_weights(self) -> Floats:
        return self._node_segments.broadcast_segments(self.accumulator.min_branch_weights[None])

    def _has_many_classes(self, is_unweighted: bool) -> bool:
        """Return whether `_sum_terms_by_class` is faster, and precise enough for the lightest branch."""
        max_classes = (
            MAX_CUMSUM_CLASSES_GINI
            if self.proxy.term is np.square
            else 1
            if is_unweighted
            else MAX_CUMSUM_CLASSES_ENTROPY
        )
        return len(self.proxy.statistics) > max_classes and (is_unweighted or self._is_precise)

    @cached_property
    def _is_precise(self) -> bool:
        return bool((self.accumulator.node_weights < self.accumulator.min_branch_weights * MAX_WEIGHT_RATIO).all())

    def _sum_terms(self, contributions: Iterator[Ints]) -> BranchSums:
        """Sum the proxy measure's terms, one statistic at a time."""
        term = self.proxy.term
        sides = (
            self._node_segments.compute_left_and_right(statistic, values)
            for statistic, values in enumerate(contributions)
        )
        left, right = (term(side, out=side) for side in next(sides))
        for next_left, next_right in sides:
            left += term(next_left, out=next_left)
            right += term(next_right, out=next_right)
        return left, right

    def _sum_terms_by_class(self, accumulator: ClassStatistics, order: Ints, weights: Ints | None) -> BranchSums:
        """Sum the proxy measure's terms, in time that does not depend on the number of classes.

        A sample that crosses the cut changes only its own class's term. So sort the samples by class,
        compute each one's increment, restore the lane's order, and accumulate the increments.
        """
        by_class = accumulator.classes.take(order).argsort(axis=1, kind="stable")
        by_class += np.arange(0, order.size, order.shape[1])[:, None]
        left, right = np.empty((2, *order.shape), dtype=np.int64)
        increments = (
            self._unweighted_increments if weights is None else self._compute_increments(weights.take(by_class))
        )
        left.ravel()[by_class], right.ravel()[by_class] = increments
        sums = (
            self._node_segments.compute_prefix_sums("left", left),
            self._node_segments.compute_suffix_sums("right", right),
        )
        return np.multiply(sums[0], self._term_unit), np.multiply(sums[1], self._term_unit)

    def _compute_increments(self, weights: Ints) -> tuple[Ints, Ints]:
        """Return what each sample adds to its class's left term, and subtracts from the right one."""

        def compute_term(values: Floats) -> Ints:
            return (self.proxy.term(values) * (1 / self._term_unit)).astype(np.int64)

        sample_weights, (left, right) = (
            weights.astype(float),
            self._class_segments.compute_left_and_right("weight", weights),
        )
        return compute_term(left) - compute_term(left - sample_weights), compute_term(
            right + sample_weights
        ) - compute_term(right)

    @cached_property
    def _unweighted_increments(self) -> tuple[Ints, Ints]:
        return self._compute_increments(self.accumulator.weights[None])

    @cached_property
    def _class_segments(self) -> SegmentedCumsum:
        """Segments of the samples by class, then by node."""
        classes = self.problem.classes.take(self.batch.samples.rows)
        sizes = np.bincount(classes * np.intp(self.batch.node_count) + self.batch.nodes)
        return SegmentedCumsum(sizes.compress(sizes > 0), not self.column_index.any_missing)

    @cached_property
    def _term_unit(self) -> float:
        """The fixed-point unit of the terms, chosen so that the largest has 62 bits."""
        return 2.0 ** int(np.frexp(self.proxy.term(self.accumulator.node_weights.max() + 1.0))[1] - 62)

"""Sufficient statistics for every measure: class weights, or the sums of a numeric target.

They are accumulated in fixed point, as integer multiples of a per-node `unit`. Integer sums are fast
and exact: neither the order of the rows nor the other nodes of a batch can change a score.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from dtlearn.engine.problem import Problem
from dtlearn.engine.vectorized.batch import Batch
from dtlearn.model.arrays import Bools, Floats, Ints
from dtlearn.model.node_array import MEAN, VARIANCE, WEIGHT

# Beyond both, a low-weight outlier can dominate a node's variance, and int64 cannot resolve its weight.
MAX_WEIGHT_RATIO, MAX_Z_SCORE = 1e8, 1e3  # the ratio is a node's weight over a sample's


class SufficientStatistics(ABC):
    """Integer arrays are in fixed-point units; float arguments are in row weights."""

    unit: Floats | None  # for each node; None where it is one row
    dtype: type = np.int64  # of the sums; `object` means Python's unbounded integers, which only bins support

    def __init__(self, problem: Problem, batch: Batch) -> None:
        self.problem, self.batch, self.measure = problem, batch, problem.config.measure
        self.is_unweighted = bool((batch.samples.weights == 1).all())  # every sample has the weight 1

    @cached_property
    def weights(self) -> Ints:
        """The fixed-point weight of each sample."""
        return (
            np.ones(len(self.batch.samples), dtype=np.int64)
            if self.unit is None
            else self._to_integers(self._float_weights)
        )

    @cached_property
    def _float_weights(self) -> Floats:
        """The same as floats, rounded up so that no sample has the weight 0."""
        assert self.unit is not None
        return np.ceil(self.batch.samples.weights / self.unit.repeat(self.batch.sizes))

    def _to_integers(self, amounts: Floats) -> Ints:
        if self.dtype is object:
            return np.array([round(amount) for amount in amounts.tolist()], dtype=object)
        return np.rint(amounts).astype(np.int64)

    @cached_property
    def node_weights(self) -> Ints:
        return np.add.reduceat(self.weights, self.batch.starts)

    @cached_property
    def min_branch_weights(self) -> Floats:
        """The weight that a branch needs at each node."""
        return self.problem.min_branch_weight / (np.ones(self.batch.node_count) if self.unit is None else self.unit)

    def gather_weights(self, order: Ints, is_known: Bools | None) -> Ints:
        return _gather_known(self.weights, order, is_known)

    def sum_by_bin(self, indices: Ints | None, bins: Ints, bin_count: int) -> Ints:
        """Sum the samples at `indices` (all, if None) into `bins`. Both are shaped (column, sample).

        The result is shaped (statistic, bin).
        """
        sums: np.ndarray = np.zeros((self.batch.statistics.shape[1], bin_count), dtype=self.dtype)
        self._accumulate_samples(sums.ravel(), len(sums), bin_count, bins, 0, indices)
        return sums

    def sum_by_code(self, codes: Ints, code_count: int) -> Ints:
        """Return count tables shaped (code, statistic, lane, node), from `codes` shaped (lane, sample)."""
        statistic_count, node_count = self.problem.class_count or 2, self.batch.node_count
        sums = np.zeros((code_count, statistic_count, len(codes), node_count), dtype=np.int64)
        slots = codes * np.intp(sums[0].size)
        slots += np.arange(0, len(codes) * node_count, node_count)[:, None]
        self._accumulate_samples(sums.ravel(), statistic_count, len(codes) * node_count, slots, self.batch.nodes, None)
        return sums

    @abstractmethod
    def _accumulate_samples(
        self, sums: Ints, statistic_count: int, stride: int, slots: Ints, offset: Ints | int, indices: Ints | None
    ) -> None:
        """Add each sample's first statistics to sums[slot + offset + statistic × stride]."""

    @abstractmethod
    def gather_contributions(
        self, order: Ints, statistics: range, weights: Ints | None, is_known: Bools | None
    ) -> Iterator[Ints]:
        """Yield, for each of `statistics`, the samples' contributions in `order`: 0 where not known.

        `weights` come from `gather_weights`, or are None if all samples are known and have the weight 1.
        """


class ClassStatistics(SufficientStatistics):
    def __init__(self, problem: Problem, batch: Batch) -> None:
        super().__init__(problem, batch)
        self.classes = problem.classes.take(batch.samples.rows)
        self.unit = None if self.is_unweighted else _compute_unit(batch.statistics.sum(axis=1))

    def _accumulate_samples(
        self, sums: Ints, statistic_count: int, stride: int, slots: Ints, offset: Ints | int, indices: Ints | None
    ) -> None:
        offset = self.classes * np.intp(stride) + offset
        keys = slots + (offset if indices is None else offset.take(indices))
        np.add.at(sums, keys.ravel(), 1 if self.is_unweighted else _flatten_columns(self.weights, indices, len(slots)))

    def gather_contributions(
        self, order: Ints, statistics: range, weights: Ints | None, is_known: Bools | None
    ) -> Iterator[Ints]:
        classes = self.classes.take(order)
        for statistic in statistics:
            is_of_class = classes == statistic
            yield is_of_class.astype(np.int64) if weights is None else is_of_class * weights


class RegressionStatistics(SufficientStatistics):
    """Standardizes the target within each node, so that its scale and offset have no effect."""

    def __init__(self, problem: Problem, batch: Batch) -> None:
        super().__init__(problem, batch)
        statistics, sizes = batch.statistics, batch.sizes
        self.unit = _compute_unit(statistics[:, WEIGHT])
        self._z = problem.data.y.take(batch.samples.rows) - statistics[:, MEAN].repeat(sizes)
        self._z /= np.sqrt(statistics[:, VARIANCE]).repeat(sizes)
        if not self.is_unweighted and np.abs(self._z).max(initial=0) > MAX_Z_SCORE:
            min_weights = np.minimum.reduceat(batch.samples.weights, batch.starts)
            if (min_weights < statistics[:, WEIGHT] / MAX_WEIGHT_RATIO).any():
                # The lower bound keeps weights in units, and their products, within the range of a float.
                self.dtype, self.unit = object, _compute_unit(np.maximum(min_weights, statistics[:, WEIGHT] * 1e-200))
        self._sums = self._to_integers(self._float_weights * self._z)

    @cached_property
    def _squares(self) -> Ints:
        return self._to_integers(self._float_weights * self._z * self._z)

    def _accumulate_samples(
        self, sums: Ints, statistic_count: int, stride: int, slots: Ints, offset: Ints | int, indices: Ints | None
    ) -> None:
        keys = (slots + offset).ravel()
        contributions = [self.weights, self._sums] + ([self._squares] if statistic_count > 2 else [])
        for statistic, values in enumerate(contributions):
            np.add.at(sums[statistic * stride :], keys, _flatten_columns(values, indices, len(slots)))

    def gather_contributions(
        self, order: Ints, statistics: range, weights: Ints | None, is_known: Bools | None
    ) -> Iterator[Ints]:
        yield _gather_known(self._sums, order, is_known)


def create_accumulator(problem: Problem, batch: Batch) -> SufficientStatistics:
    return ClassStatistics(problem, batch) if problem.class_count else RegressionStatistics(problem, batch)


def _compute_unit(node_weights: Floats) -> Floats:
    """Return a power of two near 2⁻⁵¹ × `node_weights`, so that sums are exact even as floats."""
    return np.ldexp(1.0, np.frexp(node_weights)[1] - 51)


def _gather_known(per_sample: Ints, order: Ints, is_known: Bools | None) -> Ints:
    values = per_sample.take(order)
    return values if is_known is None else np.multiply(values, is_known, out=values)


def _flatten_columns(per_sample: Ints, indices: Ints | None, column_count: int) -> Ints:
    return (per_sample[None].repeat(column_count, axis=0) if indices is None else per_sample.take(indices)).ravel()

"""Aggregation of samples into bins, from which every measure and kind of test is scored.

A *group* is one column at one node. A *bin* holds the samples of a group that have the same
value. The bins of a block of columns at every node of a batch are concatenated, in order of value:

    column 0, node 0 | column 0, node 1 | column 1, node 0 | ...      groups
     1.4  1.5  4.7   |  5.1   missing   |  0.2  0.3  1.8   | ...      bins

A threshold is then a cut between two bins, and a nominal test is a partition of a group's bins.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dtlearn.engine.vectorized.batch import Batch, split_into_blocks
from dtlearn.engine.vectorized.column_index import ColumnIndex
from dtlearn.engine.vectorized.sufficient_statistics import ClassStatistics, SufficientStatistics
from dtlearn.model.arrays import Floats, Ints, compute_offsets, gather_values


@dataclass(frozen=True, eq=False)
class Bins:
    columns: Ints
    accumulator: SufficientStatistics
    statistics: Ints  # (statistic, bin), in the accumulator's fixed-point units
    sizes: Ints  # the number of bins in each group
    get_minimum: Callable[[Ints], Floats]  # the smallest value in each of these bins
    get_maximum: Callable[[Ints], Floats]
    may_be_missing: bool

    @cached_property
    def starts(self) -> Ints:
        return compute_offsets(self.sizes)

    @cached_property
    def groups(self) -> Ints:
        """The group of each bin."""
        return np.arange(len(self.sizes)).repeat(self.sizes)

    @cached_property
    def known_counts(self) -> Ints:
        """The number of bins with a known value in each group. Missing values are in its last bin."""
        if not self.may_be_missing:
            return self.sizes
        return self.sizes - np.isnan(self.get_minimum(self.starts + self.sizes - 1))

    @cached_property
    def missing_weights(self) -> Floats:
        """Each group's weight of missing values."""
        missing_weights = np.zeros(len(self.sizes))
        groups = np.flatnonzero(self.known_counts < self.sizes)
        last = self.statistics.take(self.starts[groups] + self.known_counts[groups], axis=1)
        missing_weights[groups] = self.accumulator.measure.compute_sizes(self.convert_to_weights(last, groups))
        return missing_weights

    @cached_property
    def known_statistics(self) -> Floats:
        """The statistics of each group's known values, shaped (statistic, group)."""
        return self.convert_to_weights(self._boundary_totals[1] - self._boundary_totals[0], np.arange(len(self.sizes)))

    def compute_branch_statistics(self, cuts: Ints | slice) -> Floats:
        """Return the branch statistics of a cut after each bin in `cuts`, shaped (statistic, 2, cut)."""
        groups = self.groups[cuts]
        cumulative = self._cumulative[:, 1:][:, cuts]
        branches = np.empty((len(cumulative), 2, len(groups)))
        np.subtract(cumulative, self._boundary_totals[0].take(groups, axis=1), out=branches[:, 0], casting="unsafe")
        np.subtract(self._boundary_totals[1].take(groups, axis=1), cumulative, out=branches[:, 1], casting="unsafe")
        return self.convert_to_weights(branches, groups)

    def get_value_statistics(self, groups: Ints, value_count: int) -> Floats:
        """Return the statistics of `groups` with `value_count` values, shaped (statistic, group, value)."""
        bins = self.starts[groups, None] + np.arange(value_count)
        return self.convert_to_weights(self.statistics.take(bins, axis=1), groups[:, None])

    def convert_to_weights(self, statistics: Ints | Floats, groups: Ints) -> Floats:
        """Convert `statistics` from fixed-point units to row weights."""
        weights = statistics.astype(float, copy=False)
        if self._units is not None:
            weights *= self._units.take(groups)
        return weights

    @cached_property
    def _units(self) -> Floats | None:
        return None if self.accumulator.unit is None else np.tile(self.accumulator.unit, len(self.columns))

    @cached_property
    def _cumulative(self) -> Ints:
        """The cumulative sum of known values over all groups. Overflow is harmless: differences are exact."""
        cumulative = np.zeros((len(self.statistics), self.statistics.shape[1] + 1), dtype=self.accumulator.dtype)
        cumulative[:, 1:] = self.statistics
        cumulative[:, (self.starts + self.sizes)[self.known_counts < self.sizes]] = 0
        return cumulative.cumsum(axis=1, out=cumulative)

    @cached_property
    def _boundary_totals(self) -> tuple[Ints, Ints]:
        """The cumulative sum before and after each group."""
        return self._cumulative.take(self.starts, axis=1), self._cumulative.take(self.starts + self.sizes, axis=1)


def generate_bins(
    columns: ColumnIndex, batch: Batch, accumulator: SufficientStatistics, numeric: bool, merge_runs: bool
) -> Iterator[Bins]:
    """Yield the bins of all numeric or all nominal columns, one block of columns at a time."""
    for block in _split_columns_by_type(columns.counted, len(columns.counted_numeric), numeric, len(batch.samples)):
        yield build_counted_bins(columns, batch, accumulator, block)
    for block in _split_columns_by_type(columns.sorted, len(columns.sorted_numeric), numeric, len(batch.samples)):
        yield build_sorted_bins(columns, batch, accumulator, block, merge_runs)


def build_counted_bins(columns: ColumnIndex, batch: Batch, accumulator: SufficientStatistics, block: slice) -> Bins:
    """Assign a slot to every (column, node, value), and return the occupied slots as bins."""
    values = columns.values[block]
    column_count, code_count = values.shape
    groups = np.arange(column_count)[:, None] * batch.node_count + batch.nodes
    slots = groups * code_count + columns.codes[block].take(batch.samples.rows, axis=1)
    is_occupied = np.zeros(column_count * batch.node_count * code_count, dtype=bool)
    is_occupied[slots] = True
    occupied = np.flatnonzero(is_occupied)
    bin_of_slot = np.empty(len(is_occupied), dtype=np.intp)
    bin_of_slot[occupied] = np.arange(len(occupied))

    def get_value(bins: Ints) -> Floats:
        return values[occupied[bins] // (batch.node_count * code_count), occupied[bins] % code_count]

    statistics = accumulator.sum_by_bin(None, bin_of_slot.take(slots), len(occupied))
    return Bins(
        columns.counted[block],
        accumulator,
        statistics,
        np.bincount(occupied // code_count),
        get_value,
        get_value,
        columns.any_missing,
    )


def build_sorted_bins(
    columns: ColumnIndex, batch: Batch, accumulator: SufficientStatistics, block: slice, merge_runs: bool
) -> Bins:
    """Scan sorted columns, and start a new bin wherever the node or the value changes.

    With `merge_runs`, adjacent samples of one class share a bin if each has a unique value.
    """
    selected, order = columns.sorted[block], batch.order[block]
    sample_count, has_ties = len(batch.samples), bool(columns.has_ties[selected].any())
    starts_bin = np.ones((len(selected), sample_count + 1), dtype=bool)
    is_unique: np.ndarray | bool = True
    if has_ties:
        values = gather_values(columns.x, selected[:, None], batch.samples.rows.take(order))
        is_known = values == values
        starts_bin[:, 1:-1] = ~(values[:, 1:] <= values[:, :-1] + columns.min_gap[selected, None]) & is_known[:, :-1]
        starts_bin[:, batch.starts] = True
        is_unique = starts_bin[:, :-2] & starts_bin[:, 2:] & is_known[:, 1:]
    if merge_runs and isinstance(accumulator, ClassStatistics) and columns.is_numeric[selected[0]]:
        classes = accumulator.classes.take(order)
        starts_bin[:, 1:-1] &= ~((classes[:, 1:] == classes[:, :-1]) & is_unique)
        starts_bin[:, batch.starts] = True
    flat_starts = starts_bin[:, :-1].ravel()
    bins = flat_starts.cumsum().reshape(order.shape)
    bins -= 1
    bin_starts = np.flatnonzero(np.append(flat_starts, True))

    def get_value(values: Ints) -> Floats:
        return columns.x[selected[values // sample_count], batch.samples.rows[order.take(values)]]

    bin_count = len(bin_starts) - 1
    return Bins(
        selected,
        accumulator,
        accumulator.sum_by_bin(order, bins, bin_count),
        np.diff(bins[:, batch.starts].ravel(), append=bin_count),
        lambda bins: get_value(bin_starts[bins]),
        lambda bins: get_value(bin_starts[bins + 1] - 1),
        has_ties,
    )


def _split_columns_by_type(selected: Ints, numeric_count: int, numeric: bool, sample_count: int) -> list[slice]:
    nominal_count = len(selected) - numeric_count
    return (
        split_into_blocks(nominal_count, len(selected), sample_count)
        if numeric
        else split_into_blocks(0, nominal_count, sample_count)
    )

"""Segmented cumulative sums over arrays shaped (lane, sample). Each segment is a node's samples."""

from collections.abc import Hashable
from functools import cached_property

import numpy as np

from dtlearn.model.arrays import Floats, Ints


class SegmentedCumsum:
    """With `same_totals`, all lanes are permutations of the same values, so totals are computed once.

    The totals of the first lane are cached under the `name` of each sum.

    >>> segments = SegmentedCumsum(np.array([2, 3]), same_totals=True)
    >>> left, right = segments.compute_left_and_right("size", np.array([[1, 2, 10, 20, 30]]))
    >>> left.tolist(), right.tolist()
    ([[1.0, 3.0, 10.0, 30.0, 60.0]], [[2.0, 0.0, 50.0, 30.0, 0.0]])
    """

    def __init__(self, sizes: Ints, same_totals: bool) -> None:
        self.sizes, self.last_indices, self._same_totals = sizes, sizes.cumsum() - 1, same_totals
        self._cached_totals: dict[Hashable, SegmentTotals] = {}

    def broadcast_segments[Array: (Floats, Ints)](self, per_segment: Array) -> Array:
        return per_segment.repeat(self.sizes, axis=1)

    def take_segment_ends[Array: (Floats, Ints)](self, cumulative: Array) -> Array:
        return (cumulative[:1] if self._same_totals else cumulative).take(self.last_indices, axis=1)

    def compute_prefix_sums(self, name: Hashable, values: Ints) -> Ints:
        """Return the inclusive prefix sums of `values` within each segment."""
        cumulative, totals = self._accumulate_values(name, values)
        return np.subtract(cumulative, totals.before, out=cumulative)

    def compute_suffix_sums(self, name: Hashable, values: Ints) -> Ints:
        """Return the exclusive suffix sums of `values` within each segment."""
        cumulative, totals = self._accumulate_values(name, values)
        return np.subtract(totals.after, cumulative, out=cumulative)

    def compute_prefix_and_total(self, name: Hashable, values: Ints) -> tuple[Floats, Floats]:
        """Return the prefix sums and the segment totals as floats, which must represent them exactly."""
        cumulative, totals = self._accumulate_values(name, values)
        return np.subtract(cumulative, totals.before, out=cumulative).astype(float), totals.totals

    def compute_left_and_right(self, name: Hashable, values: Ints) -> tuple[Floats, Floats]:
        left, total = self.compute_prefix_and_total(name, values)
        return left, total - left

    def _accumulate_values(self, name: Hashable, values: Ints) -> tuple[Ints, SegmentTotals]:
        cumulative: Ints = values.cumsum(axis=1)  # overflow is harmless: differences are exact
        totals = self._cached_totals.get(name) or SegmentTotals(self.take_segment_ends(cumulative), self.sizes)
        if self._same_totals:
            self._cached_totals[name] = totals
        return cumulative, totals


class SegmentTotals:
    """For each sample, the cumulative sum before and after its segment, and their difference."""

    def __init__(self, after: Ints, sizes: Ints) -> None:
        self._before, self._after, self._sizes = np.zeros_like(after), after, sizes
        self._before[:, 1:] = after[:, :-1]

    @cached_property
    def before(self) -> Ints:
        return self._before.repeat(self._sizes, axis=1)

    @cached_property
    def after(self) -> Ints:
        return self._after.repeat(self._sizes, axis=1)

    @cached_property
    def totals(self) -> Floats:
        return (self._after - self._before).astype(float).repeat(self._sizes, axis=1)

"""The samples of many nodes in one array, so that numpy can search all those nodes at once."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from dtlearn.engine.vectorized.column_index import ColumnIndex
from dtlearn.model.arrays import Floats, Ints, argsort_stable, compute_offsets, concatenate_ranges
from dtlearn.model.dataset import Samples

BLOCK_SIZE = 65_000  # values per block: amortizes Python's overhead and fits the CPU cache
MAX_BATCH_SAMPLES = 150_000  # with more, a single column's arrays no longer fit the cache
MAX_PARTITION_BRANCHES = 12  # with more, sorting again is faster than one pass for each branch


@dataclass(frozen=True, eq=False)
class Batch:
    samples: Samples  # grouped by node
    sizes: Ints  # the sample count of each node
    statistics: Floats  # (node, statistic)
    order: Ints  # (sorted column, sample): indices into `samples`, by node and value, missing last
    # Parallel to `order`, and set only if a sorted column has ties: each value's rank, or 0 if missing.
    ranks: Ints | None

    @classmethod
    def from_samples(cls, columns: ColumnIndex, samples: Samples, sizes: Ints, statistics: Floats) -> Batch:
        order = np.empty((len(columns.sorted), len(samples)), dtype=np.int32)
        has_ties = columns.has_ties[columns.sorted].any()
        ranks = np.empty(order.shape, dtype=np.min_scalar_type(columns.max_value_count)) if has_ties else None
        nodes = np.arange(len(sizes)).repeat(sizes)
        for index, column in enumerate(columns.sorted):
            values = np.fmin(columns.x[column].take(samples.rows), np.inf)  # NaN disables numpy's fast sort
            by_value = values.argsort()
            by_node = slice(None) if len(sizes) == 1 else argsort_stable(nodes[by_value])
            order[index] = by_value[by_node]
            if ranks is not None:
                ranks[index] = _compute_ranks(values.take(by_value))[by_node]
        return cls(samples, sizes, statistics, order, ranks)

    @classmethod
    def from_node(cls, columns: ColumnIndex, samples: Samples, statistics: Floats) -> Batch:
        return cls.from_samples(columns, samples, np.array([len(samples)]), statistics[None])

    @property
    def node_count(self) -> int:
        return len(self.sizes)

    @cached_property
    def starts(self) -> Ints:
        return compute_offsets(self.sizes)

    @cached_property
    def nodes(self) -> Ints:
        """The node of each sample."""
        return np.arange(self.node_count).repeat(self.sizes)

    def select_nodes(self, nodes: Ints) -> Batch:
        """Return the batch restricted to `nodes`."""
        sizes = self.sizes[nodes]
        selected = concatenate_ranges(self.starts[nodes], sizes)
        order = self.order.take(selected, axis=1) - (selected - np.arange(len(selected))).astype(np.int32)
        ranks = None if self.ranks is None else self.ranks.take(selected, axis=1)
        return Batch(self.samples[selected], sizes, self.statistics[nodes], order, ranks)

    def split_for_cache(self) -> list[tuple[slice, Batch]]:
        """Return (node slice, batch) pairs: this batch or, if it exceeds the cache, its two halves."""
        sample_count = len(self.samples)
        if sample_count > MAX_BATCH_SAMPLES:
            middle = int(np.abs(self.starts - sample_count // 2).argmin())
            if min(self.starts[middle], sample_count - self.starts[middle]) > MAX_BATCH_SAMPLES // 4:
                halves = slice(middle), slice(middle, None)
                return [(half, self.select_nodes(np.arange(self.node_count)[half])) for half in halves]
        return [(slice(None), self)] if sample_count else []

    def build_next_level(
        self, columns: ColumnIndex, samples: Samples, sizes: Ints, statistics: Floats, sources: Ints, branches: Ints
    ) -> Batch:
        """Return the next level's batch. Its nodes must be ordered by branch, then by parent.

        `sources` gives each new sample's index in this batch, and `branches` each new node's branch number.
        Filtering a sorted column by branch preserves its order, so no column is sorted again.
        """
        branch_sizes = [int(size) for size in np.bincount(branches, sizes).tolist() if size]
        if len(branch_sizes) > MAX_PARTITION_BRANCHES:
            return Batch.from_samples(columns, samples, sizes, statistics)
        order = np.empty((len(self.order), len(samples)), dtype=np.int32)
        ranks = None if self.ranks is None else np.empty(order.shape, dtype=self.ranks.dtype)
        spans = list(pairwise(accumulate(branch_sizes, initial=0))) if len(order) else []
        index_maps = np.full((len(spans), len(self.samples)), -1, dtype=np.int32)
        for index_map, (start, stop) in zip(index_maps, spans, strict=True):
            index_map[sources[start:stop]] = np.arange(start, stop, dtype=np.int32)
        for block in split_into_blocks(0, len(order), len(self.samples)):
            old_indices = self.order[block].astype(np.intp).ravel()
            for index_map, (start, stop) in zip(index_maps, spans, strict=True):
                new_indices = index_map.take(old_indices, mode="wrap")  # fastest bounds mode; indices are valid
                selected = (new_indices >= 0).nonzero()[0].reshape(-1, stop - start)
                order[block, start:stop] = new_indices.take(selected, mode="wrap")
                if ranks is not None and self.ranks is not None:
                    ranks[block, start:stop] = self.ranks[block].take(selected, mode="wrap")
        return Batch(samples, sizes, statistics, order, ranks)


def _compute_ranks(values: Floats) -> Ints:
    """Return the dense ranks of sorted `values`, from 1. Infinity (a missing value) has rank 0."""
    return np.append(True, values[1:] > values[:-1]).cumsum() * (values < np.inf)


def split_into_blocks(start: int, stop: int, item_size: int) -> list[slice]:
    """Split range(start, stop) into slices of about BLOCK_SIZE values, at `item_size` per item."""
    step = max(1, BLOCK_SIZE // max(item_size, 1))
    return [slice(first, min(first + step, stop)) for first in range(start, stop, step)]

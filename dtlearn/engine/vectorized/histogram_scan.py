"""The threshold scan for columns with few values: a count table per node, and a cut after each value.

Arrays are shaped (value, lane, node), so a running sum is a few additions of long rows.
"""

from typing import NamedTuple

import numpy as np

from dtlearn.engine.measures import EPSILON, compute_tie_threshold
from dtlearn.engine.vectorized.threshold_scan import SCORE_OFFSET, ThresholdScan
from dtlearn.model.arrays import Bools, Floats, Ints


class CountedScores(NamedTuple):
    scores: Floats  # offset, and multiplied by the known weight
    is_present: Bools  # whether any sample has the value; includes the last value, which has no cut
    known_weights: Floats  # (lane, node)


class CountedScan(ThresholdScan):
    @property
    def lane_size(self) -> int:
        table_size = self.batch.statistics.size * self.column_index.values.shape[1]
        return (len(self.batch.samples) + table_size) // 2

    def find_best_cuts(self, column_indices: Ints) -> tuple[Floats, Floats]:
        columns = self.column_index
        scores, is_present, known_weights = self._score_cuts(column_indices)
        scores = scores / known_weights - SCORE_OFFSET
        tied = scores >= compute_tie_threshold(scores.max(axis=0), self.problem.config.tolerance)
        low = tied.argmax(axis=0)
        high = (is_present & (np.arange(len(is_present))[:, None, None] > low)).argmax(axis=0)
        indices = columns.list_index[column_indices]
        return columns.values[indices, low], columns.values[indices, high]

    def _compute_max_scores(self, column_indices: Ints) -> tuple[Floats, Floats]:
        ranking = self._score_cuts(column_indices)
        return ranking.scores.max(axis=0) / ranking.known_weights, ranking.known_weights

    def _score_cuts(self, column_indices: Ints) -> CountedScores:
        proxy, cumulative = self.proxy, self._build_count_tables(column_indices)
        for value in range(1, len(cumulative)):
            cumulative[value] += cumulative[value - 1]
        left = cumulative.astype(float).swapaxes(0, 1)
        sizes = self.accumulator.measure.compute_sizes(left)
        is_present = sizes > 0
        is_present[1:] = sizes[1:] > sizes[:-1]
        known_weights, right_sizes = sizes[-1] + EPSILON, sizes[-1] - sizes[:-1]
        allowed = is_present[:-1] & (np.minimum(sizes[:-1], right_sizes) >= self.accumulator.min_branch_weights)

        left = left[proxy.statistics.start : proxy.statistics.stop]
        left_scores = proxy.proxy_score(
            proxy.sum_terms(left), sizes + EPSILON
        )  # after the last value, all rows are on the left
        scores = proxy.proxy_score(proxy.sum_terms(left[:, -1:] - left[:, :-1]), right_sizes + EPSILON)
        scores += left_scores[:-1]
        scores -= left_scores[-1] - SCORE_OFFSET * known_weights
        scores *= allowed
        return CountedScores(scores, is_present, known_weights)

    def _build_count_tables(self, column_indices: Ints) -> Ints:
        """Return the statistics of the known values, shaped (value, statistic, lane, node)."""
        columns, batch = self.column_index, self.batch
        indices, rows = columns.list_index[column_indices], batch.samples.rows
        if column_indices.shape[1] > 1:
            codes = columns.codes.take((indices * columns.codes.shape[1]).repeat(batch.sizes, axis=1) + rows)
        else:
            codes = columns.codes.take(indices[:, 0], axis=0).take(rows, axis=1)
        return self.accumulator.sum_by_code(codes, columns.values.shape[1])[:-1]

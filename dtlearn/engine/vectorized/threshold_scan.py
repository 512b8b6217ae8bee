"""Scoring of every threshold of numeric columns with a proxy measure, without building bins.

Building bins costs more than scoring them, so a scan is vectorized over *lanes*. A lane has one column
index for each node of the batch, not always the same: the nodes' best columns form a lane, as does
each attribute sample of a random forest.
"""

from abc import ABC, abstractmethod

import numpy as np

from dtlearn.engine.problem import Problem
from dtlearn.engine.vectorized.batch import Batch, split_into_blocks
from dtlearn.engine.vectorized.column_index import get_column_index
from dtlearn.engine.vectorized.proxy_measures import ProxyMeasure
from dtlearn.engine.vectorized.sufficient_statistics import SufficientStatistics
from dtlearn.model.arrays import Bools, Floats, Ints

# Added to scores during ranking, so that multiplying by the validity mask ranks invalid cuts last.
SCORE_OFFSET = 1.0


class ThresholdScan(ABC):
    """Lanes are passed as `column_indices`, shaped (lane, node), or (lane, 1) if the same for all nodes."""

    def __init__(
        self, problem: Problem, batch: Batch, accumulator: SufficientStatistics, proxy: ProxyMeasure, columns: Ints
    ) -> None:
        self.problem, self.batch, self.accumulator, self.proxy = problem, batch, accumulator, proxy
        self.columns, self.column_index = columns, get_column_index(problem)

    def compute_best_scores(self, excluded: Bools | None) -> Floats:
        """Return the best score of each of `columns` at each node, or −SCORE_OFFSET if no cut is valid."""
        if excluded is None:
            return self._score_lanes(self.columns[:, None])
        excluded = excluded[self.columns]  # each node's other columns move up into the first lanes
        included = excluded.argsort(axis=0, kind="stable")[: len(excluded) - excluded.sum(axis=0).min()]
        scores = np.empty(excluded.shape)
        np.put_along_axis(scores, included, self._score_lanes(self.columns[included]), axis=0)
        scores[excluded] = -SCORE_OFFSET
        return scores

    def select_lane(self, best_columns: Ints) -> Ints | None:
        """Return a lane that has those of `best_columns` that are among `columns`, or None if none is."""
        nearest = self.columns.take(self.columns.searchsorted(best_columns), mode="clip")
        return nearest[None] if (nearest == best_columns).any() else None

    def _score_lanes(self, column_indices: Ints) -> Floats:
        scores = np.empty((len(column_indices), self.batch.node_count))
        for block in split_into_blocks(0, len(column_indices), self.lane_size):
            best, known = self._compute_max_scores(column_indices[block])
            scores[block] = best - SCORE_OFFSET
            if self.problem.options.known_share and self.column_index.any_missing:
                scores[block] *= np.where(best > 0, known / self.accumulator.node_weights, 1)
        return scores

    @property
    @abstractmethod
    def lane_size(self) -> int: ...

    @abstractmethod
    def find_best_cuts(self, column_indices: Ints) -> tuple[Floats, Floats]:
        """Return the values on either side of the best cut of each lane at each node; undefined if none is valid."""

    @abstractmethod
    def _compute_max_scores(self, column_indices: Ints) -> tuple[Floats, Floats]:
        """Return the best offset score, or 0 if no cut is valid, and the known weight."""

"""OC1's hill climbing (Murthy, Kasif and Salzberg 1994). Every move is a line search in the space of (w, θ).

>>> from dtlearn.engine.doctest_fixtures import build_example
>>> problem, _ = build_example("aaabbbbb", method="oc1")
>>> samples = problem.training_samples
>>> search = HillClimbingSearch(problem, PointSet.from_samples(problem, samples), samples, np.random.default_rng(0))
>>> climb = search.find_local_optimum(np.array([1.0, 1.0]), MoveKind.START)
>>> search.is_perfect(climb[0].plane), search.is_perfect(climb[-1].plane)
(False, True)
"""

from copy import copy
from typing import NamedTuple

import numpy as np

from dtlearn.engine.measures import gain_ratio
from dtlearn.engine.oblique.standardization import PLANE_TOLERANCE, PointSet
from dtlearn.engine.problem import Problem
from dtlearn.engine.scoring import NodeRows, has_two_large_branches
from dtlearn.model.arrays import Floats, find_first_maximum
from dtlearn.model.dataset import Samples
from dtlearn.model.hyperplane import Term
from dtlearn.model.steps.oblique import MoveKind

MIN_CROSSING_GAP = 1e-7  # the plane is never placed between two crossings closer than this


class SearchState(NamedTuple):
    plane: Floats  # (w, θ)
    score: float
    move: MoveKind  # the move that produced this state
    term: Term | None = None


class HillClimbingSearch:
    def __init__(self, problem: Problem, points: PointSet, samples: Samples, rng: np.random.Generator) -> None:
        self.problem, self.terms, self.z, self.rng = problem, points.terms, points.z, rng
        rows, self.y = NodeRows.from_samples(problem, samples), problem.data.y[samples.rows]
        self.score_scale = rows.score_scale
        self.statistics = (
            rows.counts[rows.counts.any(axis=1)] if problem.class_count else rows.counts
        )  # (statistic, row)
        self.total = self.statistics.sum(axis=1, keepdims=True)

    def create_subsample_search(self, size: int) -> HillClimbingSearch:
        """Return a search on `size` random rows, reweighted to represent all rows."""
        subsample_search, indices = copy(self), self.rng.choice(len(self.y), size, replace=False)
        subsample_search.z, subsample_search.y = self.z.take(indices, axis=1), self.y[indices]
        subsample_search.statistics = self.statistics.take(indices, axis=1) * (len(self.y) / size)
        subsample_search.total = subsample_search.statistics.sum(axis=1, keepdims=True)
        return subsample_search

    def find_local_optimum(self, plane: Floats, start: MoveKind) -> list[SearchState]:
        """Perturb each weight and θ in turn, then try random jumps, until nothing improves the score."""
        states = [SearchState(plane, self.score_plane(plane), start)]
        axes = list(zip(np.eye(len(plane)), [*self.terms, None], strict=True))

        def try_move(direction: Floats, move: MoveKind, term: Term | None = None) -> bool:
            distance, score = self.search_line(states[-1].plane, direction)
            if improves := score > states[-1].score + self.problem.config.tolerance * max(states[-1].score, 1):
                states.append(SearchState(states[-1].plane + distance * direction, score, move, term))
            return improves

        while True:
            improvements = [try_move(axis, MoveKind.PERTURB if term else MoveKind.SHIFT, term) for axis, term in axes]
            jumps = (try_move(self.sample_direction(), MoveKind.JUMP) for _ in range(self.problem.options.jumps))
            if not any(improvements) and not any(jumps):
                return states

    def search_line(self, plane: Floats, direction: Floats) -> tuple[float, float]:
        """Return the t for which plane + t·direction scores best, and that score.

        As t increases, each row crosses the plane once, so this reduces to a threshold search:
        sort the crossings, accumulate the statistics, and score the midpoint of every gap.
        """
        distances, slopes = plane @ self.z, direction @ self.z
        can_cross = np.abs(slopes) > PLANE_TOLERANCE
        crossings = np.divide(-distances, slopes, out=np.full(len(can_cross), np.inf), where=can_cross)
        order = crossings.argsort()[: np.count_nonzero(can_cross)]
        crossings = crossings.take(order)

        starts_left = np.where(can_cross, slopes > 0, distances <= PLANE_TOLERANCE)
        crossed = (self.statistics * np.sign(slopes)).take(order, axis=1).cumsum(axis=1)
        gaps = np.flatnonzero(np.diff(crossings) > MIN_CROSSING_GAP * (1 + np.abs(crossings[1:])))
        scores = self.score_partitions((self.statistics @ starts_left)[:, None] - crossed.take(gaps, axis=1))
        if scores.max(initial=-1) < 0:
            return 0.0, -1.0
        best = find_first_maximum(scores)
        return float(crossings[gaps[best]] + crossings[gaps[best] + 1]) / 2, float(scores[best])

    def score_partitions(self, left: Floats) -> Floats:
        """Score the `left` branches, shaped (statistic, plane). The score is −1 if a branch is too small."""
        measure, branches = self.problem.config.measure, np.stack([left, self.total - left], axis=1)
        if self.problem.class_count:
            branches = np.maximum(branches, 0)  # rounding can make sums of fractional weights slightly negative
        sizes = measure.compute_sizes(branches)
        allowed = has_two_large_branches(sizes, max(self.problem.min_branch_weight, 1e-9))
        if not allowed.all():
            scores = np.full(len(allowed), -1.0)
            scores[allowed] = self.score_partitions(left.compress(allowed, axis=1))
            return scores
        scores = np.maximum(measure.formula(branches), 0)
        return gain_ratio(scores, sizes) if measure.is_ratio else scores

    def score_plane(self, plane: Floats) -> float:
        return float(self.score_partitions((self.statistics @ (plane @ self.z <= PLANE_TOLERANCE))[:, None])[0])

    def is_perfect(self, plane: Floats) -> bool:
        is_above = plane @ self.z > PLANE_TOLERANCE
        return all(len(np.unique(targets)) == 1 for targets in (self.y[is_above], self.y[~is_above]))

    def sample_direction(self) -> Floats:
        return self.rng.uniform(-1, 1, len(self.z))

    def sample_plane(self) -> Floats:
        """Return a random plane through the mean of the rows, so that it always splits them."""
        return np.append(self.sample_direction()[:-1], 0)

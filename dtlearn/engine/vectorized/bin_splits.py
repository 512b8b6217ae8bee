"""The best test for each group of bins: threshold, multiway, one-vs-rest or subset."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dtlearn.engine.measures import compute_tie_threshold
from dtlearn.engine.method_rules import compute_min_branch_weight
from dtlearn.engine.problem import Problem
from dtlearn.engine.scoring import has_two_large_branches, rank_splits
from dtlearn.engine.subsets import enumerate_partitions, is_subset_search_exhaustive
from dtlearn.engine.vectorized.batch import split_into_blocks
from dtlearn.engine.vectorized.bins import Bins
from dtlearn.engine.vectorized.proxy_measures import get_proxy_measure
from dtlearn.model.arrays import Bools, Floats, Ints, compute_offsets, group_indices_by_key


@dataclass(frozen=True, eq=False)
class BestSplits:
    """The best valid test for each of `groups`."""

    groups: Ints
    branch_statistics: Floats  # (statistic, branch, group)
    test_counts: Ints | None = None  # of thresholds
    cut: Ints | None = None  # a threshold lies after this bin
    goes_left: Bools | None = None  # (group, value), for two sets of values


def find_best_thresholds(problem: Problem, bins: Bins) -> Iterator[BestSplits]:
    scores = score_cuts(problem, bins)
    groups, cut = find_first_best(problem, scores, bins.sizes)
    test_count = np.add.reduceat(scores > -np.inf, bins.starts, dtype=np.intp)[groups]
    yield BestSplits(groups, bins.compute_branch_statistics(cut), test_count, cut)


def score_cuts(problem: Problem, bins: Bins) -> Floats:
    """Return the score of a threshold after each bin, or −∞ where none is valid."""
    min_weight = compute_min_branch_weight(problem, bins.accumulator.measure.compute_sizes(bins.known_statistics))
    scores = np.empty(len(bins.groups))
    for block in split_into_blocks(0, len(scores), 2 * len(bins.statistics)):
        groups = bins.groups[block]
        group_min_weight = min_weight.take(groups) if isinstance(min_weight, np.ndarray) else min_weight
        scores[block] = _score_binary_splits(
            problem, bins, bins.compute_branch_statistics(block), groups, group_min_weight
        )
    return scores


def find_best_nominal_tests(problem: Problem, bins: Bins) -> Iterator[BestSplits]:
    """Yield the best nominal tests. Groups with the same value count are searched as one array."""
    for value_count, groups in group_indices_by_key(bins.known_counts):
        if value_count < 2:
            continue
        if problem.config.nominal_test == "each-value":
            yield _find_multiway_splits(problem, bins, groups, value_count)
            continue
        partition_count = 2 ** (value_count - 1) if is_subset_search_exhaustive(problem, value_count) else value_count
        for block in split_into_blocks(0, len(groups), partition_count * len(bins.statistics)):
            yield _find_binary_splits(problem, bins, groups[block], value_count)


def _find_multiway_splits(problem: Problem, bins: Bins, groups: Ints, value_count: int) -> BestSplits:
    branches = bins.get_value_statistics(groups, value_count).swapaxes(1, 2)
    allowed = has_two_large_branches(problem.config.measure.compute_sizes(branches), problem.min_branch_weight)
    return BestSplits(groups[allowed], branches[:, :, allowed])


def _find_binary_splits(problem: Problem, bins: Bins, groups: Ints, value_count: int) -> BestSplits:
    branches, get_left_masks = enumerate_partitions(problem, bins.get_value_statistics(groups, value_count))
    scores = _score_binary_splits(problem, bins, branches, groups[:, None], problem.min_branch_weight)
    partition_count = scores.shape[1]
    found, best = find_first_best(problem, scores.ravel(), np.full(len(groups), partition_count))
    best = best % partition_count
    return BestSplits(groups[found], branches[:, :, found, best], goes_left=get_left_masks(found, best))


def _score_binary_splits(
    problem: Problem, bins: Bins, branches: Floats, groups: Ints, min_weight: Floats | float
) -> Floats:
    """Return `rank_splits`, computed with the proxy measure if there is one."""
    proxy = get_proxy_measure(problem.config.measure, problem.class_count)
    missing_weights = bins.missing_weights[groups] if problem.config.ranks_by_ratio else 0.0
    return rank_splits(problem, branches, missing_weights, min_weight, proxy.score_splits if proxy else None)


def find_first_best(problem: Problem, scores: Floats, sizes: Ints) -> tuple[Ints, Ints]:
    """Return the groups that have a valid test, and the index of each one's first best score."""
    starts = compute_offsets(sizes)
    best = np.maximum.reduceat(scores, starts)
    found = (best > -np.inf).nonzero()[0]
    min_scores = np.where(best > -np.inf, compute_tie_threshold(best, problem.config.tolerance), np.inf)
    tied = (scores >= min_scores.repeat(sizes)).nonzero()[0]
    return found, tied[tied.searchsorted(starts[found])]

"""The ways to divide the values of a nominal attribute into two subsets (Breiman et al. 1984).

`values` holds each value's statistics, shaped (statistic, node, value).
"""

from collections.abc import Callable

import numpy as np

from dtlearn.engine.caching import cache_per_problem
from dtlearn.engine.measures import compute_proportions, mean
from dtlearn.engine.problem import Problem
from dtlearn.model.arrays import Bools, Floats, Ints
from dtlearn.model.split_tests import OneVsRestTest, SubsetTest, Test

MAX_EXHAUSTIVE_VALUES = 12  # 2,047 partitions
MAX_UNSORTED_VALUES = 5  # above this, sorting is used wherever it is exact
MAX_SORT_CLASSES = 5

# The left branches, shaped (statistic, node, partition), and a function from (nodes, partitions) to the masks of
# the values that go left.
Partitions = tuple[Floats, Callable[[Ints, Ints], Bools]]


def enumerate_partitions(problem: Problem, values: Floats) -> Partitions:
    """Return the two-way partitions of `values` as branches, shaped (statistic, branch, node, partition)."""
    value_count = values.shape[2]
    if problem.config.nominal_test == "one-value" and value_count > 2:
        left, get_left_masks = _enumerate_single_values(values)
    elif is_subset_search_exhaustive(problem, value_count):
        left, get_left_masks = _enumerate_all_subsets(values)
    else:
        left, get_left_masks = _enumerate_sorted_subsets(problem, values)
    return np.stack([left, values.sum(axis=2, keepdims=True) - left], axis=1), get_left_masks


def enumerate_subset_tests(
    problem: Problem, column: int, codes: Ints, table: Floats
) -> tuple[Floats, Callable[[int], Test]]:
    """Return the branches of the tests at one node, and a function that builds the nth test.

    `table` holds the statistics of the values `codes`, shaped (statistic, value).
    """
    branches, get_left_masks = enumerate_partitions(problem, table[:, None])
    if problem.class_count:
        branches = np.maximum(branches, 0)  # subtracting fractional weights can leave a negative rounding error
    return branches[:, :, 0], lambda n: build_subset_test(
        problem, column, codes, get_left_masks(np.array([0]), np.array([n]))[0]
    )


def build_subset_test(problem: Problem, column: int, codes: Ints, goes_left: Bools) -> Test:
    attribute, left, right = problem.data.attributes[column], codes[goes_left].tolist(), codes[~goes_left].tolist()
    if problem.config.nominal_test == "one-value":
        return OneVsRestTest(column, attribute, left[0])
    return SubsetTest(column, attribute, tuple(min(left, right)), tuple(max(left, right)))


def is_subset_search_exhaustive(problem: Problem, value_count: int) -> bool:
    return value_count <= (MAX_UNSORTED_VALUES if is_sorting_exact(problem) else MAX_EXHAUSTIVE_VALUES)


def is_sorting_exact(problem: Problem) -> bool:
    """Return whether the best partition is a cut of the sorted values: true of variance, and of two classes."""
    measure = problem.config.measure
    is_applicable = measure.name == "variance" or (measure.strictly_convex and problem.class_count == 2)
    return is_applicable and allows_any_branch(problem)


@cache_per_problem
def allows_any_branch(problem: Problem) -> bool:
    """Return whether no branch can be too small: every sample has the minimum weight, and no value is missing."""
    samples = problem.training_samples
    if samples.weights.min() < problem.min_branch_weight or problem.config.scales_min_branch_weight:
        return False
    return not any(np.isnan(values[samples.rows]).any() for values in problem.data.x)


def _enumerate_single_values(values: Floats) -> Partitions:
    return values, lambda nodes, partitions: partitions[:, None] == np.arange(values.shape[2])


def _enumerate_all_subsets(values: Floats) -> Partitions:
    """Enumerate each partition once, as the bits of the odd numbers below 2ⁿ − 1: value 0 goes left."""
    value_count = values.shape[2]
    left_masks = (np.arange(1, 2**value_count - 1, 2)[:, None] >> np.arange(value_count)) & 1 == 1
    return values @ left_masks.T.astype(float), lambda nodes, partitions: left_masks[partitions]


def _enumerate_sorted_subsets(problem: Problem, values: Floats) -> Partitions:
    """Sort the values by their mean, or by the proportion of each frequent class, and enumerate the cuts."""
    statistic_count, node_count, value_count = values.shape
    if problem.class_count:
        by_frequency = (-values.sum(axis=2, keepdims=True)).argsort(axis=0, kind="stable")
        classes = by_frequency[: 1 if problem.class_count == 2 else MAX_SORT_CLASSES]
        sort_keys = np.take_along_axis(compute_proportions(values), classes, axis=0)
    else:
        sort_keys = mean(values)[None]
    orders = sort_keys.round(12).argsort(axis=2, kind="stable").swapaxes(0, 1)
    left = np.take_along_axis(values[:, :, None], orders[None], axis=3).cumsum(axis=3)[..., :-1]

    def get_left_masks(nodes: Ints, partitions: Ints) -> Bools:
        orderings, cuts = np.divmod(partitions, value_count - 1)
        return orders[nodes, orderings].argsort(axis=1) <= cuts[:, None]

    return left.reshape(statistic_count, node_count, -1), get_left_masks

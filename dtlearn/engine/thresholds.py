"""Placement of a threshold between two adjacent values."""

import numpy as np

from dtlearn.engine.caching import cache_per_problem
from dtlearn.engine.method_rules import get_min_gaps
from dtlearn.engine.problem import Problem
from dtlearn.model.arrays import Floats, Ints, group_indices_by_key
from dtlearn.model.split_tests import ThresholdTest

POWERS_OF_TEN = np.array([float(10**power) for power in range(23)])  # all that a float holds exactly


def find_cuts(problem: Problem, column: int, values: Floats) -> Ints:
    """Return each index i for which a threshold may lie between the sorted `values[i]` and `values[i + 1]`."""
    return np.flatnonzero(values[1:] > values[:-1] + get_min_gaps(problem)[column])


def compute_midpoints(low: Floats, high: Floats) -> Floats:
    """Return midpoints t with low ≤ t < high, rounded to remove floating-point noise.

    >>> (0.6 + 0.7) / 2, compute_midpoints(np.array([0.6]), np.array([0.7])).item()
    (0.6499999999999999, 0.65)
    """
    exact = low / 2 + high / 2
    magnitude = np.maximum(np.abs(low), np.abs(high))
    decimals = 14 - np.floor(np.log10(magnitude)).astype(int)  # what a float reliably holds
    scale = POWERS_OF_TEN.take(decimals, mode="clip")
    rounded = np.rint(exact * scale) / scale
    for index in ((decimals < 0) | (decimals >= len(POWERS_OF_TEN))).nonzero()[0]:
        rounded[index] = round(float(exact[index]), int(decimals[index]))
    middle = np.where(np.abs(rounded - exact) <= 4 * np.spacing(magnitude / 2), rounded, exact)
    return np.where((low <= middle) & (middle < high), middle, low) + 0.0


def compute_thresholds(problem: Problem, columns: Ints, low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """Return the thresholds of `columns` between `low` and `high`, and their rounding tolerances."""
    thresholds = compute_midpoints(low, high)
    if problem.config.thresholds == "value":  # the largest value in the whole table that is not above it
        for column, indices in group_indices_by_key(columns):
            values = _get_distinct_values(problem)[column]
            limits = thresholds[indices] + get_min_gaps(problem)[column] / 10  # J48's tolerance, 1e-6
            thresholds[indices] = values[values.searchsorted(limits, side="right") - 1]
        return thresholds, np.maximum(high - thresholds, 0)
    return thresholds, np.minimum(thresholds - low, high - thresholds)


def build_threshold_test(problem: Problem, column: int, low: float, high: float) -> ThresholdTest:
    threshold, rounding_tolerance = compute_thresholds(problem, np.array([column]), np.array([low]), np.array([high]))
    return ThresholdTest(column, problem.data.attributes[column], threshold.item(), rounding_tolerance.item())


@cache_per_problem
def _get_distinct_values(problem: Problem) -> list[Floats]:
    """Return each column's distinct training values, in order, with NaN last."""
    return [np.unique(values.take(problem.training_samples.rows)) for values in problem.data.x]

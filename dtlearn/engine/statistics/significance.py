"""Significance tests: Pearson's chi-square test, and quantiles of the normal distribution."""

import math
from functools import cache
from statistics import NormalDist

import numpy as np

from dtlearn.model.arrays import Floats, Ints


def compute_normal_deviate(level: float) -> float:
    """Return the z that a standard normal variable exceeds with probability `level`.

    >>> round(compute_normal_deviate(0.05), 3)
    1.645
    """
    return 0.0 - NormalDist().inv_cdf(min(max(level, 1e-300), 1 - 1e-16))


def compute_p_value(statistic: float, dof: int) -> float:
    """Return P(chi-square ≥ `statistic`). For integer degrees of freedom `dof`, this is a finite sum.

    >>> round(compute_p_value(3.841, 1), 3), round(compute_p_value(5.991, 2), 3)
    (0.05, 0.05)
    """
    if statistic <= 0:
        return 1.0
    half = statistic / 2
    powers = (dof % 2 / 2 + step for step in range(dof // 2))
    terms = sum(math.exp(power * math.log(half) - half - math.lgamma(power + 1)) for power in powers)
    return min(1.0, terms + (math.erfc(math.sqrt(half)) if dof % 2 else 0))


@cache
def compute_critical_value(level: float, dof: int) -> float:
    """Return the chi-square value that is exceeded with probability `level`, found by bisection.

    >>> round(compute_critical_value(0.05, 2), 3)
    5.991
    """
    low, high = 0.0, 3.0 * dof + 1500
    for _ in range(55):
        middle = (low + high) / 2
        low, high = (middle, high) if compute_p_value(middle, dof) > level else (low, middle)
    return low


def compute_critical_values(level: float, dof: Ints) -> Floats:
    distinct, inverse = np.unique(dof, return_inverse=True)
    return np.array([compute_critical_value(level, int(degrees)) for degrees in distinct])[inverse]


def count_degrees_of_freedom(branches: Floats) -> Ints:
    """Return (classes − 1) × (branches − 1), counting only non-empty classes and branches."""
    class_count, branch_count = ((branches.sum(axis=axis) > 0).sum(axis=0) for axis in (1, 0))
    return np.maximum((class_count - 1) * (branch_count - 1), 1)


def compute_majority_chi_square(counts: Floats) -> Floats:
    """Return the chi-square, with one degree of freedom, of the majority class against all others.

    >>> print(compute_majority_chi_square(np.array([9, 1])))
    6.4
    """
    total = counts.sum(axis=0)
    excess = np.maximum(2 * counts.max(axis=0) - total, 0)
    return excess**2 / np.where(total > 0, total, 1)

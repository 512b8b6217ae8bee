"""Upper confidence bounds on the error rate of a leaf with E errors on N training rows.

The bound is the true error rate at which at most E errors have the probability `level`.
Books and programs approximate it in different ways. Every formula takes arrays of E and of N > 0.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from dtlearn.engine.statistics.significance import compute_normal_deviate
from dtlearn.model.arrays import Floats

# C4.5 reads z from a short table of the normal distribution, and interpolates.
TABLE_LEVELS = (0, 0.001, 0.005, 0.01, 0.05, 0.1, 0.2, 0.4, 1)
TABLE_DEVIATES = (4, 3.09, 2.58, 2.33, 1.65, 1.28, 0.84, 0.25, 0)


def get_z_value(formula: str, level: float) -> float:
    """Return the normal deviate z that `formula` uses for the confidence `level`.

    >>> [round(get_z_value(formula, 0.25), 4) for formula in ("j48", "quinlan", "witten")]
    [0.6745, 0.6925, 0.69]
    """
    table_z = float(np.interp(level, TABLE_LEVELS, TABLE_DEVIATES))
    return {"quinlan": table_z, "witten": round(table_z, 2)}.get(formula, compute_normal_deviate(level))


def wilson_bound(f: Floats, n: Floats, z: float) -> Floats:
    """Return the upper limit of Wilson's (1927) interval around the observed rate `f`."""
    return (f + z**2 / (2 * n) + z * np.sqrt(f * (1 - f) / n + z**2 / (4 * n**2))) / (1 + z**2 / n)


def witten_bound(errors: Floats, n: Floats, level: float) -> Floats:
    """Return Witten and Frank's bound: Wilson's, without a continuity correction.

    >>> print(witten_bound(np.array(2), np.array(6), 0.25).round(3))
    0.474
    """
    return wilson_bound(errors / n, n, get_z_value("witten", level))


def quinlan_bound(errors: Floats, n: Floats, level: float) -> Floats:
    """Return the bound of the C4.5 program (Quinlan 1993).

    >>> quinlan_bound(np.array([0, 1]), np.array([6, 16]), 0.25).round(3).tolist()
    [0.206, 0.157]
    """
    return _compute_corrected_bound(errors, n, level, get_z_value("quinlan", level), saturation_factor=0.67)


def j48_bound(errors: Floats, n: Floats, level: float) -> Floats:
    """Return the bound of Weka's J48: C4.5's formula with the exact z.

    >>> print(j48_bound(np.array(1), np.array(16), 0.25).round(4))
    0.1547
    """
    return _compute_corrected_bound(errors, n, level, get_z_value("j48", level), saturation_factor=1)


def _compute_corrected_bound(errors: Floats, n: Floats, level: float, z: float, saturation_factor: float) -> Floats:
    """Return the exact bound for E = 0, Wilson's with E + 0.5 for E ≥ 1, and interpolate between."""
    e = np.maximum(errors, 1)
    saturated_bound = (e + saturation_factor * np.maximum(n - e, 0)) / n
    nonzero_error_bound = np.where(e + 0.5 < n, wilson_bound(np.minimum((e + 0.5) / n, 1), n, z), saturated_bound)
    zero_error_bound = 1 - level ** (1 / n)
    return zero_error_bound + np.minimum(errors, 1) * (nonzero_error_bound - zero_error_bound)


def exact_bound(errors: Floats, n: Floats, level: float) -> Floats:
    """Return the binomial bound (Clopper and Pearson 1934), interpolated for fractional `errors`.

    >>> print(exact_bound(np.array(1), np.array(16), 0.25).round(4))
    0.1596
    """

    def interpolate_bound(e: float, rows: float) -> float:
        low = _solve_binomial_bound(int(e), rows, level)
        return low + e % 1 * (_solve_binomial_bound(int(e) + 1, rows, level) - low) if e % 1 else low

    return np.vectorize(interpolate_bound, otypes=[float])(errors, n)


@lru_cache(maxsize=10_000)
def _solve_binomial_bound(errors: int, n: float, level: float) -> float:
    """Bisect for the p at which Σ C(n, k)·pᵏ·(1 − p)ⁿ⁻ᵏ, over k ≤ errors, falls to the level."""
    if errors >= n:
        return 1.0
    k = np.arange(errors + 1)
    log_binomials = np.append(0, np.log((n - k[:-1]) / k[1:]).cumsum())
    low, high = 0.0, 1.0
    for _ in range(40):
        p = (low + high) / 2
        probability = np.exp(log_binomials + k * np.log(p) + (n - k) * np.log1p(-p)).sum()
        low, high = (p, high) if probability > level else (low, p)
    return high


def squared_error_bound(errors: Floats, n: Floats, level: float, prior: float) -> Floats:
    """Return a regression leaf's mean squared error plus z standard errors.

    A pseudo-row with the squared error `prior` is added, so that a one-row leaf has a nonzero bound.

    >>> print(squared_error_bound(np.array(12), np.array(7), 0.25, prior=4).round(3))
    2.674
    """
    return (errors + prior) / (n + 1) * np.maximum(1 + compute_normal_deviate(level) * np.sqrt(2 / (n + 1)), 0)


BOUND_FORMULAS: dict[str, Callable[[Floats, Floats, float], Floats]] = {
    "j48": j48_bound,
    "quinlan": quinlan_bound,
    "exact": exact_bound,
    "witten": witten_bound,
}

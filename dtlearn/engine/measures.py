"""Split measures: the textbook formulas, vectorized over any number of splits.

`counts` has a number for each class: [9, 5] at the root of play-tennis. `branches` has a row for each class and a
column for each branch: [[2, 4, 3], [3, 0, 2]] for Outlook. Further axes hold further splits. For a numeric target,
the first axis holds three sums instead: of the weights, of the values and of their squares.
Every score is non-negative, and higher is better.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dtlearn.model.arrays import Bools, Floats

EPSILON = 1e-300  # avoids log(0) and division by 0, in terms that are 0 anyway
ZERO_GAIN_TOLERANCE = 1e-14  # a smaller gain is rounding error


def compute_proportions(counts: Floats) -> Floats:
    return counts / (counts.sum(axis=0) + EPSILON)


def entropy(counts: Floats) -> Floats:
    """−Σ p·log₂ p, in bits, where 0·log 0 is 0 (Shannon 1948).

    >>> print(entropy(np.array([9, 5])).round(3))
    0.94
    """
    p = compute_proportions(counts)
    return 0.0 - (p * np.log2(p + EPSILON)).sum(axis=0)


def gini(counts: Floats) -> Floats:
    """1 − Σ p²: the probability that two rows drawn at random differ in class (Breiman et al. 1984).

    >>> print(gini(np.array([9, 5])).round(3))
    0.459
    """
    return 1 - (compute_proportions(counts) ** 2).sum(axis=0)


def error(counts: Floats) -> Floats:
    """1 − max p: the proportion of rows that are not in the majority class.

    >>> print(error(np.array([3, 1])))
    0.25
    """
    return 1 - compute_proportions(counts).max(axis=0)


def compute_impurity_decrease(impurity: Callable[[Floats], Floats], branches: Floats, sizes: Floats) -> Floats:
    """Return the parent's `impurity` minus the mean impurity of `branches`, weighted by `sizes`."""
    return impurity(branches.sum(axis=1)) - (compute_proportions(sizes) * impurity(branches)).sum(axis=0)


def information_gain(branches: Floats) -> Floats:
    """The decrease in entropy (Quinlan 1986). For Outlook in play-tennis:

    >>> print(information_gain(np.array([[2, 4, 3], [3, 0, 2]])).round(3))
    0.247
    """
    return compute_impurity_decrease(entropy, branches, branches.sum(axis=0))


def split_information(sizes: Floats, missing_weight: Floats | float = 0.0) -> Floats:
    """The entropy of the branch sizes. Rows with a missing value count as one more branch (Quinlan 1993).

    >>> print(split_information(np.array([5, 4, 5])).round(3))
    1.577
    """
    if np.count_nonzero(missing_weight):
        sizes = np.concatenate([sizes, np.broadcast_to(missing_weight, sizes.shape[1:])[None]])
    return entropy(sizes)


def gain_ratio(gain: Floats, sizes: Floats, missing_weight: Floats | float = 0.0) -> Floats:
    """The gain divided by the split information, which is large for a test with many branches."""
    return gain / (split_information(sizes, missing_weight) + EPSILON)


def gini_reduction(branches: Floats) -> Floats:
    return compute_impurity_decrease(gini, branches, branches.sum(axis=0))


def error_reduction(branches: Floats) -> Floats:
    return compute_impurity_decrease(error, branches, branches.sum(axis=0))


def twoing(branches: Floats) -> Floats:
    """pL·pR/4 · (Σ |p(class|L) − p(class|R)|)², for two branches (Breiman et al. 1984).

    >>> print(twoing(np.array([[4, 0], [0, 4]])))
    0.25
    """
    p_left, p_right = compute_proportions(branches.sum(axis=0))
    difference = np.abs(compute_proportions(branches[:, 0]) - compute_proportions(branches[:, 1])).sum(axis=0)
    return p_left * p_right / 4 * difference**2


def compute_expected_counts(branches: Floats) -> Floats:
    """Return the counts expected if branch and class were independent."""
    return branches.sum(axis=1, keepdims=True) * compute_proportions(branches.sum(axis=0))


def chi_square(branches: Floats) -> Floats:
    """Σ (observed − expected)² / expected (Pearson 1900).

    >>> print(chi_square(np.array([[2, 4, 3], [3, 0, 2]])).round(3))
    3.547
    """
    expected = compute_expected_counts(branches)
    return ((branches - expected) ** 2 / (expected + EPSILON)).sum(axis=(0, 1))


def kolmogorov_smirnov(branches: Floats) -> Floats:
    """The largest difference between two classes in the fraction that goes left (Friedman 1977).

    >>> print(kolmogorov_smirnov(np.array([[3, 1], [1, 3]])))
    0.5
    """
    class_sizes = branches.sum(axis=1)
    goes_left = branches[:, 0] / (class_sizes + EPSILON)
    return goes_left.max(axis=0) - np.where(class_sizes > 0, goes_left, 1).min(axis=0)


def mean(sums: Floats) -> Floats:
    return sums[1] / (sums[0] + EPSILON)


def variance(sums: Floats) -> Floats:
    """The population variance: the mean square minus the squared mean. For the values 1 and 5:

    >>> print(variance(np.array([2, 1 + 5, 1 + 25])))
    4.0
    """
    return sums[2] / (sums[0] + EPSILON) - mean(sums) ** 2


def standard_deviation(sums: Floats) -> Floats:
    """The square root of the variance. Rounding error is first set to 0, since a root would magnify it."""
    variances = variance(sums)
    return np.sqrt(variances * (variances > 1e-12))


def variance_reduction(branches: Floats) -> Floats:
    return compute_impurity_decrease(variance, branches, branches[0])


def deviation_reduction(branches: Floats) -> Floats:
    return compute_impurity_decrease(standard_deviation, branches, branches[0])


def compute_known_fraction(known_weight: Floats, missing_weight: Floats | float) -> Floats:
    return known_weight / (known_weight + missing_weight)


def compute_tie_threshold(best_score: Floats | float, tolerance: float) -> Floats:
    """Return the lowest score that ties with `best_score`, so that rounding error never breaks a tie."""
    return best_score - tolerance * np.maximum(best_score, 1)


@dataclass(frozen=True)
class Measure:
    """A way to score splits: `formula` maps `branches` to a gain, often the decrease in `impurity`."""

    name: str
    title: str
    formula: Callable[[Floats], Floats]
    impurity: Callable[[Floats], Floats] | None = None
    is_ratio: bool = False  # the formula's value is divided by the split information
    two_branches_only: bool = False
    # The score has no maximum inside a run of one class (Fayyad and Irani 1992), so `fit` skips those cuts.
    strictly_convex: bool = False
    power: int = 0  # for a numeric target: the score is in the target's units, to this power

    @property
    def task(self) -> str:
        return "regression" if self.power else "classification"

    def compute_sizes(self, counts: Floats) -> Floats:
        """Return the total weight of the rows in `counts`."""
        return counts[0] if self.power else counts.sum(axis=0)

    def is_pure(self, counts: Floats) -> Bools:
        """Return whether all the rows in `counts` have the same target."""
        return standard_deviation(counts) == 0 if self.power else (counts > 0).sum(axis=0) < 2

    def score_splits(
        self, branches: Floats, missing_weight: Floats | float = 0.0, penalty: Floats | float = 0.0
    ) -> tuple[Floats, Floats]:
        """Return the gain and the score, which is the gain or the gain ratio.

        Rows with a missing value gain nothing, so they reduce the gain in proportion. C4.5 also subtracts `penalty`.
        """
        sizes = self.compute_sizes(branches)
        gain = self.formula(branches) * compute_known_fraction(sizes.sum(axis=0), missing_weight)
        gain = np.where(gain > ZERO_GAIN_TOLERANCE, gain, 0.0) - penalty
        return gain, gain_ratio(gain, sizes, missing_weight) if self.is_ratio else gain


MEASURES = {
    measure.name: measure
    for measure in [
        Measure("gain", "information gain", information_gain, entropy, strictly_convex=True),
        Measure("gain-ratio", "gain ratio", information_gain, entropy, is_ratio=True),
        Measure("gini", "Gini reduction", gini_reduction, gini, strictly_convex=True),
        Measure("error", "error reduction", error_reduction, error),
        Measure("twoing", "twoing", twoing, two_branches_only=True),
        Measure("chi-square", "chi-square", chi_square),
        Measure("ks", "Kolmogorov–Smirnov", kolmogorov_smirnov, two_branches_only=True),
        Measure("variance", "variance reduction", variance_reduction, variance, power=2),
        Measure("sd", "SD reduction", deviation_reduction, standard_deviation, power=1),
    ]
}

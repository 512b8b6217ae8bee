"""Standardization of rows into points, and conversion of a hyperplane back to a readable test.

MSM-T and OC1 both search among standardized points, so that the units of an attribute have no effect.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dtlearn.engine.caching import cache_per_problem
from dtlearn.engine.problem import Problem
from dtlearn.model.arrays import RELATIVE_TOLERANCE, Floats, Ints, find_first_maximum
from dtlearn.model.dataset import Samples
from dtlearn.model.errors import UserError
from dtlearn.model.hyperplane import Term, WeightedSum
from dtlearn.model.split_tests import HyperplaneTest

MAX_TERMS = 800
MAX_SCALE = 1e140  # of a column's range or its inverse; beyond it, a weight could overflow
PLANE_TOLERANCE = 1e-9  # a point within this distance is on the plane, and takes the branch "≤ θ"


@cache_per_problem
def get_terms(problem: Problem) -> tuple[Term, ...]:
    """Return a term for each numeric attribute, and an indicator for each nominal value (one if binary).

    Missing values are imputed with the median or the mode of the training rows.
    """
    data, samples, terms = problem.data, problem.training_samples, []
    for column, attribute in enumerate(data.attributes):
        known = samples[~np.isnan(data.x[column, samples.rows])]
        if len(known) == 0:
            continue
        values, indices = np.unique(data.x[column, known.rows], return_inverse=True)
        weights = np.bincount(indices, known.weights).astype(float)
        if attribute.is_numeric:  # the lower median, so that it occurs in the data
            median = values[weights.cumsum().searchsorted(known.weight * (0.5 - RELATIVE_TOLERANCE))]
            terms.append(Term(column, attribute, float(median)))
        else:
            mode = float(values[find_first_maximum(weights)])
            codes = values[1:] if len(attribute.labels) == 2 else values
            terms += [Term(column, attribute, mode, int(code)) for code in codes]
    if len(terms) > MAX_TERMS:
        widest = max(data.attributes, key=lambda attribute: len(attribute.labels))
        hint = f'"{widest.name}", which has {len(widest.labels):,} values' if widest.labels else "some columns"
        raise UserError(f"A plane would need {len(terms):,} weights, and the limit is {MAX_TERMS}. Ignore {hint}.")
    return tuple(terms)


@dataclass(frozen=True, eq=False)
class PointSet:
    """A node's rows, with each coordinate standardized to mean 0 and standard deviation 1.

    A last coordinate of −1 makes a plane one vector (w, θ), and `plane @ z` each point's w·x − θ.
    """

    terms: tuple[Term, ...]  # those that vary here
    values: Floats  # (term, sample), in the original units
    z: Floats  # (term + 1, sample)

    @classmethod
    def from_samples(cls, problem: Problem, samples: Samples) -> PointSet:
        terms, x = get_terms(problem), problem.data.x
        values = np.array([term.compute_values(x, samples.rows) for term in terms]).reshape(len(terms), len(samples))
        halves = values / 2 - values[:, :1] / 2  # so that neither a difference nor a square overflows
        half_ranges = np.abs(halves).max(axis=1)
        varying = np.flatnonzero((half_ranges > 1 / MAX_SCALE) & (half_ranges < MAX_SCALE))
        z = halves[varying] / half_ranges[varying, None]
        z -= np.average(z, axis=1, weights=samples.weights)[:, None]
        deviations = np.sqrt(np.average(z**2, axis=1, weights=samples.weights))
        stds = (2 * deviations * half_ranges[varying]).tolist()
        varying_terms = (replace(terms[index], std=std) for index, std in zip(varying.tolist(), stds, strict=True))
        return cls(tuple(varying_terms), values[varying], np.vstack([z / deviations[:, None], -np.ones(len(samples))]))

    @property
    def stds(self) -> Floats:
        return np.array([term.std for term in self.terms])

    def compute_unit_scale(self, plane: Floats) -> float:
        """Return the factor that gives the most influential term of `plane` the weight 1, in original units."""
        dominant = find_first_maximum(np.abs(plane[:-1]))
        return float(self.stds[dominant] / plane[dominant])

    def build_test(self, plane: Floats, scale: float = 1.0, tolerance: float = math.inf) -> HyperplaneTest:
        """Return `plane` × `scale` in original units, with the fewest digits that preserve the partition.

        The displayed weights are then exact. No point's w·x − θ changes by more than about `tolerance`.
        """
        return self.build_tests([plane], scale, tolerance)[0]

    def build_tests(self, planes: Sequence[Floats], scale: float, tolerance: float = math.inf) -> list[HyperplaneTest]:
        """Convert `planes` with the same rounding, so that equal weights display identically."""
        largest = max(np.abs(scale * plane[:-1]).max() for plane in planes)
        # The same rounding error in any weight should move the sum about equally far.
        exponents = np.floor(np.log10(largest) - np.log10(self.stds) + RELATIVE_TOLERANCE).astype(int)
        for digits in range(2, 17):
            if all(self._round_plane(plane, scale, digits - exponents, tolerance)[2] for plane in planes):
                break
        tests = []
        for weights, theta, _ in (self._round_plane(plane, scale, digits - exponents, tolerance) for plane in planes):
            terms = (replace(term, weight=w) for term, w in zip(self.terms, weights, strict=True) if w)
            tests.append(HyperplaneTest.from_weighted_sum(WeightedSum.from_terms(terms), find_shortest_number(*theta)))
        return tests

    def _round_plane(
        self, plane: Floats, scale: float, decimals: Ints, tolerance: float
    ) -> tuple[list[float], tuple[float, float], bool]:
        """Return the weights rounded to `decimals`, the valid range of θ, and whether it is non-empty."""
        distances = plane @ self.z
        is_above = (distances > PLANE_TOLERANCE) ^ (scale < 0)
        weights = list(map(round, (scale * plane[:-1] / self.stds).tolist(), decimals.tolist(), strict=False))
        sums = np.array(weights) @ self.values
        thetas = sums - scale * distances  # for each point, the θ that would keep its distance
        low = max(sums[~is_above].max(initial=-np.inf), thetas.max() - tolerance)
        high = min(sums[is_above].min(initial=np.inf), thetas.min() + tolerance)
        theta_range = (low, high) if math.isfinite(high - low) else (thetas.min(), thetas.max())
        return weights, theta_range, high - low > 1e-14 * np.abs(sums).max()


def find_shortest_number(low: float, high: float) -> float:
    """Return the number with the fewest digits in the middle half of the interval from `low` to `high`.

    >>> find_shortest_number(0.912, 1.047), find_shortest_number(0.912, 0.947)
    (1.0, 0.93)
    """
    middle, radius = float(low / 2 + high / 2), float(high / 4 - low / 4)
    rounded = (float(f"{middle:.{digits}g}") for digits in range(1, 17))
    return next((number for number in (0.0, *rounded) if abs(number - middle) <= radius), middle)

"""Proxy measures: Gini, entropy and variance, rearranged to rank many thresholds quickly.

The *proxy score* of some rows is their weight times their impurity, negated, without any part additive over
rows, since that part is the same before and after a split. Then a measure of measures.py equals

    (Σ proxy score of each branch − proxy score of all the rows) / weight of all the rows.

With weight w, class weights c and a sum s of targets, the proxy score is

    Σ c² / w  for Gini,      Σ c·log₂ c − w·log₂ w  for entropy,      s² / w  for variance.

Each is a sum of one `term` for each statistic, joined with the weight only at the end. Arrays are
reused where they can be, which keeps them in the cache.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from dtlearn.engine.measures import EPSILON, Measure, entropy, gini, variance
from dtlearn.model.arrays import Floats


@dataclass(frozen=True)
class ProxyMeasure:
    """A measure in proxy form. For the gain of Outlook in play-tennis:

    >>> from dtlearn.engine.measures import MEASURES
    >>> form = get_proxy_measure(MEASURES["gain"], class_count=2)
    >>> print(form.score_splits(np.array([[2.0, 4, 3], [3, 0, 2]]), np.array([5.0, 4, 5])).round(3))
    0.247
    """

    term: Callable[..., Floats]  # accepts `out`, like a numpy ufunc
    proxy_score: Callable[[Floats, Floats], Floats]  # from a sum of terms and a positive weight
    statistics: range  # those that have a term

    def sum_terms(self, statistics: Floats) -> Floats:
        """Return the sum of the terms of `statistics`, shaped (statistic, ...)."""
        if len(statistics) == 1:
            return self.term(statistics[0])
        if self.term is np.square:
            return np.einsum("s...,s...->...", statistics, statistics)
        return self.term(statistics).sum(axis=0)

    def score_splits(self, branches: Floats, sizes: Floats) -> Floats:
        """Return the same value as the measure's formula."""
        branches, weight = branches[self.statistics.start : self.statistics.stop], sizes.sum(axis=0) + EPSILON
        after = self.proxy_score(self.sum_terms(branches), sizes + EPSILON).sum(axis=0)
        return (after - self.proxy_score(self.sum_terms(branches.sum(axis=1)), weight)) / weight


@cache
def get_proxy_measure(measure: Measure, class_count: int) -> ProxyMeasure | None:
    if measure.impurity is entropy:
        return ProxyMeasure(_compute_xlogx, _subtract_weight_xlogx, range(class_count))
    if measure.impurity is variance:
        return ProxyMeasure(np.square, _divide_by_weight, range(1, 2))
    if measure.impurity is gini and class_count == 2:  # twice the variance of "is of the first class"
        return ProxyMeasure(np.square, lambda terms, weight: _divide_by_weight(terms, weight / 2), range(1))
    return ProxyMeasure(np.square, _divide_by_weight, range(class_count)) if measure.impurity is gini else None


def _compute_xlogx(values: Floats, out: Floats | None = None) -> Floats:
    return np.multiply(values, np.log2(values + EPSILON), out=out)


def _subtract_weight_xlogx(terms: Floats, weight: Floats) -> Floats:
    terms -= weight * np.log2(weight)
    return terms


def _divide_by_weight(terms: Floats, weight: Floats) -> Floats:
    terms /= weight
    return terms

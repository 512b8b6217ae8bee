"""Detect rows that two tables share, beyond the duplicates that independent samples have by chance."""

import numpy as np

from dtlearn.model.arrays import Floats, Ints

CRITICAL_G = 6.63  # chi-square with one degree of freedom, at the 1% level
NEGLIGIBLE_MATCH_COUNT = 1e-3


def count_shared_rows(cells: Floats, reference: Floats) -> int:
    """Count the rows of `cells` that occur in `reference`, or return 0 if chance explains that many.

    Both are shaped (column, row). The baseline is the rate at which a row of `reference` matches another.

    >>> reference = np.arange(300.0).reshape(3, 100)
    >>> count_shared_rows(reference[:, :40], reference), count_shared_rows(reference + 0.5, reference)
    (40, 0)
    >>> count_shared_rows(reference[:, :40] % 2, reference % 2)
    0
    """
    row_count, reference_count = cells.shape[1], reference.shape[1]
    if not (row_count and reference_count):
        return 0
    row_ids = _identify_rows(np.hstack([cells, reference]))
    occurrences = np.bincount(row_ids[row_count:], minlength=len(row_ids))[row_ids]
    match_count = int(np.count_nonzero(occurrences[:row_count]))
    duplicate_count = int(np.count_nonzero(occurrences[row_count:] > 1))
    if match_count * reference_count <= duplicate_count * row_count:
        return 0
    # Duplicates come in pairs, so `reference` counts as half as many independent observations.
    observed = np.array([[match_count, row_count], [duplicate_count / 2, reference_count / 2]])
    observed[:, 1] -= observed[:, 0]
    is_significant = _compute_g_statistic(observed) > CRITICAL_G or (
        duplicate_count == 0 and row_count * _estimate_match_probability(reference) < NEGLIGIBLE_MATCH_COUNT
    )
    return match_count if is_significant else 0


def _identify_rows(cells: Floats) -> Ints:
    """Assign equal rows the same integer. Missing values are equal, and so are 0.0 and -0.0."""
    rows = np.ascontiguousarray(np.where(np.isnan(cells), np.inf, cells + 0.0).T)
    return np.unique(rows.view(f"V{rows[0].nbytes}").ravel(), return_inverse=True)[1]


def _compute_g_statistic(observed: Floats) -> float:
    expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / observed.sum()
    nonzero = observed > 0
    return float(2 * observed[nonzero] @ np.log(observed[nonzero] / expected[nonzero]))


def _estimate_match_probability(reference: Floats) -> float:
    """Estimate the probability that a new row occurs in `reference`, assuming independent columns."""
    probabilities = np.ones(reference.shape[1])
    for column in reference:
        _, inverse, counts = np.unique(column, return_inverse=True, return_counts=True)
        probabilities *= counts[inverse] / len(column)
    return float(probabilities.sum())

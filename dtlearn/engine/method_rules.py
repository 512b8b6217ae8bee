"""The rules that C4.5 (Quinlan 1993 and 1996) and Hunt's algorithm (Hunt et al. 1966) add to the split search.

Arrays are shaped (column,) for one node, or (column, node) for many.
"""

from dataclasses import replace

import numpy as np

from dtlearn.engine.caching import cache_per_problem
from dtlearn.engine.problem import Problem
from dtlearn.model.arrays import Bools, Floats, Ints
from dtlearn.model.dataset import Samples
from dtlearn.model.steps.base import Candidate, RejectionReason

AVERAGE_GAIN_TOLERANCE = 1e-3  # bits by which a gain may fall short of the average
MAX_VALUE_FRACTION = 0.3  # of the rows: an attribute with so many values does not count towards the average
MIN_VALUE_GAP = 1e-5


@cache_per_problem
def get_min_gaps(problem: Problem) -> Floats:
    """Return, for each column, the largest gap between two values in which C4.5 puts no threshold."""
    gaps = np.zeros(len(problem.data.attributes))
    for column, attribute in enumerate(problem.data.attributes):
        if problem.config.merges_close_values and attribute.is_numeric:
            values = problem.data.x[column].take(problem.training_samples.rows)
            gaps[column] = np.fmax.reduce(values) / 1000 - np.fmin.reduce(values) / 1000
    return np.minimum(np.nan_to_num(gaps), MIN_VALUE_GAP)


def compute_min_branch_weight(problem: Problem, known_weight: Floats | float) -> Floats | float:
    """Return a threshold's minimum branch weight. C4.5 requires a tenth of an average class, up to 25."""
    if not problem.config.scales_min_branch_weight:
        return problem.min_branch_weight
    return np.maximum(problem.min_branch_weight, np.minimum(0.1 * known_weight / problem.class_count, 25) - 1e-6)


def compute_threshold_penalty(test_count: Ints | int, node_weight: Floats | float) -> Floats:
    """Return the bits per row that C4.5 subtracts from a gain, for selecting one of `test_count` thresholds.

    >>> print(compute_threshold_penalty(8, 12.0))
    0.25
    """
    return np.divide(np.log2(test_count), node_weight)


def reject_penalized_gains(problem: Problem, gains: Floats | float) -> Ints | int:
    """Return the rejection reason of each threshold test: C4.5 requires a positive gain after the penalty."""
    return (gains < problem.config.tolerance) * RejectionReason.PENALTY_EXCEEDS_GAIN.value


def reject_low_gains(problem: Problem, gains: Floats, rejections: Ints) -> Floats:
    """Reject below-average `gains`, in `rejections`, and return the average gain.

    C4.5 does so because a small split information inflates the gain ratio of a nearly useless test.
    """
    value_counts = np.array([len(attribute.labels) for attribute in problem.data.attributes])
    has_few_values = value_counts < MAX_VALUE_FRACTION * len(problem.training_samples) - 1e-6
    is_valid = rejections == 0
    is_averaged = (is_valid.T & (has_few_values | ~has_few_values.any())).T
    average_gain = (gains * is_averaged).sum(axis=0) / np.maximum(is_averaged.sum(axis=0), 1)
    rejections[is_valid & (gains < average_gain - AVERAGE_GAIN_TOLERANCE)] = RejectionReason.BELOW_AVERAGE_GAIN
    rejections[is_valid & ~is_averaged.any(axis=0)] = RejectionReason.TOO_MANY_VALUES
    return average_gain


def apply_average_gain_rule(problem: Problem, candidates: list[Candidate]) -> tuple[list[Candidate], float | None]:
    """Apply `reject_low_gains` to the `candidates` of one node, if the method has that rule."""
    if not problem.config.average_gain_guard:
        return candidates, None
    rejections = np.array([candidate.rejection for candidate in candidates], dtype=int)
    average_gain = reject_low_gains(problem, np.array([candidate.gain for candidate in candidates]), rejections)
    return [replace(c, rejection=RejectionReason(rejections[c.column])) for c in candidates], float(average_gain)


def count_values(problem: Problem, samples: Samples) -> Ints | None:
    """Return each column's number of distinct known values in `samples`, if the option `move_on` needs it."""
    if not problem.options.move_on:
        return None
    return np.array([np.isfinite(np.unique(values[samples.rows])).sum() for values in problem.data.x])


def find_hunt_columns(problem: Problem, is_valid: Bools, value_counts: Ints | None) -> Bools:
    """Return the mask of the columns of which Hunt's algorithm takes the first, whatever their scores.

    Given the `value_counts` at the node, it prefers the columns that still have all their values.
    """
    if value_counts is None:
        return is_valid
    is_complete = is_valid & ([len(attribute.labels) for attribute in problem.data.attributes] <= value_counts.T).T
    return np.where(is_complete.any(axis=0), is_complete, is_valid)

"""Tests that a user can propose at a node. None is selected by score, so none reveals the best."""

import numpy as np

from dtlearn.engine.problem import Problem
from dtlearn.engine.threshold_curve import build_threshold_curve
from dtlearn.model.dataset import Samples
from dtlearn.model.split_tests import MultiwayTest, OneVsRestTest, SubsetTest, Test, ThresholdTest


def find_splittable_columns(problem: Problem, samples: Samples) -> list[int]:
    """Return the columns that have at least two distinct values in `samples`."""
    values = problem.data.x[:, samples.rows]
    return np.flatnonzero(np.fmin.reduce(values, axis=1) < np.fmax.reduce(values, axis=1)).tolist()


def propose_initial_test(problem: Problem, samples: Samples, column: int) -> Test | None:
    """Return a test on the middle threshold, or the method's test on the first value."""
    attribute = problem.data.attributes[column]
    if attribute.is_numeric:
        curve = build_threshold_curve(problem, samples, column)
        middle = len(curve.thresholds) // 2
        if len(curve.thresholds) == 0:  # C4.5 treats near-equal values as equal
            return None
        return ThresholdTest(
            column, attribute, float(curve.thresholds[middle]), float(curve.rounding_tolerances[middle])
        )
    first, *others = get_present_codes(problem, samples, column)
    return {
        "each-value": MultiwayTest(column, attribute),
        "one-value": OneVsRestTest(column, attribute, first),
        "subsets": SubsetTest(column, attribute, (first,), tuple(others)),
    }[problem.config.nominal_test]


def get_present_codes(problem: Problem, samples: Samples, column: int) -> list[int]:
    values = problem.data.x[column, samples.rows]
    return np.unique(values[values >= 0]).astype(int).tolist()


def get_left_codes(test: Test) -> tuple[int, ...]:
    """Return the value codes of a nominal test's first branch; () for a multiway test."""
    return test.left if isinstance(test, SubsetTest) else (test.code,) if isinstance(test, OneVsRestTest) else ()


def cycle_subset_test(problem: Problem, samples: Samples, test: Test, offset: int) -> Test:
    """Move `offset` binary partitions on. Each is a bitmask of the values after the first."""
    first, *others = get_present_codes(problem, samples, test.column)
    left, partition_count = get_left_codes(test), 2 ** len(others) - 1
    bitmask = sum(2**bit for bit, code in enumerate(others) if (code in left) == (first in left))
    # The all-ones bitmask encodes the multiway test, if the method allows one.
    bitmask = (bitmask + offset) % (partition_count + (problem.config.nominal_test == "each-value"))
    left_codes = [code for bit, code in enumerate(others) if bitmask >> bit & 1]
    return _build_subset_test(test, [first, *others], {first, *left_codes}) or MultiwayTest(test.column, test.attribute)


def toggle_subset_value(problem: Problem, samples: Samples, test: Test, code: int) -> Test:
    """Move value `code` to the other branch of `test`, unless that empties a branch."""
    return (
        _build_subset_test(test, get_present_codes(problem, samples, test.column), set(get_left_codes(test)) ^ {code})
        or test
    )


def _build_subset_test(test: Test, values: list[int], left: set[int]) -> Test | None:
    sides = [tuple(code for code in values if (code in left) == is_left) for is_left in (True, False)]
    return SubsetTest(test.column, test.attribute, sides[0], sides[1]) if all(sides) else None

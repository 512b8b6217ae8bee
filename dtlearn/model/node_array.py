"""The node array, and the vectorized routing of rows from nodes to their children.

A Python object for each node would cost as much as the split search, so nodes are records in one array.
"""

from collections.abc import Sequence
from enum import IntEnum, auto
from functools import cache

import numpy as np

from dtlearn.model.arrays import Floats, Ints, Records, concatenate_ranges, gather_values, group_indices_by_key
from dtlearn.model.attribute import Attribute
from dtlearn.model.split_tests import MISSING, Test, ThresholdTest

# A node's statistics are its class weights or, for a numeric target, these three numbers.
WEIGHT, MEAN, VARIANCE = range(3)
NO_TEST = -1


class StopReason(IntEnum):
    """Why a node is a leaf."""

    NONE = 0  # an internal node, or one that has not been examined yet
    EMPTY = auto()
    PURE = auto()
    NEARLY_PURE = auto()
    LOPSIDED = auto()
    MAX_DEPTH = auto()
    TOO_FEW_ROWS = auto()
    NOTHING_DIVIDES = auto()
    BRANCHES_TOO_SMALL = auto()
    NO_GAIN = auto()
    LOW_SCORE = auto()
    NOT_SIGNIFICANT = auto()
    PRUNED = auto()
    BY_HAND = auto()


STOP_NAMES = {  # as written in tree files and in `steps --json`
    StopReason.NONE: "none",
    StopReason.EMPTY: "empty",
    StopReason.PURE: "pure",
    StopReason.NEARLY_PURE: "nearly-pure",
    StopReason.LOPSIDED: "lopsided",
    StopReason.MAX_DEPTH: "max-depth",
    StopReason.TOO_FEW_ROWS: "too-few-rows",
    StopReason.NOTHING_DIVIDES: "nothing-divides",
    StopReason.BRANCHES_TOO_SMALL: "branches-too-small",
    StopReason.NO_GAIN: "no-gain",
    StopReason.LOW_SCORE: "low-score",
    StopReason.NOT_SIGNIFICANT: "not-significant",
    StopReason.PRUNED: "pruned",
    StopReason.BY_HAND: "by-hand",
}


def create_leaves(statistics: Floats) -> Records:
    """Create leaf records from `statistics`, shaped (node, statistic)."""
    nodes = np.zeros(len(statistics), dtype=_build_record_dtype(statistics.shape[1]))
    nodes["summary"], nodes["test"] = statistics, NO_TEST
    return nodes


@cache
def _build_record_dtype(statistic_count: int) -> np.dtype[np.void]:
    return np.dtype(
        [
            ("summary", float, (statistic_count,)),
            ("threshold", float),  # a threshold test is stored inline: threshold, slack and column
            ("slack", float),
            ("column", np.int32),
            ("test", np.int32),  # any other test is an index into a list of tests
            ("first_child", np.int32),  # a node's children are contiguous
            ("n_children", np.int32),
            ("stop", np.int8),
        ],
        align=True,
    )


def write_test(node: np.void, test: Test, tests: list[Test]) -> None:
    """Store `test` in the record `node`, appending it to `tests` if it cannot be stored inline."""
    node["column"], node["n_children"], node["stop"] = test.column, test.branch_count, StopReason.NONE
    if isinstance(test, ThresholdTest) and not test.missing_fails:
        node["threshold"], node["slack"], node["test"] = test.threshold, test.rounding_tolerance, NO_TEST
    else:
        node["test"] = len(tests)
        tests.append(test)


def read_test(node: np.void, tests: Sequence[Test], attributes: Sequence[Attribute]) -> Test | None:
    if node["n_children"] == 0:
        return None
    if node["test"] != NO_TEST:
        return tests[int(node["test"])]
    column = int(node["column"])
    return ThresholdTest(column, attributes[column], float(node["threshold"]), float(node["slack"]))


def find_children(nodes: Records, parents: Ints) -> tuple[Ints, Ints]:
    """Return all children of `parents`, and for each child the index of its parent in `parents`."""
    sizes = nodes["n_children"][parents]
    return concatenate_ranges(nodes["first_child"][parents], sizes), np.arange(len(parents)).repeat(sizes)


def select_branches(nodes: Records, tests: Sequence[Test], x: Floats, node_indices: Ints, rows: Ints) -> Ints:
    """Return the branch that each of `rows` takes at its node. `x` is shaped (attribute, row)."""
    values = gather_values(x, nodes["column"][node_indices], rows)
    branches = (values > nodes["threshold"][node_indices]).astype(np.intp)
    branches[np.isnan(values)] = MISSING
    if tests:
        for test, indices in group_indices_by_key(nodes["test"][node_indices] - NO_TEST):
            if test:
                branches[indices] = tests[test + NO_TEST].route_rows(x, rows[indices])
    return branches


def distribute_rows(nodes: Records, node_indices: Ints, branches: Ints, fractions: Floats) -> tuple[Ints, Ints, Floats]:
    """Move rows to children. A row with a missing value is divided among them by `fractions`.

    Returns, for each (row, child) pair: the row's input index, the child, and the row's fraction.
    """
    first_child = nodes["first_child"][node_indices]
    known, missing = np.flatnonzero(branches >= 0), np.flatnonzero(branches == MISSING)
    child_counts = nodes["n_children"][node_indices[missing]]
    children = concatenate_ranges(first_child[missing], child_counts)
    has_weight = fractions[children] > 0
    return (
        np.concatenate([known, missing.repeat(child_counts)[has_weight]]),
        np.concatenate([(first_child + branches)[known], children[has_weight]]),
        np.concatenate([np.ones(len(known)), fractions[children[has_weight]]]),
    )

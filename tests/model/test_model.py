import math

import numpy as np
import pytest

from dtlearn.model.attribute import UNSEEN_VALUE, Attribute, Column
from dtlearn.model.conditions import Bound, IntervalCondition, MembershipCondition
from dtlearn.model.dataset import Dataset
from dtlearn.model.errors import UserError
from dtlearn.model.node_array import StopReason, create_leaves
from dtlearn.model.split_tests import MISSING, UNSEEN, MultiwayTest, OneVsRestTest, SubsetTest, ThresholdTest
from dtlearn.model.tree import Tree
from dtlearn.model.tree_builder import TreeBuilder

SIZE, COLOUR = Attribute("size"), Attribute("colour", ("red", "green", "blue"))


@pytest.fixture
def builder():
    """size ≤ 5 is all no; above, red is yes, green is mostly no, and blue is empty."""
    builder = TreeBuilder(Tree((SIZE, COLOUR), Attribute("buy", ("no", "yes")), create_leaves(np.array([[4.0, 4]]))))
    builder.split_node(0, ThresholdTest(0, SIZE, 5), np.array([[2.0, 0], [2, 4]]))
    builder.split_node(2, MultiwayTest(1, COLOUR), np.array([[0.0, 3], [2, 1], [0, 0]]))
    return builder


@pytest.mark.parametrize(
    ("test", "branches"),
    [
        (MultiwayTest(0, COLOUR), [0, 1, 2, UNSEEN, MISSING]),
        (OneVsRestTest(0, COLOUR, 1), [1, 0, 1, 1, MISSING]),
        (SubsetTest(0, COLOUR, (0,), (2,)), [0, UNSEEN, 1, UNSEEN, MISSING]),
        (ThresholdTest(0, SIZE, 1), [0, 0, 1, 0, MISSING]),
    ],
)
def test_each_kind_of_test_routes_rows(test, branches):
    assert test.route_rows(np.array([[0, 1, 2, UNSEEN_VALUE, np.nan]]), np.arange(5)).tolist() == branches


def test_missing_values_are_averaged_and_empty_or_unseen_branches_use_parent(builder):
    rows = np.array([[9, 0], [np.nan, 0], [9, np.nan], [9, 2], [9, UNSEEN_VALUE]])
    assert builder.take_snapshot()().predict_values(rows.T)[:, 1] == pytest.approx([1, 6 / 8, 2 / 3, 2 / 3, 2 / 3])


def test_snapshots_are_immutable_and_node_indices_are_stable(builder):
    before = builder.take_snapshot()
    builder.make_leaf(2, StopReason.PRUNED)
    after = builder.take_snapshot()
    sizes = [(tree.n_nodes, tree.n_leaves, tree.depth) for tree in (after(), before(), after())]
    assert sizes == [(3, 2, 1), (6, 4, 2), (3, 2, 1)]
    assert before().at((1,)).index == after().at((1,)).index == 2 and before().at((1, 2)).path == (1, 2)
    assert before().prune_nodes(np.array([2])).n_nodes == 3 and before().internal_nodes.tolist() == [0, 2]


def test_conditions_on_one_attribute_merge():
    both = (
        IntervalCondition(SIZE, low=Bound(1))
        & IntervalCondition(SIZE, high=Bound(9))
        & IntervalCondition(SIZE, high=Bound(4.5))
    )
    assert both.format_text() == "1 < size ≤ 4.5"
    not_red, not_blue = (MembershipCondition(COLOUR, frozenset([code]), negated=True) for code in (0, 2))
    assert (not_red & not_blue).format_text() == "colour not in {red, blue}"
    assert (not_red & MembershipCondition(COLOUR, frozenset([0, 1]))).format_text() == "colour = green"


def test_values_are_matched_by_name():
    column = Column.from_array("colour", np.array(["blue", "RED", None, "pink"], dtype=object))
    assert np.array_equal(column.encode_as(COLOUR), [2, 0, np.nan, UNSEEN_VALUE], equal_nan=True)


def test_formatting_and_parsing_are_inverse():
    date = Attribute("day", is_date=True)
    assert date.format_value(date.parse_value("2024-03-31")) == "2024-03-31"
    assert all(SIZE.parse_value(SIZE.format_value(x)) == x for x in (0.1 + 0.2, 1e-300, -2.5e22, 85.0))
    assert math.isnan(SIZE.parse_value("?"))
    with pytest.raises(UserError, match="needs a number"):
        SIZE.parse_value("inf")


def test_rows_without_target_or_weight_are_excluded():
    data = Dataset.from_arrays([[1], [2], [3]], ["a", None, "b"], weights=[2, 1, 0])
    assert (data.select_samples().rows.tolist(), data.select_samples().weight) == ([0], 2)


@pytest.mark.parametrize(
    ("X", "y", "settings", "message"),
    [
        ([1, 2], [1, 2], {}, "table of rows"),
        ([[1], [2, 3]], [1, 2], {}, "differ in length"),
        ([[1], [2]], [1], {}, "2 rows"),
        ([[np.inf]], [1], {}, "infinite"),
        ([[1]], [1], {"weights": [-1]}, "0 or more"),
        ([[1]], ["a"], {"task": "regression"}, "classification"),
    ],
)
def test_invalid_arrays_are_rejected(X, y, settings, message):
    with pytest.raises(UserError, match=message):
        Dataset.from_arrays(X, y, **settings)

"""`Tree`, and `Node`, a view of one node. No function recurses, because trees can be very deep."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from dtlearn.model.arrays import Floats, Ints, Records, find_first_maximum
from dtlearn.model.attribute import Attribute
from dtlearn.model.conditions import Condition
from dtlearn.model.node_array import (
    MEAN,
    NO_TEST,
    WEIGHT,
    StopReason,
    distribute_rows,
    find_children,
    read_test,
    select_branches,
)
from dtlearn.model.split_tests import UNSEEN, Test

Path = tuple[int, ...]  # branch numbers from the root
TRAVERSAL_BLOCK_ROWS = 16_000  # few enough for their values to stay in the CPU cache
LEVELS_PER_PASS = 4  # levels descended before finished rows are filtered out


@dataclass(frozen=True, eq=False, repr=False)
class Tree:
    """A tree as a node array with the root at 0. Pruned nodes stay in it, so indices are stable."""

    attributes: tuple[Attribute, ...]
    target: Attribute
    nodes: Records
    tests: tuple[Test, ...] = ()
    target_range: tuple[float, float] = (0.0, 0.0)  # of a numeric target, in training
    options: Mapping[str, Any] = field(default_factory=dict)  # the method and non-default options that grew it

    @property
    def root(self) -> Node:
        return Node(self, 0)

    @property
    def n_nodes(self) -> int:
        return len(self.reachable_nodes)

    @property
    def n_leaves(self) -> int:
        return int((self.nodes["n_children"][self.reachable_nodes] == 0).sum())

    @property
    def depth(self) -> int:
        return len(self.levels) - 1

    def at(self, path: Path) -> Node:
        node = self.root
        for branch in path:
            node = node.children[branch]
        return node

    @cached_property
    def levels(self) -> list[Ints]:
        """The nodes at each depth, left to right."""
        levels: list[Ints] = [np.array([0])]
        while len(children := find_children(self.nodes, levels[-1])[0]):
            levels.append(children)
        return levels

    @cached_property
    def reachable_nodes(self) -> Ints:
        return np.concatenate(self.levels)

    @cached_property
    def internal_nodes(self) -> Ints:
        """The nodes that have a test, level by level."""
        return self.reachable_nodes[self.nodes["n_children"][self.reachable_nodes] > 0]

    @cached_property
    def parents(self) -> Ints:
        """The index of each node's parent. The root is its own parent."""
        children, child_parents = find_children(self.nodes, np.arange(len(self.nodes)))
        parents = np.zeros(len(self.nodes), dtype=np.intp)
        parents[children] = child_parents
        return parents

    @cached_property
    def weights(self) -> Floats:
        return compute_weights(self.nodes["summary"], self.target)

    @cached_property
    def branch_fractions(self) -> Floats:
        """Each node's fraction of its parent's weight."""
        parent_weights = self.weights[self.parents]
        return self.weights / np.where(parent_weights > 0, parent_weights, 1)

    @cached_property
    def node_values(self) -> Floats:
        """Each node's class proportions or mean, shaped (node, class) or (node, 1).

        An empty node inherits the values of its parent.
        """
        source = np.arange(len(self.nodes))
        while (empty := (self.weights[source] == 0) & (source > 0)).any():
            source[empty] = self.parents[source[empty]]
        statistics = self.nodes["summary"][source]
        weights = np.where(self.weights[source] > 0, self.weights[source], 1)  # a blank table has an empty root
        return statistics[:, [MEAN]] if self.target.is_numeric else statistics / weights[:, None]

    @cached_property
    def predictions(self) -> Floats:
        """Each node's prediction, as an encoded target value."""
        return self.select_predictions(self.node_values)

    def select_predictions(self, node_values: Floats) -> Floats:
        """Return the mean or the most probable class of each of `node_values`. Ties go to the first."""
        return node_values[:, 0] if self.target.is_numeric else find_first_maximum(node_values).astype(float)

    def find_terminal_nodes(self, x: Floats) -> tuple[Ints, Ints, Floats]:
        """Route `x`, shaped (attribute, row). Return arrays of row, terminal node and row fraction."""
        x = x if x.flags.forc else x.copy()
        rows: Ints = np.arange(x.shape[1])
        node_indices: Ints = np.zeros_like(rows)
        fractions, terminals = np.ones(len(rows)), []
        while True:
            node_indices = self._traversal.descend_rows(x, rows, node_indices)
            has_test = self._traversal.has_test.take(node_indices)
            if not has_test.any():
                break
            done, active = (~has_test).nonzero()[0], has_test.nonzero()[0]
            terminals.append((rows[done], node_indices[done], fractions[done]))
            rows, node_indices, fractions = rows[active], node_indices[active], fractions[active]
            branches = select_branches(self.nodes, self.tests, x, node_indices, rows)
            if branches.min() >= 0:
                node_indices = self.nodes["first_child"][node_indices] + branches
                continue
            is_unseen = branches == UNSEEN
            terminals.append((rows[is_unseen], node_indices[is_unseen], fractions[is_unseen]))
            source, node_indices, child_fractions = distribute_rows(
                self.nodes, node_indices, branches, self.branch_fractions
            )
            rows, fractions = rows[source], fractions[source] * child_fractions
        if terminals:
            rows, node_indices, fractions = map(
                np.concatenate, zip(*terminals, (rows, node_indices, fractions), strict=True)
            )
        return rows, node_indices, fractions

    @cached_property
    def _traversal(self) -> ThresholdTraversal:
        return ThresholdTraversal(self.nodes)

    def predict_values(self, x: Floats) -> Floats:
        """Return each row's class probabilities or mean, averaged over its terminal nodes."""
        return self._average_node_values(*self.find_terminal_nodes(x), x.shape[1])

    def predict_encoded(self, x: Floats) -> Floats:
        rows, node_indices, fractions = self.find_terminal_nodes(x)
        if len(rows) > x.shape[1]:
            return self.select_predictions(self._average_node_values(rows, node_indices, fractions, x.shape[1]))
        predictions = np.empty(len(rows))
        predictions[rows] = self.predictions.take(node_indices)
        return predictions

    def _average_node_values(self, rows: Ints, node_indices: Ints, fractions: Floats, row_count: int) -> Floats:
        averages = [np.bincount(rows, fractions * values[node_indices], row_count) for values in self.node_values.T]
        return np.array(averages, dtype=float).T

    def prune_nodes(self, node_indices: Ints, stop: StopReason = StopReason.PRUNED) -> Tree:
        """Return a copy in which the subtrees at `node_indices` are replaced by leaves."""
        nodes = self.nodes.copy()
        nodes["n_children"][node_indices], nodes["stop"][node_indices] = 0, stop
        return replace(self, nodes=nodes)


class ThresholdTraversal:
    """Vectorized descent through threshold tests. A row stops at a leaf, a missing value or
    another test.

    A stopped row loops back to its node, so the inner loop needs no termination check.
    """

    def __init__(self, nodes: Records) -> None:
        self.has_test = nodes["n_children"] > 0
        self._is_threshold = self.has_test & (nodes["test"] == NO_TEST)
        self._columns = np.where(self._is_threshold, nodes["column"], 0).astype(np.intp)
        self._thresholds = np.where(self._is_threshold, nodes["threshold"], np.inf)
        self._left = np.where(self._is_threshold, nodes["first_child"], np.arange(len(nodes)))

    def descend_rows(self, x: Floats, rows: Ints, starts: Ints) -> Ints:
        """Return the node at which each of `rows` stops. `x` must be C- or Fortran-contiguous."""
        flat, final_nodes = x.ravel("K"), starts.copy()
        column_stride, row_stride = (x.shape[1], 1) if x.flags.c_contiguous else (1, len(x))
        offsets = self._columns * column_stride
        active = self._is_threshold.take(starts).nonzero()[0]
        for first in range(0, len(active), TRAVERSAL_BLOCK_ROWS):
            indices = active[first : first + TRAVERSAL_BLOCK_ROWS]
            while len(indices):
                row_offsets, node_indices = rows.take(indices) * row_stride, final_nodes.take(indices)
                for _ in range(LEVELS_PER_PASS):  # indices are valid; "wrap" is the fastest bounds mode
                    values, previous = flat.take(offsets.take(node_indices, mode="wrap") + row_offsets), node_indices
                    node_indices = self._left.take(node_indices, mode="wrap") + (
                        values > self._thresholds.take(node_indices, mode="wrap")
                    )
                    np.copyto(node_indices, previous, where=np.isnan(values))
                final_nodes[indices] = node_indices
                indices = indices.compress(node_indices != previous)
        return final_nodes


def compute_weights(statistics: Floats, target: Attribute) -> Floats:
    """Return the total row weight of `statistics`, shaped (..., statistic)."""
    return statistics[..., WEIGHT] if target.is_numeric else statistics.sum(axis=-1)


@dataclass(frozen=True, slots=True)
class Node:
    """A view of one node. Its index is the same in every snapshot of a run."""

    tree: Tree
    index: int

    @property
    def test(self) -> Test | None:
        return read_test(self.tree.nodes[self.index], self.tree.tests, self.tree.attributes)

    @property
    def children(self) -> list[Node]:
        record = self.tree.nodes[self.index]
        first = int(record["first_child"])
        return [Node(self.tree, first + branch) for branch in range(record["n_children"])]

    @property
    def is_leaf(self) -> bool:
        return bool(self.tree.nodes["n_children"][self.index] == 0)

    @property
    def parent(self) -> Node | None:
        return Node(self.tree, int(self.tree.parents[self.index])) if self.index else None

    @property
    def branch(self) -> int:
        """The index of the parent's branch that leads to this node."""
        return self.index - int(self.tree.nodes["first_child"][self.tree.parents[self.index]])

    @property
    def condition(self) -> Condition | None:
        """The condition on the branch from the parent, or None at the root."""
        test = self.parent.test if self.parent else None
        return test.get_condition(self.branch) if test else None

    @property
    def path_nodes(self) -> list[Node]:
        """The nodes from the root to this one."""
        nodes = [self]
        while parent := nodes[-1].parent:
            nodes.append(parent)
        return nodes[::-1]

    @property
    def path(self) -> Path:
        return tuple(node.branch for node in self.path_nodes[1:])

    @property
    def statistics(self) -> Floats:
        return self.tree.nodes["summary"][self.index]

    @property
    def weight(self) -> float:
        return float(self.tree.weights[self.index])

    @property
    def prediction(self) -> float:
        return float(self.tree.predictions[self.index])

    @property
    def stop(self) -> StopReason:
        return StopReason(int(self.tree.nodes["stop"][self.index]))

    def iterate_preorder(self) -> Iterator[tuple[Node, int]]:
        """Yield this node and its descendants in preorder, each with its relative depth."""
        stack = [(self, 0)]
        while stack:
            node, depth = stack.pop()
            yield node, depth
            stack += [(child, depth + 1) for child in reversed(node.children)]

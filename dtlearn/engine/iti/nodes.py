"""ITI's mutable nodes, and the immutable snapshots of them that its steps store."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

import numpy as np

from dtlearn.engine.iti.value_counts import ValueCounts
from dtlearn.engine.problem import Problem
from dtlearn.model.arrays import Floats
from dtlearn.model.dataset import Samples
from dtlearn.model.node_array import StopReason, create_leaves, write_test
from dtlearn.model.split_tests import Test
from dtlearn.model.steps.iti import OperationCounts
from dtlearn.model.tree import Path, Tree

_node_ids = count()


class SubtreeSnapshot(NamedTuple):
    """An immutable copy of a subtree. Successive snapshots share their unchanged subtrees."""

    node_id: int
    statistics: Floats
    test: Test | None
    stop: StopReason
    children: tuple[SubtreeSnapshot, ...]

    def list_level_order(self) -> list[SubtreeSnapshot]:
        snapshots = [self]
        for snapshot in snapshots:
            snapshots += snapshot.children
        return snapshots

    def get_node_ids(self) -> list[int]:
        return [snapshot.node_id for snapshot in self.list_level_order()]

    def build_tree(self, problem: Problem) -> Tree:
        snapshots = self.list_level_order()
        records, tests = create_leaves(np.array([snapshot.statistics for snapshot in snapshots])), list[Test]()
        for record, snapshot in zip(records, snapshots, strict=True):
            record["stop"] = snapshot.stop
            if snapshot.test:
                record["first_child"] = 1 + 2 * len(tests)
                write_test(record, snapshot.test, tests)
        return problem.create_tree(records, tuple(tests))


@dataclass(eq=False, repr=False)
class ItiNode:
    """A mutable ITI node. Every node stores counts; only a leaf stores samples."""

    counts: ValueCounts
    samples: Samples = field(default_factory=Samples.create_empty)
    test: Test | None = None
    children: tuple[ItiNode, ...] = ()
    parent: ItiNode | None = None
    stop: StopReason = StopReason.NONE
    checked_depth: int | None = None  # the depth at which its test was found best; None if it is stale
    test_count: int = 0  # the tests scored at that check
    node_id: int = field(default_factory=_node_ids.__next__)
    snapshot: SubtreeSnapshot = field(init=False)
    row_count: int = field(init=False)
    refit_cost: OperationCounts = field(init=False)  # of growing this subtree from scratch

    def __post_init__(self) -> None:
        self._set_children(self.children)

    def set_test(self, test: Test | None, children: tuple[ItiNode, ...] = ()) -> None:
        """Set `test` and `children`. If `test` is None, become a leaf with all the subtree's samples."""
        self.samples = Samples.create_empty() if test else self.collect_samples()
        self.test, self.stop = test, StopReason.NONE
        self._set_children(children)

    def refresh_path(self) -> None:
        """Refresh the snapshots from this node up to the root."""
        for node in self.iterate_to_root():
            node.refresh_snapshot()

    def refresh_snapshot(self) -> None:
        snapshots = tuple([child.snapshot for child in self.children])
        self.snapshot = SubtreeSnapshot(self.node_id, self.counts.total, self.test, self.stop, snapshots)

    def update_refit_cost(self) -> None:
        """Recompute `row_count` and `refit_cost` from the children's, which must be up to date."""
        children = self.children
        self.row_count = len(self.samples) + sum(child.row_count for child in children)
        self.refit_cost = sum(
            (child.refit_cost for child in children), OperationCounts(self.row_count, self.test_count)
        )

    def iterate_to_root(self) -> Iterator[ItiNode]:
        node: ItiNode | None = self
        while node:
            yield node
            node = node.parent

    def list_subtree(self) -> list[ItiNode]:
        """Return this node and its descendants, parents first."""
        nodes = [self]
        for node in nodes:
            nodes += node.children
        return nodes

    @property
    def path(self) -> Path:
        return tuple(node.parent.children.index(node) for node in self.iterate_to_root() if node.parent)[::-1]

    def collect_samples(self) -> Samples:
        return Samples.concatenate([node.samples for node in self.list_subtree() if not node.children])

    def _set_children(self, children: tuple[ItiNode, ...]) -> None:
        self.children = children
        for child in children:
            child.parent = self
        self.refresh_snapshot()

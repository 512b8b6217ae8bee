"""A mutable tree with constant-time snapshots of each of its states."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from dtlearn.model.arrays import Floats, Ints, Records
from dtlearn.model.node_array import StopReason, create_leaves, read_test, write_test
from dtlearn.model.split_tests import Test
from dtlearn.model.tree import Tree

Snapshot = Callable[[], Tree]


class TreeBuilder:
    """Appends a node record to a log for each change. A snapshot stores only the log's length."""

    def __init__(self, tree: Tree) -> None:
        self._initial_tree = tree
        self._tests = list(tree.tests)
        self._log: Records = tree.nodes.copy()
        self._log_nodes: Ints = np.arange(len(tree.nodes))  # the node that each record describes
        self._length = len(tree.nodes)
        self._latest_records = list(range(len(tree.nodes)))  # log index of each node's latest record
        self._cached_tree = (self._length, tree)

    def get_test(self, node: int) -> Test | None:
        return read_test(self._get_record(node), self._tests, self._initial_tree.attributes)

    def get_children(self, node: int) -> range:
        record = self._get_record(node)
        return range(record["first_child"], record["first_child"] + record["n_children"])

    def get_statistics(self, node: int) -> Floats:
        return self._get_record(node)["summary"]

    def split_node(self, node: int, test: Test, statistics: Floats) -> range:
        """Assign `test` to `node`, add one leaf for each row of `statistics`, and return the leaves."""
        record = self._get_record(node).copy()
        write_test(record, test, self._tests)
        record["first_child"] = len(self._latest_records)
        self._append_record(node, record)
        for leaf in create_leaves(statistics):
            self._latest_records.append(0)
            self._append_record(len(self._latest_records) - 1, leaf)
        return self.get_children(node)

    def make_leaf(self, node: int, stop: StopReason) -> None:
        record = self._get_record(node).copy()
        record["n_children"], record["stop"] = 0, stop
        self._append_record(node, record)

    def replace_records(self, nodes: Ints, records: Records) -> None:
        """Replace the records of `nodes` with `records`. Used by subtree raising."""
        for node, record in zip(nodes.tolist(), records, strict=True):
            self._append_record(node, record)

    def take_snapshot(self) -> Snapshot:
        """Return a function that lazily builds the tree in its current state."""
        return partial(self._build_tree_at, self._length)

    def _get_record(self, node: int) -> np.void:
        return self._log[self._latest_records[node]]

    def _append_record(self, node: int, record: np.void) -> None:
        if self._length == len(self._log):
            self._log, self._log_nodes = np.tile(self._log, 2), np.tile(self._log_nodes, 2)
        self._log[self._length], self._log_nodes[self._length] = record, node
        self._latest_records[node] = self._length
        self._length += 1

    def _build_tree_at(self, length: int) -> Tree:
        cached_length, tree = self._cached_tree
        if cached_length != length:
            log_nodes = self._log_nodes[:length]
            latest_records = np.zeros(log_nodes.max() + 1, dtype=np.intp)
            np.maximum.at(latest_records, log_nodes, np.arange(length))
            tree = replace(self._initial_tree, nodes=self._log[latest_records], tests=tuple(self._tests))
            self._cached_tree = (length, tree)
        return tree

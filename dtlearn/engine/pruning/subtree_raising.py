"""Subtree raising: a node's largest branch may replace the node and take all its rows (Quinlan 1993)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dtlearn.engine.evaluation.losses import compute_training_errors
from dtlearn.engine.partitioning import descend_tree, route_samples
from dtlearn.engine.problem import Problem
from dtlearn.engine.pruning.bottom_up import PruningDecisions
from dtlearn.engine.pruning.error_based import ErrorBasedPruner
from dtlearn.model.arrays import Bools, Floats, Ints, compute_offsets, group_indices_by_key
from dtlearn.model.dataset import Samples
from dtlearn.model.node_array import StopReason, find_children, select_branches
from dtlearn.model.tree import Tree, compute_weights


class RaisedLevel(NamedTuple):
    """One level of several raised branches, each of which has received all the rows of its parent."""

    nodes: Ints
    branch_indices: Ints  # for each node: which of the branches it is in
    statistics: Floats
    changed: Bools  # whether its rows differ from those that it had
    node_indices: Ints  # for each sample: its index in `nodes`
    samples: Samples
    unroutable: Ints  # the branches with a row whose value has no child here


class SubtreeRaisingPruner(ErrorBasedPruner):
    """The root test isolates a single "a". Raising the second test makes it unnecessary:

    >>> from dtlearn.engine.doctest_fixtures import build_example
    >>> problem, tree = build_example("aaaaaaaabbbbbbbb", root_threshold=0.5)
    >>> tree.root.test.threshold, SubtreeRaisingPruner(problem, tree).prune_tree().root.test.threshold
    (0.5, 7.5)
    """

    def __init__(self, problem: Problem, tree: Tree) -> None:
        super().__init__(problem, tree)
        self.samples_by_node: dict[int, Samples] = {}  # for the pending nodes
        for node_indices, samples, is_terminal in descend_tree(problem.data.x, tree, problem.training_samples):
            self._store_samples(node_indices[~is_terminal], samples[~is_terminal])

    def compute_raised_costs(self, nodes: Ints) -> Floats:
        costs = np.full(len(nodes), np.inf)
        has_test = self.nodes["n_children"][self.find_largest_children(nodes)] > 0  # to raise a leaf is to prune
        sums = np.zeros(has_test.sum())
        for level in self._route_through_largest(nodes[has_test]):
            cost = np.where(level.changed, 0, self.subtree_costs[level.nodes])
            new_leaves = level.changed & (self.nodes["n_children"][level.nodes] == 0)
            cost[new_leaves] = self.estimate_errors(level.statistics[new_leaves])
            np.add.at(sums, level.branch_indices, cost)
            sums[level.unroutable] = np.inf
        costs[has_test] = sums
        return costs

    def apply_decisions(self, nodes: Ints, decisions: PruningDecisions) -> Ints:
        for node in nodes[~decisions.should_raise].tolist():
            del self.samples_by_node[node]
        return super().apply_decisions(nodes, decisions)

    def raise_branches(self, nodes: Ints) -> Ints:
        if len(nodes) == 0:
            return nodes
        largest, levels = self.find_largest_children(nodes), list(self._route_through_largest(nodes))
        for field in ("threshold", "column", "test", "first_child", "n_children"):
            self.nodes[field][nodes] = self.nodes[field][largest]
        self.nodes["n_children"][largest], self.nodes["stop"][largest] = 0, StopReason.PRUNED
        self.is_pending[nodes] = True
        changed = np.concatenate([nodes, largest, *map(self._update_level, levels[1:])])
        self.nodes["slack"][changed] = 0  # new rows may lie nearer to the thresholds
        return changed

    def _update_level(self, level: RaisedLevel) -> Ints:
        """Update the statistics of the nodes whose rows have changed, and mark their tests as pending."""
        nodes, statistics = level.nodes[level.changed], level.statistics[level.changed]
        self.nodes["summary"][nodes] = statistics
        self.subtree_costs[nodes] = self.leaf_costs[nodes] = self.estimate_errors(statistics)
        self.is_pending[nodes] = has_test = self.nodes["n_children"][nodes] > 0
        is_pure = compute_training_errors(statistics, self.tree.target) == 0
        is_empty = compute_weights(statistics, self.tree.target) == 0
        stops = np.select(
            [has_test, is_empty, is_pure], [StopReason.NONE, StopReason.EMPTY, StopReason.PURE], StopReason.PRUNED
        )
        self.nodes["stop"][nodes] = stops
        reopened = self.is_pending[level.nodes[level.node_indices]]
        self._store_samples(level.nodes[level.node_indices[reopened]], level.samples[reopened])
        return nodes

    def _route_through_largest(self, parents: Ints) -> Iterator[RaisedLevel]:
        """Route all rows of each of `parents` down its largest branch, yielding the levels that change."""
        if len(parents) == 0:
            return
        x, tests, nodes = self.problem.data.x, self.tree.tests, self.find_largest_children(parents)
        parts = [self.samples_by_node[parent] for parent in parents.tolist()]
        branch_indices: Ints = np.arange(len(parents))
        samples, node_indices = Samples.concatenate(parts), branch_indices.repeat(list(map(len, parts)))
        largest_branch = nodes - self.nodes["first_child"][parents]
        is_new = (
            select_branches(self.nodes, tests, x, parents[node_indices], samples.rows) != largest_branch[node_indices]
        )
        while len(nodes):
            changed = np.bincount(node_indices, is_new, len(nodes)) > 0
            is_active = changed & (self.nodes["n_children"][nodes] > 0)
            active = np.flatnonzero(is_active[node_indices])
            records = self.nodes[nodes]
            records["n_children"] *= is_active
            records["first_child"] = compute_offsets(records["n_children"])
            sources, next_indices, routed = route_samples(x, records, tests, node_indices[active], samples[active])
            unroutable = branch_indices[node_indices[active[np.bincount(sources, minlength=len(active)) == 0]]]
            statistics = self.problem.compute_group_statistics(samples, node_indices, len(nodes))
            yield RaisedLevel(nodes, branch_indices, statistics, changed, node_indices, samples, unroutable)

            # New rows change the branch fractions, and so the weights of rows with missing values.
            sources = active[sources]
            is_new = is_new[sources] | (routed.weights != samples.weights[sources])
            nodes, indices = find_children(self.nodes, nodes[is_active])
            branch_indices, node_indices, samples = branch_indices[is_active][indices], next_indices, routed

    def _store_samples(self, node_indices: Ints, samples: Samples) -> None:
        self.samples_by_node.update((node, samples[indices]) for node, indices in group_indices_by_key(node_indices))

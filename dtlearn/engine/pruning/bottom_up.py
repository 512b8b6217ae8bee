"""Bottom-up pruning: after its children are decided, a subtree is kept if it costs less than a leaf.

Subclasses differ only in the cost of a leaf. `apply_decisions` takes any number of nodes:
`generate_steps` passes one at a time, in postorder, and `prune_tree` passes all that are ready.
"""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dtlearn.engine.overrides import apply_pruning_override
from dtlearn.engine.problem import Problem
from dtlearn.engine.pruning.base import NodeContext, Pruner, generate_decision_steps, get_child_contexts
from dtlearn.model.arrays import RELATIVE_TOLERANCE, Bools, Floats, Ints, compute_offsets
from dtlearn.model.dataset import Samples
from dtlearn.model.node_array import StopReason, find_children
from dtlearn.model.steps.base import Step
from dtlearn.model.steps.pruning import CompareCostsStep, PruningComparison, RaiseSubtreeStep
from dtlearn.model.tree import Tree, compute_weights
from dtlearn.model.tree_builder import TreeBuilder

CostTerms = tuple[tuple[int, float], ...]


class PruningDecisions(NamedTuple):
    subtree_costs: Floats
    leaf_costs: Floats
    raised_costs: Floats  # ∞ where no branch can be raised
    margins: Floats
    should_prune: Bools
    should_raise: Bools


class BottomUpPruner(Pruner):
    def __init__(self, problem: Problem, tree: Tree) -> None:
        super().__init__(problem, tree)
        self.nodes = tree.nodes.copy()
        self.leaf_costs, self.test_costs = self.compute_node_costs()
        self.subtree_costs = self.leaf_costs.copy()  # of each decided subtree
        self.is_pending = np.zeros(len(self.nodes), dtype=bool)  # internal nodes not yet decided
        self.is_pending[tree.internal_nodes] = True
        self.keeps_ties = problem.options.keep_ties

    @abstractmethod
    def compute_node_costs(self) -> tuple[Floats, Floats]:
        """Return each node's cost as a leaf, and the cost that its test adds to its children's."""

    def compute_margins(self, nodes: Ints, subtree_cost: Floats, leaf_cost: Floats) -> Floats:
        """Return the cost margin by which the simpler tree is favoured at each of `nodes`."""
        return np.zeros(len(nodes))

    def compute_raised_costs(self, nodes: Ints) -> Floats:
        return np.full(len(nodes), np.inf)

    def raise_branches(self, nodes: Ints) -> Ints:
        """Replace each of `nodes` by its largest branch, and return all changed nodes."""
        return nodes[:0]

    def find_largest_children(self, nodes: Ints) -> Ints:
        """Return the heaviest child of each of `nodes`. Ties go to the last, as in J48."""
        children, parent_indices = find_children(self.nodes, nodes)
        weights = compute_weights(self.nodes["summary"][children], self.tree.target)
        starts = compute_offsets(self.nodes["n_children"][nodes])
        is_largest = weights >= np.maximum.reduceat(weights, starts)[parent_indices] * (1 - 1e-9)
        return np.maximum.reduceat(children * is_largest, starts)

    def compare_costs(self, nodes: Ints) -> PruningDecisions:
        children, parent_indices = find_children(self.nodes, nodes)
        subtree_cost = self.test_costs[nodes] + np.bincount(parent_indices, self.subtree_costs[children])
        leaf_cost, raised_cost = self.leaf_costs[nodes], self.compute_raised_costs(nodes)
        margin = self.compute_margins(nodes, subtree_cost, leaf_cost)

        def is_preferred(simpler: Floats, other: Floats) -> Bools:
            if self.keeps_ties:
                return simpler < (other + margin) * (1 - RELATIVE_TOLERANCE)
            return simpler <= (other + margin) * (1 + RELATIVE_TOLERANCE)

        should_prune = is_preferred(leaf_cost, np.minimum(subtree_cost, raised_cost))
        return PruningDecisions(
            subtree_cost,
            leaf_cost,
            raised_cost,
            margin,
            should_prune,
            ~should_prune & is_preferred(raised_cost, subtree_cost),
        )

    def apply_decisions(self, nodes: Ints, decisions: PruningDecisions) -> Ints:
        """Apply `decisions` to `nodes`. Return the nodes changed by raising, which are pending again."""
        self.subtree_costs[nodes] = np.where(decisions.should_prune, decisions.leaf_costs, decisions.subtree_costs)
        self.is_pending[nodes] = False
        pruned = nodes[decisions.should_prune]
        self.nodes["n_children"][pruned], self.nodes["stop"][pruned] = 0, StopReason.PRUNED
        return self.raise_branches(nodes[decisions.should_raise])

    def prune_tree(self) -> Tree:
        while len(pending := np.flatnonzero(self.is_pending)):
            children, parent_indices = find_children(self.nodes, pending)
            ready = pending[np.bincount(parent_indices, self.is_pending[children]) == 0]
            self.apply_decisions(ready, self.compare_costs(ready))
        return replace(self.tree, nodes=self.nodes)

    def generate_steps(self, builder: TreeBuilder) -> Iterator[Step]:
        cost_terms: dict[int, CostTerms] = {}  # of each subtree that was kept
        stack: list[NodeContext] = [(0, (), self.displayed_samples)] if self.is_pending[0] else []
        while stack:
            node = stack[-1][0]
            if self.is_pending[builder.get_children(node)].any():
                children = get_child_contexts(self.problem, builder, stack[-1])
                stack += [child for child in reversed(children) if self.is_pending[child[0]]]
                continue
            node_terms: CostTerms = ((node, float(self.test_costs[node])),) if self.test_costs[node] else ()
            for child in builder.get_children(node):
                node_terms += (
                    cost_terms[child] if builder.get_children(child) else ((child, float(self.subtree_costs[child])),)
                )
            cost_terms[node] = node_terms
            yield from self._generate_decision_steps(builder, stack[-1], node_terms)
            if not self.is_pending[node]:
                stack.pop()

    @property
    def displayed_samples(self) -> Samples:
        """The samples that the steps display."""
        return self.problem.training_samples

    def build_comparison(self, decisions: PruningDecisions, cost_terms: CostTerms) -> PruningComparison:
        """Build the comparison record for `decisions` on a single node."""
        subtree_cost, leaf_cost, margin = (
            decisions.subtree_costs.item(),
            decisions.leaf_costs.item(),
            decisions.margins.item(),
        )
        return PruningComparison(self.name, subtree_cost, leaf_cost, cost_terms, margin)

    def _generate_decision_steps(
        self, builder: TreeBuilder, context: NodeContext, cost_terms: CostTerms
    ) -> Iterator[Step]:
        node = np.array([context[0]])
        decisions = self.compare_costs(node)
        comparison, child = self.build_comparison(decisions, cost_terms), 0
        if np.isfinite(raised_cost := decisions.raised_costs.item()):
            child = self.find_largest_children(node).item()
            comparison = replace(
                comparison, raised_cost=raised_cost, largest_branch=builder.get_children(context[0]).index(child)
            )
        comparison, should_prune = apply_pruning_override(
            self.problem, context[1], comparison, decisions.should_prune.item(), decisions.should_raise.item()
        )
        if comparison.is_overridden:
            decisions = decisions._replace(should_prune=np.array([should_prune]), should_raise=np.array([False]))
        changed = self.apply_decisions(node, decisions)
        if decisions.should_raise.item():
            yield CompareCostsStep(builder.take_snapshot(), *context, comparison)
            builder.replace_records(changed, self.nodes[changed])
            yield RaiseSubtreeStep(builder.take_snapshot(), *context, comparison, child)
        else:
            yield from generate_decision_steps(builder, context, comparison, decisions.should_prune.item())

"""Pruning on a validation set: reduced-error pruning after growing, and pre-pruning during it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dtlearn.engine.evaluation.losses import compute_held_out_errors, compute_split_costs, compute_subtree_costs
from dtlearn.engine.overrides import apply_pruning_override
from dtlearn.engine.problem import Problem
from dtlearn.engine.pruning.base import NodeContext, Pruner, generate_decision_steps, iterate_internal_nodes
from dtlearn.engine.pruning.bottom_up import BottomUpPruner, CostTerms, PruningDecisions
from dtlearn.engine.registry import PrunerSpec
from dtlearn.engine.statistics.significance import compute_normal_deviate
from dtlearn.model.arrays import RELATIVE_TOLERANCE, Floats, Ints
from dtlearn.model.dataset import Samples
from dtlearn.model.steps.base import Step
from dtlearn.model.steps.pruning import PruneSubtreeStep, PruningComparison, RouteValidationStep
from dtlearn.model.tree import Tree
from dtlearn.model.tree_builder import TreeBuilder


class ReducedErrorPruner(BottomUpPruner):
    """Keeps a subtree only if it makes fewer validation errors than a leaf (Quinlan 1987).

    >>> from dtlearn.engine.doctest_fixtures import build_example
    >>> problem, tree = build_example("aaabaabbb", prune_with="aaaaaabbb")
    >>> tree.n_leaves, ReducedErrorPruner(problem, tree).prune_tree().n_leaves
    (4, 2)
    """

    name = "reduced-error"

    def compute_node_costs(self) -> tuple[Floats, Floats]:
        self.weights, leaf_costs, test_costs = compute_held_out_errors(
            self.problem.data, self.tree, self.displayed_samples
        )
        return leaf_costs, test_costs

    @property
    def displayed_samples(self) -> Samples:
        return self.problem.validation_samples

    def compute_margins(self, nodes: Ints, subtree_cost: Floats, leaf_cost: Floats) -> Floats:
        return compute_significance_margins(self.problem, self.weights[nodes], subtree_cost, leaf_cost)

    def generate_steps(self, builder: TreeBuilder) -> Iterator[Step]:
        yield RouteValidationStep(builder.take_snapshot(), 0, (), self.displayed_samples)
        self.tree_cost = float(compute_subtree_costs(self.tree, self.leaf_costs, self.test_costs)[0])
        for step in super().generate_steps(builder):
            if isinstance(step, PruneSubtreeStep):
                self.tree_cost = max(self.tree_cost + step.comparison.leaf_cost - step.comparison.subtree_cost, 0.0)
            yield step

    def build_comparison(self, decisions: PruningDecisions, cost_terms: CostTerms) -> PruningComparison:
        return replace(super().build_comparison(decisions, cost_terms), tree_cost=self.tree_cost)


class PrePruner(Pruner):
    """Keeps a split only if it alone beats a leaf on the validation set (Zhou, Machine Learning, ch. 4).

    A split does not depend on its descendants, so this can also be applied to a grown tree.
    It has no lookahead: here it misses a pattern that needs two splits.

    >>> from dtlearn.engine.doctest_fixtures import build_example
    >>> problem, tree = build_example("aaabbaaa", prune_with="aaabbaaa")
    >>> tree.n_leaves, PrePruner(problem, tree).prune_tree().n_leaves
    (3, 1)
    """

    name = "pre-pruning"

    def __init__(self, problem: Problem, tree: Tree) -> None:
        super().__init__(problem, tree)
        weights, self.leaf_costs, self.test_costs = compute_held_out_errors(
            problem.data, tree, problem.validation_samples
        )
        self.split_costs = compute_split_costs(tree, self.leaf_costs, self.test_costs)
        self.margins = compute_significance_margins(problem, weights, self.split_costs, self.leaf_costs)
        self.should_prune = self.leaf_costs <= (self.split_costs + self.margins) * (1 + RELATIVE_TOLERANCE)

    def prune_tree(self) -> Tree:
        return self.tree.prune_nodes(self.tree.internal_nodes[self.should_prune[self.tree.internal_nodes]])

    def generate_steps(self, builder: TreeBuilder) -> Iterator[Step]:
        for context in iterate_internal_nodes(self.problem, builder, self.problem.validation_samples):
            yield from self.generate_node_steps(builder, context)

    def generate_node_steps(self, builder: TreeBuilder, context: NodeContext) -> Iterator[Step]:
        node = context[0]
        test_terms = [(node, float(self.test_costs[node]))] if self.test_costs[node] else []
        cost_terms = (*test_terms, *((child, float(self.leaf_costs[child])) for child in builder.get_children(node)))
        split_cost, leaf_cost, margin = (
            float(costs[node]) for costs in (self.split_costs, self.leaf_costs, self.margins)
        )
        comparison = PruningComparison(self.name, split_cost, leaf_cost, cost_terms, margin)
        return generate_decision_steps(
            builder, context, *apply_pruning_override(self.problem, context[1], comparison, self.should_prune[node])
        )


def compute_significance_margins(problem: Problem, weights: Floats, subtree_cost: Floats, leaf_cost: Floats) -> Floats:
    """Return the excess leaf cost that is not significant: z standard errors of the difference.

    The two costs are pooled, as in the two-proportion z-test, or in its analogue for
    sums of squared normal errors.
    """
    if problem.options.prune_significance is None:
        return np.zeros(len(weights))
    mean, n = (subtree_cost + leaf_cost) / 2, np.where(weights > 0, weights, 1)
    standard_error = np.sqrt(2 * mean * np.maximum(1 - mean / n, 0)) if problem.class_count else 2 * mean / np.sqrt(n)
    return compute_normal_deviate(problem.options.prune_significance) * standard_error


SPEC = PrunerSpec(
    ReducedErrorPruner.name,
    "Reduced-error pruning",
    lambda problem: [ReducedErrorPruner],
    option_names=("prune_share", "prune_significance", "keep_ties"),
    needs_validation_set=True,
    is_scale_free=lambda options: True,
)

"""The base class of pruners, and the tree traversals that they share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from dtlearn.engine.config.method_config import MethodConfig
from dtlearn.engine.config.options import Options
from dtlearn.engine.partitioning import partition_samples
from dtlearn.engine.problem import Problem
from dtlearn.model.arrays import Floats
from dtlearn.model.dataset import Samples
from dtlearn.model.errors import UserError
from dtlearn.model.node_array import StopReason
from dtlearn.model.steps.base import Step
from dtlearn.model.steps.pruning import CompareCostsStep, KeepSubtreeStep, PruneSubtreeStep, PruningComparison
from dtlearn.model.tree import Path, Tree, compute_weights
from dtlearn.model.tree_builder import TreeBuilder

NodeContext = tuple[int, Path, Samples]  # a node, its path, and the samples that reach it


class Pruner(ABC):
    """One pruning pass over one tree. Single use: call either `prune_tree` or `generate_steps`."""

    name: str

    def __init__(self, problem: Problem, tree: Tree) -> None:
        self.problem, self.tree = problem, tree

    @abstractmethod
    def prune_tree(self) -> Tree:
        """Return the tree that `generate_steps` would produce, without generating the steps."""

    @abstractmethod
    def generate_steps(self, builder: TreeBuilder) -> Iterator[Step]:
        """Prune `builder`, which holds `self.tree`, and yield the steps."""


def require_classification(config: MethodConfig, options: Options, task: str) -> None:
    """Raise `UserError` for regression. This is the `validate_options` of pruners that count errors."""
    if task == "regression":
        raise UserError(
            f'The pruner "{config.prune}" counts misclassified rows, and the target is numeric. '
            "Use cost-complexity, reduced-error, pessimistic or confidence."
        )


def generate_decision_steps(
    builder: TreeBuilder, context: NodeContext, comparison: PruningComparison, should_prune: bool
) -> Iterator[Step]:
    """Yield the cost comparison, then prune or keep the subtree and yield that step."""
    yield CompareCostsStep(builder.take_snapshot(), *context, comparison)
    yield (
        prune_node(builder, context, comparison)
        if should_prune
        else KeepSubtreeStep(builder.take_snapshot(), *context, comparison)
    )


def prune_node(
    builder: TreeBuilder, context: NodeContext, comparison: PruningComparison, stop: StopReason = StopReason.PRUNED
) -> PruneSubtreeStep:
    builder.make_leaf(context[0], stop)
    return PruneSubtreeStep(builder.take_snapshot(), *context, comparison)


def get_child_contexts(problem: Problem, builder: TreeBuilder, context: NodeContext) -> list[NodeContext]:
    """Return the contexts of a node's children. Missing values are divided by the training weights."""
    node, path, samples = context
    test, children = builder.get_test(node), builder.get_children(node)
    if test is None:
        return []
    weights = compute_weights(np.array([builder.get_statistics(child) for child in children]), problem.data.target)
    partitions = partition_samples(problem, test, samples, weights / (weights.sum() or 1))
    return [(children[branch], (*path, branch), partition) for branch, partition in enumerate(partitions)]


def find_context(problem: Problem, builder: TreeBuilder, path: Path, samples: Samples) -> NodeContext | None:
    """Return the context of the node at `path`, or None if the tree has no such path."""
    context: NodeContext = (0, (), samples)
    for branch in path:
        if not 0 <= branch < len(builder.get_children(context[0])):
            return None
        context = get_child_contexts(problem, builder, context)[branch]
    return context


def iterate_internal_nodes(problem: Problem, builder: TreeBuilder, samples: Samples) -> Iterator[NodeContext]:
    """Yield the internal nodes in preorder, skipping subtrees that are pruned during iteration."""
    stack: list[NodeContext] = [(0, (), samples)]
    while stack:
        context = stack.pop()
        if builder.get_children(context[0]):
            yield context
            stack += reversed(get_child_contexts(problem, builder, context))


def collect_leaf_costs(builder: TreeBuilder, node: int, costs: Floats) -> tuple[tuple[int, float], ...]:
    """Return (leaf, cost) for each leaf under `node`, left to right."""
    cost_terms, stack = [], [node]
    while stack:
        node = stack.pop()
        stack += reversed(children := builder.get_children(node))
        if not children:
            cost_terms.append((node, float(costs[node])))
    return tuple(cost_terms)

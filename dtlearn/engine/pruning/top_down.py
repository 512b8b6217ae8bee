"""Top-down pruning: each node is tested independently, and the topmost that fail become leaves."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator

import numpy as np

from dtlearn.engine.evaluation.losses import compute_subtree_costs, compute_training_errors
from dtlearn.engine.problem import Problem
from dtlearn.engine.pruning.base import Pruner, collect_leaf_costs, find_context, iterate_internal_nodes, prune_node
from dtlearn.model.arrays import RELATIVE_TOLERANCE, Bools, Floats
from dtlearn.model.node_array import StopReason
from dtlearn.model.steps.base import Step
from dtlearn.model.steps.pruning import PruningComparison
from dtlearn.model.tree import Path, Tree
from dtlearn.model.tree_builder import TreeBuilder

COLLAPSE_MARGIN = 1e-3  # rows


class TopDownPruner(Pruner):
    """Yields a step only for each pruned node, with the training errors before and after."""

    def __init__(self, problem: Problem, tree: Tree) -> None:
        super().__init__(problem, tree)
        self.errors = compute_training_errors(tree.nodes["summary"], tree.target)

    @abstractmethod
    def compute_prune_mask(self) -> Bools:
        """Return the mask of nodes that must be leaves."""

    def prune_tree(self) -> Tree:
        return self.tree.prune_nodes(self.tree.internal_nodes[self.compute_prune_mask()[self.tree.internal_nodes]])

    def generate_steps(self, builder: TreeBuilder) -> Iterator[Step]:
        should_prune = self.compute_prune_mask()
        if should_prune[self.tree.internal_nodes].any():
            for context in iterate_internal_nodes(self.problem, builder, self.problem.training_samples):
                if should_prune[context[0]]:
                    yield prune_node(
                        builder, context, _compare_training_errors(self.name, builder, context[0], self.errors)
                    )


class CollapsePruner(TopDownPruner):
    """C4.5 drops a subtree that makes as many training errors as a leaf would (Quinlan 1993).

    >>> from dtlearn.engine.doctest_fixtures import build_example
    >>> problem, tree = build_example("aaabaa", max_depth=1)
    >>> tree.n_leaves, CollapsePruner(problem, tree).prune_tree().n_leaves
    (2, 1)
    """

    name = "collapse"

    def compute_prune_mask(self) -> Bools:
        margin = RELATIVE_TOLERANCE * self.errors if self.tree.target.is_numeric else COLLAPSE_MARGIN
        return compute_subtree_costs(self.tree, self.errors) >= self.errors - margin


class HeightPruner(TopDownPruner):
    """Limits the number of tests on any path to `max_height` (as in Borgelt's dtree).

    >>> from dtlearn.engine.doctest_fixtures import build_example
    >>> problem, tree = build_example("abcdefgh", max_height=2)
    >>> tree.depth, HeightPruner(problem, tree).prune_tree().depth
    (3, 2)
    """

    name = "height"

    def compute_prune_mask(self) -> Bools:
        too_deep = np.zeros(len(self.tree.nodes), dtype=bool)
        for level in self.tree.levels[self.problem.max_height :]:
            too_deep[level] = True
        return too_deep


def get_preliminary_pruners(problem: Problem) -> list[type[Pruner]]:
    """Return the height and collapse passes that run between growing and the selected pruner."""
    height: list[type[Pruner]] = [] if problem.max_height is None else [HeightPruner]
    return [*height, CollapsePruner] if problem.config.collapses else height


def prune_paths(problem: Problem, builder: TreeBuilder, paths: Iterable[Path]) -> Iterator[Step]:
    """Prune the node at each of `paths`, skipping paths that no longer lead to an internal node."""
    for path in paths:
        context = find_context(problem, builder, path, problem.training_samples)
        if context and builder.get_children(context[0]):
            errors = compute_training_errors(builder.take_snapshot()().nodes["summary"], problem.data.target)
            yield prune_node(
                builder, context, _compare_training_errors("hand", builder, context[0], errors), StopReason.BY_HAND
            )


def _compare_training_errors(name: str, builder: TreeBuilder, node: int, errors: Floats) -> PruningComparison:
    cost_terms = collect_leaf_costs(builder, node, errors)
    return PruningComparison(name, sum(cost for _, cost in cost_terms), float(errors[node]), cost_terms)

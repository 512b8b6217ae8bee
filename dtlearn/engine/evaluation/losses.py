"""Losses of nodes: misclassified rows or, for a numeric target, squared error."""

from typing import NamedTuple

import numpy as np

from dtlearn.engine.partitioning import descend_tree
from dtlearn.model.arrays import Floats
from dtlearn.model.attribute import Attribute
from dtlearn.model.dataset import Dataset, Samples
from dtlearn.model.node_array import VARIANCE, WEIGHT
from dtlearn.model.tree import Tree


def compute_losses(target: Attribute, actual: Floats, predicted: Floats) -> Floats:
    """Return each row's 0-1 loss, or its squared error if `target` is numeric."""
    return (actual - predicted) ** 2 if target.is_numeric else (actual != predicted).astype(float)


def compute_training_errors(statistics: Floats, target: Attribute) -> Floats:
    """Return the training errors, as leaves, of nodes with `statistics` shaped (..., statistic).

    >>> print(compute_training_errors(np.array([9.0, 5.0]), Attribute("play", ("yes", "no"))))
    5.0
    """
    if target.is_numeric:
        return statistics[..., WEIGHT] * statistics[..., VARIANCE]
    return statistics.sum(axis=-1) - statistics.max(axis=-1)


class HeldOutErrors(NamedTuple):
    """Each node's errors on rows that were not used for growing."""

    weights: Floats  # of the rows that reach it
    leaf_errors: Floats  # its errors on those rows, as a leaf
    test_errors: Floats  # its errors on rows whose value has no branch, which it predicts itself


def compute_held_out_errors(data: Dataset, tree: Tree, samples: Samples, power: int = 1) -> HeldOutErrors:
    """Route `samples` and sum each node's losses. Fractional rows count separately, so errors are
    additive.
    """
    sums = HeldOutErrors(*np.zeros((3, len(tree.nodes))))
    for node_indices, level_samples, is_terminal in descend_tree(data.x, tree, samples):
        errors = (
            level_samples.weights
            * compute_losses(tree.target, data.y[level_samples.rows], tree.predictions[node_indices]) ** power
        )
        np.add.at(sums.weights, node_indices, level_samples.weights)
        np.add.at(sums.leaf_errors, node_indices, errors)
        np.add.at(sums.test_errors, node_indices[is_terminal], errors[is_terminal])
    sums.test_errors[tree.nodes["n_children"] == 0] = 0
    return sums


def compute_subtree_costs(tree: Tree, leaf_costs: Floats, test_costs: Floats | float = 0.0) -> Floats:
    """Return, for each node, the total cost of the leaves and tests in its subtree."""
    costs = np.where(tree.nodes["n_children"] == 0, leaf_costs, test_costs)
    for level in reversed(tree.levels[1:]):
        np.add.at(costs, tree.parents[level], costs[level])
    return costs


def compute_split_costs(tree: Tree, leaf_costs: Floats, test_costs: Floats | float = 0.0) -> Floats:
    """Return, for each internal node, the cost of its test with its children treated as leaves."""
    children = tree.reachable_nodes[1:]
    return np.bincount(tree.parents[children], leaf_costs[children], len(tree.nodes)).astype(float) + test_costs

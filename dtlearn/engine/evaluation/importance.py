"""Attribute importance, as the mean decrease in impurity (Breiman et al. 1984)."""

from collections.abc import Callable

import numpy as np

from dtlearn.engine.measures import gini
from dtlearn.model.arrays import Floats
from dtlearn.model.node_array import NO_TEST, VARIANCE
from dtlearn.model.split_tests import HyperplaneTest
from dtlearn.model.tree import Node, Tree


def compute_importances(tree: Tree, impurity: Callable[[Floats], Floats] = gini) -> Floats:
    """Return each attribute's fraction of the total decrease in `impurity` (variance, for
    regression).
    """
    statistics = tree.nodes["summary"]
    weighted_impurities = tree.weights * (statistics[:, VARIANCE] if tree.target.is_numeric else impurity(statistics.T))
    children = tree.reachable_nodes[1:]
    parents = tree.parents[children]
    decreases = weighted_impurities[parents] / tree.nodes["n_children"][parents] - weighted_impurities[children]
    by_node = np.bincount(parents, decreases, len(tree.nodes))
    by_column = np.zeros(len(tree.attributes))
    for node in tree.internal_nodes[tree.nodes["test"][tree.internal_nodes] != NO_TEST].tolist():
        if isinstance(test := Node(tree, node).test, HyperplaneTest):  # divided among its terms
            influences = np.array([term.influence for term in test.attribute.terms])
            columns = [term.column for term in test.attribute.terms]
            np.add.at(by_column, columns, by_node[node] * influences / influences.sum())
            by_node[node] = 0
    np.add.at(by_column, tree.nodes["column"][tree.internal_nodes], by_node[tree.internal_nodes])
    by_column = np.maximum(by_column, 0)
    return by_column / by_column.sum() if by_column.sum() > 1e-12 * weighted_impurities[0] else np.zeros(len(by_column))

"""Routing of samples to child nodes. A sample with a missing value is divided among all children."""

from collections.abc import Iterator, Sequence

import numpy as np

from dtlearn.engine.problem import Problem
from dtlearn.model.arrays import Bools, Floats, Ints, Records, group_indices_by_key
from dtlearn.model.dataset import Samples
from dtlearn.model.node_array import create_leaves, distribute_rows, select_branches, write_test
from dtlearn.model.split_tests import UNSEEN, Test
from dtlearn.model.tree import Tree


def route_samples(
    x: Floats,
    nodes: Records,
    tests: Sequence[Test],
    node_indices: Ints,
    samples: Samples,
    branch_fractions: Floats | None = None,
) -> tuple[Ints, Ints, Samples]:
    """Route `samples` from their nodes, `node_indices`, to the children, which are numbered from 0.

    Returns, for each (sample, child) pair: the sample's input index, the child, and the sample.
    `branch_fractions` defaults to each child's fraction of the known weight (Quinlan 1993).
    """
    branches = select_branches(nodes, tests, x, node_indices, samples.rows)
    children = nodes["first_child"][node_indices] + branches
    known = branches >= 0
    if known.all():
        return np.arange(len(samples)), children, samples
    if branch_fractions is None:
        parents = np.arange(len(nodes)).repeat(nodes["n_children"])
        weights = np.bincount(children[known], samples.weights[known], len(parents))
        parent_weights = np.bincount(parents, weights)[parents]
        weights = np.where(parent_weights > 0, weights, 1)  # equal fractions where no value is known
        branch_fractions = weights / np.bincount(parents, weights)[parents]
    sources, children, fractions = distribute_rows(nodes, node_indices, branches, branch_fractions)
    return sources, children, Samples(samples.rows[sources], samples.weights[sources] * fractions)


def partition_samples(
    problem: Problem, test: Test, samples: Samples, branch_fractions: Floats | None = None
) -> list[Samples]:
    """Return the samples on each branch of `test`."""
    node, tests = create_leaves(np.zeros((1, 1))), list[Test]()
    write_test(node[0], test, tests)
    node_indices = np.zeros(len(samples), dtype=np.intp)
    _, children, routed = route_samples(problem.data.x, node, tests, node_indices, samples, branch_fractions)
    partitions = [samples[:0]] * test.branch_count
    for branch, indices in group_indices_by_key(children):
        partitions[branch] = routed[indices]
    return partitions


def descend_tree(x: Floats, tree: Tree, samples: Samples, start: int = 0) -> Iterator[tuple[Ints, Samples, Bools]]:
    """Route `samples` down `tree`. Yield, for each level: nodes, samples, and a mask of terminal ones."""
    node_indices: Ints = np.full(len(samples), start)
    while len(samples):
        is_terminal = tree.nodes["n_children"][node_indices] == 0
        active = np.flatnonzero(~is_terminal)
        branches = select_branches(tree.nodes, tree.tests, x, node_indices[active], samples.rows[active])
        is_terminal[active] = branches == UNSEEN
        yield node_indices, samples, is_terminal
        sources, node_indices, fractions = distribute_rows(
            tree.nodes, node_indices[active], branches, tree.branch_fractions
        )
        samples = Samples(samples.rows[active[sources]], samples.weights[active[sources]] * fractions)

"""ITI's final tree, grown top-down from all the rows at once (Utgoff, Berkman and Clouse 1997).

>>> from dtlearn.engine.doctest_fixtures import build_example
>>> build_batch_tree(build_example("aabb", method="iti")[0]).root.test.question
'x ≤ 1.5'
"""

from dataclasses import replace

import numpy as np

from dtlearn.engine.growing import NodeContext, SearchSteps, grow_tree
from dtlearn.engine.iti.value_counts import BinaryTestScores, ValueCounts
from dtlearn.engine.problem import Problem
from dtlearn.engine.vectorized.level_builder import grow_by_levels
from dtlearn.model.node_array import write_test
from dtlearn.model.split_tests import Test
from dtlearn.model.steps.base import SplitSearchResult
from dtlearn.model.tree import Node, Tree
from dtlearn.model.tree_builder import Snapshot


def build_batch_tree(problem: Problem) -> Tree:
    """Return the tree. ITI's search differs from the usual one only in sending missing values down one branch."""
    if np.isnan(problem.data.x[:, problem.training_samples.rows]).any():
        return grow_tree(problem, _find_split)
    tree = grow_by_levels(problem)
    records, tests = tree.nodes.copy(), list[Test]()
    for index in tree.internal_nodes.tolist():
        if test := Node(tree, index).test:
            write_test(records[index], replace(test, missing_fails=True), tests)
    return replace(tree, nodes=records, tests=tuple(tests))


def _find_split(problem: Problem, snapshot: Snapshot, context: NodeContext) -> SearchSteps:
    yield from ()  # no steps
    scores = BinaryTestScores(problem, ValueCounts.from_samples(problem, context.samples))
    return SplitSearchResult((), None if scores.stop else scores.score_test(scores.best_test)), scores.stop

"""Minimum description length (MDL) pruning: select the tree that encodes the classes in fewest bits.

The message encodes the tree, then the rows that it misclassifies (after Quinlan and Rivest 1989).
"""

import math

import numpy as np

from dtlearn.engine.evaluation.losses import compute_training_errors
from dtlearn.engine.pruning.base import require_classification
from dtlearn.engine.pruning.bottom_up import BottomUpPruner
from dtlearn.engine.registry import PrunerSpec
from dtlearn.model.arrays import Floats
from dtlearn.model.split_tests import HyperplaneTest, OneVsRestTest, SubsetTest, ThresholdTest
from dtlearn.model.tree import Node


class MdlPruner(BottomUpPruner):
    """One exception costs fewer bits than the two tests that isolate it:

    >>> from dtlearn.engine.doctest_fixtures import build_example
    >>> problem, tree = build_example("aaaaaabaaaaabbbbbbbbbbbb")
    >>> tree.n_leaves, MdlPruner(problem, tree).prune_tree().n_leaves
    (4, 2)
    """

    name = "mdl"

    def compute_node_costs(self) -> tuple[Floats, Floats]:
        tree, class_count = self.tree, self.problem.class_count
        counts = zip(tree.weights, compute_training_errors(self.nodes["summary"], tree.target), strict=True)
        test_costs = np.zeros(len(self.nodes))
        test_costs[tree.internal_nodes] = [
            sum(compute_test_bits(Node(tree, node))) for node in tree.internal_nodes.tolist()
        ]
        return np.array([sum(compute_leaf_bits(n, errors, class_count)) for n, errors in counts]), test_costs


def compute_leaf_bits(n: float, errors: float, class_count: int) -> tuple[float, float, float, float]:
    """Return the bits for: the leaf flag and class, the error count, which rows, and their classes.

    >>> [round(bits, 3) for bits in compute_leaf_bits(7, 1, class_count=2)]
    [2.0, 3.0, 2.807, 0.0]
    """
    log_binomial = math.lgamma(n + 1) - math.lgamma(errors + 1) - math.lgamma(n - errors + 1)  # ln C(n, errors)
    class_bits = math.log2(max(class_count - 1, 1))
    return 1 + math.log2(class_count), math.log2(n + 1), max(log_binomial, 0) / math.log(2), errors * class_bits


def compute_test_bits(node: Node) -> tuple[float, float]:
    """Return the bits for the test flag and attribute, and for the choice among that attribute's tests."""
    test_count: float = 1
    match test := node.test:
        case ThresholdTest():
            test_count = max(node.weight - 1, 1)  # the gaps between the rows
        case HyperplaneTest():  # each term costs what a threshold does: an attribute, and a row that fixes the plane
            term_count = len(test.attribute.terms)
            return 1 + term_count * math.log2(len(node.tree.attributes)), term_count * math.log2(
                max(node.weight - 1, 1)
            )
        case OneVsRestTest():
            test_count = len(test.attribute.labels)
        case SubsetTest():
            test_count = 2 ** (len(test.left) + len(test.right) - 1) - 1
    return 1 + math.log2(len(node.tree.attributes)), math.log2(test_count)


SPEC = PrunerSpec(
    MdlPruner.name,
    "MDL pruning",
    lambda problem: [MdlPruner],
    option_names=("keep_ties",),
    validate_options=require_classification,
)

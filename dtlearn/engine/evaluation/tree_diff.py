"""Structural comparison of two trees."""

import math
from collections.abc import Iterator
from typing import Literal, NamedTuple

from dtlearn.model.arrays import RELATIVE_TOLERANCE
from dtlearn.model.tree import Node, Path, Tree


class TreeDifference(NamedTuple):
    """The nodes at `path` in two trees that agree above it. Their descendants are not compared."""

    path: Path
    first: Node
    second: Node
    kind: Literal["test", "leaf", "prediction"]  # other tests; only one is a leaf; leaves that disagree


def find_tree_differences(first: Tree, second: Tree) -> Iterator[TreeDifference]:
    """Yield the topmost differing nodes, left to right. Attributes and values are compared by name.

    >>> from dtlearn.engine.doctest_fixtures import build_example
    >>> (_, whole), (_, stump) = build_example("aaabaabbb"), build_example("aaabaabbb", max_depth=1)
    >>> [(difference.path, difference.kind) for difference in find_tree_differences(whole, stump)]
    [((0,), 'leaf')]
    """
    stack = [(first.root, second.root)]
    while stack:
        node, other = stack.pop()
        if node.is_leaf != other.is_leaf:
            yield TreeDifference(node.path, node, other, "leaf")
        elif node.is_leaf and not _has_same_prediction(node, other):
            yield TreeDifference(node.path, node, other, "prediction")
        elif _format_conditions(node) != _format_conditions(other):
            yield TreeDifference(node.path, node, other, "test")
        else:
            stack += reversed(list(zip(node.children, other.children, strict=True)))


def _format_conditions(node: Node) -> list[str]:
    test = node.test
    return [test.get_condition(branch).format_text() for branch in range(test.branch_count)] if test else []


def _has_same_prediction(node: Node, other: Node) -> bool:
    if node.tree.target.is_numeric and other.tree.target.is_numeric:
        low, high = node.tree.target_range
        return math.isclose(node.prediction, other.prediction, rel_tol=1e-14, abs_tol=RELATIVE_TOLERANCE * (high - low))
    return node.tree.target.format_value(node.prediction) == other.tree.target.format_value(other.prediction)

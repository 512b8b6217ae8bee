"""The text of a node and of the edge that leads to it, shared by scenes, DOT and LaTeX."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dtlearn.engine.measures import Measure, entropy, error, gini, standard_deviation, variance
from dtlearn.model.node_array import VARIANCE, StopReason
from dtlearn.model.split_tests import HyperplaneTest, MultiwayTest, SubsetTest, Test
from dtlearn.model.tree import Node, Tree
from dtlearn.view.graphics.tree_layout import undo_pruning
from dtlearn.view.oblique.text import MAX_SUM_LENGTH, format_sum_symbol, get_node_number, is_oblique
from dtlearn.view.text.numbers import choose_precision, format_fixed, format_weight
from dtlearn.view.text.tree_text import format_prediction, format_target_quantity

MAX_SUBSET_LENGTH = 14  # characters; a longer subset labels the edge instead of the node
MAX_LISTED_CLASSES = 11
COUNT_DECIMALS = 1  # the same in every node, so that rounding never makes a child larger than its parent
IMPURITY_SYMBOLS = {entropy: "H", gini: "Gini", error: "Error", variance: "MSE", standard_deviation: "SD"}


class Title(NamedTuple):
    """A node's first line. Only `name` may be elided."""

    name: str
    suffix: str = ""

    @property
    def text(self) -> str:
        return self.name + self.suffix


class Entry(NamedTuple):
    """A number under a node's bar."""

    text: str
    class_code: int | None = None


def is_undecided(node: Node) -> bool:
    """Return whether `node` has yet to become a test or a leaf."""
    return node.is_leaf and node.stop == StopReason.NONE


def has_yes_no_branches(test: Test) -> bool:
    if isinstance(test, SubsetTest):
        return len(test.left) == 1 or len(test.get_condition(0).format_label()) <= MAX_SUBSET_LENGTH
    return not isinstance(test, MultiwayTest)


def format_title(node: Node, max_sum_length: float = MAX_SUM_LENGTH) -> Title:
    """Return the test of `node` as a question, or its prediction. A sum beyond `max_sum_length` becomes w·x."""
    if not (test := node.test):
        return Title("?" if is_undecided(node) else format_prediction(node))
    name = test.attribute.name
    suffix = f"{test.question.removeprefix(name)}?" if has_yes_no_branches(test) else "?"
    is_abbreviated = isinstance(test, HyperplaneTest) and len(name) > max_sum_length
    return Title(format_sum_symbol(node) if is_abbreviated else name, suffix)


def format_outcome(test: Test, branch: int) -> str:
    """Return the answer to the question of `test` that leads to `branch`."""
    if has_yes_no_branches(test):
        return ("yes", "no or missing" if test.has_missing else "no")[branch]
    return test.get_condition(branch).format_label()


@lru_cache(4096)
def format_row_count(weight: float) -> str:
    """
    >>> format_row_count(14.0), format_row_count(2.38), format_row_count(0.04)
    ('14', '2.4', '0.04')
    """
    return format_weight(weight, COUNT_DECIMALS)


def list_entries(node: Node) -> list[Entry]:
    """Return the class counts of `node`, or its mean or SD, and then its row count."""
    tree, total = node.tree, Entry(f"n = {format_row_count(node.weight)}")
    if not node.weight:
        return [total]
    if tree.target.is_numeric:
        if not node.is_leaf or is_undecided(node):
            return [Entry(f"mean {format_prediction(node)}"), total]
        return [Entry(f"SD {format_target_quantity(tree, np.sqrt(node.statistics[VARIANCE]))}"), total]
    counts: list[float] = node.statistics.tolist()
    codes, others = [code for code, count in enumerate(counts) if count > 0], []
    if len(codes) > MAX_LISTED_CLASSES:
        codes.sort(key=lambda code: -counts[code])
        others = [Entry(f"+{format_row_count(sum(counts[code] for code in codes[MAX_LISTED_CLASSES - 1 :]))}")]
        codes = sorted(codes[: MAX_LISTED_CLASSES - 1])
    return [*(Entry(format_row_count(counts[code]), code) for code in codes), *others, total]


def format_impurity(node: Node, measure: Measure | None) -> str:
    """Format the impurity of `node` under `measure`; the entropy or MSE if `measure` defines none."""
    is_numeric = node.tree.target.is_numeric
    impurity = (measure and measure.impurity) or (variance if is_numeric else entropy)
    statistics = np.array([1, 0, node.statistics[VARIANCE]]) if is_numeric else node.statistics
    value = float(impurity(statistics)) if node.weight else 0.0
    return f"{IMPURITY_SYMBOLS.get(impurity, 'Impurity')} = {format_fixed(value, choose_precision([value]))}"


def format_node_number(node: Node) -> str:
    """Number the nodes level by level from 1, counting pruned nodes so that pruning changes no number."""
    return f"[{get_node_number(node) if is_oblique(node.tree) else _number_nodes(node.tree)[node.index]}]"


@lru_cache(4)
def _number_nodes(tree: Tree) -> dict[int, int]:
    return {index: number for number, index in enumerate(undo_pruning(tree).reachable_nodes.tolist(), 1)}

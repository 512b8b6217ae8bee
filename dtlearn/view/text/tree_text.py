"""Formatting of nodes, trees and rules as text."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dtlearn.engine.problem import Problem
from dtlearn.engine.rules.extraction import PathRule
from dtlearn.model.arrays import RELATIVE_TOLERANCE, Floats
from dtlearn.model.conditions import Condition
from dtlearn.model.ensemble import require_tree
from dtlearn.model.node_array import MEAN, VARIANCE, WEIGHT, StopReason
from dtlearn.model.predictor import Predictor
from dtlearn.model.split_tests import HyperplaneTest
from dtlearn.model.tree import Node, Tree
from dtlearn.view.graphics.style import replace_control_characters
from dtlearn.view.oblique.text import format_branch, get_node_number, is_oblique
from dtlearn.view.text.numbers import (
    format_count,
    format_list,
    format_percent,
    format_quantity,
    format_weight,
    truncate_text,
)

STOP_LABELS = {
    StopReason.EMPTY: "empty, so the parent's prediction",
    StopReason.PURE: "pure",
    StopReason.NEARLY_PURE: "within the purity tolerance",
    StopReason.LOPSIDED: "significant majority",
    StopReason.MAX_DEPTH: "maximum depth reached",
    StopReason.TOO_FEW_ROWS: "a split would go below the minimum leaf size",
    StopReason.NOTHING_DIVIDES: "no attribute separates the rows",
    StopReason.BRANCHES_TOO_SMALL: "no test meets the minimum leaf size",
    StopReason.NO_GAIN: "no split has positive gain",
    StopReason.LOW_SCORE: "no split exceeds the minimum score",
    StopReason.NOT_SIGNIFICANT: "best split not significant",
    StopReason.PRUNED: "pruned",
    StopReason.BY_HAND: "made a leaf by hand",
}


def format_target(tree: Predictor, value: float) -> str:
    """Format a class code or a numeric target value."""
    if tree.target.is_numeric and not tree.target.is_date:
        return format_target_quantity(tree, value, is_difference=False)
    return tree.target.format_value(value)


def format_target_quantity(tree: Predictor, value: float, is_difference: bool = True) -> str:
    """Format `value` in the target's units, with a precision that outliers do not reduce."""
    span = tree.target_range[1] - tree.target_range[0]
    text, cell_format = format_quantity(value, min(span, 10 * abs(value))), tree.target.cell_format
    if not cell_format or not cell_format.has_unit:
        return text
    if cell_format.clock == "12-hour" and is_difference:
        cell_format = replace(cell_format, clock="24-hour")
    return cell_format.add_unit(text.replace("−", "-")).replace("-", "−")


def format_prediction(node: Node) -> str:
    return format_target(node.tree, node.prediction)


def format_statistics(tree: Tree, statistics: Floats) -> str:
    """Format `statistics`, such as "9 Yes and 5 No" or "mean 39.786, SD 9.321"."""
    if tree.target.is_numeric:
        return (
            f"mean {format_target(tree, statistics[MEAN])}, "
            f"SD {format_target_quantity(tree, np.sqrt(statistics[VARIANCE]))}"
        )
    present = [code for code in np.argsort(-statistics, kind="stable") if statistics[code] > 0]
    labels = tree.target.labels
    separator = " "
    if any(label[:1].isdigit() or label[:1] in "<>-−" for label in labels):  # "549 0" is unreadable
        separator = f" with {truncate_text(tree.target.name, 16)} = " if len(labels) == 2 else " of class "
    if len(present) > 4:
        return f"{len(present)} classes, most frequent {labels[present[0]]} ({format_weight(statistics[present[0]])})"
    return format_list([f"{format_weight(statistics[code])}{separator}{labels[code]}" for code in present])


def find_tied_classes(node: Node) -> list[str]:
    """Return the labels of the classes tied for the majority at `node`; [] if no tie."""
    proportions = node.tree.node_values[node.index]
    tied = np.flatnonzero(proportions >= proportions.max() * (1 - RELATIVE_TOLERANCE))
    return [node.tree.target.labels[code] for code in tied] if len(tied) > 1 else []


def format_support(node: Node) -> str:
    """Format the training row count of `node`, with its error count or SD."""
    statistics, weight = node.statistics, node.weight
    if weight == 0:
        return "no rows"
    if node.tree.target.is_numeric:
        return (
            f"{format_count(statistics[WEIGHT])}, SD {format_target_quantity(node.tree, np.sqrt(statistics[VARIANCE]))}"
        )
    correct = statistics[int(node.prediction)]
    return (
        format_count(weight)
        if correct == weight
        else f"{format_count(weight)}, {format_weight(weight - correct)} wrong"
    )


def format_tree_size(tree: Predictor) -> str:
    leaves = "1 leaf" if tree.n_leaves == 1 else f"{tree.n_leaves} leaves"
    return f"{format_count(tree.n_nodes, 'node')}, {leaves}, depth {tree.depth}"


def compute_training_fit(tree: Predictor, problem: Problem | None = None) -> float:
    """Return the accuracy, or the root mean squared error, on the training set.

    Without training rows it uses the leaf statistics, which count incomplete rows fractionally.
    """
    if problem is None or not len(problem.training_samples):
        tree = require_tree(tree)
        nodes = tree.nodes[tree.reachable_nodes]
        is_leaf = nodes["n_children"] == 0
        leaves = nodes["summary"][is_leaf]
        if tree.target.is_numeric:
            return float(np.sqrt(np.average(leaves[:, VARIANCE], weights=leaves[:, WEIGHT])))
        return float(leaves.max(axis=1).sum() / leaves.sum())
    data, training_rows = problem.data, problem.training_samples.rows
    weights = None if data.weights is None else data.weights[training_rows]  # the weights before class balancing
    values = data.encode_attributes([*tree.attributes, tree.target])[:, training_rows]
    residuals = tree.predict_encoded(values[:-1]) - values[-1]
    if tree.target.is_numeric:
        return float(np.sqrt(np.average(residuals**2, weights=weights)))
    return float(np.average(residuals == 0, weights=weights))


def describe_training_fit(tree: Predictor, problem: Problem | None = None) -> str:
    """Describe `compute_training_fit` as a clause whose subject is "the tree"."""
    fit = compute_training_fit(tree, problem)
    if tree.target.is_numeric:
        return f"has a root mean squared error of {format_target_quantity(tree, fit)} on the training set"
    if problem is None or not len(problem.training_samples):
        return f"has a training accuracy of {format_percent(fit)}, by the counts in its leaves"
    if problem.data.weights is not None:
        return f"has a training accuracy of {format_percent(fit)}"
    row_count = len(problem.training_samples)
    return f"has a training accuracy of {format_percent(fit)} ({round(fit * row_count)} of {format_count(row_count)})"


def format_tree(tree: Tree) -> str:
    lines = _generate_oblique_lines(tree) if is_oblique(tree) else _generate_tree_lines(tree)
    return "\n".join(map(replace_control_characters, lines))


def _generate_oblique_lines(tree: Tree) -> Iterator[str]:
    """Yield a line for each node of an oblique tree: its number, counts and hyperplane."""
    for node, depth in tree.root.iterate_preorder():
        branch = f"{format_branch(node.condition, max_length=0)}: " if node.condition else ""
        line = f"{'│  ' * depth}[{get_node_number(node)}] {branch}{format_class_counts(node)}"
        if isinstance(test := node.test, HyperplaneTest):
            line += f"; plane {test.equation}"
        elif node.is_leaf:
            notes = "; ".join(_format_leaf_notes(node))
            line += f"; leaf {format_prediction(node)}" + f" ({notes})" * bool(notes)
        yield line


def format_class_counts(node: Node) -> str:
    """Format the class counts of `node`. A binary target always lists both classes."""
    tree = node.tree
    if len(tree.target.labels) == 2:
        colon = ":" * any(label[-1:].isdigit() for label in tree.target.labels)
        return ", ".join(
            f"{label}{colon} {format_weight(n)}" for label, n in zip(tree.target.labels, node.statistics, strict=True)
        )
    if node.weight == 0:
        return "no rows"
    distribution = format_statistics(tree, node.statistics)
    return (
        f"{format_count(node.weight)}, {distribution}"
        if tree.target.is_numeric or np.count_nonzero(node.statistics) > 4
        else distribution
    )


def _generate_tree_lines(tree: Tree) -> Iterator[str]:
    if tree.root.is_leaf:
        yield _format_leaf(tree.root)
    for node, depth in tree.root.iterate_preorder():
        if condition := node.condition:
            yield "│  " * (depth - 1) + condition.format_text() + (f": {_format_leaf(node)}" if node.is_leaf else "")


def _format_leaf(leaf: Node) -> str:
    return f"{format_prediction(leaf)} ({'; '.join([format_support(leaf), *_format_leaf_notes(leaf)])})"


def _format_leaf_notes(leaf: Node) -> list[str]:
    notes = []
    if leaf.stop not in (StopReason.NONE, StopReason.PURE):
        notes.append(STOP_LABELS[leaf.stop])
    if find_tied_classes(leaf):
        notes.append("a tie, so the first class")
    return notes


def format_conditions(conditions: tuple[Condition, ...], brief: bool = False) -> str:
    return " AND ".join(condition.format_text(brief) for condition in conditions)


def format_if_then(tree: Tree, premise: str, prediction: float, default_keyword: str = "ALWAYS") -> str:
    conclusion = f"{tree.target.name} = {format_target(tree, prediction)}"
    return f"IF {premise} THEN {conclusion}" if premise else f"{default_keyword} {conclusion}"


def format_path_rule(rule: PathRule, brief: bool = False) -> str:
    return format_if_then(rule.leaf.tree, format_conditions(rule.conditions, brief), rule.leaf.prediction)

"""The decision path of one case, from the root to a prediction."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dtlearn.model.arrays import Floats
from dtlearn.model.split_tests import MISSING, UNSEEN, HyperplaneTest
from dtlearn.model.tree import Node, Tree
from dtlearn.view.oblique.calculation import format_case_sum
from dtlearn.view.oblique.text import format_sum_symbol
from dtlearn.view.text.line import Line
from dtlearn.view.text.numbers import format_list, format_percent
from dtlearn.view.text.tree_text import format_prediction, format_support, format_target

PathLevel = list[tuple[Node, float]]  # each node reached, with its fraction of the case


@dataclass(frozen=True, eq=False)
class DecisionPath:
    tree: Tree
    values: Floats  # one for each of the tree's attributes
    depth: int | None = None  # the number of tests applied; None for all

    @cached_property
    def all_levels(self) -> list[PathLevel]:
        levels: list[PathLevel] = [[(self.tree.root, 1.0)]]
        while (level := [part for entry in levels[-1] for part in self._descend_level(*entry)]) != levels[-1]:
            levels.append(level)
        return levels

    @property
    def levels(self) -> list[PathLevel]:
        return self.all_levels if self.depth is None else self.all_levels[: self.depth + 1]

    @property
    def is_complete(self) -> bool:
        return len(self.levels) == len(self.all_levels)

    def describe_path(self) -> str:
        if not self.is_complete:
            return next(filter(None, (self._describe_decision(node) for node, _ in self.levels[-1])))
        (node, _), *others = self.levels[-1]
        if others:
            return (
                f"The case ends at {len(others) + 1} nodes, "
                f"and their weighted average predicts {self._prediction_text}."
            )
        reason = self._describe_decision(node) or f"The case has reached a leaf ({format_support(node)})."
        return f"{reason} The tree predicts {self._prediction_text}."

    def format_calculation(self) -> list[Line]:
        visited = {node.index: node for level in self.levels for node, _ in level}
        lines = [line for node in visited.values() for line in self._format_node_lines(node)]
        if not self.is_complete:
            return lines
        if len(self.levels[-1]) > 1:
            lines += [
                Line(f"{format_percent(fraction)} of it ends at {format_prediction(node)} ({format_support(node)}).")
                for node, fraction in self.levels[-1]
            ]
        return [*lines, Line(self._prediction_text, "result")]

    @property
    def _prediction_text(self) -> str:
        predicted = self.tree.predict_values(self.values[:, None])
        text = f"{self.tree.target.name} = {format_target(self.tree, self.tree.select_predictions(predicted)[0])}"
        return text if self.tree.target.is_numeric else f"{text} (probability {format_percent(predicted.max())})"

    def _select_branch(self, node: Node) -> int:
        test = node.test
        return int(test.route_rows(self.values[:, None], np.array([0]))[0]) if test else UNSEEN

    def _descend_level(self, node: Node, fraction: float) -> PathLevel:
        branch = self._select_branch(node)
        if branch == MISSING:
            fractions = self.tree.branch_fractions
            return [(child, fraction * fractions[child.index]) for child in node.children if fractions[child.index]]
        return [(node if branch == UNSEEN else node.children[branch], fraction)]

    def _format_node_lines(self, node: Node) -> list[Line]:
        lines = [Line(text)] if (text := self._describe_decision(node)) else []
        if isinstance(plane := node.test, HyperplaneTest):
            formula, value = format_case_sum(plane, self.values)
            imputed = {t.attribute: t.imputed_value for t in plane.attribute.terms if np.isnan(self.values[t.column])}
            imputed_texts = [
                f"{attribute.format_value(cell)} for {attribute.name}" for attribute, cell in imputed.items()
            ]
            notes = [Line(f"For the missing values, the plane uses {format_list(imputed_texts)}.", "note")] * bool(
                imputed_texts
            )
            symbol = format_sum_symbol(node)
            return [*notes, Line(f"{symbol} = {formula}", "work", f"{symbol} ≈ {value}"), *lines]
        return lines

    def _describe_decision(self, node: Node) -> str:
        if not (test := node.test):
            return ""
        name, branch = test.attribute.name, self._select_branch(node)
        if branch == MISSING:
            fractions = format_list([format_percent(fraction) for _, fraction in self._descend_level(node, 1)])
            return f"{name} is missing, so the case goes down every branch: {fractions}."
        if branch == UNSEEN:
            return f"No branch has this value of {name}, so this node makes the prediction."
        if isinstance(test, HyperplaneTest):
            name, value = format_sum_symbol(node), format_case_sum(test, self.values)[1]
        else:
            value = test.attribute.format_value(self.values[test.column])
        return (
            f"{name} is {value}, so the case takes the branch “{test.get_condition(branch).format_label(brief=True)}”."
        )

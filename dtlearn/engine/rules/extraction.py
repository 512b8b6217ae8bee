"""A tree as if-then rules: one for each leaf, with the conditions on its path merged."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from dtlearn.model.conditions import Condition, MembershipCondition
from dtlearn.model.errors import UserError
from dtlearn.model.rule_list import Premise, Rule, RuleList
from dtlearn.model.tree import Node, Tree


@dataclass(frozen=True)
class PathRule:
    conditions: tuple[Condition, ...]
    leaf: Node


def generate_leaf_rules(tree: Tree) -> Iterator[PathRule]:
    """Yield the rule of each leaf, left to right."""
    return (rule for rule, _ in generate_path_rules(tree.root) if rule.leaf.is_leaf)


def generate_path_rules(top: Node, max_depth: float = math.inf) -> Iterator[tuple[PathRule, int]]:
    """Yield, in preorder, the rule from `top` to each node within `max_depth` of it, and that depth."""
    stack = [(PathRule((), top), 0)]
    while stack:
        rule, depth = stack.pop()
        yield rule, depth
        if depth < max_depth and (test := rule.leaf.test):
            for branch, child in reversed(list(enumerate(rule.leaf.children))):
                stack.append(
                    (PathRule(_merge_condition(rule.conditions, test.get_condition(branch)), child), depth + 1)
                )


def build_path_rule(node: Node) -> PathRule:
    """Return the merged conditions on the path to `node`."""
    conditions: tuple[Condition, ...] = ()
    for ancestor in node.path_nodes:
        if condition := ancestor.condition:
            conditions = _merge_condition(conditions, condition)
    return PathRule(conditions, node)


def build_unseen_value_rule(rule: PathRule) -> PathRule | None:
    """Return the rule for rows whose value has no branch at the node of `rule`, or None if
    impossible.
    """
    test = rule.leaf.test
    branches = [test.get_condition(branch) for branch in range(test.branch_count)] if test else []
    branch_codes = [
        branch.codes for branch in branches if isinstance(branch, MembershipCondition) and not branch.negated
    ]
    if not test or len(branch_codes) < len(branches):
        return None
    conditions = _merge_condition(
        rule.conditions, MembershipCondition(test.attribute, frozenset().union(*branch_codes), negated=True)
    )
    impossible = any(isinstance(condition, MembershipCondition) and not condition.codes for condition in conditions)
    return None if impossible else PathRule(conditions, rule.leaf)


def build_rule_list(tree: Tree) -> RuleList:
    """Return the leaf rules of `tree` as a `RuleList`."""
    path_rules = (
        Rule((r.conditions,), r.leaf.prediction, r.leaf.statistics, r.leaf.index) for r in generate_leaf_rules(tree)
    )
    return RuleList(tree, tuple(path_rules))


def group_rules_by_class(rule_list: RuleList) -> RuleList:
    """Merge the rules of each class, joining their premises by OR. A default rule stays separate
    and last.
    """
    if rule_list.tree.target.is_numeric:
        raise UserError("Rules by class need classes, and the target is numeric. Use one rule for each leaf.")
    groups: dict[tuple[float, bool], list[Rule]] = {}
    for rule in rule_list:
        groups.setdefault((rule.prediction, rule.is_unconditional), []).append(rule)
    class_rules = [
        Rule(
            tuple(premise for rule in group for premise in rule.premises),
            group[0].prediction,
            np.sum([rule.statistics for rule in group], axis=0),
        )
        for group in groups.values()
    ]
    return replace(rule_list, rules=tuple(class_rules))


def _merge_condition(conditions: Premise, new: Condition) -> Premise:
    for index, old in enumerate(conditions):
        if old.attribute.name == new.attribute.name and old.attribute == new.attribute:  # names are quicker
            return (*conditions[:index], old & new, *conditions[index + 1 :])
    return (*conditions, new)

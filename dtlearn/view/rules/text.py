"""Formatting of a rule list, as lines or as table cells."""

import math
from typing import NamedTuple

from dtlearn.model.node_array import VARIANCE
from dtlearn.model.rule_list import Rule, RuleList
from dtlearn.model.tree import Tree, compute_weights
from dtlearn.view.text.numbers import format_count, format_percent, format_weight
from dtlearn.view.text.tree_text import format_conditions, format_if_then, format_target, format_target_quantity


class RuleMetrics(NamedTuple):
    weight: float  # the training rows that a rule covers
    coverage: float  # as a fraction of all training rows
    fit: float | None  # accuracy or SD on those rows; None if there are none


def compute_rule_metrics(tree: Tree, rule: Rule) -> RuleMetrics:
    weight = float(compute_weights(rule.statistics, tree.target))
    if weight == 0:
        return RuleMetrics(0.0, 0.0, None)
    fit = math.sqrt(rule.statistics[VARIANCE]) if tree.target.is_numeric else 1 - rule.errors / weight
    return RuleMetrics(weight, weight / tree.root.weight, fit)


def get_fit_label(tree: Tree) -> str:
    return "SD" if tree.target.is_numeric else "accuracy"


def format_rule_metrics(tree: Tree, rule: Rule) -> str:
    """Format the metrics of `rule`, such as "3 rows, coverage 21.4%, accuracy 100%"."""
    weight, coverage, fit = compute_rule_metrics(tree, rule)
    if fit is None:
        return "no rows"
    return (
        f"{format_count(weight)}, coverage {format_percent(coverage)}, {get_fit_label(tree)} {_format_fit(tree, fit)}"
    )


def format_premises(rule: Rule, brief: bool = False) -> list[str]:
    """Format each disjunct of `rule`, in brackets where needed."""
    is_disjunction = len(rule.premises) > 1
    return [
        ("({})" if is_disjunction and len(premise) > 1 else "{}").format(format_conditions(premise, brief))
        for premise in rule.premises
    ]


def format_list_rule(rule_list: RuleList, rule: Rule, brief: bool = False) -> str:
    """Format one rule of `rule_list`, such as "IF Wind = Strong THEN Play = No"."""
    premises = " OR ".join(format_premises(rule, brief))
    return format_if_then(rule_list.tree, premises, rule.prediction, _get_default_keyword(rule_list, rule))


def format_antecedent(rule_list: RuleList, rule: Rule) -> str:
    """Format the antecedent of `rule` for the If column of a table."""
    return " OR ".join(format_premises(rule)) or _get_default_keyword(rule_list, rule)


def format_rule_table(rule_list: RuleList) -> list[list[str]]:
    """Return a header row, then one row for each rule."""
    tree = rule_list.tree
    fit_heading = "SD" if tree.target.is_numeric else "Accuracy"
    table = [["Rule", "If", f"Then {tree.target.name}", "Rows", "Coverage", fit_heading]]
    for number, rule in enumerate(rule_list, 1):
        weight, coverage, fit = compute_rule_metrics(tree, rule)
        cells = [str(number), format_antecedent(rule_list, rule), format_target(tree, rule.prediction)]
        table.append([*cells, format_weight(weight), format_percent(coverage), _format_fit(tree, fit)])
    return table


def _format_fit(tree: Tree, fit: float | None) -> str:
    if fit is None:
        return "–"
    return format_target_quantity(tree, fit) if tree.target.is_numeric else format_percent(fit)


def _get_default_keyword(rule_list: RuleList, rule: Rule) -> str:
    return "OTHERWISE" if len(rule_list) > 1 and rule is rule_list[-1] else "ALWAYS"

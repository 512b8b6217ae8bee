"""Formats rules as text, Markdown, LaTeX, CSV and JSON."""

import csv
import io
import json
from typing import Any

from dtlearn.export.escaping import escape_controls, escape_markdown
from dtlearn.export.latex import build_latex_document, escape_latex
from dtlearn.files.inference.normalization import escape_formula
from dtlearn.model.attribute import format_number
from dtlearn.model.conditions import Condition, MembershipCondition
from dtlearn.model.hyperplane import WeightedSum
from dtlearn.model.rule_list import RuleList
from dtlearn.view.rules.text import (
    compute_rule_metrics,
    format_antecedent,
    format_list_rule,
    format_premises,
    format_rule_metrics,
    format_rule_table,
    get_fit_label,
)
from dtlearn.view.serialization import decode_value, serialize_terms

ORDER_NOTE = "The first rule that a row meets decides."


def format_rules_text(rule_list: RuleList) -> str:
    lines = [
        escape_controls(f"{format_list_rule(rule_list, rule)}  ({format_rule_metrics(rule_list.tree, rule)})")
        for rule in rule_list
    ]
    return (
        "\n".join(f"{n}. {line}" for n, line in enumerate(lines, 1))
        if _is_order_significant(rule_list)
        else "\n".join(lines)
    )


def format_rules_markdown(rule_list: RuleList) -> str:
    heading, *body = ("| " + " | ".join(map(escape_markdown, row)) + " |" for row in format_rule_table(rule_list))
    note = ["", ORDER_NOTE] if _is_order_significant(rule_list) else []
    return "\n".join([heading, "|--:|---|---|--:|--:|--:|", *body, *note])


def format_rules_latex(rule_list: RuleList) -> str:
    heading, *rules = format_rule_table(rule_list)
    body = []
    for rule, (number, premises, *rest) in zip(rule_list, rules, strict=True):
        # A row cannot break across pages, so each premise of a class's rule gets a row.
        first, *others = format_premises(rule)
        body.append(_format_latex_row([number, first or premises, *rest]))
        body += [_format_latex_row(["", f"OR {premise}"]) for premise in others]
    columns = "r" + "".join(rf">{{\raggedright\arraybackslash}}p{{{width}\linewidth}}" for width in (0.42, 0.18))
    table = [rf"\begin{{longtable}}{{{columns}rrr}}", r"\toprule", _format_latex_row(heading), r"\midrule\endhead"]
    note = [ORDER_NOTE] if _is_order_significant(rule_list) else []
    return build_latex_document(
        [
            r"\documentclass{article}",
            r"\usepackage[margin=2cm]{geometry}",
            r"\usepackage{array,booktabs,longtable}",
        ],
        [*table, *body, r"\bottomrule", r"\end{longtable}", *note],
    )


def format_rules_csv(rule_list: RuleList) -> str:
    tree = rule_list.tree
    table = [["rule", "if", "then", "rows", "coverage", get_fit_label(tree).lower()]]
    for number, rule in enumerate(rule_list, 1):
        texts = map(escape_formula, [format_antecedent(rule_list, rule), tree.target.format_value(rule.prediction)])
        numbers = ("" if metric is None else format_number(metric) for metric in compute_rule_metrics(tree, rule))
        table.append([str(number), *texts, *numbers])
    return "\n".join(map(_format_csv_row, table))


def format_rules_json(rule_list: RuleList) -> str:
    """Return JSON with one rule per line. "if" lists alternative premises, each a list of conditions."""
    tree = rule_list.tree
    rules = (
        {
            "if": [list(map(_serialize_condition, premise)) for premise in rule.premises],
            "then": decode_value(tree.target, rule.prediction),
            **dict(
                zip(("rows", "coverage", get_fit_label(tree).lower()), compute_rule_metrics(tree, rule), strict=True)
            ),
        }
        for rule in rule_list
    )
    lines = ",\n  ".join(map(_format_json, rules))
    heading = f'"target": {_format_json(tree.target.name)}, "ordered": {_format_json(rule_list.ordered)}'
    return f'{{{heading}, "rules": [\n  {lines}\n]}}'


def _serialize_condition(condition: Condition) -> dict[str, Any]:
    attribute = condition.attribute
    if isinstance(condition, MembershipCondition):
        values = [decode_value(attribute, code) for code in sorted(condition.codes)]
        return {"attribute": attribute.name, "not_in" if condition.negated else "in": values}
    bounds = {"above": condition.low, "at_most": condition.high}
    operand = serialize_terms(attribute) if isinstance(attribute, WeightedSum) else {"attribute": attribute.name}
    return operand | {key: decode_value(attribute, bound.value) for key, bound in bounds.items() if bound}


def _format_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _format_csv_row(cells: list[str]) -> str:
    """Format `cells`. `csv.writer` quotes both CR and LF only with its default line terminator."""
    text = io.StringIO()
    csv.writer(text).writerow(cells)
    return text.getvalue().removesuffix("\r\n")


def _format_latex_row(cells: list[str]) -> str:
    return " & ".join(map(escape_latex, cells)) + r" \\"


def _is_order_significant(rule_list: RuleList) -> bool:
    return rule_list.ordered and len(rule_list) > 1

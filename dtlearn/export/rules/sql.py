"""Rules as one SELECT from a table named data, for SQLite, DuckDB and PostgreSQL.

A comparison with NULL is never true, so a row meets a tree's rule only if no test on its path meets a missing
value, and a CASE without ELSE leaves the others NULL.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

from dtlearn.engine.rules.extraction import PathRule, build_unseen_value_rule, generate_path_rules
from dtlearn.export.rules.code_common import (
    describe_plain_numbers,
    find_hyperplane_attributes,
    get_text_format,
    list_bounds,
)
from dtlearn.export.rules.sql_values import (
    compare_date,
    compare_number,
    format_double,
    format_sql_number,
    match_values,
    parse_column,
    quote_column,
    quote_name,
    quote_text,
    read_days,
    read_decimal,
)
from dtlearn.model.conditions import Condition, MembershipCondition
from dtlearn.model.hyperplane import Term, WeightedSum
from dtlearn.model.rule_list import Premise, RuleList
from dtlearn.model.tree import Node, Tree
from dtlearn.view.rules.text import format_rule_metrics

MAX_FLAT_RULES = 200  # beyond that, a CASE for every few levels saves repeating the tests above it
LEVELS_PER_CASE = 3
MAX_NESTED_CASES = 8  # SQLite's parser manages about 15, and SQL Server 10
MAX_CHAIN_LENGTH = 50  # a chain of n ANDs or ORs is n deep, and SQLite stops at 1,000


def format_rules_sql(rule_list: RuleList) -> str:
    tree = rule_list.tree
    if rule_list.ordered:
        notes = ["The first rule that a row meets decides. A missing value (NULL) meets no condition."]
    else:
        notes = ["The prediction is NULL where a test meets a missing value (NULL)."]
    if find_hyperplane_attributes(rule_list):
        notes.append("But a plane, which is a weighted sum, puts a stand-in in the place of a missing value.")
    if any(test.has_missing for test in tree.tests):
        notes.append("The exception is a condition inside COALESCE, which a missing value meets.")
    notes.append("For SQLite, DuckDB and PostgreSQL. Names and values must be spelled as they are here.")
    if any(attribute.is_date for attribute in tree.attributes):
        notes.append("A date is a DATE, a TIMESTAMP, or text such as 2024-03-31 or 2024-03-31 12:00:00.")
    if tree.target.is_date:
        notes.append("The prediction is in days since 1970.")
    notes += describe_plain_numbers((*tree.attributes, tree.target))
    if rule_list[0].is_unconditional:
        prediction = _format_prediction(tree, rule_list[0].prediction)
    else:
        clauses = (
            _generate_nested_clauses(tree.root, 1)
            if len(rule_list) > MAX_FLAT_RULES and _has_rule_per_leaf(rule_list)
            else _generate_flat_clauses(rule_list)
        )
        prediction = "\n".join(["CASE", *clauses, "  END"])
        if columns := [
            f"{parse_column(attribute, cell_format)} AS {quote_name(attribute.name)}"
            for attribute in tree.attributes
            if (cell_format := get_text_format(attribute))
        ]:
            prediction = f"(SELECT {prediction} FROM (SELECT\n    {',\n    '.join(columns)}\n  ) AS parsed)"
    if all(isinstance(value, float) for value in tree.target.typed_values):
        prediction = f"CAST({prediction} AS FLOAT8)"  # PostgreSQL's literals are NUMERIC
    return "".join(f"-- {note}\n" for note in notes) + f"SELECT data.*,\n  {prediction} AS prediction\nFROM data;"


def _has_rule_per_leaf(rule_list: RuleList) -> bool:
    return not rule_list.ordered and len(rule_list) == rule_list.tree.n_leaves


def _generate_flat_clauses(rule_list: RuleList) -> Iterator[str]:
    tree = rule_list.tree
    for rule in rule_list:
        premises = list(map(_format_premise, rule.premises))
        if len(premises) > 1:
            premises = [f"({premise})" for premise in premises]
        when = "ELSE" if rule.is_unconditional else "WHEN " + _join_terms(premises, "\n      OR ") + " THEN"
        yield f"    {when} {_format_prediction(tree, rule.prediction)}  -- {format_rule_metrics(tree, rule)}"
    if not rule_list.ordered:
        for path, _ in generate_path_rules(tree.root):
            yield from _generate_unseen_clause(path, "    ")


def _generate_nested_clauses(root: Node, nesting: int) -> Iterator[str]:
    """Yield the WHEN clauses for the subtree at `root`. Recursion is limited to `MAX_NESTED_CASES`."""
    indent = "  " * (nesting + 1)
    levels = LEVELS_PER_CASE if nesting < MAX_NESTED_CASES else math.inf
    for rule, level in generate_path_rules(root, levels):
        if rule.leaf.is_leaf:
            yield (
                f"{indent}WHEN {_format_premise(rule.conditions)} THEN "
                f"{_format_prediction(root.tree, rule.leaf.prediction)}"
            )
        elif level < levels:
            yield from _generate_unseen_clause(rule, indent)
        else:
            yield f"{indent}WHEN {_format_premise(rule.conditions)} THEN CASE"
            yield from _generate_nested_clauses(rule.leaf, nesting + 1)
            yield f"{indent}END"


def _generate_unseen_clause(path: PathRule, indent: str) -> Iterator[str]:
    if rule := build_unseen_value_rule(path):
        prediction = _format_prediction(rule.leaf.tree, rule.leaf.prediction)
        yield f"{indent}WHEN {_format_premise(rule.conditions)} THEN {prediction}  -- a value that no branch has"


def _format_premise(premise: Premise) -> str:
    return _join_terms([comparison for condition in premise for comparison in _format_comparisons(condition)], " AND ")


def _join_terms(terms: list[str], separator: str) -> str:
    while len(terms) > MAX_CHAIN_LENGTH:
        terms = [
            f"({separator.join(terms[start : start + MAX_CHAIN_LENGTH])})"
            for start in range(0, len(terms), MAX_CHAIN_LENGTH)
        ]
    return separator.join(terms)


def _format_comparisons(condition: Condition) -> list[str]:
    if condition.or_missing:
        [known] = _format_comparisons(replace(condition, or_missing=False))
        return [f"COALESCE({known}, 1 = 1)"]
    attribute = condition.attribute
    if isinstance(condition, MembershipCondition):
        return [match_values(attribute, condition.codes, condition.negated)]
    if isinstance(attribute, WeightedSum):
        total = " + ".join(map(_format_term, attribute.terms))
        return [f"{total} {operator} {format_sql_number(bound)}" for operator, bound in list_bounds(condition)]
    compare = compare_date if attribute.is_date else compare_number
    return [compare(attribute, operator, bound) for operator, bound in list_bounds(condition)]


def _format_term(term: Term) -> str:
    attribute, weight = term.attribute, format_sql_number(term.weight)
    if term.code is None:
        number = read_days(attribute) if attribute.is_date else read_decimal(attribute)
        return f"{weight} * COALESCE({number}, {format_sql_number(term.imputed_value)})"
    comparison = match_values(attribute, [term.code])
    or_missing = f" OR {quote_column(attribute)} IS NULL" * (term.code == term.imputed_value)
    return f"CAST(CASE WHEN {comparison}{or_missing} THEN {weight} ELSE 0 END AS FLOAT8)"


def _format_prediction(tree: Tree, cell: float) -> str:
    value = cell if tree.target.values is None else tree.target.typed_values[int(cell)]
    if isinstance(value, float):
        return format_double(value)
    return quote_text(value) if isinstance(value, str) else str(value).upper()

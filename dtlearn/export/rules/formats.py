"""The rule export formats, shared by the command line, the API and the window."""

from collections.abc import Callable
from typing import NamedTuple

from dtlearn.engine.rules.extraction import build_rule_list, group_rules_by_class
from dtlearn.export.rules.python import format_rules_python
from dtlearn.export.rules.sql import format_rules_sql
from dtlearn.export.rules.tables import (
    format_rules_csv,
    format_rules_json,
    format_rules_latex,
    format_rules_markdown,
    format_rules_text,
)
from dtlearn.model.errors import UserError, make_unknown_name_error
from dtlearn.model.rule_list import RuleList
from dtlearn.model.tree import Tree


class RuleFormat(NamedTuple):
    title: str
    extension: str
    formatter: Callable[[RuleList], str]


FORMATS = {
    "text": RuleFormat("Text", ".txt", format_rules_text),
    "markdown": RuleFormat("Markdown", ".md", format_rules_markdown),
    "latex": RuleFormat("LaTeX", ".tex", format_rules_latex),
    "csv": RuleFormat("CSV", ".csv", format_rules_csv),
    "json": RuleFormat("JSON", ".json", format_rules_json),
    "python": RuleFormat("Python", ".py", format_rules_python),
    "sql": RuleFormat("SQL", ".sql", format_rules_sql),
}


def export_rules(source: Tree | RuleList, format: str = "text", by_class: bool = False) -> str:
    """Return the rules of `source` in `format`, without a final line break."""
    if format not in FORMATS:
        raise make_unknown_name_error("rule format", str(format), FORMATS)
    rule_list = build_rule_list(source) if isinstance(source, Tree) else source
    if rule_list.ordered and [rule.is_unconditional for rule in rule_list] != [False] * (len(rule_list) - 1) + [True]:
        raise UserError("These rules are still being simplified, and have no default. Go on to the last step.")
    return FORMATS[format].formatter(group_rules_by_class(rule_list) if by_class else rule_list)


def infer_rule_format(path: str) -> str:
    """Return the rule format for the extension of `path`, or "text" if it is unknown."""
    return next((name for name, rule_format in FORMATS.items() if path.lower().endswith(rule_format.extension)), "text")

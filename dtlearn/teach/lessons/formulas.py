r"""Formulas in lesson text: LaTeX between dollar signs, with placeholders written as \value{entropy}."""

import re
from collections.abc import Callable

from markdown_it.rules_inline import StateInline

from dtlearn.model.errors import UserError
from dtlearn.view.text.expression import Expression, make_text
from dtlearn.view.text.formula_parser import parse_formula

# Pandoc's rule, made stricter: the dollar signs touch the formula, and touch no letter, digit or brace outside it.
DELIMITED_FORMULA = re.compile(
    r"(?<![\w$])(?:\$\$\s*(?P<display>[^$`]*[^$`\s])\s*\$\$|\$(?P<inline>(?=[\w\\(\[|{+−-])[^$`]*[^$`\s\\])\$)(?![\w${])"
)
MATH_SIGN, WORD = re.compile(r"[\\^_=]"), re.compile(r"[^\W\d]{2}")
VALUE_COMMAND = re.compile(r"\\value\s*\{([^{}]*)\}")


def scan_formula(state: StateInline, silent: bool) -> bool:
    r"""A markdown-it rule that makes a "formula" token. Text with a word and none of \ ^ _ = is about money."""
    if not (match := DELIMITED_FORMULA.match(state.src, state.pos, state.posMax)):
        return False
    source = match["inline"] or match["display"]
    if not MATH_SIGN.search(source) and (match["display"] or WORD.search(source)):
        return False
    try:
        resolve_formula(source, str)
    except UserError:  # a lesson may quote LaTeX beyond the supported subset
        return False
    if not silent:
        state.push("formula", "", 0).content = source
    state.pos = match.end()
    return True


def resolve_formula(source: str, resolve_placeholder: Callable[[str], str]) -> Expression:
    """Parse `source`. The values of its placeholders are inserted as text, and never parsed."""
    values: list[Expression] = []

    def replace_placeholder(match: re.Match[str]) -> str:
        values.append(make_text(resolve_placeholder(match[1])))
        return f"#{len(values)} "

    return parse_formula(VALUE_COMMAND.sub(replace_placeholder, source), *values)

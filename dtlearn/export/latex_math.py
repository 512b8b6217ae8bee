r"""Writes an expression tree as LaTeX math, which needs amsmath. Users' text stays text.

>>> from dtlearn.view.text.formula_parser import parse_formula
>>> print(format_latex_math(parse_formula(r"H(#1) = -\frac12 \log_2 p", "R&D_1")))
H(\text{R\&D\_1}) = -\frac{1}{2} \log_{2} p
"""

import re
from collections.abc import Callable

from dtlearn.export.latex import escape_latex
from dtlearn.view.text.expression import (
    Alternative,
    Brackets,
    Expression,
    Fraction,
    Operator,
    Root,
    Row,
    Script,
    Symbol,
    is_tall,
)
from dtlearn.view.text.formula_parser import GREEK_LETTERS, OPERATOR_COMMANDS, SIGN_COMMANDS

COMMANDS = {sign: name for name, sign in (GREEK_LETTERS | OPERATOR_COMMANDS | SIGN_COMMANDS).items()}
SIGNS = {sign: rf"\{name}" + " " * name.isalpha() for sign, name in COMMANDS.items()} | {
    "−": "-",
    "\N{EM SPACE}": r"\quad ",
}
VERBATIM_SIGN = re.compile(r"[ A-Za-z0-9.,:;!?+=<>/*'()]")


def format_latex_math(expression: Expression, format_text: Callable[[str], str] = escape_latex) -> str:
    r"""Return `expression` without dollar signs. `format_text` escapes the argument of \text."""

    def format_part(part: Expression) -> str:
        match part:
            case Symbol(text, is_result=True):
                return rf"\mathbf{{{format_signs(text)}}}"
            case Symbol(text, "function"):
                return rf"\{text} "
            case Symbol(text, "text"):
                return rf"\text{{{format_text(text)}}}"
            case Symbol(text):
                return format_signs(text)
            case Operator(sign):
                return r" \mid " if sign == "|" else f" {format_signs(sign)} "
            case Row(parts):
                return "".join(map(format_part, parts))
            case Fraction(numerator, denominator):
                return rf"\frac{{{format_part(numerator)}}}{{{format_part(denominator)}}}"
            case Script(base, subscript, superscript):
                scripts = (f"{sign}{{{format_part(s)}}}" for sign, s in (("_", subscript), ("^", superscript)) if s)
                text = format_part(base).strip()
                return (text if isinstance(base, Symbol | Brackets | Operator) else f"{{{text}}}") + "".join(scripts)
            case Root(radicand):
                return rf"\sqrt{{{format_part(radicand)}}}"
            case Brackets(body, pair):
                left, right = (r"\left", r"\right") if is_tall(body) else ("", "")
                return f"{left}{pair[0]}{format_part(body)}{right}{pair[1]}"
            case Alternative(typeset):
                return format_part(typeset)

    def format_signs(text: str) -> str:
        return "".join(SIGNS.get(c) or (c if VERBATIM_SIGN.match(c) else rf"\text{{{format_text(c)}}}") for c in text)

    return re.sub(" +", " ", format_part(expression)).strip()

"""The expression tree of a formula, and its plain text. The same tree is typeset and written as LaTeX.

>>> format_plain(Fraction(join_parts("1", Operator("+"), Root(Symbol("5"))), Symbol("2")))
'(1 + √5)/2'
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

RELATIONS = frozenset("=≈≠<>≤≥∈→")
SUBSCRIPT_DIGITS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
SUPERSCRIPT_DIGITS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True, slots=True)
class Symbol:
    """A number or sign, an italic variable, a function such as log, or upright text, which no format interprets."""

    text: str
    kind: Literal["sign", "variable", "function", "text"] = "sign"
    class_code: int | None = None  # of the class whose colour it has
    is_result: bool = False


@dataclass(frozen=True, slots=True)
class Operator:
    """A binary operator or a relation, with a space at each side."""

    sign: str


@dataclass(frozen=True, slots=True)
class Row:
    parts: tuple[Expression, ...]


@dataclass(frozen=True, slots=True)
class Fraction:
    numerator: Expression
    denominator: Expression


@dataclass(frozen=True, slots=True)
class Script:
    base: Expression
    subscript: Expression | None = None
    superscript: Expression | None = None


@dataclass(frozen=True, slots=True)
class Root:
    radicand: Expression


@dataclass(frozen=True, slots=True)
class Brackets:
    body: Expression
    pair: str = "()"  # or "[]" or "||"


@dataclass(frozen=True, slots=True)
class Alternative:
    """An expression whose plain text is given, because one line of text needs another notation."""

    typeset: Expression
    text: str


type Expression = Symbol | Operator | Row | Fraction | Script | Root | Brackets | Alternative

SPACE, SUM = Symbol(" "), Symbol("Σ")  # the scripts of SUM are set below and above it


def make_text(text: str) -> Symbol:
    return Symbol(text, "text")


def get_parts(expression: Expression) -> tuple[Expression, ...]:
    return expression.parts if isinstance(expression, Row) else (expression,)


def join_parts(*parts: Expression | str) -> Expression:
    """Return `parts` as one flat row, or the only part. A string becomes a sign."""
    flat = tuple(inner for part in parts for inner in get_parts(Symbol(part) if isinstance(part, str) else part))
    return flat[0] if len(flat) == 1 else Row(flat)


def join_with(separator: Expression | str, parts: Iterable[Expression]) -> Expression:
    return join_parts(*[item for part in parts for item in (separator, part)][1:])


def remove_brackets(expression: Expression) -> Expression:
    return expression.body if isinstance(expression, Brackets) and expression.pair == "()" else expression


def is_tall(expression: Expression) -> bool:
    """Return whether `expression` is taller than a bracket glyph."""
    match expression:
        case Row(parts):
            return any(map(is_tall, parts))
        case Alternative(inner) | Brackets(inner) | Root(inner) | Script(inner):
            return is_tall(inner)
    return isinstance(expression, Fraction) or expression == SUM


def emphasize_result(expression: Expression) -> Expression:
    """Mark the symbol that ends `expression` as its result."""
    *parts, last = get_parts(expression)
    return join_parts(*parts, replace(last, is_result=True)) if isinstance(last, Symbol) else expression


def split_before(expression: Expression, signs: Iterable[str]) -> Iterator[Expression]:
    """Split `expression` before each operator in `signs` that is outside all brackets and fractions."""
    operators, parts = {Operator(sign) for sign in signs}, list[Expression]()
    for part in get_parts(expression):
        if parts and isinstance(part, Operator) and part in operators:
            yield join_parts(*parts)
            parts = []
        parts.append(part)
    yield join_parts(*parts)


def format_plain(expression: Expression) -> str:
    """Return `expression` as one line of text, with the brackets that a fraction or a script then needs."""
    match expression:
        case Symbol(text) | Alternative(_, text):
            return text
        case Operator(sign):
            return sign if sign == "·" else f" {sign} "
        case Row(parts):
            return "".join(map(format_plain, parts))
        case Fraction(numerator, denominator):
            is_sum = any(isinstance(part, Operator | Fraction) for part in get_parts(numerator))
            return f"{_format_operand(numerator) if is_sum else format_plain(numerator)}/{_format_operand(denominator)}"
        case Script(base, subscript, superscript):
            scripts = (
                _format_script(subscript, "_", SUBSCRIPT_DIGITS),
                _format_script(superscript, "^", SUPERSCRIPT_DIGITS),
            )
            return _format_operand(base) + "".join(scripts)
        case Root(radicand):
            return f"√{_format_operand(radicand)}"
        case Brackets(body, pair):
            return f"{pair[0]}{format_plain(body)}{pair[1]}"


def _format_operand(expression: Expression) -> str:
    return format_plain(Brackets(expression) if isinstance(expression, Row | Fraction) else expression)


def _format_script(script: Expression | None, prefix: str, digits: dict[int, int]) -> str:
    if script is None:
        return ""
    text = _format_operand(script)
    return text.translate(digits) if text.isdecimal() and text.isascii() else prefix + text

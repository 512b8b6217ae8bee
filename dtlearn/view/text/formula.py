"""Formula terms that track the value of their printed numbers, to choose between = and ≈.

>>> format_equation("half", make_fraction_term(1, 3) + make_fraction_term(1, 6), 0.5, 3).text
'half = 1/3 + 1/6 = 0.500'
>>> format_equation("whole", make_number_term(1 / 3, 3) * make_count_term(3), 1.0, 3).text
'whole = 0.333·3 ≈ 1.000'
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from dtlearn.view.text.expression import (
    SPACE,
    Alternative,
    Brackets,
    Expression,
    Fraction,
    Operator,
    Root,
    Script,
    Symbol,
    format_plain,
    get_parts,
    join_parts,
    join_with,
    make_text,
    remove_brackets,
)
from dtlearn.view.text.formula_parser import parse_formula
from dtlearn.view.text.line import Line, Role
from dtlearn.view.text.numbers import format_fixed, format_weight

MAX_PREFIX_LENGTH = 30  # characters for the terms before an ellipsis
LOG2 = Script(Symbol("log", "function"), Symbol("2"))
TIMES, IMPLICIT_TIMES = Alternative(Operator("×"), "·"), Alternative(SPACE, "·")


@dataclass(frozen=True)
class Term:
    """An expression and the value of its printed numbers. The caller must bracket a sum in a product."""

    expression: Expression
    value: float

    @classmethod
    def from_text(cls, text: str, class_code: int | None = None) -> Term:
        return cls(make_number(text, class_code), float(text.replace("−", "-")))

    @property
    def text(self) -> str:
        return format_plain(self.expression)

    def __add__(self, other: Term) -> Term:
        return Term(join_parts(self.expression, Operator("+"), other.expression), self.value + other.value)

    def __sub__(self, other: Term) -> Term:
        return Term(join_parts(self.expression, Operator("−"), other.expression), self.value - other.value)

    def __mul__(self, other: Term) -> Term:
        sign = IMPLICIT_TIMES if get_parts(other.expression)[0] == LOG2 else TIMES
        return Term(join_parts(self.expression, sign, other.expression), self.value * other.value)

    def __truediv__(self, other: Term) -> Term:
        fraction = Fraction(remove_brackets(self.expression), remove_brackets(other.expression))
        return Term(Alternative(fraction, f"{self.text}/{other.text}"), self.value / other.value)

    def __neg__(self) -> Term:
        return Term(join_parts("−", self.expression), -self.value)

    def __abs__(self) -> Term:
        return Term(Brackets(self.expression, "||"), abs(self.value))

    def add_brackets(self) -> Term:
        return Term(Brackets(self.expression), self.value)

    def square(self) -> Term:
        return Term(Script(self.expression, superscript=Symbol("2")), self.value * self.value)

    def log2(self) -> Term:
        """The term must be one number or fraction, which is typeset without brackets."""
        argument = Alternative(join_parts(SPACE, self.expression), f"({self.text})")
        return Term(join_parts(LOG2, argument), math.log2(self.value))

    def sqrt(self) -> Term:
        return Term(Alternative(Root(self.expression), f"√({self.text})"), math.sqrt(self.value))


def make_number(text: str, class_code: int | None = None) -> Expression:
    """Return the formatted number `text`. Scientific notation is typeset with a power of ten."""
    mantissa, _, exponent = text.partition("e")
    if not exponent:
        return Symbol(text, class_code=class_code)
    power = Script(Symbol("10"), superscript=Symbol(str(int(exponent.replace("−", "-"))).replace("-", "−")))
    return Alternative(join_parts(Symbol(mantissa, class_code=class_code), Operator("×"), power), text)


def make_number_term(number: float, decimals: int) -> Term:
    return Term.from_text(format_fixed(number, decimals))


def make_count_term(weight: float, decimals: int = 2, class_code: int | None = None) -> Term:
    """Return a term for `weight`, which is an integer unless rows are weighted or divided."""
    return Term.from_text(format_weight(weight, decimals), class_code)


def make_fraction_term(part: float, total: float, class_code: int | None = None) -> Term:
    """Return `part` over `total`, with `part` in the colour of `class_code`."""
    return make_count_term(part, class_code=class_code) / make_count_term(total)


def sum_terms(terms: Sequence[Term], max_terms: int) -> Term:
    """
    >>> total = sum_terms([make_count_term(n) for n in range(1, 10)], max_terms=4)
    >>> total.text, total.value
    ('1 + 2 + … + 9', 45.0)
    """
    return Term(join_with(Operator("+"), _abbreviate_terms(terms, max_terms)), sum(term.value for term in terms))


def subtract_terms(first: Term, terms: Sequence[Term], max_terms: int) -> Term:
    """Return `first` minus each of `terms`."""
    expression = join_with(Operator("−"), [first.expression, *_abbreviate_terms(terms, max_terms)])
    return Term(expression, first.value - sum(term.value for term in terms))


def _abbreviate_terms(terms: Sequence[Term], max_terms: int) -> list[Expression]:
    expressions = [term.expression for term in terms]
    if len(terms) <= max_terms:
        return expressions
    leading_count = min(max_terms - 2, max(1, MAX_PREFIX_LENGTH // len(f"{terms[0].text} + ")))
    return [*expressions[:leading_count], Symbol("…"), expressions[-1]]


def format_equation(
    name: Expression | str,
    term: Term,
    exact: float,
    decimals: int,
    formula: Expression | str = "",
    definition: Expression | None = None,
) -> Line:
    """Return `name` = `formula` = `term` = `exact` rounded, with ≈ if `term` rounds differently."""
    result = format_fixed(exact, decimals)
    relation = Operator("=" if format_fixed(term.value, decimals) == result else "≈")
    sides = [make_text(side) if isinstance(side, str) else side for side in (name, formula, term.expression) if side]
    full = join_parts(join_with(Operator("="), sides), relation, make_number(result))
    brief = join_parts(sides[0], Operator("="), make_number(result))
    return Line.from_formula(full, brief=brief)._replace(definition=definition)


def make_note(text: str, brief: str = "") -> Line:
    return Line(text, "note", brief)


def make_formula_line(source: str, *arguments: Expression | str, role: Role = "work") -> Line:
    """Return a line that is typeset from the LaTeX `source`; see `parse_formula`."""
    return Line.from_formula(parse_formula(source, *arguments), role)


def mark_result(lines: list[Line]) -> list[Line]:
    """Return `lines` with the role of the last set to "result"."""
    return [*lines[:-1], lines[-1]._replace(role="result")]

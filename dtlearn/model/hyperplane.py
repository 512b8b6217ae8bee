"""The left side of a hyperplane w·x = θ: a weighted sum, treated as a derived numeric attribute."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from dtlearn.model.arrays import Floats, Ints
from dtlearn.model.attribute import Attribute, format_number


@dataclass(frozen=True)
class Term:
    """A weight times the attribute's value or, if `code` is set, times that value's 0/1 indicator."""

    column: int
    attribute: Attribute
    imputed_value: float  # replaces a missing value
    code: int | None = None
    weight: float = 1.0
    std: float = field(default=1.0, compare=False)  # standard deviation at the node

    @property
    def name(self) -> str:
        name = self.attribute.name
        if self.code is not None:
            return f"[{name} = {self.attribute.labels[self.code]}]"
        return f"column {name}" if name.isdigit() else name  # avoids the ambiguous 2·3

    @property
    def influence(self) -> float:
        """The standardized weight, |weight| × std, which does not depend on the attribute's units."""
        return abs(self.weight) * self.std

    def compute_values(self, x: Floats, rows: Ints | slice = slice(None)) -> Floats:
        values = x[self.column, rows]
        values = np.where(np.isnan(values), self.imputed_value, values)
        return values if self.code is None else (values == self.code).astype(float)


@dataclass(frozen=True)
class WeightedSum(Attribute):
    """A linear combination of terms, whose `name` is its formula at full precision.

    >>> a, b = Attribute("a"), Attribute("b", ("no", "yes"))
    >>> total = WeightedSum.from_terms([Term(0, a, imputed_value=4, weight=0.5), Term(1, b, 0, code=1, weight=-1)])
    >>> total.name, total.compute_values(np.array([[3, np.nan], [1, 0]])).tolist()
    ('0.5·a − [b = yes]', [0.5, 2.0])
    """

    terms: tuple[Term, ...] = ()

    @classmethod
    def from_terms(cls, terms: Iterable[Term]) -> WeightedSum:
        term_tuple = tuple(terms)
        return cls(format_weighted_sum(term_tuple), terms=term_tuple)

    @property
    def terms_by_influence(self) -> list[Term]:
        """The terms, with the most influential first."""
        return sorted(self.terms, key=lambda term: -term.influence)

    def compute_values(self, x: Floats, rows: Ints | slice = slice(None)) -> Floats:
        """Sum the terms left to right, as exported code does; a dot product could round differently."""
        total = np.zeros_like(x[0, rows])
        with np.errstate(over="ignore", invalid="ignore"):
            for term in self.terms:
                total += term.weight * term.compute_values(x, rows)
        return total

    def format_value(self, value: float) -> str:
        return format_number(value).replace("-", "−")


def format_weighted_sum(terms: Iterable[Term]) -> str:
    parts = []
    for term in terms:
        coefficient = "" if abs(term.weight) == 1 else format_number(abs(term.weight)) + "·"
        parts.append(f"{'−' if term.weight < 0 else '+'} {coefficient}{term.name}")
    return join_signed_terms(parts)


def join_signed_terms(parts: Iterable[str]) -> str:
    """Join `parts`, each prefixed with a sign and a space, into the text of a sum."""
    text = " ".join(parts)
    return "−" * text.startswith("−") + text[2:]

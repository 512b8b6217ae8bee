"""Conditions that hold on a branch. Conditions on the same attribute are intersected with `&`."""

from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, Context, Decimal

from dtlearn.model.attribute import Attribute, format_number

OR_MISSING = " or missing"
MAX_EXACT_DIGITS = 7  # a threshold with at most this many digits is never rounded


@dataclass(frozen=True, order=True)
class Bound:
    """A threshold. Raising it by less than `rounding_tolerance` reroutes no training row."""

    value: float
    rounding_tolerance: float = 0.0

    def format_value(self, attribute: Attribute, brief: bool = False) -> str:
        """Format the threshold exactly or, if `brief`, rounded up to the fewest digits that reroute no row.

        >>> Bound(0.123456789, rounding_tolerance=0.00001).format_value(Attribute("dose"), brief=True)
        '0.12346'
        """
        if brief and not attribute.is_date and len(format_number(self.value).strip("-0.")) > MAX_EXACT_DIGITS:
            for digits in range(len(str(int(abs(self.value)))), 16):
                rounded = float(Context(digits, ROUND_CEILING).plus(Decimal(repr(float(self.value)))))
                if rounded - self.value < 0.99 * self.rounding_tolerance:
                    return attribute.add_unit(format_number(rounded))
        return attribute.format_value(self.value)


@dataclass(frozen=True)
class IntervalCondition:
    """The condition low < attribute ≤ high. A bound of None is unbounded."""

    attribute: Attribute
    low: Bound | None = None
    high: Bound | None = None
    or_missing: bool = False

    def __and__(self, other: Condition) -> IntervalCondition:
        assert isinstance(other, IntervalCondition)
        low = max(filter(None, (self.low, other.low)), default=None)
        high = min(filter(None, (self.high, other.high)), default=None)
        return IntervalCondition(self.attribute, low, high, self.or_missing and other.or_missing)

    def format_label(self, brief: bool = False) -> str:
        """Format the condition without the attribute name, as a branch label."""
        bounds = ((">", self.low), ("≤", self.high))
        label = " and ".join(
            f"{operator} {limit.format_value(self.attribute, brief)}" for operator, limit in bounds if limit
        )
        return label + OR_MISSING * self.or_missing

    def format_text(self, brief: bool = False) -> str:
        if self.low and self.high:
            low, high = (limit.format_value(self.attribute, brief) for limit in (self.low, self.high))
            return f"{low} < {self.attribute.name} ≤ {high}"
        return _parenthesize(f"{self.attribute.name} {self.format_label(brief)}", self.or_missing)


@dataclass(frozen=True)
class MembershipCondition:
    """The condition that the attribute's value is in `codes` or, if `negated`, is not."""

    attribute: Attribute
    codes: frozenset[int]
    negated: bool = False
    or_missing: bool = False  # only if `negated`

    def __and__(self, other: Condition) -> MembershipCondition:
        assert isinstance(other, MembershipCondition)
        if self.negated:
            union = MembershipCondition(
                self.attribute, self.codes | other.codes, True, self.or_missing and other.or_missing
            )
            return union if other.negated else other & self
        return replace(self, codes=self.codes - other.codes if other.negated else self.codes & other.codes)

    def format_label(self, brief: bool = False) -> str:
        """Format the condition without the attribute name, as a branch label."""
        return f"not {self._values_text}{f',{OR_MISSING}' * self.or_missing}" if self.negated else self._values_text

    def format_text(self, brief: bool = False) -> str:
        operators = ("=", "≠") if len(self.codes) == 1 else ("in", "not in")
        text = f"{self.attribute.name} {operators[self.negated]} {self._values_text}"
        return _parenthesize(text + OR_MISSING * self.or_missing, self.or_missing)

    @property
    def _values_text(self) -> str:
        labels = ", ".join(self.attribute.labels[code] for code in sorted(self.codes))
        return labels if len(self.codes) == 1 else f"{{{labels}}}"


Condition = IntervalCondition | MembershipCondition


def _parenthesize(text: str, has_or: bool) -> str:
    return f"({text})" if has_or else text

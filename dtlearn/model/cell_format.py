"""How an attribute's cells were written in the training file. Later files and all output follow it."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Literal

import numpy as np

from dtlearn.model.amounts import AMOUNT, OTHER_MARK, Unit, split_amount
from dtlearn.model.arrays import Floats
from dtlearn.model.clock import ClockStyle, format_clock, parse_clock

DAY_FIRST, MONTH_FIRST = DATE_ORDERS = ("day-first", "month-first")
Operator = Literal["<", "≤", ">", "≥"]


@dataclass(frozen=True)
class ClassCut:
    """Derives classes from the numeric column `source`.

    One threshold gives No and Yes, by whether the comparison holds. More give one class for each interval.
    """

    source: str
    operator: Operator
    thresholds: tuple[float, ...]  # increasing
    is_date: bool = False
    source_format: CellFormat | None = None

    @property
    def is_upper_inclusive(self) -> bool:
        """Whether a number equal to a threshold belongs to the interval below it."""
        return self.operator in "≤>"

    def encode_numbers(self, numbers: Floats) -> Floats:
        """Return the class code of each of `numbers`, or NaN where it is missing."""
        codes = np.searchsorted(self.thresholds, numbers, "left" if self.is_upper_inclusive else "right")
        is_reversed = len(self.thresholds) == 1 and self.operator in "<≤"
        return np.where(np.isnan(numbers), np.nan, 1 - codes if is_reversed else codes)


@dataclass(frozen=True)
class CellFormat:
    """An encoded number never includes the multiplier: 12K is 12000, and 35% is 0.35."""

    prefix: str = ""
    multiplier: str = ""
    suffix: str = ""
    clock: ClockStyle | None = None
    decimal: str | None = None  # None if no cell showed it
    has_grouping: bool = False  # some cell has a thousands separator
    magnitude: float = 0.0  # the largest absolute value, which resolves an ambiguous scale in a later file
    date_order: str | None = None
    date_format: str | None = None  # as for strptime
    missing_marker: tuple[str, ...] = ()  # this field and the next two are the read options of the same names
    blanks: str | None = None
    keep_spellings: bool = False
    class_names: tuple[tuple[str, str], ...] = ()  # (value in the file, name) for each renamed class
    cut: ClassCut | None = None

    @cached_property
    def unit(self) -> Unit:
        return Unit(self.prefix, self.multiplier, self.suffix)

    @cached_property
    def has_unit(self) -> bool:
        return any(self.unit) or self.clock is not None

    @property
    def is_valid(self) -> bool:
        is_unit = AMOUNT.fullmatch(f"{self.prefix}1{self.multiplier}{self.suffix}")
        return bool(is_unit) and self.decimal in (None, *OTHER_MARK) and self.date_order in (None, *DATE_ORDERS)

    @property
    def is_plain(self) -> bool:
        """Whether the cells are float literals or dates in an unambiguous order."""
        return not (self.has_unit or self.has_grouping or self.decimal == "," or self.date_order)

    @property
    def has_grouping_points(self) -> bool:
        return self.has_grouping and self.decimal == ","

    def add_unit(self, literal: str) -> str:
        """Write the float literal `literal` in this format's unit, without rounding.

        >>> CellFormat(multiplier="%").add_unit("0.07"), CellFormat("$", "K").add_unit("-92500")
        ('7%', '-$92.5K')
        """
        if self.clock:
            return format_clock(float(literal), self.clock)
        number, multiplier, suffix = Decimal(literal), self.multiplier, self.suffix
        if abs(scaled := number.scaleb(-self.unit.exponent)) < 1 and self.unit.exponent > 0:
            scaled, multiplier = number, ""
        digits = f"{abs(scaled).normalize():f}" if multiplier else literal.removeprefix("-")
        if self.has_grouping_points and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", digits):
            digits += "0"  # otherwise the point would parse as a thousands separator
        if digits == "1" and self.unit.sizes and len(self.unit.name) > 1:
            suffix = suffix.removesuffix("s")
        return f"{'-' * (number < 0)}{self.prefix}{digits}{multiplier}{suffix}"

    def parse_number(self, text: str) -> float | None:
        """Return the encoded value of `text`, or None if it is not a number in a compatible unit."""
        if self.clock:
            return parse_clock(text, self.clock)
        if not (amount := split_amount(text)) or not (factor := amount.unit.compute_factor(self.unit)):
            return None
        if amount.is_ambiguous and "," in text:
            is_resolved = self.has_grouping or self.decimal == ","
            return amount.get_value(self.decimal, factor) if self.decimal and is_resolved else None
        return amount.get_value("," if self.has_grouping_points else ".", factor)

"""Infer the unit, the decimal mark and the scale of a column of numbers."""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from decimal import Decimal
from statistics import median_low

from dtlearn.files.inference.numbers import MARK_NAMES, detect_decimal_mark, is_currency
from dtlearn.files.tables.raw_table import quote_text
from dtlearn.model.amounts import OTHER_MARK, Amount, Unit, split_amount
from dtlearn.model.attribute import format_number
from dtlearn.model.cell_format import CellFormat

Amounts = dict[str, Amount]  # by cell text
Factors = dict[Unit, tuple[Decimal, int]]
NO_UNIT, PERCENT_EXPONENT = Unit(), -2
MAX_LABEL_COUNT = 5  # up to this many values such as 1A and 2A are labels
MAX_FRACTION = 2  # a column without a unit whose values exceed this does not hold fractions
GROUPING_PATTERNS = {
    mark: re.compile(rf"[{other}' \u00a0\u202f’](?<=\d.)\d{{3}}") for mark, other in OTHER_MARK.items()
}
MONEY_DIGITS = re.compile(r"\d[.,' ]\d{3}(?!\d)|\d[.,]\d\d$")


@dataclass(frozen=True)
class NumberParser:
    """Parses the distinct texts of one column, and reports each assumption to `add_note`."""

    add_note: Callable[[str], None]
    fixed_mark: str | None  # set by --decimal or by the file format
    table_mark: str | None  # detected in the whole table
    is_comma_separated: bool
    is_declared: bool  # whether the column is known to be numeric
    training_format: CellFormat | None
    # For an attribute without a cell format, whose numbers are as they were written: the one multiplier that
    # applies all the same, or "". None for any other column.
    kept_multiplier: str | None

    def parse(self, texts: Iterable[str]) -> tuple[dict[str, float], CellFormat]:
        """Return the value of each text that is a number, and the format."""
        amounts = {text: amount for text in texts if (amount := split_amount(text, self.fixed_mark or ".,"))}
        counts = Counter(amount.unit for amount in amounts.values())
        unit = self._select_unit(amounts, counts)
        factors = {other: factor for other in counts if (unit or not other) and (factor := other.compute_factor(unit))}
        if len(factors) < len(counts):
            amounts = {text: amount for text, amount in amounts.items() if amount.unit in factors}
        mark = self._select_mark(amounts, unit)
        if unit.name and self.training_format and not self.training_format.unit:
            self.add_note(f"the training data had no unit, and is assumed to be in {quote_text(str(unit))} too.")
        multipliers = {other.multiplier.strip() for other in factors} - {""}
        if self.kept_multiplier is not None and len(multipliers) == 1 and multipliers != {self.kept_multiplier}:
            self.add_note(f"the unit {quote_text(str(unit))} is dropped, because the tree does not record its scale.")
            factors = dict.fromkeys(factors, (Decimal(1), 1))
        elif factors.keys() - {unit} or self._is_new(unit):
            factors |= self._resolve_scales(amounts, factors, unit, mark or ".")
        values = {text: amount.get_value(mark or ".", factors[amount.unit]) for text, amount in amounts.items()}
        has_grouping = bool(GROUPING_PATTERNS[mark or "."].search("\n".join(amounts)))
        return values, CellFormat(*unit, decimal=mark, has_grouping=has_grouping)

    def _is_new(self, unit: Unit) -> bool:
        """Whether `unit` has a multiplier that the training file did not have."""
        return bool(self.training_format and unit.exponent != self.training_format.unit.exponent)

    def _select_unit(self, amounts: Amounts, counts: Counter[Unit]) -> Unit:
        """Return the unit in which the column is encoded and shown."""
        units = [unit for unit, _ in counts.most_common() if unit]
        if self.training_format and self.training_format.unit:
            return self.training_format.unit
        if not units:
            return NO_UNIT
        scaled = min((unit for unit in units if unit.exponent), key=lambda unit: unit.exponent, default=NO_UNIT)
        unit = next((unit for unit in units if unit.name and not (unit.name == "m" and scaled.exponent)), scaled)
        unit = unit._replace(multiplier=scaled.multiplier)
        if self.training_format and len({other.name for other in units} - {""}) > 1 and unit.sizes:
            return NO_UNIT  # the training file does not say which of the units its numbers are in
        return unit if self._is_quantity(unit, amounts, counts) else NO_UNIT

    def _is_quantity(self, unit: Unit, amounts: Amounts, counts: Counter[Unit]) -> bool:
        """Whether `unit` marks quantities, rather than labels such as D1, 2B and 5more."""
        if is_currency(unit) or unit.exponent < 0 or unit.suffix.lstrip().startswith("°"):
            return True
        if unit.prefix:
            money_count = sum(bool(MONEY_DIGITS.search(text)) for text in amounts)
            return len(unit.prefix) > 1 and (self.is_declared or 2 * money_count > len(amounts))
        is_known = unit.exponent or (unit.sizes and (unit.suffix.islower() or len(unit.name) > 1))
        if is_known and (str(unit) not in ("b", "B", "M") or max(map(len, amounts)) > 2):
            return True
        is_word = len(unit.suffix) > 2 and unit.suffix.startswith(" ")
        has_many_values = self.is_declared or len(amounts) > MAX_LABEL_COUNT or "." in "".join(amounts)
        return (is_word or has_many_values) and 2 * counts[NO_UNIT] <= len(amounts)

    def _select_mark(self, amounts: Amounts, unit: Unit) -> str | None:
        """Return the decimal mark, or None if no cell depends on it."""
        column_mark = detect_decimal_mark(amounts.values())
        ambiguous = {text: amount for text, amount in amounts.items() if amount.is_ambiguous}
        if self.fixed_mark:
            return self.fixed_mark
        if not ambiguous:
            if column_mark == "," and self.is_comma_separated and not unit and not self.training_format:
                self.add_note("commas are read as decimal marks. If they make lists, give --nominal.")
            return column_mark
        example, training = next(iter(ambiguous)), self.training_format or CellFormat()
        training_mark = training.decimal
        is_consistent = training_mark and (column_mark or self.table_mark) in (None, training_mark)
        if is_consistent and (column_mark or training.has_grouping or str(training_mark) in example):
            return training_mark
        mark = column_mark or self._infer_mark(amounts, ambiguous, unit)
        if mark not in example or not (column_mark or self.table_mark) or training_mark:
            self.add_note(
                f"{quote_text(example)} is read as {format_number(ambiguous[example].get_value(mark))}. "
                f'If the file has a decimal {MARK_NAMES[OTHER_MARK[mark]]}, give --decimal "{OTHER_MARK[mark]}".'
            )
        return mark

    def _infer_mark(self, amounts: Amounts, ambiguous: Amounts, unit: Unit) -> str:
        """Decide whether the separator in 1,200 or 1.200 is a decimal mark, where no cell of the column shows it."""
        separator = "," if "," in next(iter(ambiguous)) else "."
        default = self.table_mark or ("." if self.is_comma_separated else separator)
        as_decimal = _compute_typical_size(ambiguous.values(), separator)
        if self.training_format and (magnitude := self.training_format.magnitude):
            # The readings differ by a factor of 1000. The training file's mark wins over a wider range.
            ratio = 10 if self.training_format.decimal == OTHER_MARK[separator] else 100
            return OTHER_MARK[separator] if as_decimal * ratio < magnitude else separator
        if self.kept_multiplier is not None or (self.is_declared and separator == "."):
            return default
        integer_size = _compute_typical_size((a for a in amounts.values() if not a.is_ambiguous), separator)
        trailing_zeros = [amount.by_mark[separator].endswith("0") for amount in ambiguous.values()]
        is_grouping = as_decimal * math.sqrt(1000) < integer_size or (is_currency(unit) and all(trailing_zeros))
        if separator == "," and not self.table_mark:
            is_grouping |= is_currency(unit) or (integer_size > 0 and any(trailing_zeros))
        return OTHER_MARK[separator] if is_grouping and not (unit.exponent < 0) else default

    def _resolve_scales(self, amounts: Amounts, factors: Factors, unit: Unit, mark: str) -> Factors:
        """Return the factors to override where percentages meet plain numbers, and note how mixed scales are read."""
        training, overrides = self.training_format, {}
        plain = {text: abs(a.get_value(mark)) for text, a in amounts.items() if not a.unit.exponent}
        scaled = {text: abs(a.get_value(mark)) for text, a in amounts.items() if a.unit.exponent}
        if training and self._is_new(unit) and scaled:
            example = next(iter(scaled))
            if unit.exponent == PERCENT_EXPONENT and training.magnitude > MAX_FRACTION:
                overrides = dict.fromkeys(factors, (Decimal(1), 1))
        elif unit.exponent and any(plain.values()):
            example = max(plain, key=plain.__getitem__)
            magnitude = training.magnitude if training else max(scaled.values())
            if unit.exponent == PERCENT_EXPONENT and plain[example] > min(10 * magnitude, max(1, 2 * magnitude)):
                overrides = {other: (Decimal("0.01"), 1) for other in factors if not other.exponent}
            elif min(filter(None, plain.values())) * 10**unit.exponent > 10 * magnitude:
                return {}  # with the multiplier, every plain number would be far out of range
        else:
            converted = (text for text, a in amounts.items() if a.unit.sizes and a.unit.name != unit.name)
            if not (example := next(converted, "")):
                return {}
        value = format_number(amounts[example].get_value(mark, (factors | overrides)[amounts[example].unit]))
        if unit.exponent > 0 and example in plain:
            value += f", not as {value}{unit.multiplier}"
        elif not self._is_new(unit):
            value = CellFormat(*unit).add_unit(value)
        self.add_note(f"{quote_text(example)} is read as {value}. If that is wrong, write every cell in the same unit.")
        return overrides


def _compute_typical_size(amounts: Iterable[Amount], mark: str) -> float:
    """Return the median absolute value of the nonzero `amounts`, or 0."""
    sizes: Collection[float] = [size for amount in amounts if (size := abs(amount.get_value(mark)))]
    return median_low(sizes) if sizes else 0.0

"""Recognize numbers in single cells, and detect their decimal mark."""

import re
from collections.abc import Iterable

from dtlearn.model.amounts import CURRENCY, Amount, Unit, split_amount

MARK_NAMES = {".": "point", ",": "comma"}
CURRENCY_NAME = re.compile(rf".*{CURRENCY}.*|(Rp|Rs|RM|kr|USD|EUR|GBP|CHF|IDR|INR)[. ]*")


def is_currency(unit: Unit) -> bool:
    return bool(CURRENCY_NAME.fullmatch(unit.prefix or unit.suffix.strip()))


def parse_amount(text: str, marks: str = ".,") -> Amount | None:
    """Parse `text` as a number with an optional unit. Return None where only the column could show that it is one.

    >>> [parse_amount(text) is not None for text in ("Rp 1.500", "12K", "2 years", "D1", "12 Main Street")]
    [True, True, True, False, False]
    """
    if not (amount := split_amount(text, marks)) or not (unit := amount.unit):
        return amount
    return amount if is_currency(unit) or (not unit.prefix and (len(unit.suffix.strip()) <= 3 or unit.sizes)) else None


def parse_unitless_number(text: str, mark: str = ".") -> float | None:
    """Return the number in `text`, or None if it has a unit or is not a number."""
    amount = split_amount(text)
    return amount.get_value(mark) if amount and not amount.unit else None


def detect_decimal_mark(amounts: Iterable[Amount | None]) -> str | None:
    """Return the majority decimal mark among unambiguous amounts (1,5 but not 1,500)."""
    votes = [mark for amount in amounts if amount and len(amount.by_mark) == 1 for mark in amount.by_mark]
    return max(MARK_NAMES, key=votes.count) if votes else None

"""Parse a number with a decimal mark, thousands separators, a multiplier and a unit."""

import math
import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

OTHER_MARK = {".": ",", ",": "."}
UNICODE_TO_ASCII = str.maketrans("−–－\u00a0\u202f\u2009’．，％", "---   '.,%")
CURRENCY = "[$¢£¥৳฿\u20a0-\u20c0]"
WORD = r"[^\W\d_]"
AMOUNT = re.compile(
    rf"([+-]?)([A-Z]{{0,2}}{CURRENCY} ?|{WORD}{{1,3}}(?:\.? |(?<=Rp|Rs)\.?)?)?"
    r"([+-]?[\d.,](?:[\d.,' ]*[\d.])?(?:[eE][+-]?\d+)?)"
    rf"((?: ?(?:{CURRENCY}|[%‰]|[°/]?{WORD}{{1,12}}+(?:/{WORD}{{1,6}})?\.?|°)){{0,2}})"
)
ACCOUNTING_NEGATIVE = re.compile(r"(?=(?:\D*\d){3})(?:\((.+)\)|(.+)-)")  # with fewer digits, (1) and 2- are labels
MAX_LENGTH = 400

MULTIPLIER_EXPONENTS = {"%": -2, "percent": -2, "‰": -3, "k": 3, "thousand": 3, "万": 4, "lakh": 5, "crore": 7}
MULTIPLIER_EXPONENTS |= {"m": 6, "mn": 6, "mio": 6, "million": 6, "b": 9, "bn": 9, "billion": 9}
MULTIPLIER = re.compile(rf" ?({'|'.join(MULTIPLIER_EXPONENTS)})(?![\w/])\.?", re.IGNORECASE)
# For each dimension, the sizes of its units in the smallest one.
UNIT_SIZES: tuple[dict[str, int], ...] = (
    {"s": 1, "sec": 1, "second": 1, "min": 60, "minute": 60, "h": 3600, "hr": 3600, "hour": 3600, "day": 86_400}
    | {"wk": 604_800, "week": 604_800, "mo": 2_629_800, "month": 2_629_800, "yr": 31_557_600, "year": 31_557_600},
    {"mg": 1, "g": 1000, "kg": 10**6},
    {"mm": 1, "cm": 10, "m": 1000, "km": 10**6},
    {"ml": 1, "cl": 10, "l": 1000},
    {"kb": 1, "mb": 2**10, "gb": 2**20, "tb": 2**30},
)


def _compile_number_pattern(mark: str) -> re.Pattern[str]:
    group = f"[{OTHER_MARK[mark]} ']"
    integer_part = rf"[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}|\d+"  # the second is Indian
    return re.compile(rf"[+-]?(?:(?:{integer_part})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?")


NUMBER_PATTERNS = {mark: _compile_number_pattern(mark) for mark in OTHER_MARK}


class Unit(NamedTuple):
    """The text around a number, with its spacing. "$5K/yr" has all three parts."""

    prefix: str = ""
    multiplier: str = ""
    suffix: str = ""

    @property
    def exponent(self) -> int:
        return MULTIPLIER_EXPONENTS.get(self.multiplier.strip(" .").lower(), 0)

    @property
    def name(self) -> str:
        """A comparison key without the multiplier, letter case or plural ending."""
        name = (self.prefix + self.suffix).strip(" .").casefold()
        return name.removesuffix("s") if len(name) > 2 else name

    @property
    def sizes(self) -> dict[str, int]:
        """The sizes of the units that this one converts to, or {}."""
        return next((sizes for sizes in UNIT_SIZES if self.name in sizes), {})

    def __bool__(self) -> bool:
        return any(self)

    def __str__(self) -> str:
        return "".join(self).strip()

    def compute_factor(self, target: Unit) -> tuple[Decimal, int] | None:
        """Return the numerator and denominator that convert to `target` without its multiplier, or None."""
        scale, (short, long) = Decimal(10) ** self.exponent, sorted((self.name, target.name), key=len)
        if self.name in target.sizes:
            return scale * target.sizes[self.name], target.sizes[target.name]
        if self.name == "m" and target.exponent > 0:  # 1.2m in a column that has 500k
            return Decimal(10) ** MULTIPLIER_EXPONENTS["m"], 1
        is_inflection = len(short) > 2 and long.startswith(short) and len(long) - len(short) <= 2  # Jahr, Jahre
        return (scale, 1) if self.name in ("", target.name) or is_inflection else None


class Amount(NamedTuple):
    """A cell's number as a float literal, under each decimal mark that it can be read with."""

    by_mark: dict[str, str]
    unit: Unit

    @property
    def is_ambiguous(self) -> bool:
        return len(self.by_mark) > 1 and self.by_mark["."] != self.by_mark[","]

    def get_value(self, mark: str, factor: tuple[Decimal, int] | None = None) -> float:
        """Return the number times `factor`, which defaults to the multiplier. The product is rounded once."""
        literal = self.by_mark.get(mark) or self.by_mark[OTHER_MARK[mark]]
        numerator, denominator = factor or (Decimal(10) ** self.unit.exponent, 1)
        return float(literal) if numerator == denominator else float(Decimal(literal) * numerator / denominator)


def split_amount(text: str, marks: str = ".,") -> Amount | None:
    """Split `text` into a number and any short text around it, or return None.

    >>> split_amount("1.234,5 €"), split_amount("1,234").by_mark
    (Amount(by_mark={',': '1234.5'}, unit=Unit(prefix='', multiplier='', suffix=' €')), {'.': '1234', ',': '1.234'})
    """
    if len(text) > MAX_LENGTH:
        return None
    if text.endswith((")", "-")) and (match := ACCOUNTING_NEGATIVE.fullmatch(text)):
        text = "-" + (match[1] or match[2])
    if not (match := AMOUNT.fullmatch(text if text.isascii() else text.translate(UNICODE_TO_ASCII))):
        return None
    sign, prefix, digits, suffix = match.groups("")
    by_mark, digits = {}, sign + digits
    compact = digits.replace(" ", "").replace("'", "")
    for mark in marks:
        if NUMBER_PATTERNS[mark].fullmatch(digits):
            literal = compact.replace(",", "") if mark == "." else compact.replace(".", "").replace(",", ".")
            if literal.count(".") <= 1 and math.isfinite(float(literal) * (1e12 if suffix else 1)):
                by_mark[mark] = literal
    return Amount(by_mark, parse_unit(prefix, suffix)) if by_mark else None


@lru_cache(maxsize=1024)
def parse_unit(prefix: str, suffix: str) -> Unit:
    """Separate the multiplier from `suffix`. Without a currency, a lowercase m is metres."""
    match = MULTIPLIER.match(suffix)
    if not match or (match[1] == "m" and not prefix and not re.search(CURRENCY, suffix)):
        return Unit(prefix, "", suffix)
    return Unit(prefix, match[0], suffix[match.end() :])

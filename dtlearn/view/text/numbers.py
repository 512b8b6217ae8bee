"""Formatting of numbers, counts and lists for display."""

import math
import re
from collections.abc import Iterable
from itertools import pairwise

from dtlearn.model.attribute import format_number

DECIMALS = 3
DECIMAL_PATTERN = re.compile(r"\d+\.\d+")


def format_fixed(number: float, decimals: int = DECIMALS) -> str:
    """Format `number` to `decimals` places, with a Unicode minus sign and never as −0.

    >>> format_fixed(0.24675), format_fixed(-0.0001), format_fixed(-1.5)
    ('0.247', '0.000', '−1.500')

    Very large and very small numbers use scientific notation.

    >>> format_fixed(1.23456e-12, 15), format_fixed(1.23456e20, -17)
    ('1.235e−12', '1.235e20')
    """
    rounded_value = round_half_up(number, decimals)
    if 0 <= decimals <= (15 if abs(rounded_value) >= 1e-4 else 8) and abs(rounded_value) < 1e15:
        return _replace_minus(f"{rounded_value:.{decimals}f}")
    if rounded_value == 0:
        return "0"
    precision = min(max(_compute_magnitude(rounded_value) + decimals, 0), 14)
    mantissa, _, exponent = f"{rounded_value:.{precision}e}".partition("e")
    return _replace_minus(mantissa) + (f"e{_replace_minus(str(int(exponent)))}" if int(exponent) else "")


def format_trimmed(number: float, decimals: int) -> str:
    """Format `number` like `format_fixed`, without trailing zeros.

    >>> format_trimmed(35.2, 3), format_trimmed(100, 3), format_trimmed(2e-12, 15)
    ('35.2', '100', '2e−12')
    """
    mantissa, e, exponent = format_fixed(number, decimals).partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + e + exponent


def round_half_up(number: float, decimals: int) -> float:
    """Round halves away from zero, tolerating floating-point error just below the half.

    >>> round_half_up(0.0625, 3), round_half_up(0.06249999999999999, 3)
    (0.063, 0.063)
    """
    return round(float(number) + math.copysign(1e-7 * 10.0**-decimals, number), decimals) + 0.0


def _compute_magnitude(number: float) -> int:
    return math.floor(math.log10(abs(number))) if number else 0


def choose_decimals(numbers: Iterable[float], max_decimals: int = 6) -> int:
    """Return 3 decimals, or more if needed to distinguish `numbers` or show a nonzero digit.

    >>> choose_decimals([0.247, 0.152]), choose_decimals([0.2471, 0.2473]), choose_decimals([0.000012])
    (3, 4, 7)
    """
    ordered = sorted(numbers)
    largest = max(map(abs, ordered), default=0)
    extra = -1 - _compute_magnitude(largest) if 0 < largest < 0.01 else 0
    distinct_pairs = [(a, b) for a, b in pairwise(ordered) if b - a > 1e-9 * largest]
    for decimals in range(DECIMALS + extra, max_decimals + extra):
        if all(round_half_up(a, decimals) != round_half_up(b, decimals) for a, b in distinct_pairs):
            return decimals
    return max_decimals + extra


def choose_precision(numbers: Iterable[float]) -> int:
    """Like `choose_decimals`, but keep about six digits of large numbers; may be negative.

    >>> choose_precision([19.5714]), choose_precision([12345.678]), choose_precision([1.2345678e12])
    (3, 1, -7)
    """
    values = list(numbers)
    largest = max(map(abs, values), default=0)
    shift = max(_compute_magnitude(largest) - 2, 0)
    decimals = choose_decimals(number / 10.0**shift for number in values) - shift
    return decimals if largest >= 1e9 else max(decimals, 0)


def format_distinct_numbers(*numbers: float) -> list[str]:
    """Format `numbers` with enough digits to distinguish them.

    >>> format_distinct_numbers(0.2471, 0.2473)
    ['0.2471', '0.2473']
    """
    return [format_fixed(number, choose_precision(numbers)) for number in numbers]


def format_weight(weight: float, decimals: int = 2) -> str:
    """Format a row count, which is fractional where values are missing.

    >>> format_weight(14.0), format_weight(2.3333), format_weight(0.0004)
    ('14', '2.33', '0.0004')
    """
    return format_number(round_half_up(weight, max(decimals, 1 - _compute_magnitude(weight))))


def format_count(weight: float, noun: str = "row") -> str:
    """
    >>> format_count(1), format_count(14)
    ('1 row', '14 rows')
    """
    return f"{format_weight(weight)} {noun}{'' if format_weight(weight) == '1' else 's'}"


def format_leaf_count(number: int) -> str:
    return "1 leaf" if number == 1 else f"{number} leaves"


def format_percent(fraction: float) -> str:
    """Format `fraction` as a percentage, never rounding it to 0% or 100%.

    >>> format_percent(3 / 7), format_percent(1 / 80), format_percent(1.0), format_percent(0.99999)
    ('42.9%', '1.3%', '100%', '99.999%')
    """
    decimals = 1
    while 1e-9 < fraction < 1 - 1e-9 and round_half_up(100 * fraction, decimals) in (0, 100):
        decimals += 1
    return f"{format_number(round_half_up(100 * fraction, decimals))}%"


def format_ratio(part: float, total: float) -> str:
    """
    >>> format_ratio(4, 5), format_ratio(3, 7)
    ('4/5 = 80%', '3/7 ≈ 42.9%')
    """
    text, fraction = f"{format_weight(part)}/{format_weight(total)}", part / total
    return (
        f"{text} {'=' if abs(round_half_up(100 * fraction, 1) - 100 * fraction) < 1e-9 else '≈'} "
        f"{format_percent(fraction)}"
    )


def format_quantity(number: float, span: float) -> str:
    """Format a numeric target value to about 1/10,000 of the target's range, `span`.

    >>> format_quantity(39.785714, span=29), format_quantity(10000000001.0, span=1)
    ('39.786', '10000000001')
    """
    decimals = 4 - math.floor(math.log10(span)) if span > 0 else 15
    return _replace_minus(format_number(round_half_up(number, max(decimals, 0))))


def _replace_minus(text: str) -> str:
    return "−" + text[1:] if text.startswith("-") else text


def format_list(names: list[str], max_items: int = 4) -> str:
    """
    >>> format_list(["a", "b", "c"]), format_list(list("abcdef"), max_items=3)
    ('a, b and c', 'a, b and 4 more')
    """
    if len(names) > max_items:
        names = [*names[: max_items - 1], f"{len(names) - max_items + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def truncate_text(text: str, max_length: int = 28) -> str:
    """
    >>> truncate_text("very long indeed", max_length=10)
    'very long…'
    """
    return text if len(text) <= max_length else elide_range(text, max_length - 1, len(text))


def elide_range(text: str, start: int, stop: int) -> str:
    """Replace `text[start:stop]` with "…", widening the range so that no decimal is cut.

    >>> elide_range("x + y = 0.03, or less", 9, 21), elide_range("x = 2.45 or 4.95 cm", 2, 14)
    ('x + y = …', 'x … cm')
    """
    for number in DECIMAL_PATTERN.finditer(text):
        if number.start() < stop and start < number.end():
            start, stop = min(start, number.start()), max(stop, number.end())
    return text[:start] + "…" + text[stop:]

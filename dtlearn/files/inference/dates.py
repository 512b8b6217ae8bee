"""Parse common date formats to days since 1970."""

import re
from collections.abc import Collection
from datetime import UTC, datetime, timedelta

from dtlearn.model.attribute import EPOCH
from dtlearn.model.cell_format import DATE_ORDERS, DAY_FIRST, MONTH_FIRST

CURRENT_YEAR = datetime.now().year
POSIX_LAST_YEAR = 2068
MONTHS = "january february march april may june july august september october november december"
TIME = r"(?:,? (?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))? ?(?P<half>[ap]m)?)?"
ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:.*)?")
DATE_PATTERNS = [
    re.compile(form + TIME, re.IGNORECASE)
    for form in (
        r"(?P<one>\d\d?)(?P<sep>[-/.]) ?(?P<two>\d\d?)(?P=sep) ?(?P<year>\d{4})",
        r"(?P<one>\d\d?)/(?P<two>\d\d?)/(?P<year>\d\d)",
        r"(?P<one>\d\d)(?P<sep>[-.])(?P<two>\d\d)(?P=sep)(?P<year>\d\d)",
        r"(?P<year>\d{4})[-/.年] ?(?P<month>\d\d?)[-/.月] ?(?P<day>\d\d?)日?",
        r"(?P<day>\d\d?)\.?[- /](?P<month>[a-z]{3,9})\.?[- /](?P<year>\d{4}|\d\d)",
        r"(?P<month>[a-z]{3,9})\.? (?P<day>\d\d?),? (?P<year>\d{4}|\d\d)",
    )
]


def parse_date(
    text: str, order: str = DAY_FIRST, format: str | None = None, last_year: int = CURRENT_YEAR
) -> float | None:
    """Return `text` as days since 1970, or None. `order` resolves an ambiguous day and month.

    A two-digit year is the latest such year up to `last_year`.

    >>> parse_date("02/01/1970"), parse_date("02/01/1970", MONTH_FIRST), parse_date("Jan 3, 1970 6:00 PM")
    (1.0, 31.0, 2.75)
    """
    try:
        parsed = datetime.strptime(text, format) if format else _parse_datetime(text, order, last_year)
        if parsed and parsed.tzinfo:
            parsed = parsed.astimezone(UTC).replace(tzinfo=None)
    except ValueError, OverflowError, re.error:
        return None
    return (parsed.replace(microsecond=0) - EPOCH) / timedelta(days=1) if parsed else None


def is_date(text: str) -> bool:
    return any(parse_date(text, order) is not None for order in DATE_ORDERS)


def detect_date_order(texts: Collection[str]) -> tuple[str | None, str | None]:
    """Return the order that parses more of `texts`, or None on a tie, and a text whose value depends on the order."""
    non_iso = [text for text in texts if not ISO.match(text)]
    by_day, by_month = ([parse_date(text, order) for text in non_iso] for order in DATE_ORDERS)
    pairs = zip(non_iso, by_day, by_month, strict=True)
    ambiguous = next((text for text, one, other in pairs if one != other and None not in (one, other)), None)
    if by_day.count(None) == by_month.count(None):
        return None, ambiguous
    return MONTH_FIRST if by_month.count(None) < by_day.count(None) else DAY_FIRST, ambiguous


def _parse_datetime(text: str, order: str, last_year: int) -> datetime | None:
    if ISO.fullmatch(text):
        return datetime.fromisoformat(text)
    for pattern in DATE_PATTERNS:
        if match := pattern.fullmatch(text):
            break
    else:
        return None
    parts = match.groupdict("0")
    if "one" in parts:
        day, month = (parts["one"], parts["two"]) if order == DAY_FIRST else (parts["two"], parts["one"])
    else:
        day, month = parts["day"], parts["month"]
    year, hour = int(parts["year"]), int(parts["hour"])
    if len(parts["year"]) == 2:
        year = last_year - (last_year - year) % 100
    if match["half"]:
        hour = hour % 12 + 12 * (parts["half"].lower() == "pm")
    return datetime(year, _parse_month(month), int(day), hour, int(parts["minute"]), int(parts["second"]))


def _parse_month(text: str) -> int:
    if text.isdigit():
        return int(text)
    return [month.startswith(text.lower()) for month in MONTHS.split()].index(True) + 1

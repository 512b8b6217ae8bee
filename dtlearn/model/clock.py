"""Clock times and durations, encoded in seconds."""

import re
from typing import Literal

ClockStyle = Literal["24-hour", "12-hour", "minutes"]  # the last reads 59:30 as minutes and seconds
CLOCK = re.compile(
    r"(\d{1,4})(?:(?::|\.(?=\d\d\s?[ap]))([0-5]\d)(?::([0-5]\d))?(\.\d{1,6})?)?\s?(?:([ap])\.?m\.?)?", re.IGNORECASE
)


def parse_clock(text: str, style: ClockStyle | None = None) -> float | None:
    """Return `text` in seconds, or None if it is not a time.

    >>> parse_clock("9:30 PM"), parse_clock("12am"), parse_clock("1:30", "minutes"), parse_clock("9")
    (77400.0, 0.0, 90.0, None)
    """
    if not (match := CLOCK.fullmatch(text)) or not (match[2] or match[5]):
        return None
    hours, minutes, seconds = (int(part or 0) for part in match.group(1, 2, 3))
    if match[5]:
        if hours > 12:
            return None
        hours = hours % 12 + 12 * (match[5] in "pP")
    elif not match[3] and (style == "minutes" or match[4]):
        hours, minutes, seconds = 0, hours, minutes
    return float(f"{hours * 3600 + minutes * 60 + seconds}{match[4] or ''}")


def format_clock(value: float, style: ClockStyle) -> str:
    """Format `value` seconds. This is the inverse of `parse_clock`.

    >>> format_clock(77400, "12-hour"), format_clock(31050.5, "24-hour"), format_clock(90, "minutes")
    ('9:30 PM', '8:37:30.5', '1:30')
    """
    minutes, microseconds = divmod(round(abs(value) * 10**6), 60 * 10**6)
    hours, minutes = divmod(minutes, 60)
    sign, seconds = "-" * (value < 0), f"{microseconds / 10**6:09.6f}".rstrip("0").removesuffix(".")
    if style == "minutes":
        return f"{sign}{hours}:{minutes:02}:{seconds}" if hours else f"{sign}{minutes}:{seconds}"
    rest = f":{minutes:02}" + f":{seconds}" * bool(microseconds)
    if style == "12-hour" and hours < 24:
        return f"{sign}{hours % 12 or 12}{rest} {'PM' if hours >= 12 else 'AM'}"
    return f"{sign}{hours}{rest}"

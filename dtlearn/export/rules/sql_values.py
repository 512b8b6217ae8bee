"""SQL for one column or value, which means the same in SQLite, DuckDB and PostgreSQL.

The query cannot know a column's type, so each expression accepts every type that can hold the attribute.
FLOAT8 is the short name of DOUBLE PRECISION in all three databases.
"""

import math
import re
from collections.abc import Collection
from datetime import datetime
from fractions import Fraction

import numpy as np

from dtlearn.export.rules.code_common import format_date_threshold, get_text_format, list_unit_factors
from dtlearn.files.inference.dates import CURRENT_YEAR
from dtlearn.model.attribute import Attribute, format_number
from dtlearn.model.cell_format import DAY_FIRST, CellFormat

BOOLEAN_DIGITS = {"false": "0", "true": "1"}
MAX_DECIMAL_LENGTH = 15  # DuckDB converts a longer DECIMAL literal to a double inexactly
DAYS_SINCE_MARCH = (306, 337, 0, 31, 61, 92, 122, 153, 184, 214, 245, 275)  # to the first of each month


def quote_column(attribute: Attribute) -> str:
    """A column whose text needs parsing is read from the subquery `parsed`."""
    # Without a table name, SQLite would take the name of a column that the table lacks for a string.
    return ("parsed." if get_text_format(attribute) else "data.") + quote_name(attribute.name)


def quote_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def quote_text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def format_sql_number(number: float) -> str:
    """A literal that all three databases convert to exactly this double.

    >>> format_sql_number(2.45), format_sql_number(1 / 3)
    ('2.45', '0.3333333333333333e0')
    """
    text = format_number(number)
    # SQLite rounds twice, so it needs more digits for a decimal that is nearly halfway between two doubles.
    if abs(Fraction(text) - Fraction(number)) >= Fraction(math.ulp(number)) * Fraction(49, 100):
        text = f"{number:.18g}"
    return _add_exponent(text) if len(text) > MAX_DECIMAL_LENGTH else text


def format_double(number: float) -> str:
    """Like `format_number`, but never a DECIMAL, which DuckDB would rescale to match the other results."""
    return _add_exponent(format_sql_number(number))


def match_values(attribute: Attribute, codes: Collection[int], negated: bool = False) -> str:
    """Whether a categorical column has one of the values `codes`, or with `negated`, none of them.

    Every literal is text, which each database converts to the column's type.
    """
    column, labels = quote_column(attribute), [attribute.labels[code] for code in sorted(codes)]
    if not labels:
        return "1 = 0"
    if sorted(label.lower() for label in attribute.labels) == list(BOOLEAN_DIGITS):  # SQLite stores 0 and 1
        spellings = [text for label in labels for text in (label.lower(), BOOLEAN_DIGITS[label.lower()])]
        return _match_texts(f"LOWER({_read_text(attribute)})", spellings, negated)
    match = _match_texts(column, labels, negated)
    if numbers := [label for label in labels if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", label)]:
        # SQLite converts no literal for a column without a declared type, such as an expression in a view.
        numbers += [f"{n}.0" for n in numbers if "." not in n and f"{n}.0" not in attribute.codes]
        return f"({match} {'AND' if negated else 'OR'} {_match_texts(_read_text(attribute), numbers, negated)})"
    return match


def compare_number(attribute: Attribute, sign: str, threshold: float) -> str:
    """`sign` is "<=" or ">".

    A 4-byte REAL stores 0.3 as 0.30000001, which is above the threshold 0.3. For such a threshold, the column
    is read by its decimal digits. SQLite may print only 15 of those; but its REAL is a double, so there the
    second comparison is exact. In the other databases the second comparison changes nothing.
    """
    double, literal = f"CAST({quote_column(attribute)} AS FLOAT8)", format_sql_number(threshold)
    if cell_format := get_text_format(attribute):
        comment = f" /* {attribute.format_value(threshold)} */" * cell_format.has_unit
        return f"{quote_column(attribute)} {sign} {literal}{comment}"
    with np.errstate(over="ignore"):
        single = np.float32(threshold)
    if float(str(single)) != threshold or float(single) <= threshold:
        return f"{double} {sign} {literal}"
    by_digits = f"{read_decimal(attribute)} {sign} {format_number(threshold)}"
    by_value = f"{double} {sign} CAST({format_double(threshold)} AS REAL)"
    return f"({by_digits} {'OR' if sign == '>' else 'AND'} {by_value})"


def compare_date(attribute: Attribute, sign: str, threshold: float) -> str:
    """ISO text sorts by time. With every digit in the literal, a shorter spelling of it is not above it."""
    literal = datetime.fromisoformat(format_date_threshold(threshold)).isoformat(" ", "microseconds")
    return f"REPLACE({_read_text(attribute)}, 'T', ' ') {sign} '{literal}'"


def read_decimal(attribute: Attribute) -> str:
    """The double with the column's decimal digits: 0.3 for a 4-byte REAL that was given 0.3."""
    if get_text_format(attribute):
        return quote_column(attribute)
    return f"CAST({_read_text(attribute)} AS FLOAT8)"


def read_days(attribute: Attribute) -> str:
    """Days since 1970, to the second, from the ISO text: the databases share no date function."""

    def read_field(start: int, length: int = 2) -> str:
        return f"CAST('0' || SUBSTR({_read_text(attribute)}, {start}, {length}) AS INTEGER)"

    # A year starts in March, so that its leap day is last. Every division is exact, also in integers.
    year = f"({read_field(1, 4)} - CASE WHEN {read_field(6)} < 3 THEN 1 ELSE 0 END)"
    year_days = f"(146097 * {year} - {year} % 4 * 100 + {year} % 100 * 4 - {year} % 400) / 400"
    months = " ".join(f"WHEN {month} THEN {days}" for month, days in enumerate(DAYS_SINCE_MARCH, 1))
    days = f"CAST({year_days} + CASE {read_field(6)} {months} END + {read_field(9)} - 719469 AS FLOAT8)"
    return f"({days} * 86400 + {read_field(12)} * 3600 + {read_field(15)} * 60 + {read_field(18)}) / 86400"


def parse_column(attribute: Attribute, cell_format: CellFormat) -> str:
    """The number in a column that holds either plain numbers or text such as 35%, Rp 1.500 or 9:30 PM.

    For a date, the result is ISO text.
    """
    cell = _read_text(Attribute(attribute.name))
    if cell_format.date_order:
        return _reorder_date(cell, cell_format)
    text = f"REPLACE(REPLACE(LOWER({cell}), ' ', ''), '\u00a0', '')"
    if cell_format.clock:
        return _read_clock(text, cell_format)
    factors, unit = list_unit_factors(cell_format), cell_format.unit
    padding = {*"abcdefghijklmnopqrstuvwxyz", *"".join(factors), *str(unit), *str(unit).lower()} - {" ", "."}
    if unit.prefix:
        prefix = quote_text(unit.prefix.lower().strip())
        text = f"REPLACE({text}, {prefix}, '')"
    digits = f"RTRIM({text}, {quote_text(''.join(sorted(padding)) + '.')})"
    if cell_format.decimal == ",":  # a plain number has a decimal point, and no unit
        is_text = f"{cell} LIKE '%,%' OR {digits} LIKE '%.%.%'"
        is_text += f" OR {digits} LIKE '%.___' AND {digits} NOT LIKE '0.%'" * cell_format.has_grouping
        digits = f"CASE WHEN {is_text} THEN REPLACE(REPLACE({digits}, '.', ''), ',', '.') ELSE {digits} END"
    else:
        digits = f"REPLACE({digits}, ',', '')"
    suffix = f"RTRIM(LTRIM({text}, '0123456789+-.,'), {quote_text('.' + unit.suffix.strip() * (not unit.sizes))})"
    clauses = []
    for name, factor in factors.items():
        names = ", ".join(quote_text(name + plural) for plural in ("", "s")[: 1 + (len(name) > 1 and bool(unit.sizes))])
        power = round(math.log10(factor))
        is_exact = factor == Fraction(10) ** power  # an exponent scales without a rounding error
        scaled = f"CAST(digits || 'e{power}' AS FLOAT8)"
        if not is_exact:
            scaled = f"CAST(digits AS FLOAT8) * {factor.numerator} / {factor.denominator}"
        clauses.append(f"WHEN suffix IN ({names}) THEN {scaled}")
    return (
        f"(SELECT CASE {' '.join(clauses)} ELSE CAST(digits AS FLOAT8) END "
        f"FROM (SELECT NULLIF({digits}, '') AS digits, {suffix} AS suffix) AS parts)"
    )


def _strip_field(text: str) -> str:
    """`text` without its leading digits and the separator after them."""
    return f"SUBSTR(LTRIM({text}, '0123456789'), 2)"


def _read_fields(characters: str, sql_type: str) -> str:
    """The first three numeric fields of the text `t`, as the columns a, b and c."""
    return ", ".join(
        f"CAST('0' || SUBSTR({text}, 1, LENGTH({text}) - LENGTH(LTRIM({text}, '{characters}'))) "
        f"AS {sql_type}) AS {name}"
        for name, text in zip("abc", ("t", _strip_field("t"), _strip_field(_strip_field("t"))), strict=True)
    )


def _reorder_date(text: str, cell_format: CellFormat) -> str:
    """ISO text from 3/31/2024 or from ISO text. A date with letters, such as a month's name, is NULL."""
    is_day_first = "b <= 12" if cell_format.date_order == DAY_FIRST else "a > 12"
    year = f"CASE WHEN c > 99 THEN c ELSE {CURRENT_YEAR} - ({CURRENT_YEAR} - c) % 100 END"
    month, day = (
        f"SUBSTR(CAST(100 + CASE WHEN {is_day_first} THEN {one} ELSE {other} END AS TEXT), 2)"
        for one, other in ("ba", "ab")
    )
    time = _strip_field(_strip_field(_strip_field("t")))
    return (
        f"(SELECT CASE WHEN t LIKE '____-__-__%' THEN t WHEN LOWER(t) = UPPER(t) AND a < 32 THEN "
        f"CAST({year} AS TEXT) || '-' || {month} || '-' || {day} || "
        f"CASE WHEN {time} LIKE '_:%' THEN ' 0' WHEN {time} = '' THEN '' ELSE ' ' END || {time} END "
        f"FROM (SELECT t, {_read_fields('0123456789', 'INTEGER')} FROM (SELECT {text} AS t) AS cell) AS parts)"
    )


def _read_clock(text: str, cell_format: CellFormat) -> str:
    is_minutes = "t NOT LIKE '%:%:%'" + " AND t LIKE '%.%'" * (cell_format.clock != "minutes")
    return (
        f"(SELECT CASE WHEN t LIKE '%m%' THEN (CASE WHEN a = 12 THEN 0 ELSE a END "
        "+ CASE WHEN t LIKE '%p%' THEN 12 ELSE 0 END) * 3600 + b * 60 + c "
        f"WHEN t NOT LIKE '%:%' THEN a WHEN {is_minutes} THEN a * 60 + b ELSE a * 3600 + b * 60 + c END "
        f"FROM (SELECT t, {_read_fields('0123456789.', 'FLOAT8')} FROM (SELECT {text} AS t) AS cell) AS parts)"
    )


def _read_text(attribute: Attribute) -> str:
    return f"CAST({quote_column(attribute)} AS TEXT)"


def _match_texts(expression: str, texts: list[str], negated: bool) -> str:
    if len(texts) == 1:
        return f"{expression} {'<>' if negated else '='} {quote_text(texts[0])}"
    return f"{expression} {'NOT IN' if negated else 'IN'} ({', '.join(map(quote_text, texts))})"


def _add_exponent(literal: str) -> str:
    return literal if "e" in literal else f"{literal}e0"

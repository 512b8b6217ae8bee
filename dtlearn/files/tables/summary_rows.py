"""Find rows of totals, means and other statistics by their arithmetic."""

import math
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from functools import cached_property, partial

import numpy as np

from dtlearn.files.inference.normalization import NUMERIC_MISSING_MARKER, fold_text
from dtlearn.files.inference.numbers import detect_decimal_mark, parse_amount
from dtlearn.files.tables.raw_table import RawTable, StringArray, quote_text
from dtlearn.model.arrays import Bools, Floats

type Statistic = Callable[[Floats], float | np.floating]

# A summary row uses the statistics of one group throughout.
STATISTIC_GROUPS: tuple[tuple[Statistic, ...], ...] = (
    (np.sum, np.mean, len),
    (np.median,),
    (np.min,),
    (np.max,),
    (np.std, partial(np.std, ddof=1)),
    (np.var, partial(np.var, ddof=1)),
)
TOTAL_LABELS = frozenset(["total", "totals", "grand total", "sum", "summe", "gesamt", "合计", "总计", "итого"])
MAX_LAST_ROWS, MAX_INNER_ROWS, MAX_COLUMNS, SAMPLE_ROWS = 10, 50, 60, 1000
# Estimates of the probability that a row of data has a feature of a summary row, and the limit for their product.
IRREGULAR_CELL_PROBABILITY, LARGE_SUM_PROBABILITY, MAX_PROBABILITY = 2e-3, 5e-6, 1e-5


class _ColumnProfile:
    """The properties of a column, estimated from its first `SAMPLE_ROWS` cells."""

    def __init__(self, cells: StringArray) -> None:
        self.cells, self.sample = cells, np.strings.strip(cells[:SAMPLE_ROWS])
        known = [text for text in self.sample[:30].tolist() if text and not NUMERIC_MISSING_MARKER.fullmatch(text)]
        amounts = [amount for text in known if (amount := parse_amount(text))]
        self.is_numeric, self.mark = 2 * len(amounts) > len(known), detect_decimal_mark(amounts) or "."

    def parse_cell(self, text: str) -> list[float]:
        """Return the number in `text` under each possible decimal mark, the column's first."""
        amount = parse_amount(text.strip())
        return [amount.get_value(mark) for mark in (self.mark, ".", ",")] if amount else []

    @cached_property
    def numbers(self) -> Floats:
        try:
            return np.where(self.cells == "", "nan", self.cells).astype(float)
        except ValueError:
            texts = self.cells.tolist()
            number_by_text = {text: (*self.parse_cell(text), math.nan)[0] for text in set(texts)}
            return np.array([number_by_text[text] for text in texts])


def drop_summary_rows(table: RawTable) -> RawTable:
    """Return `table` without its summary rows, with a note."""
    with np.errstate(all="ignore"):
        is_data = _find_data_rows(table)
    if is_data.all():
        return table
    rows = np.flatnonzero(~is_data)
    lines = ", ".join(map(str, table.line_numbers[rows[:5]])) + ", …" * (len(rows) > 5)
    first_row = int(rows[0])
    example = quote_text(" ".join(filter(None, table.get_rows(first_row, first_row + 1)[0])))
    note = (
        f"{'Line' if len(rows) == 1 else 'Lines'} {lines} ({example}) {'is' if len(rows) == 1 else 'are'} left out "
        "as a summary of other rows, such as a total or a mean. To prevent that, give --keep-cells."
    )
    columns = tuple(column[is_data] for column in table.columns)
    return replace(table, columns=columns, line_numbers=table.line_numbers[is_data], notes=(*table.notes, note))


def _find_data_rows(table: RawTable) -> Bools:
    row_count, first = len(table), table.columns[0]
    columns = [_ColumnProfile(cells) for cells in table.columns[:MAX_COLUMNS]]
    candidates = {*range(max(1, row_count - MAX_LAST_ROWS), row_count)}
    if row_count <= SAMPLE_ROWS:  # a subtotal has an empty cell, or a text, in a column where few other rows do
        masks = (np.isnan(column.numbers) if column.is_numeric else column.sample == "" for column in columns)
        inner_rows = {row for mask in masks if mask.mean() < 0.4 for row in np.flatnonzero(mask).tolist()}
        candidates.update(sorted(inner_rows - {0})[:MAX_INNER_ROWS])
    is_data = _test_candidates(columns, sorted(candidates), row_count - MAX_LAST_ROWS)
    if not is_data[: (end := int(np.flatnonzero(is_data)[-1]) + 1)].all():  # data follow, so more evidence is needed
        is_data = _test_candidates(columns, sorted(candidates), end)
    if row_count <= SAMPLE_ROWS and _is_summary(columns, 0, is_data & (np.arange(row_count) > 0), False, False):
        is_data[0] = False
    if row_count > 2 and fold_text(first[-1]).rstrip(":") in TOTAL_LABELS and not (first[:-1] == first[-1]).any():
        is_data[-1] = False  # the total may be out of date, or have no numbers
    return is_data


def _test_candidates(columns: list[_ColumnProfile], candidates: list[int], end: int) -> Bools:
    """Return the mask of data rows, on the assumption that the rows from `end` on are below the table."""
    indices = np.arange(len(columns[0].cells))
    is_data, group_start = np.ones(len(indices), bool), 0
    for row in candidates:
        above = is_data & (indices < row)
        references = [above, above & (indices >= group_start)] if 0 < group_start < row else [above]
        if any(_is_summary(columns, row, rows, not is_data[row - 1], row >= end) for rows in references):
            is_data[row], group_start = False, row + 1
    return is_data


def _is_summary(
    columns: list[_ColumnProfile], row: int, reference: Bools, follows_summary: bool, is_last: bool
) -> bool:
    """Return whether `row` matches statistics of the `reference` rows too well for a coincidence.

    Unless `is_last`, only sums and means count.
    """
    if (reference_count := np.count_nonzero(reference)) < 2:
        return False
    irregular_count = empty_count = repeat_count = 0
    numeric = list[tuple[_ColumnProfile, list[float]]]()
    for column in columns:
        text, others = column.cells[row].strip(), column.sample[reference[:SAMPLE_ROWS]]
        if column.is_numeric and (readings := column.parse_cell(text)):
            numeric.append((column, readings))
        elif not text:
            empty_count += not (others == "").any()
        elif (others == text).any():
            repeat_count += not column.is_numeric
        elif not NUMERIC_MISSING_MARKER.fullmatch(text):
            irregular_count += column.is_numeric or 2 * len({*others.tolist()}) <= len(others)
    irregular_count += empty_count
    if repeat_count and not irregular_count:
        return False
    is_plain = not irregular_count and not follows_summary
    if is_plain and reference_count < 3:
        return False
    is_suspect = follows_summary or (irregular_count and not repeat_count)
    if len(reference) > SAMPLE_ROWS and not (is_suspect or any(_is_outlier(*pair) for pair in numeric)):
        return False  # avoid parsing a large table twice
    if repeat_count:  # such as the subtotal of a group, whose evidence is the arithmetic alone
        prior = 1.0
    elif not is_last:
        prior = 0.01 if irregular_count else 10
    elif follows_summary:
        prior = LARGE_SUM_PROBABILITY
    else:
        prior = IRREGULAR_CELL_PROBABILITY ** bool(irregular_count) * 0.05 ** min(empty_count, 2)
    cells = [(readings, column.numbers[reference]) for column, readings in numeric]
    cells = [(readings, known) for readings, numbers in cells if len(known := numbers[np.isfinite(numbers)]) > 1]
    for group in STATISTIC_GROUPS if is_last and not (is_plain or repeat_count) else STATISTIC_GROUPS[:1]:
        probabilities = [_estimate_coincidence(readings, numbers, group) for readings, numbers in cells]
        matched = [probability for probability in probabilities if probability is not None]
        # A ratio of two totals matches no statistic, so each mismatch only weakens the evidence.
        penalty = 1000.0 ** (len(cells) - len(matched))
        if 2 * len(matched) > len(cells) and prior * penalty * math.prod(matched) < MAX_PROBABILITY:
            return True
    return False


def _is_outlier(column: _ColumnProfile, readings: list[float]) -> bool:
    sample = [abs(number) for text in column.sample[:100].tolist() for number in column.parse_cell(text)[:1]]
    return abs(readings[0]) > 100 * max(sample, default=0) > 0


def _estimate_coincidence(readings: list[float], numbers: Floats, statistics: tuple[Statistic, ...]) -> float | None:
    """Return the probability that a cell of data equals one of the `statistics` of `numbers` by chance.

    Return None if no number in `readings` does, to the precision with which it is written.
    """
    for statistic in statistics:
        expected = float(statistic(numbers))
        for value in dict.fromkeys(readings):
            unit = 10.0 ** min(0, int(Decimal(f"{value:.12g}").normalize().as_tuple().exponent))
            tolerance = unit * (1.01 if statistic is np.sum and unit < 1 else 0.501)  # the terms may be rounded too
            if abs(value - expected) <= tolerance:
                return _estimate_match_probability(value, unit, numbers, statistic is np.sum)
    return None


def _estimate_match_probability(value: float, unit: float, numbers: Floats, is_sum: bool) -> float:
    """Return the probability that a cell like `numbers` is `value`, whose last digit is worth `unit`."""
    spread, largest = float(np.ptp(numbers)), float(abs(numbers).max())
    if is_sum and spread and abs(value) > largest * (1.2 if abs(value) > 200 * unit else 2):
        return LARGE_SUM_PROBABILITY * (1 if len(numbers) > 3 else 100)
    probability = min(1.0, max(float(np.mean(abs(numbers - value) <= unit / 2)), 2 * unit / (spread + unit)))
    has_more_decimals = unit < 1 and np.allclose(numbers / (10 * unit), np.round(numbers / (10 * unit)), rtol=0)
    return probability * (IRREGULAR_CELL_PROBABILITY if has_more_decimals and len(numbers) > 3 else 1)

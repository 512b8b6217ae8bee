"""Build a table from rows: drop titles, empty rows, footnotes and calculations, and name each column."""

import math
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, count, dropwhile, islice, pairwise

import numpy as np

from dtlearn.files import limits
from dtlearn.files.inference.column_roles import has_label_name
from dtlearn.files.inference.normalization import normalize_cell
from dtlearn.files.readers.read_options import ReadOptions
from dtlearn.files.tables.header import (
    compute_modal_width,
    count_nonempty,
    count_title_rows,
    detect_header,
    is_units_row,
)
from dtlearn.files.tables.raw_table import RawTable, Row, collect_columns, format_location, pluralize_count, quote_text
from dtlearn.files.tables.summary_rows import drop_summary_rows
from dtlearn.files.tables.table_bounds import count_table_columns, count_table_rows, find_table_columns
from dtlearn.model.errors import UserError
from dtlearn.model.progress import ProgressCallback, ignore_progress

SAMPLE_ROWS, MIN_BLOCK_ROWS = 100, 6
HORIZONTAL_RULE = re.compile(r"[\s:+|]*[-=_─]{3}[-=_─\s:+|]*")
KEEP_HINT = "To prevent that, give --keep-cells."


@dataclass(frozen=True)
class ReadRequest:
    """The parameters of one table read."""

    read_options: ReadOptions
    progress: ProgressCallback = ignore_progress
    max_rows: int | None = None  # a preview needs only the beginning
    known_names: Collection[str] = ()  # expected columns, used to detect the header
    keep_empty_rows: bool = False  # a row whose cells are all missing can still get a prediction
    has_marked_row_names: bool = False  # each row's first cell is quoted, or the header is indented, as R writes them


def build_table(name: str, all_rows: Iterable[Row], line_count: int, request: ReadRequest) -> RawTable:
    read_options, notes = request.read_options, list[str]()
    rows: Iterator[Row] = dropwhile(lambda row: row[0] <= (read_options.skip_lines or 0), all_rows)
    start = _take_first_rows(rows)
    sample = [row for row in start if count_nonempty(row[1]) and not _is_horizontal_rule(row[1])]
    if not sample:
        hint = "Give a smaller --skip-lines" if read_options.skip_lines else "Choose another file"
        raise UserError(f"{name} holds no table: it is empty. {hint}.")
    limits.COLUMNS.validate(max(len(cells) for _, cells in sample), name)
    if not read_options.keep_cells and (span := find_table_columns(sample, request.known_names)):
        beside = next(cell for _, cells in sample for cell in cells[: span.start] + cells[span.stop :] if cell.strip())
        notes.append(_format_side_note(beside))
        start, rows = [(line, cells[span]) for line, cells in start], ((line, cells[span]) for line, cells in rows)
        sample = [(line, cells[span]) for line, cells in sample if count_nonempty(cells[span])]
    if read_options.skip_lines is None and (
        skipped := count_title_rows(_take_first_block(sample), request.known_names)
    ):
        title, sample = " ".join(sample[0][1]).strip(), sample[skipped:]
        notes.append(
            f"The table begins on line {sample[0][0]}; what is above it ({quote_text(title)}) is left out. "
            "To change that, give --skip-lines."
        )
    first_line = sample[0][0]
    if len(sample) > 1 and not read_options.keep_cells:  # calculations below repeat the header's names as cells
        sample = sample[: 1 + count_table_rows(sample[1:], len(sample[1][1]), request.keep_empty_rows)]
    header = _extract_header(name, sample, request, notes)
    body = sample[header is not None :]
    if header and len(body) > 3 and read_options.header is None and is_units_row(body):
        notes.append(f"Line {body.pop(0)[0]} is left out as a second line of the header. To keep it, give --header.")
    next_line = body[0][0] if body else math.inf
    body_line = 1 + max((line for line, cells in start if line < next_line and count_nonempty(cells)), default=0)
    normalizer = _RowNormalizer(name, header, body, notes)
    data_rows = normalizer.normalize_rows(dropwhile(lambda row: row[0] < body_line, chain(start, rows)), request)
    columns, lines = collect_columns(
        name, islice(data_rows, request.max_rows), normalizer.width, line_count, request.progress
    )
    if header and not read_options.keep_cells:
        width = count_table_columns(header, columns, request.known_names)
        cells = chain(header[width:], (cell for column in columns[width:] for cell in column[column != ""][:5]))
        if beside := next(filter(str.strip, cells), ""):
            notes.append(_format_side_note(beside))
        header, columns = header[:width], columns[:width]
    # Without a header, numbers are the names, so only leading and trailing empty columns are dropped.
    inner = range(normalizer.width) if request.known_names else range(normalizer.first_column, normalizer.min_width)
    named = {n for n, cell in enumerate(header) if cell.strip()} if header else inner
    kept = [n for n, column in enumerate(columns) if n in named or np.strings.strip(column).any()]
    raw_header = tuple(header[number] for number in kept) if header else None
    names = make_column_names(raw_header or [""] * len(kept), read_options.blanks or "", notes)
    detected = {"header": header is not None, "skip_lines": first_line - 1}
    table = RawTable(
        name, names, tuple(columns[n] for n in kept), lines, raw_header, detected=detected, notes=tuple(notes)
    )
    return table if read_options.keep_cells else drop_summary_rows(table)


def make_column_names(header: Iterable[str], blanks: str, notes: list[str]) -> tuple[str, ...]:
    """Return a unique name for each column. An unnamed column gets its 1-based number."""
    names: dict[str, None] = {}
    for number, cell in enumerate(header, start=1):
        raw_name = " ".join(normalize_cell(cell, blanks).split())
        names[name := make_unique_name(raw_name or str(number), names)] = None
        if raw_name and name != raw_name:
            notes.append(f"Two columns are called {quote_text(raw_name)}; column {number} becomes {quote_text(name)}.")
    return tuple(names)


def make_unique_name(name: str, existing: Collection[str]) -> str:
    return next(new for new in chain([name], (f"{name} ({n})" for n in count(2))) if new not in existing)


def _format_side_note(first_cell: str) -> str:
    return f"The cells beside the table, from {quote_text(first_cell)}, are left out. {KEEP_HINT}"


def _is_horizontal_rule(cells: list[str]) -> bool:
    return all(HORIZONTAL_RULE.fullmatch(cell) for cell in cells if cell.strip())


def _take_first_rows(rows: Iterator[Row]) -> list[Row]:
    start, nonempty_count = [], 0
    for row in rows:
        start.append(row)
        nonempty_count += any(row[1])
        if nonempty_count == SAMPLE_ROWS:
            break
    return start


def _take_first_block(rows: list[Row]) -> list[Row]:
    """Return `rows` up to the first empty line that follows `MIN_BLOCK_ROWS` consecutive lines of several cells."""
    run_length = 0
    for index, ((line, cells), (next_line, _)) in enumerate(pairwise(rows), start=1):
        run_length = run_length + 1 if count_nonempty(cells) > 1 else 0
        if next_line > line + 1:
            if run_length >= MIN_BLOCK_ROWS and count_nonempty(cells) >= max(count_nonempty(row[1]) for row in rows):
                return rows[:index]
            run_length = 0
    return rows


def _extract_header(name: str, sample: list[Row], request: ReadRequest, notes: list[str]) -> list[str] | None:
    (line, cells), below = sample[0], sample[1:]
    present = request.read_options.header
    if present is None:
        present, is_certain = detect_header(sample, request.known_names)
        if not present:
            notes.append(
                f"Line {line} looks like data, so the columns are named 1, 2, 3… If it names them, give --header."
            )
        elif not is_certain:
            notes.append(f"Line {line} is taken for the names of the columns. If it is data, give --no-header.")
    if not present:
        return None
    rows = [row for _, row in below]
    if not (all(len(row) == len(cells) + 1 for row in rows) and any(row[-1].strip() for row in rows)):
        return cells
    labels = [row[0].strip() for row in rows]
    is_counter = any(labels == [str(first + index) for index in range(len(rows))] for first in (0, 1))
    if len({*labels}) < len(labels) or has_label_name(cells[0]) or not (is_counter or request.has_marked_row_names):
        raise UserError(
            f"{format_location(name, line)}: the header has {pluralize_count(len(cells), 'name')}, but the rows have "
            f"{len(cells) + 1} cells. Add the missing name. If the first column labels the rows, name it id."
        )
    notes.append(
        f"The header is one name short, so column 1 is taken to label the rows, and {quote_text(cells[0])} "
        "to name column 2. If another name is missing, add it."
    )
    return ["", *cells]


class _RowNormalizer:
    """Pads, skips or rejects rows whose cell count differs from the table's width."""

    def __init__(self, name: str, header: list[str] | None, sample: list[Row], notes: list[str]) -> None:
        self.name, self.header, self.notes = name, header, notes
        self.width = len(header) if header else compute_modal_width(sample)
        reference_rows = [header] if header else [cells for _, cells in sample if len(cells) == self.width]
        filled = [number for cells in reference_rows for number, cell in enumerate(cells) if cell.strip()]
        self.first_column, self.min_width = min(filled), max(filled) + 1  # empty cells at the end may be left off

    def normalize_rows(self, rows: Iterable[Row], request: ReadRequest) -> Iterator[Row]:
        """Yield the data rows, each with `width` cells."""
        remaining, width = self._filter_rows(rows, request.keep_empty_rows), self.width
        last_rows = list(islice(remaining, SAMPLE_ROWS))
        while batch := list(islice(remaining, SAMPLE_ROWS)):
            ready, last_rows = last_rows[:-SAMPLE_ROWS], last_rows[-SAMPLE_ROWS:] + batch
            yield from [row if len(row[1]) == width else self._resize_row(row) for row in ready]
        nonempty = [row for row in last_rows if any(row[1])]
        if nonempty and not request.read_options.keep_cells:
            end = count_table_rows(nonempty, width, request.keep_empty_rows)
            if end < len(nonempty):
                line, cells = nonempty[end]
                text = quote_text(" ".join(cells).strip())
                self.notes.append(f"The text below the table, from line {line} ({text}), is left out. {KEEP_HINT}")
                last_rows = [row for row in last_rows if row[0] <= nonempty[end - 1][0]]
        yield from map(self._resize_row, last_rows)

    def _filter_rows(self, rows: Iterable[Row], keep_empty: bool) -> Iterator[Row]:
        """Skip comments, repeated headers and empty rows. With `keep_empty`, only the last empty rows are skipped."""
        empty_rows: list[Row] = []
        skipped_lines: list[int] = []
        for row in rows:
            line, cells = row
            text = "".join(cells).strip()
            if not text:
                if keep_empty and len(cells) == self.width:
                    empty_rows.append((line, [""] * self.width))
            elif cells == self.header or (text[0] == "#" and len(cells) < self.min_width):
                skipped_lines.append(line)
            elif len(cells) == self.width or not _is_horizontal_rule(cells):
                if empty_rows:
                    yield from empty_rows
                    empty_rows.clear()
                yield row
        if skipped_lines:
            self.notes.append(
                f"{pluralize_count(len(skipped_lines), 'line')} of comment or repeated header left out, "
                f"from line {skipped_lines[0]}."
            )

    def _resize_row(self, row: Row) -> Row:
        line, cells = row
        if len(cells) < self.min_width or count_nonempty(cells[self.width :]):
            hint = (
                "Write ? for a missing value"
                if len(cells) < self.min_width
                else "Put quotes around a cell that holds the separator"
            )
            raise UserError(
                f"{format_location(self.name, line, min(len(cells), self.width) + 1)}: this row has "
                f"{pluralize_count(len(cells), 'cell')}, but the table has {pluralize_count(self.width, 'column')}. "
                f"{hint}, or check --separator and --skip-lines."
            )
        return line, (cells + [""] * self.width)[: self.width]

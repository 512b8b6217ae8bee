"""Detect the first row of a table, and whether it is a header."""

from collections import Counter
from collections.abc import Collection
from itertools import count, pairwise
from statistics import median_high

from dtlearn.files.inference.dates import is_date
from dtlearn.files.inference.normalization import MISSING_MARKERS, NUMERIC_MISSING_MARKER, fold_text, normalize_cell
from dtlearn.files.inference.numbers import parse_amount, parse_unitless_number
from dtlearn.files.tables.raw_table import Row
from dtlearn.model.clock import parse_clock

MAX_TITLE_ROWS, MAX_SCORED_COLUMNS = 30, 60
CERTAIN_HEADER, LIKELY_HEADER, POSSIBLE_HEADER, NEUTRAL, LIKELY_DATA = 3, 2, 1, 0, -2


def count_nonempty(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def compute_modal_width(rows: list[Row]) -> int:
    """Return the most frequent cell count. Ties go to later rows, because titles come first."""
    return Counter(len(cells) for _, cells in reversed(rows)).most_common(1)[0][0]


def is_comment_row(cells: list[str], rows: list[Row]) -> bool:
    """Return whether `cells` has one non-empty cell that does not resemble its column's data."""
    if count_nonempty(cells) != 1:
        return False
    column = next(column for column, cell in enumerate(cells) if cell.strip())
    others = _get_column(column, [row for row in rows if row[1] is not cells])
    if column and any(_get_column(column - 1, rows)):
        return False
    return _score_header_cell(normalize_cell(cells[column]), others) != LIKELY_DATA


def count_title_rows(rows: list[Row], known_names: Collection[str]) -> int:
    """Return the number of rows above the table."""
    for start, (_, cells) in enumerate(rows[:MAX_TITLE_ROWS]):
        if _has_known_names(cells, known_names):
            return start
    width, filled = compute_modal_width(rows), median_high(count_nonempty(cells) for _, cells in rows[len(rows) // 2 :])
    if filled < 2:
        return 0

    def is_irregular(index: int) -> bool:
        (line, cells), (next_line, _), (line_after, _) = rows[index : index + 3]
        is_separated = next_line - line > line_after - next_line
        return len(cells) != width or count_nonempty(cells) < filled or is_separated

    def is_title(index: int) -> bool:
        cells = rows[index][1]
        return is_comment_row(cells, rows) or (cells[0].startswith("#") and len(cells) != width)

    max_count = min(MAX_TITLE_ROWS, len(rows) - 2)
    certain_count = next(index for index in count() if index > max_count or not is_title(index))
    for start in range(certain_count + 1, max_count + 1):  # a title of several cells needs a clear header below it
        if not is_irregular(start - 1):
            break
        cells = rows[start][1]
        is_full = len(cells) == width and count_nonempty(cells) >= max(filled - 1, count_nonempty(rows[start - 1][1]))
        if is_full and _is_clear_header(score_header_cells(rows[start:])):
            return start
    return certain_count


def detect_header(rows: list[Row], known_names: Collection[str]) -> tuple[bool, bool]:
    """Return whether the first row is a header, and whether that result is certain."""
    cells = [normalize_cell(cell) for cell in rows[0][1]]
    if _has_known_names(cells, known_names):
        return True, True
    scores = score_header_cells(rows)
    if _is_index_sequence(cells) and not all(
        cell in _get_column(column, rows[1:]) for column, cell in enumerate(cells)
    ):
        return True, False
    if known_names and all(name.isdigit() for name in known_names):  # a tree that was grown on a file without a header
        return CERTAIN_HEADER in scores and sum(scores) > 0, True
    is_text = not any(map(is_number_or_date, cells))
    is_certain = _is_clear_header(scores) and (is_text or CERTAIN_HEADER in scores or POSSIBLE_HEADER not in scores)
    return sum(scores) > 0 or (sum(scores) == 0 and is_text), is_certain


def is_units_row(rows: list[Row]) -> bool:
    """Whether the first row below a header is a second line of it, with text above numeric columns."""
    scores = score_header_cells(rows)
    unitless = [cell.strip() in ("", "-") for cell in rows[0][1]]
    return min(scores) >= NEUTRAL and (all(unitless) or scores.count(CERTAIN_HEADER) + any(unitless) > 1)


def score_header_cells(rows: list[Row]) -> list[int]:
    """Score each cell of the first row against its column. Positive scores indicate a header."""
    first = rows[0][1]
    below = [row for row in rows[1:] if row[1] != first]  # concatenated files repeat the header
    shift = int(bool(below) and compute_modal_width(below) == len(first) + 1 and below[0][1][-1].strip() != "")
    scored_cells = enumerate(first[:MAX_SCORED_COLUMNS], start=shift)
    scores = [_score_header_cell(normalize_cell(cell), _get_column(column, below)) for column, cell in scored_cells]
    numbers = [parse_unitless_number(normalize_cell(cell)) for cell in first[:MAX_SCORED_COLUMNS]]
    text_scores = [score for score, number in zip(scores, numbers, strict=True) if number is None]
    if min(text_scores, default=LIKELY_DATA) >= NEUTRAL and (
        sum(score >= LIKELY_HEADER for score in text_scores) > 1 or _has_numbered_names(first, below, max(text_scores))
    ):
        return [score if number is None else POSSIBLE_HEADER for score, number in zip(scores, numbers, strict=True)]
    return scores


def _has_numbered_names(cells: list[str], below: list[Row], text_score: int) -> bool:
    """Return whether the numbers among `cells` rise in equal steps, as question numbers do, unlike the rows below.

    Fewer numbers suffice if they start at 1, or if `text_score`, the best score of a text cell, indicates a header.
    """

    def find_progression(row: list[str]) -> list[float]:
        numbers = [number for cell in row if (number := parse_unitless_number(cell.strip())) is not None]
        steps = {right - left for left, right in pairwise(numbers)}
        return numbers if len(steps) == 1 and min(steps) > 0 else []

    numbers = find_progression(cells)
    min_count = 4 - (numbers[:1] == [1]) - (text_score > POSSIBLE_HEADER)
    return len(numbers) >= min_count and 5 * sum(bool(find_progression(row)) for _, row in below) <= len(below)


def _is_clear_header(scores: list[int]) -> bool:
    return min(scores) >= NEUTRAL and max(scores) > NEUTRAL


def _score_header_cell(cell: str, below: list[str]) -> int:
    values = [text for text in below if text and not NUMERIC_MISSING_MARKER.fullmatch(text)]
    if not cell:
        return NEUTRAL
    if cell in MISSING_MARKERS or cell in below:
        return LIKELY_DATA
    if fold_text(cell) in map(fold_text, below):
        return NEUTRAL  # Play above play and stay
    if values and sum(map(is_number_or_date, values)) > 0.8 * len(values):
        if is_number_or_date(cell) and cell[-1].isalpha() == values[0][-1].isalpha():  # 1st names a column
            return NEUTRAL if _is_year_above_others(cell, values) else LIKELY_DATA
        return NEUTRAL if NUMERIC_MISSING_MARKER.fullmatch(cell) else CERTAIN_HEADER
    # In a column with few singleton values, an unseen value is more likely to be a header.
    counts = Counter(values).values()
    return NEUTRAL if max(counts, default=1) == 1 else POSSIBLE_HEADER if 1 in counts else LIKELY_HEADER


def _get_column(column: int, rows: list[Row]) -> list[str]:
    return [normalize_cell(cells[column]) for _, cells in rows if column < len(cells)]


def is_number_or_date(text: str) -> bool:
    return parse_amount(text) is not None or is_date(text) or parse_clock(text) is not None


def _is_year_above_others(cell: str, values: list[str]) -> bool:
    is_year = cell.isdecimal() and len(cell) == 4 and 1900 <= int(cell) <= 2100
    return is_year and not any(1000 <= (parse_unitless_number(text) or 0) <= 4000 for text in values)


def _is_index_sequence(cells: list[str]) -> bool:
    """Return whether `cells` are default column names: 0, 1, 2… (pandas) or 1, 2, 3… (dtlearn)."""
    return len(cells) > 2 and any(cells == [str(first + n) for n in range(len(cells))] for first in (0, 1))


def _has_known_names(cells: list[str], known_names: Collection[str]) -> bool:
    words = {fold_text(name) for name in known_names if not name.isdigit()}
    is_exact = len(cells) > 1 and cells == list(known_names)
    return is_exact or 2 * len(words & {*map(fold_text, cells)}) >= len(words) > 0

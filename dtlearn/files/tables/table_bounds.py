"""Separate a table from the calculations and footnotes beside it and below it."""

from collections.abc import Collection
from itertools import groupby, pairwise

import numpy as np

from dtlearn.files.inference.normalization import NUMERIC_MISSING_MARKER, fold_text
from dtlearn.files.inference.numbers import parse_unitless_number
from dtlearn.files.tables.header import MAX_SCORED_COLUMNS, count_nonempty, is_comment_row, is_number_or_date
from dtlearn.files.tables.raw_table import Row, StringArray
from dtlearn.model.arrays import Ints

EMPTY, MISSING, TEXT, INTEGER, OTHER_NUMBER = range(5)
MIN_TABLE_ROWS, MAX_SIDE_ROWS = 3, 30


def find_table_columns(rows: list[Row], known_names: Collection[str]) -> slice | None:
    """Return the table's columns if an empty column separates it from a block with other rows, or None."""
    width = max(len(cells) for _, cells in rows)
    filled = np.array([[*map(bool, map(str.strip, cells)), *[False] * (width - len(cells))] for _, cells in rows])
    is_used = filled[: len(rows) // 2 + 1].any(axis=0).tolist()  # calculations below may cross the empty column
    runs = [list(run) for used, run in groupby(range(width), is_used.__getitem__) if used]
    blocks = [slice(run[0], run[-1] + 1) for run in runs]
    if len(blocks) < 2:
        return None
    full_rows = [np.flatnonzero(filled[:, block].mean(axis=1) > 0.5) for block in blocks]
    areas = [len(indices) * (len(run) - 0.9) for indices, run in zip(full_rows, runs, strict=True)]
    main = next(index for index, area in enumerate(areas) if 2 * area >= max(areas))
    if len(table_rows := full_rows[main]) < MIN_TABLE_ROWS:
        return None
    last_row, known = np.flatnonzero(filled[:, blocks[main]].any(axis=1))[-1], {*map(fold_text, known_names)}

    def is_aligned(block: slice) -> bool:
        used_rows = np.flatnonzero(filled[:, block].any(axis=1))
        min_fraction = 0.6 if block.stop - block.start == 1 else 0.85  # one column may end in missing values
        spans_table = table_rows[int(min_fraction * len(table_rows))] <= used_rows[-1] <= last_row
        has_known_name = any(fold_text(cell) in known for _, cells in rows[:10] for cell in cells[block])
        return table_rows[0] in used_rows and bool(spans_table or has_known_name)

    kept = [block for block in blocks if block is blocks[main] or is_aligned(block)]
    return None if (kept[0], kept[-1]) == (blocks[0], blocks[-1]) else slice(kept[0].start, kept[-1].stop)


def count_table_columns(header: list[str], columns: tuple[StringArray, ...], known_names: Collection[str]) -> int:
    """Return the number of columns before any calculations that adjoin the table on the right.

    Such columns are unnamed and mostly empty, or hold a few decimal fractions in the top rows only.
    """
    count = end = len(columns)
    row_count, has_fraction = len(columns[0]), False
    while end > 2 and header[end - 1] not in known_names:
        end -= 1
        rows = np.flatnonzero(columns[end] != "")
        if not header[end].strip() and 2 * len(rows) < row_count:
            count = end if has_fraction or count == end + 1 else count
        elif len(rows) and rows[-1] < min(MAX_SIDE_ROWS, row_count // 2):
            has_fraction |= any(_classify_cell(cell) == OTHER_NUMBER for cell in columns[end][rows].tolist())
            count = end if has_fraction else count
        else:
            break
    return count


def count_table_rows(rows: list[Row], width: int, keep_sparse_rows: bool) -> int:
    """Return how many of the last non-empty `rows` of a file precede the calculations or footnotes below the table.

    With `keep_sparse_rows`, a row of one text stays unless an empty line precedes it.
    """
    steps = [below[0] - above[0] for above, below in pairwise(rows)]
    usual_step = 1 if 1 in steps else min(steps, default=1)  # some files have an empty line after every row
    is_separated = [False, *(step > usual_step for step in steps)]
    scored_width = min(width, MAX_SCORED_COLUMNS)
    texts = [[cell.strip() for cell in (cells + [""] * width)[:scored_width]] for _, cells in rows]
    kind_by_text = {text: _classify_cell(text) for text in {text for cells in texts for text in cells}}
    kinds = np.array([[kind_by_text[text] for text in cells] for cells in texts])
    _, codes = np.unique(np.strings.lower(np.array(texts, dtype=np.dtypes.StringDType())), return_inverse=True)
    if not any(is_separated) and (kinds[-1] == kinds[:-1]).all(axis=1).sum() > len(rows) / 2:
        return len(rows)
    is_comment = np.array(
        [
            count_nonempty(cells) == 1 < np.count_nonzero(kinds.any(axis=0)) and is_comment_row(cells, rows)
            for _, cells in rows
        ]
    )
    is_full_width = np.array([len(cells) == width for _, cells in rows])
    for end in range(1, len(rows)):
        is_footnote = is_comment[end:] & (is_separated[end] or not keep_sparse_rows or ~is_full_width[end:])
        if is_footnote.all():
            return end
        if end < MIN_TABLE_ROWS:
            continue
        conflicts, mismatches, repeats = _compare_rows(kinds, codes.reshape(kinds.shape), end)
        used_columns = np.flatnonzero(kinds[:end].any(axis=0))
        is_foreign = is_footnote | (mismatches >= max(2, len(used_columns) / (3 if is_separated[end] else 2)))
        # Calculations begin with a type conflict or with a new label, which no row to predict for does.
        has_new_label = TEXT in kinds[end] and not repeats[0]
        lacks_target = not keep_sparse_rows and not kinds[end:, used_columns[-1]].any()
        if is_separated[end]:
            is_start = mismatches[0] > 1 and (conflicts.any() or (has_new_label and lacks_target))
            if is_start and is_foreign[-1] and is_foreign.mean() > 0.6:
                return end
        elif is_foreign.all() and (conflicts[0] or (has_new_label and (conflicts[:3].any() or lacks_target))):
            return end
    return len(rows)


def _compare_rows(kinds: Ints, codes: Ints, end: int) -> tuple[Ints, Ints, Ints]:
    """Compare each row from `end` on with the rows above. Both arguments have shape (row, column).

    Return three counts for each row: its type conflicts (text among numbers, or the reverse); all its mismatches,
    which include an empty cell in a full column, a fraction among integers and a new label among repeated ones;
    and its labels that occur above.
    """
    above, below = kinds[:end], kinds[end:]
    text_counts, number_counts = (above == TEXT).sum(axis=0), (above > TEXT).sum(axis=0)
    is_conflict = ((below == TEXT) & (text_counts == 0) & (number_counts > 0)) | (
        (below > TEXT) & (number_counts == 0) & (text_counts > 0)
    )
    is_hole = (below == EMPTY) & ((above == EMPTY).mean(axis=0) < 0.35)
    is_fraction = (below == OTHER_NUMBER) & (above.max(axis=0) == INTEGER)
    distinct_counts = 1 + np.count_nonzero(np.diff(np.sort(codes[:end], axis=0), axis=0), axis=0)
    is_repeat = (below == TEXT) & (codes[end:, None] == codes[:end]).any(axis=1)
    is_new = (below == TEXT) & (2 * distinct_counts <= end + 1) & ~is_repeat
    return is_conflict.sum(axis=1), (is_conflict | is_hole | is_fraction | is_new).sum(axis=1), is_repeat.sum(axis=1)


def _classify_cell(text: str) -> int:
    if not text or NUMERIC_MISSING_MARKER.fullmatch(text):
        return MISSING if text else EMPTY
    if (number := parse_unitless_number(text)) is not None and number.is_integer():
        return INTEGER
    return OTHER_NUMBER if number is not None or is_number_or_date(text) else TEXT

"""Detect identifier columns, a likelier target, and whether the task is classification or regression."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dtlearn.files.inference.class_definitions import find_cut_exclusions
from dtlearn.files.inference.numbers import parse_amount
from dtlearn.files.tables.raw_table import pluralize_count, quote_text
from dtlearn.model.arrays import Floats
from dtlearn.model.attribute import Attribute, Column
from dtlearn.model.dataset import TASKS, Dataset
from dtlearn.model.errors import UserError, make_unknown_name_error

MAX_CLASS_COUNT, MAX_CLASS_CODE = 10, 1e6
MIN_ROW_COUNT = 6  # in a smaller table, values may all differ by chance
# A nominal column is too sparse if it exceeds these row and value counts, and most rows have a rare value.
SPARSE_MIN_ROWS, SPARSE_MIN_VALUES, RARE_MAX_ROWS = 50, 20, 3
ID_HEADER = re.compile(
    r"(?i:(.*[ _.-])?(id|uuid|guid)|id[ _.-].*|(customer|user|student|patient|passenger|order|row|item)id"
    r"|((row|case|serial|record|sample|example|instance|roll|sl|sr|s)[ _.]{0,2})?(no|nr|#)\.?"
    r"|(row|case|serial|record|sample|roll)[ _.]?(num|number|names?)"
    r"|index|idx|row|rid|tid|instance|example|unnamed: 0|编号|序号|番号|№)|.*[a-z](Id|ID)"
)
NAME_HEADER = re.compile(r"(?i:(.*[ _.-])?name)")
TARGET_HEADER = re.compile(r"(?i:(.*[ _.-])?(class|label|target|outcome|diagnosis|decision|result|survived))")
SERIES_INDEX = re.compile(r"\d+|(?<![^\W\d_])[A-Za-z](?![^\W\d_])")  # a number or a single letter within a name
COMMENT_HEADER = re.compile(r"(?i:remarks?|comments?|notes)")


def is_comment_column(column: Column) -> bool:
    """Return whether `column` is free text. A "Remarks" column may also hold Pass and Fail."""
    row_count, value_count = len(column.encoded), len(column.attribute.labels)
    if column.attribute.is_numeric or row_count < MIN_ROW_COUNT or not COMMENT_HEADER.fullmatch(column.name):
        return False
    known_count = np.count_nonzero(~np.isnan(column.encoded))
    return bool(value_count == 1 or value_count >= 0.9 * known_count or 2 * known_count < row_count)


def has_id_name(name: str) -> bool:
    return bool(ID_HEADER.fullmatch(name))


def has_label_name(name: str) -> bool:
    return has_id_name(name) or bool(NAME_HEADER.fullmatch(name))


def get_counter_reason(column: Column, others: Sequence[Column]) -> str | None:
    """Return the reason to treat a leading `column` as a row counter or a timestamp, or None.

    A column that is named like one of the `others`, as x1 is like x2, is neither. Nor is it a counter if another
    rises in equal steps too, as in a constructed example.
    """
    values, pattern = column.encoded[~np.isnan(column.encoded)], SERIES_INDEX.sub("#", column.name)
    if not column.attribute.is_numeric or len(values) < max(MIN_ROW_COUNT, 0.8 * len(column.encoded)):
        return None
    if "#" in pattern and any(SERIES_INDEX.sub("#", other.name) == pattern for other in others):
        return None
    steps = np.diff(values)
    if column.attribute.is_date:
        is_monotonic = max(np.mean(steps >= 0), np.mean(steps <= 0)) >= 0.9 and np.mean(steps != 0) > 0.5
        return "it is a timestamp in the order of the rows" if is_monotonic and np.mean(values % 1 > 0) > 0.5 else None
    if values.min() not in (0, 1, 101, 1001, 10001) or not _are_integers(values):
        return None
    is_counter = bool((steps > 0).all() and np.mean(steps == 1) > 0.9)  # a long table may have lost some rows
    if not is_counter and len(values) >= 10 and np.ptp(values) == len(values) - 1:  # sorted by another column
        is_counter = len(np.unique(values)) == len(values)
    return "it only numbers the rows" if is_counter and not any(map(_is_progression, others)) else None


def _is_progression(column: Column) -> bool:
    if not column.attribute.is_numeric or column.attribute.is_date:
        return False
    steps = np.diff(column.encoded[:1000])
    return bool(steps[0] and np.allclose(steps, steps[0]))


def find_likelier_target(target: Column, attributes: Sequence[Column]) -> str | None:
    """Return the attribute that is named like a target, or is a first column of classes before quantities only."""
    if TARGET_HEADER.fullmatch(target.name) or not attributes:
        return None
    if named := next((column for column in attributes if TARGET_HEADER.fullmatch(column.name)), None):
        return named.name
    first, *others = attributes
    if len(others) < 2 or not all(column.attribute.is_numeric for column in (target, *others)):
        return None
    label_count = len(first.attribute.labels)
    has_classes = 1 < label_count <= min(30, len(first.encoded) / 2) if label_count else _has_class_codes(first)
    rivals = (target, *others) if first.attribute.is_numeric else (target,)
    return first.name if has_classes and not any(map(_has_class_codes, rivals)) else None


def get_identifier_reason(column: Column, is_unnamed_first: bool, has_header: bool) -> str | None:
    """Return the reason to treat `column` as a row identifier, or None."""
    attribute, known = column.attribute, column.encoded[~np.isnan(column.encoded)]
    if attribute.is_date or len(known) < 2 or (attribute.is_numeric and not _are_integers(known)):
        return None
    if attribute.is_numeric and not (is_unnamed_first or has_id_name(column.name)):
        return None
    unique_fraction = len(np.unique(known)) / len(known)
    if is_unnamed_first and has_header and unique_fraction == 1:
        return "it is an index without a name"
    if unique_fraction >= 0.9 and has_label_name(column.name):
        return "its name and its values are an identifier's"
    if len(known) < max(MIN_ROW_COUNT, len(column.encoded) / 2):
        return None
    if attribute.is_numeric:
        is_sequence = known[0] in (0, 1) and (np.diff(known) == 1).all()
        return "it only numbers the rows" if is_unnamed_first and is_sequence else None
    sample = attribute.labels[:: 1 + len(attribute.labels) // 100]
    if unique_fraction >= 0.95 and 2 * sum(parse_amount(label) is not None for label in sample) <= len(sample):
        return f"its text differs in {'every' if unique_fraction == 1 else 'nearly every'} row"
    return None


def explain_sparsity(column: Column, weights: Floats | None) -> str | None:
    """Return the evidence that a nominal column has too few rows per value to generalise, or None."""
    if len(column.encoded) <= SPARSE_MIN_ROWS or len(column.attribute.labels) <= SPARSE_MIN_VALUES:
        return None
    is_known = ~np.isnan(column.encoded)
    repeats = None if weights is None else np.maximum(weights[is_known], 1)
    counts = np.bincount(column.encoded[is_known].astype(np.intp), repeats)
    value_count = np.count_nonzero(counts)
    if value_count <= SPARSE_MIN_VALUES or 2 * counts[counts <= RARE_MAX_ROWS].sum() <= counts.sum():
        return None
    return f"it has {value_count:,} values in {is_known.sum():,} rows, too few rows per value to generalise"


def change_target(data: Dataset, name: str, task: str | None = None) -> Dataset:
    """Return `data` with the target `name`. If `task` is None, infer it as on loading."""
    old = data.get_column(data.target_name)
    stale = (_format_classification_note(old.name), *get_missing_target_notes(old))
    if _format_classification_note(old.name) in data.notes:  # its numbers were classes only because it was the target
        data = _replace_column(data, _to_numeric(old))
    notes = tuple(note for note in data.notes if note not in stale and "give --target" not in note)
    data = assign_target(replace(data, notes=notes), name, task)
    return replace(data, unused=data.unused | {*find_cut_exclusions(data)})


def assign_target(data: Dataset, name: str, task: str | None, raw_cells: list[str] | None = None) -> Dataset:
    """Set the target and task. `raw_cells`, the target's text by row, supplies the class labels."""
    column, notes = data.get_column(name), []
    if task is not None and task not in TASKS:
        raise make_unknown_name_error("task", task, TASKS)
    if task == "regression":
        column = _to_numeric(column)
    elif column.attribute.is_numeric and (task == "classification" or _has_class_codes(column)):
        notes += [] if column.attribute.is_date else [_format_classification_note(name)]
        column = _to_nominal_with_raw_labels(column, raw_cells) if raw_cells else column.to_nominal()
    notes += get_missing_target_notes(column)
    data = _replace_column(data, column)
    return replace(data, target_name=name, unused=data.unused - {name}, notes=(*data.notes, *notes))


def _has_class_codes(column: Column) -> bool:
    known = column.encoded[~np.isnan(column.encoded)]
    if column.attribute.is_date or not len(known) or not _are_integers(known) or abs(known).max() >= MAX_CLASS_CODE:
        return False
    value_count = len(np.unique(known))
    return value_count <= 2 or value_count <= min(MAX_CLASS_COUNT, 0.75 * len(known))


def _are_integers(numbers: Floats) -> bool:
    return bool((numbers == numbers.round()).all())


def _to_nominal_with_raw_labels(column: Column, raw_cells: list[str]) -> Column:
    coded = column.to_nominal()
    codes, first_rows = np.unique(coded.encoded, return_index=True)
    labels = tuple(raw_cells[row].strip() for row in first_rows[~np.isnan(codes)])
    return Column(Attribute(column.name, labels), coded.encoded)


def _to_numeric(column: Column) -> Column:
    if column.attribute.is_numeric:
        return column
    numbers = []
    for label in column.attribute.labels:
        if not (parsed := parse_amount(label)) or parsed.unit.suffix[-1:].isalpha():
            raise UserError(
                f"Regression needs a numeric target, but {quote_text(column.name)} holds {quote_text(label)}. "
                "Use classification, or another --target."
            )
        numbers.append(parsed.get_value("."))
    cells = np.array([*numbers, np.nan])[np.nan_to_num(column.encoded, nan=-1).astype(np.intp)]
    return Column(Attribute(column.name), cells)


def _replace_column(data: Dataset, new: Column) -> Dataset:
    return replace(data, columns=tuple(new if old.name == new.name else old for old in data.columns))


def _format_classification_note(name: str) -> str:
    return f"The numbers in {quote_text(name)} are read as classes. To predict a quantity, give --task regression."


def get_missing_target_notes(column: Column) -> list[str]:
    row_count = int(np.isnan(column.encoded).sum())
    return [f"{pluralize_count(row_count, 'row')} with no {quote_text(column.name)} left out."] * (row_count > 0)

"""Edit a table. Each function returns a new data set, so undoing is keeping the old one."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from dtlearn.files.inference.column_roles import get_missing_target_notes
from dtlearn.files.inference.dates import detect_date_order, parse_date
from dtlearn.files.inference.normalization import match_spellings, normalize_cell
from dtlearn.files.inference.numbers import parse_amount
from dtlearn.files.tables.schema import COLUMN_TYPES, get_validation_mask
from dtlearn.files.types_file import find_validation_column, find_weight_column
from dtlearn.model.attribute import Attribute, Column
from dtlearn.model.cell_format import DAY_FIRST
from dtlearn.model.dataset import Dataset
from dtlearn.model.errors import UserError, make_unknown_name_error


def create_empty_table(
    columns: Sequence[tuple[str, str]],
    target: str | None = None,
    name: str = "untitled",
    values: Mapping[str, Iterable[str]] | None = None,
) -> Dataset:
    """Create a table from (name, type) pairs. `target` defaults to the last column."""
    names = [normalize_cell(column_name) for column_name, _ in columns]
    if len(names) < 2 or len({*names} - {""}) < len(names):
        raise UserError("A table needs two or more columns, each with a name of its own.")
    new_columns = []
    for column_name, (raw_name, kind) in zip(names, columns, strict=True):
        if kind not in COLUMN_TYPES:
            raise make_unknown_name_error("type", kind, COLUMN_TYPES)
        known = tuple(dict.fromkeys(filter(None, map(normalize_cell, (values or {}).get(raw_name, ())))))
        new_columns.append(
            Column(Attribute(column_name, known if kind == "nominal" else None, kind == "date"), np.empty(0))
        )
    return Dataset(name, tuple(new_columns), names[-1]).with_target(target or names[-1])


def set_cell(data: Dataset, row: int, name: str, text: str) -> Dataset:
    """Set a cell from `text`. A new nominal value is appended; "?" or "" means missing."""
    column = data.get_column(name)
    attribute, cell = _parse_cell(column.attribute, text)
    cells = column.encoded.copy()
    cells[row] = cell
    if attribute.values and column.encoded[row] == (last := len(attribute.values) - 1) and last not in cells:
        attribute = replace(attribute, values=attribute.values[:-1])  # drop the now unused value
    edited = [Column(attribute, cells) if other is column else other for other in data.columns]
    return _replace_columns(data, data, edited)


def add_row(data: Dataset, texts: Mapping[str, str] | None = None) -> Dataset:
    """Append a row from `texts` by column name. Other cells are missing, except label and weight."""
    given = {data.get_column(name).name: text for name, text in (texts or {}).items()}
    if name := find_weight_column(data):
        given.setdefault(name, "1")
    if data.row_names in data.unused:
        given.setdefault(data.row_names, _generate_row_label(data))
    columns = []
    for column in data.columns:
        attribute, cell = _parse_cell(column.attribute, given.get(column.name, ""))
        columns.append(Column(attribute, np.append(column.encoded, cell)))
    weights = None if data.weights is None else np.append(data.weights, 1.0)
    validation = None if data.validation is None else np.append(data.validation, False)
    return _replace_columns(data, replace(data, weights=weights, validation=validation), columns)


def delete_rows(data: Dataset, rows: Iterable[int]) -> Dataset:
    kept = np.delete(np.arange(len(data)), np.fromiter(rows, np.intp))
    weights = None if data.weights is None else data.weights[kept]
    validation = None if data.validation is None else data.validation[kept]
    columns = [Column(column.attribute, column.encoded[kept]) for column in data.columns]
    return _replace_columns(data, replace(data, weights=weights, validation=validation), columns)


def _parse_cell(attribute: Attribute, text: str) -> tuple[Attribute, float]:
    """Return `attribute`, extended if `text` is a new value, and the encoded cell."""
    if text in attribute.codes:
        return attribute, attribute.codes[text]
    if (text := normalize_cell(text)) in ("", "?"):
        return attribute, math.nan
    if attribute.values is not None:
        text = match_spellings([text], attribute.labels).get(text, text)
        if text not in attribute.codes:
            attribute = replace(attribute, values=(*attribute.labels, text))
        return attribute, attribute.codes[text]
    if attribute.is_date:
        order, ambiguous = detect_date_order([text])
        cell = None if ambiguous else parse_date(text, order or DAY_FIRST)
    else:  # 2,5 is accepted, but 2,500 is ambiguous without a known decimal mark
        amount = parse_amount(text)
        is_plain = amount and not amount.unit and not amount.is_ambiguous
        cell = amount.get_value(".") if amount and is_plain else None
    return attribute, attribute.parse_value(text) if cell is None else cell


def _generate_row_label(data: Dataset) -> str:
    """Return the next row label in sequence, such as D15 after D14."""
    labels = [data.get_row_name(row) for row in range(max(0, len(data) - 1000), len(data))]
    numbered = [match for label in labels if (match := re.fullmatch(r"(\D*)(\d{1,15})", label))]
    if not numbered:
        return ""
    highest = max(numbered, key=lambda match: int(match[2]))
    return highest[1] + str(int(highest[2]) + 1).zfill(len(highest[2]))


def _replace_columns(old: Dataset, new: Dataset, columns: Sequence[Column]) -> Dataset:
    """Return `new` with `columns`, and with its weights, validation mask and notes recomputed."""
    new = replace(new, columns=tuple(columns))
    if name := find_weight_column(old):
        if not (new.get_column(name).encoded >= 0).all():
            raise UserError(f"{name} holds the rows' weights, so it needs a number, 0 or more.")
        new = replace(new, weights=new.get_column(name).encoded)
    if name := find_validation_column(old):
        new = replace(new, validation=get_validation_mask(new.get_column(name)))
    stale = get_missing_target_notes(old.get_column(old.target_name))
    notes = [note for note in old.notes if note not in stale]
    return replace(new, notes=(*notes, *get_missing_target_notes(new.get_column(new.target_name))))

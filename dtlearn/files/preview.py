"""Parse the first rows of a file for the open dialog."""

from dataclasses import dataclass, replace

import numpy as np

from dtlearn.files.inference.dataset_inference import interpret_table
from dtlearn.files.readers.read_options import DEFAULT_READ_OPTIONS, ReadOptions
from dtlearn.files.sources import Source, read_first_lines, read_sheet_names, read_table
from dtlearn.files.tables.raw_table import RawTable
from dtlearn.files.tables.row_cleanup import ReadRequest
from dtlearn.files.tables.schema import ColumnType, get_column_type
from dtlearn.files.types_file import find_weight_column
from dtlearn.model.attribute import Column
from dtlearn.model.errors import UserError
from dtlearn.model.progress import ignore_progress

MAX_READ_ROWS, MAX_DISPLAYED_ROWS = 3000, 100


@dataclass(frozen=True)
class ColumnPreview:
    name: str
    type: ColumnType | None = None  # None after an error
    used: bool = True  # the target is used
    exclusion_reason: str = ""  # empty if used
    missing_count: int = 0
    values: tuple[str, ...] = ()
    median: str = ""  # empty unless numeric


@dataclass(frozen=True)
class Preview:
    """After an error, this holds whatever was read before it, so that the user can see what to change."""

    columns: tuple[ColumnPreview, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()  # the first ones, as written
    row_count: int = 0  # how many were read
    is_complete: bool = True  # otherwise the file has more, which may yet change a type
    detected_options: ReadOptions = DEFAULT_READ_OPTIONS  # the options given, and for the rest what was detected
    sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    error: str | None = None
    classes: tuple[tuple[str, str], ...] = ()  # (original value, name) for each class of the target
    lines: tuple[str, ...] = ()  # of a text that could not be divided into columns


def build_raw_preview(table: RawTable, read_options: ReadOptions) -> Preview:
    return Preview(
        tuple(map(ColumnPreview, table.names)),
        tuple(table.get_rows(0, MAX_DISPLAYED_ROWS)),
        len(table),
        len(table) < MAX_READ_ROWS and not table.is_truncated,
        replace(read_options, **table.detected),
        table.sheets,
        table.notes,
    )


def build_preview(source: Source, read_options: ReadOptions = DEFAULT_READ_OPTIONS) -> Preview:
    try:
        table = read_table(source, ReadRequest(read_options, max_rows=MAX_READ_ROWS))
    except UserError as error:
        return Preview(
            detected_options=read_options,
            sheets=read_sheet_names(source),
            error=str(error),
            lines=read_first_lines(source, read_options)[:MAX_READ_ROWS],
        )
    raw = build_raw_preview(table, read_options)
    try:
        result = interpret_table(replace(table, is_truncated=not raw.is_complete), read_options, ignore_progress)
    except UserError as error:
        return replace(raw, error=str(error))
    data = result.data
    columns = tuple(
        ColumnPreview(
            column.name,
            get_column_type(column.attribute),
            column.name not in data.unused,
            result.exclusion_reasons.get(column.name, ""),
            int(np.isnan(column.encoded).sum()),
            column.attribute.labels,
            _format_median(column),
        )
        for column in data.columns
    )
    detected = replace(raw.detected_options, target=data.target_name, task=data.task, **result.parsed.detected)
    detected = replace(detected, weight_column=find_weight_column(data))
    cells = dict(zip(table.names, zip(*raw.rows, strict=True), strict=False))
    if read_options.cut or read_options.class_name:
        cells[data.target_name] = tuple(map(data.target.format_value, data.y[: len(raw.rows)]))
    rows = tuple(zip(*(cells.get(column.name, ()) for column in columns), strict=True))
    classes = tuple(zip(data.target.original_labels, data.target.labels, strict=True))
    return replace(raw, columns=columns, rows=rows, detected_options=detected, notes=data.notes, classes=classes)


def _format_median(column: Column) -> str:
    known = column.encoded[~np.isnan(column.encoded)]
    if not (column.attribute.is_numeric and len(known)):
        return ""
    return column.attribute.format_value(float(np.quantile(known, 0.5, method="lower")))

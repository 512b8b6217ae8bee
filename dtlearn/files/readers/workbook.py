"""One sheet of an xlsx, xls or ods workbook, as text. Formulas are not run: their saved results are read."""

import io
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial
from typing import Any

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from dtlearn.files import limits
from dtlearn.files.readers.orange import build_table_with_roles
from dtlearn.files.readers.workbook_size import validate_workbook_size
from dtlearn.files.readers.workbook_styles import find_percent_cells
from dtlearn.files.tables.raw_table import RawTable, Row, quote_list, quote_text
from dtlearn.files.tables.row_cleanup import ReadRequest
from dtlearn.model.clock import format_clock
from dtlearn.model.errors import UserError, make_unknown_name_error

CellPosition = tuple[int, int]  # a row and a column


def read_workbook(name: str, content: bytes, request: ReadRequest) -> RawTable:
    sheet, sheets = open_sheet(name, content, request.read_options.sheet)
    limits.validate_shape(sheet.height, sheet.width, name)
    if sheet.end is None:
        raise UserError(f"The sheet {quote_text(sheet.name)} of {name} is empty. Its sheets are {quote_list(sheets)}.")
    merged = [] if _is_ods(content) else sheet.merged_cell_ranges
    rows = _read_rows(sheet, merged, find_percent_cells(content, sheet.name))
    table = build_table_with_roles(name, rows, sheet.end[0] + 1, request)
    if len(sheets) > 1 and request.read_options.sheet is None:
        note = f"The sheet {quote_text(sheet.name)} is read. For another of {quote_list(sheets)}, give --sheet."
        table = replace(table, notes=(note, *table.notes))
    return replace(table, sheets=sheets, detected=table.detected | {"sheet": sheet.name, "decimal": "."})


def open_sheet(name: str, content: bytes, requested: str | None) -> tuple[CalamineSheet, tuple[str, ...]]:
    try:
        validate_workbook_size(name, content)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        load_sheet = partial(workbook.get_sheet_by_name, load_merged_cells=not _is_ods(content))
        metadata = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        sheets = tuple(sheet.name for sheet in metadata)
        if requested is not None:
            by_name = {str(n): sheet for n, sheet in enumerate(sheets, start=1)} | {s: s for s in sheets}
            if requested not in by_name:
                raise make_unknown_name_error("sheet", requested, sheets)
            return load_sheet(by_name[requested]), sheets
        visible = (load_sheet(s.name) for s in metadata if s.visible == SheetVisibleEnum.Visible)
        first_table = next((sheet for sheet in visible if sheet.height > 1 and sheet.width > 1), None)
        return first_table or load_sheet(sheets[0]), sheets
    except UserError, KeyboardInterrupt, SystemExit:
        raise
    except BaseException as error:  # a panic in calamine's Rust is no Exception
        raise UserError(
            f"{name} cannot be read as a workbook ({error}). Save it again as xlsx or CSV, without a password."
        ) from None


def _is_ods(content: bytes) -> bool:
    """Return whether `content` is ODS, for which calamine does not report merged cells."""
    return content.startswith(b"PK") and "content.xml" in zipfile.ZipFile(io.BytesIO(content)).namelist()


def _read_rows(
    sheet: CalamineSheet, merged: list[tuple[CellPosition, CellPosition]], percent_cells: dict[int, list[int]]
) -> Iterator[Row]:
    """Yield the rows. Vertically merged cells all get the value of the top cell."""
    left = (sheet.start or (0, 0))[1]
    by_top: dict[int, list[tuple[int, int]]] = {}
    for (top, column), (bottom, right) in merged:
        if column == right and 0 <= column - left < sheet.width:
            by_top.setdefault(top, []).append((column - left, bottom))
    active_merges: list[tuple[int, int, str]] = []
    for index, values in enumerate(sheet.iter_rows()):
        cells = [_format_cell(value) for value in values]
        for column in (column - left for column in percent_cells.get(index, ())):
            if 0 <= column < len(values) and type(values[column]) in (int, float):
                cells[column] = f"{Decimal(cells[column]).scaleb(2):f}%"
        active_merges = [entry for entry in active_merges if entry[1] >= index]
        for column, _, text in active_merges:
            cells[column] = text
        active_merges += [(column, bottom, cells[column]) for column, bottom in by_top.get(index, ())]
        yield index + 1, cells


def _format_cell(value: Any) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, timedelta):
        text = format_clock(value.total_seconds(), "24-hour")
        return text + ":00" * (text.count(":") == 1)  # 26:30 could be minutes and seconds
    if isinstance(value, bool):
        return str(value).upper()
    return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime) else str(value)

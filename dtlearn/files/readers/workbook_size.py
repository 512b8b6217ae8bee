"""Reject a workbook whose decompressed size exceeds the limits.

calamine allocates a sheet's whole bounding box, and aborts the process if the allocation fails.
The bounding box is therefore checked first.
"""

import io
import re
import zipfile
from typing import IO
from xml.parsers import expat

from dtlearn.files import limits
from dtlearn.model.errors import UserError

CHUNK_BYTES = 1 << 22
# Self-closing cells (<c r="B2" s="1"/>) have a style but no value, and are not allocated.
FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s(?:[^<>]*?\s)??r=["']([A-Za-z]{1,7})(\d{1,10})["'][^<>]*+(?<!/)>""")


def validate_workbook_size(name: str, content: bytes) -> None:
    if not content.startswith(b"PK"):
        return  # xls is not compressed, and its sheets end at 65,536 rows of 256 cells
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        limits.UNPACKED_BYTES.validate(unpacked, name)
        if unpacked > limits.SAFE_UNPACKED_SIZE:
            limits.COMPRESSION_RATIO.validate(unpacked // len(content), name)
        for member in archive.infolist():
            if member.filename == "xl/workbook.bin":
                raise UserError(f"{name} is a binary workbook (xlsb). Save it as xlsx or CSV.")
            with archive.open(member) as file:
                if member.filename == "content.xml":
                    _OdsSizeChecker(name).validate(file)
                elif member.filename.lower().endswith(".xml"):
                    _validate_xlsx_size(name, file)


def _validate_xlsx_size(name: str, file: IO[bytes]) -> None:
    row_count = column_count = nonempty_count = 0
    tail = b""
    while chunk := file.read(CHUNK_BYTES):
        if cells := FILLED_CELL.findall(tail + chunk):
            row_count = max(row_count, *map(int, {digits for _, digits in cells}))
            column_count = max(column_count, *map(parse_column_letters, {letters for letters, _ in cells}))
            nonempty_count += len(cells)
            limits.validate_shape(row_count, column_count, name)
        tail = chunk[-500:]  # a cell may straddle two chunks
    if row_count * column_count > limits.SAFE_UNPACKED_SIZE and row_count * column_count > 100 * nonempty_count:
        raise UserError(
            f"{name} is too large: a few cells stretch a sheet to {row_count:,} rows and {column_count:,} columns. "
            "Delete the cells that lie far from the table."
        )


def parse_column_letters(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters.upper())))


class _OdsSizeChecker:
    """Checks the dimensions of ODS sheets, whose rows and cells can have repeat counts."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.row = self.column = self.max_width = 0
        self.cell_count = self.previous_cell_count = 0  # every sheet is loaded at once

    def validate(self, file: IO[bytes]) -> None:
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._handle_element
        parser.ParseFile(file)

    def _handle_element(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self.row, self.max_width, self.previous_cell_count = 0, 0, self.cell_count
        elif tag == "table:table-row":
            self.row += int(attributes.get("table:number-rows-repeated", 1))
            self.column = 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self.column += int(attributes.get("table:number-columns-repeated", 1))
            if any(key.startswith("office:") or key == "table:formula" for key in attributes):
                self.max_width = max(self.max_width, self.column)
                self.cell_count = self.previous_cell_count + self.row * self.max_width
                limits.validate_shape(self.row, self.max_width, self.name)
                limits.ODS_CELLS.validate(self.cell_count, self.name)

"""Find the cells that an xlsx sheet shows as percentages. calamine does not report number formats."""

import io
import re
import zipfile
from contextlib import suppress
from xml.etree import ElementTree

from dtlearn.files.readers.workbook_size import parse_column_letters

BUILTIN_PERCENT_FORMATS = ("9", "10")
LITERAL_TEXT = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')  # a percent sign in these does not scale the number


def find_percent_cells(content: bytes, sheet_name: str) -> dict[int, list[int]]:
    """Return the column indices of the percentages by row index. The result is empty for xls and ods."""
    cells: dict[int, list[int]] = {}
    with (
        suppress(zipfile.BadZipFile, KeyError, ElementTree.ParseError),
        zipfile.ZipFile(io.BytesIO(content)) as archive,
    ):
        if styles := "|".join(_find_percent_styles(archive)):
            pattern = rf'<(?:\w+:)?c(?=[^<>]*\ss="(?:{styles})")[^<>]*\sr="([A-Z]+)(\d+)"'.encode()
            for match in re.finditer(pattern, archive.read(_find_sheet_path(archive, sheet_name))):
                cells.setdefault(int(match[2]) - 1, []).append(parse_column_letters(match[1]) - 1)
    return cells


def _find_percent_styles(archive: zipfile.ZipFile) -> list[str]:
    root = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = {node.get("numFmtId"): node.get("formatCode", "") for node in root.iterfind("{*}numFmts/{*}numFmt")}
    codes = dict.fromkeys(BUILTIN_PERCENT_FORMATS, "0%") | codes
    styles = enumerate(root.iterfind("{*}cellXfs/{*}xf"))
    return [str(index) for index, xf in styles if "%" in LITERAL_TEXT.sub("", codes.get(xf.get("numFmtId"), ""))]


def _find_sheet_path(archive: zipfile.ZipFile, sheet_name: str) -> str:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet")
    ids = {sheet.get("name"): value for sheet in sheets for key, value in sheet.items() if key.endswith("}id")}
    relationships = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {node.get("Id"): node.get("Target", "") for node in relationships}[ids[sheet_name]]
    return target.removeprefix("/") if target.startswith("/") else f"xl/{target}"

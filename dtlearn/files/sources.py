"""Read a raw table from a built-in name, a path, pasted text or a Dataset."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from dtlearn.files import limits
from dtlearn.files.builtin import load_catalogue
from dtlearn.files.disk import FilePath, read_bytes
from dtlearn.files.file_kinds import detect_file_kind
from dtlearn.files.inference.normalization import fold_text
from dtlearn.files.readers.arff import is_arff, read_arff
from dtlearn.files.readers.c45 import find_names_files, read_c45
from dtlearn.files.readers.delimited import detect_dialect, split_rows, unescape_separator
from dtlearn.files.readers.encoding import decode_text, split_lines
from dtlearn.files.readers.orange import build_table_with_roles
from dtlearn.files.readers.read_options import ReadOptions
from dtlearn.files.tables.number_spelling import convert_to_raw_table
from dtlearn.files.tables.raw_table import RawTable, quote_text
from dtlearn.files.tables.row_cleanup import ReadRequest
from dtlearn.files.tables.schema import Schema
from dtlearn.files.types_file import get_types_path, read_types
from dtlearn.model.dataset import Dataset
from dtlearn.model.errors import UserError, make_unknown_name_error
from dtlearn.model.option_spec import describe_ignored

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
PREVIEW_BYTES = 2_000_000
NON_TABLE_PREFIX = re.compile(r"\s*(<(!doctype|html|\?xml|table)|\[\s*\{|%PDF|\{\\rtf)", re.IGNORECASE)


@dataclass(frozen=True)
class PastedText:
    """Text from the clipboard, to be read as a file would be."""

    text: str
    name: str = "pasted"


Source = FilePath | PastedText | Dataset


def read_table(source: Source, request: ReadRequest) -> RawTable:
    """Return the raw table, with the schema from its format, the catalogue or a types file."""
    types_file, notes = request.read_options.types_file, []
    schema, requested = Schema(), request.read_options
    if isinstance(source, str) and (entry := load_catalogue().get(source)):
        fixed = dict.fromkeys(("encoding", "separator", "header", "skip_lines"), "the data set is built in")
        notes += describe_ignored(requested, fixed)
        builtin_options = replace(request.read_options, encoding="utf-8", separator=",", header=True, skip_lines=0)
        source, schema, request = entry.path, entry.schema, replace(request, read_options=builtin_options)
    elif types_file is None and (sibling := _find_types_file(source)):
        types_file = str(sibling)
        notes.append(f"The types of the columns are as {sibling.name} declares them.")
    if types_file:
        schema |= read_types(types_file)
    request = replace(request, known_names=request.known_names or tuple(schema.columns))
    if isinstance(source, PastedText):
        table = _parse_text(source.name, source.text.replace("\0", ""), request)
    elif isinstance(source, Dataset):
        table = convert_to_raw_table(source, request)
    else:
        table = _read_file(Path(source), request)
    if not isinstance(source, Dataset):
        notes += describe_ignored(requested, _find_inactive_options(table))
    if absent := [name for name in schema.columns if name not in table.names]:
        notes.append(f"The types file declares a column {quote_text(absent[0])}, which {table.name} lacks.")
    detected = table.detected | ({"types_file": types_file} if types_file else {})
    return replace(table, schema=table.schema | schema, detected=detected, notes=(*table.notes, *notes))


def _find_inactive_options(table: RawTable) -> dict[str, str]:
    """Map each reading option that the format of `table` does not use to the reason."""
    if "sheet" in table.detected:
        return dict.fromkeys(("encoding", "separator", "row_separator"), f"{table.name} is a workbook")
    declared = ("separator", "header", "skip_lines", "keep_spellings") if table.is_exact else ()
    return {"sheet": f"{table.name} is not a workbook"} | dict.fromkeys(declared, f"{table.name} is ARFF")


def read_sheet_names(source: Source) -> tuple[str, ...]:
    """Return the sheet names, or () if `source` is not a readable workbook."""
    with suppress(UserError):
        if not isinstance(source, PastedText | Dataset) and read_bytes(source, max_bytes=4).startswith(
            WORKBOOK_SIGNATURES
        ):
            from dtlearn.files.readers.workbook import open_sheet

            return open_sheet(Path(source).name, read_bytes(source), None)[1]
    return ()


def read_first_lines(source: Source, read_options: ReadOptions) -> tuple[str, ...]:
    """Return the first lines, or () if `source` is not text."""
    with suppress(UserError):
        if isinstance(source, PastedText):
            return tuple(split_lines(source.text[:PREVIEW_BYTES]))
        if not isinstance(source, Dataset):
            content = read_bytes(source, PREVIEW_BYTES)
            if not content.startswith(WORKBOOK_SIGNATURES):
                return tuple(split_lines(decode_text(str(source), content, read_options.encoding)[0]))
    return ()


def _find_types_file(source: Source) -> Path | None:
    if isinstance(source, PastedText | Dataset) or not os.path.isfile(source):
        return None
    return get_types_path(source) if os.path.isfile(get_types_path(source)) else None


def _read_file(path: Path, request: ReadRequest) -> RawTable:
    if not os.path.exists(path):
        if path.suffix or len(path.parts) > 1:
            raise UserError(f'There is no file "{path}". Check the name and the folder.')
        raise make_unknown_name_error("file or data set", str(path), load_catalogue())
    if (kind := detect_file_kind(path)) != "data":
        raise UserError(f"{path.name} is JSON, as a saved {kind} is, and no table. Name a CSV, ARFF or workbook file.")
    content = read_bytes(path, PREVIEW_BYTES if request.max_rows else None)
    if content.startswith(WORKBOOK_SIGNATURES):
        from dtlearn.files.readers.workbook import read_workbook

        return read_workbook(path.name, read_bytes(path) if request.max_rows else content, request)
    is_truncated = request.max_rows is not None and len(content) == PREVIEW_BYTES
    if is_truncated and (end := content.rfind(b"\n") + 1):  # at a line's end, which in UTF-16 has two bytes
        content = content[: end + end % 2 * content.startswith(b"\xff\xfe")]
    limits.ROWS.validate(content.count(b"\n") - 1, path.name)
    text, encoding = decode_text(path.name, content, request.read_options.encoding)
    del content
    table = _parse_text(path.name, text, request, path)
    notes = table.notes
    if (names_files := find_names_files(path)) and not table.schema.columns:
        reason = f"{path.name} has its own header" if table.header else "it does not declare these rows as C4.5 does"
        notes = (f"{names_files[0].name} is not used: {reason}.", *notes)
    if request.read_options.encoding is None and not encoding.startswith("utf") and not text.isascii():
        word = re.search(r"\w{0,20}[^\x00-\x7f]\w*", text)
        example = quote_text(word[0] if word else "")
        notes = (f"The text is read as {encoding}. If {example} looks wrong, give --encoding.", *notes)
    return replace(table, detected=table.detected | {"encoding": encoding}, notes=notes, is_truncated=is_truncated)


def _parse_text(name: str, text: str, request: ReadRequest, path: Path | None = None) -> RawTable:
    read_options = request.read_options
    if NON_TABLE_PREFIX.match(text[:1000]):
        raise UserError(f"{name} is HTML, JSON or a document, and no table. Save the table as CSV or xlsx.")
    for ending in unescape_separator(read_options.row_separator or ""):
        text = re.sub(f"{re.escape(ending)}(?:\r?\n)?", "\n", text)
    lines = split_lines(text)
    if is_arff(lines) or name.lower().endswith(".arff"):
        return read_arff(name, lines, request.max_rows, request.progress)
    if path and (table := read_c45(path, lines, request)):
        return table
    skip_count = min(read_options.skip_lines or 0, len(lines))
    lines[:skip_count] = [""] * skip_count  # exclude them from dialect detection
    first = next(filter(str.strip, lines), "")
    is_one_column = not first or fold_text(first.strip('"')) in map(fold_text, request.known_names)
    dialect = detect_dialect(name, lines, read_options.separator or ("none" if is_one_column else None))
    is_indented = dialect.separator_name == "space" and first.startswith(" ")
    is_quoted = all(line.startswith('"') for line in lines[:100] if line)
    request = replace(request, has_marked_row_names=is_indented or is_quoted)
    table = build_table_with_roles(name, split_rows(name, lines, dialect), len(lines), request)
    return replace(table, detected=table.detected | {"separator": dialect.separator_name})

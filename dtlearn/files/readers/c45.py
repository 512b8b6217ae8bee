"""C4.5's format: rows in NAME.data and the schema in NAME.names, which may be free text instead."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from dtlearn.files.disk import read_bytes
from dtlearn.files.inference.normalization import fold_text
from dtlearn.files.inference.numbers import parse_unitless_number
from dtlearn.files.readers.encoding import decode_text, split_lines
from dtlearn.files.tables.raw_table import RawTable, Row
from dtlearn.files.tables.row_cleanup import ReadRequest, build_table, make_unique_name
from dtlearn.files.tables.schema import ColumnSpec, Schema
from dtlearn.model.errors import UserError

DATA_SUFFIXES, NAMES_SUFFIXES = (".data", ".test"), (".names", ".c45-names")
COMMENT, COMMA = re.compile(r"(?<!\\)\|.*"), re.compile(r"(?<!\\),")
TERMINATED_ROW = re.compile(r",[^,|]*[A-Za-z]\.\s*\|[^,|]*$")  # as in "41,F,negative.|3733"
ATTRIBUTE = re.compile(r"((?:[^:\\]|\\.)++):(.*)")
DECLARATION_END = re.compile(r"(?<=[^\\]\.)\s+(?=[^:,]+:)")  # between two declarations on one line
KEYWORDS = {
    "continuous": ColumnSpec("numeric"),
    "discrete": ColumnSpec("nominal"),
    "date": ColumnSpec("date"),
    "ignore": ColumnSpec(used=False),
    "label": ColumnSpec(used=False),
}


def find_names_files(path: Path) -> list[Path]:
    """Return the names files beside the data file `path`."""
    suffixes = NAMES_SUFFIXES if path.suffix.lower() in DATA_SUFFIXES else ()
    return list(filter(Path.is_file, map(path.with_suffix, suffixes)))


def read_c45(path: Path, lines: list[str], request: ReadRequest) -> RawTable | None:
    """Return the table if a sibling names file matches its rows, or they have C4.5's terminator."""
    if path.suffix.lower() not in DATA_SUFFIXES or request.read_options.header:
        return None
    skip_lines = request.read_options.skip_lines or 0
    read_options = replace(request.read_options, header=False, skip_lines=skip_lines, keep_cells=True)
    request = replace(request, read_options=read_options)
    sample = [cells for _, cells in islice(_parse_rows(lines[skip_lines : skip_lines + 1000]), 100)]
    for names_path in find_names_files(path):
        try:
            names_lines = split_lines(decode_text(names_path.name, read_bytes(names_path))[0])
        except UserError:
            continue  # the names file cannot be decoded
        schema = _parse_schema(
            [part for line in names_lines for part in DECLARATION_END.split(COMMENT.sub("", line).strip())]
        )
        if sample and _matches_schema(schema, sample):
            table = build_table(path.name, _parse_rows(lines), len(lines), request)
            if len(table.names) == len(names := tuple(schema.columns)):
                notes = (f"The columns are as {names_path.name} declares them.", *table.notes)
                detected = table.detected | {"separator": ","}
                return replace(table, names=names, header=names, schema=schema, detected=detected, notes=notes)
    if sample and all(map(TERMINATED_ROW.search, islice(filter(str.strip, lines), 100))):
        return build_table(path.name, _parse_rows(lines), len(lines), request)
    return None


def _parse_rows(lines: list[str]) -> Iterator[Row]:
    for line, text in enumerate(lines, start=1):
        if text := (COMMENT.sub("", text) if "|" in text else text).strip():
            yield line, _split_items(text)


def _split_items(text: str) -> list[str]:
    text = text.strip().removesuffix(".")
    if "\\" not in text:
        return text.split(",")
    return [re.sub(r"\\(.)", r"\1", item) for item in COMMA.split(text)]


def _parse_values(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, _split_items(text)))))


def _parse_schema(lines: list[str]) -> Schema:
    entries: list[str] = []
    for line in filter(None, lines):
        if entries and entries[-1].endswith((",", ":")):  # continuation line
            entries[-1] += line
        else:
            entries.append(line)
    if not any(map(ATTRIBUTE.match, entries)):  # just a name on each line
        return Schema(dict.fromkeys(entries, ColumnSpec()))
    # The class list precedes the last contiguous block of attributes; free text may surround them.
    while not ATTRIBUTE.match(entries[-1]):
        entries.pop()
    declarations = []
    while entries and (match := ATTRIBUTE.match(entries[-1])):
        declarations.append((match[1].replace("\\", "").strip(), _parse_declaration(match[2])))
        entries.pop()
    columns, classes = dict(reversed(declarations)), _parse_values(entries[-1]) if entries else ()
    if len(classes) == 1 and classes[0] in columns:  # C5.0 names the target in place of its classes
        return Schema(columns, target=classes[0])
    if classes:
        columns[make_unique_name("class", columns)] = _parse_declaration(entries[-1])
    return Schema(columns)


def _parse_declaration(text: str) -> ColumnSpec:
    values = _parse_values(text.replace("[ordered]", ""))
    word = values[0].split()[0].lower() if len(values) == 1 else ""
    return KEYWORDS.get(word, ColumnSpec("nominal", values))


def _matches_schema(schema: Schema, sample: list[list[str]]) -> bool:
    """Return whether most rows of `sample` match `schema`. The others are reported later."""

    def is_valid_cell(spec: ColumnSpec, cell: str) -> bool:
        if cell.strip() in ("?", "", "N/A"):
            return True
        if spec.values:
            return fold_text(cell) in map(fold_text, spec.values)
        return spec.type != "numeric" or parse_unitless_number(cell.strip()) is not None

    specs = schema.columns.values()
    first_row = list(zip(schema.columns, specs, sample[0], strict=False))
    name_count = sum(fold_text(cell) == fold_text(name) for name, _, cell in first_row)
    validity = [is_valid_cell(spec, cell) for _, spec, cell in first_row if spec.values or spec.type == "numeric"]
    if name_count == len(specs) or (not all(validity) and (name_count or not any(validity))):
        return False  # the file has a header of its own
    match_count = sum(
        len(cells) == len(specs) and all(map(is_valid_cell, specs, cells, strict=False)) for cells in sample
    )
    return len(specs) > 1 and 2 * match_count > len(sample)

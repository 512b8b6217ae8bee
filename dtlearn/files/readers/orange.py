"""Orange's headers: three rows of names, types and roles, or one row of names such as cD#species."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, islice, zip_longest

from dtlearn.files.tables.raw_table import RawTable, Row
from dtlearn.files.tables.row_cleanup import ReadRequest, build_table, make_column_names
from dtlearn.files.tables.schema import ColumnSpec, ColumnType, Schema

TYPES: dict[str, ColumnType] = {"continuous": "numeric", "discrete": "nominal", "string": "nominal", "time": "date"}
TYPES |= {word[0]: kind for word, kind in TYPES.items()} | {"text": "nominal"}
ROLES = frozenset(["class", "meta", "ignore", "weight", "c", "m", "i", "w"])
PREFIX = re.compile(r"([cmiw][CDST]?|[CDST][cmiw]?)#(\S.*)")  # "C# skill" is a plain name
MAX_HEADER_LINES = 12
MISSING_MARKERS = ("~", ".")  # besides those of any table


def build_table_with_roles(name: str, all_rows: Iterable[Row], line_count: int, request: ReadRequest) -> RawTable:
    """Call `build_table`, converting an Orange header to the table's schema."""
    rows = iter(all_rows)
    first_rows = list(islice(rows, MAX_HEADER_LINES))
    descriptors, start, end = _find_header(name, [cells for _, cells in first_rows])
    if not descriptors or request.read_options.header is False or (request.read_options.skip_lines or 0) > start:
        table = build_table(name, chain(first_rows, rows), line_count, request)
        return _clear_missing_markers(table, request) if name.lower().endswith(".tab") else table
    header = [title for title, _, _ in descriptors]
    read_options = replace(request.read_options, header=True, skip_lines=0, keep_cells=True)
    padded_rows = (
        (line, cells + [""] * (len(header) - len(cells)) if cells else cells)
        for line, cells in chain(first_rows[end:], rows)
    )
    table = build_table(
        name,
        chain([(first_rows[start][0], header)], padded_rows),
        line_count,
        replace(request, read_options=read_options),
    )
    if any(any(cells) for _, cells in first_rows[:start]) and not request.read_options.skip_lines:
        note = f"The table begins on line {first_rows[start][0]}; what is above it is left out."
        table = replace(table, notes=(note, *table.notes))
    schema = Schema()
    for title, (_, kind, roles) in zip(make_column_names(header, "", []), descriptors, strict=True):
        letters = {word[0] for word in _split_words(roles) if word in ROLES}
        is_unused = bool(letters & {"m", "i"}) or kind in ("s", "string", "text")
        is_unused |= "c" in letters and schema.target is not None  # a second class variable is no attribute
        values = _split_words(kind)
        spec = ColumnSpec("nominal", tuple(dict.fromkeys(values))) if len(values) > 1 else ColumnSpec(TYPES.get(kind))
        schema.columns[title] = replace(spec, used=False if is_unused else None)
        if "c" in letters and not schema.target:
            schema = replace(schema, target=title)
        if "w" in letters:
            schema = replace(schema, weight_column=title)
    return _clear_missing_markers(replace(table, schema=schema), request)


def _find_header(name: str, rows: list[list[str]]) -> tuple[list[tuple[str, str, str]], int, int]:
    """Return each column's name, type and flags, and the start and end index of the header among `rows`."""
    nonempty = [index for index, cells in enumerate(rows) if any(map(str.strip, cells))]
    for position, start in enumerate(nonempty):
        for indices in (nonempty[position : position + 3], range(start, min(start + 3, len(rows)))):
            header_rows = [rows[index] for index in indices]
            # Below a title, only the class flag tells a header from data.
            is_plausible = position == 0 or "class" in " ".join(header_rows[-1]).split()
            if is_plausible and (descriptors := _parse_three_row_header(name, header_rows)):
                return descriptors, start, indices[-1] + 1
    return (_parse_prefixed_header(rows[nonempty[0]]), nonempty[0], nonempty[0] + 1) if nonempty else ([], 0, 0)


def _split_words(cell: str) -> list[str]:
    """Split `cell` at each space that no backslash escapes."""
    return [word.replace("\\ ", " ") for word in re.split(r"(?<!\\) +", cell) if word]


def _clear_missing_markers(table: RawTable, request: ReadRequest) -> RawTable:
    if not request.read_options.missing_marker:
        for column in table.columns:
            for marker in MISSING_MARKERS:
                column[column == marker] = ""
    return table


def _parse_three_row_header(name: str, first_rows: list[list[str]]) -> list[tuple[str, str, str]]:
    if len(first_rows) < 3 or not any(map(str.strip, first_rows[0])):
        return []
    names, kinds, roles = ([cell.strip() for cell in cells] for cells in first_rows)
    flags = [word for cell in roles for word in _split_words(cell)]
    is_valid = all(kind in TYPES or not kind or " " in kind for kind in kinds)
    is_valid &= all(flag in ROLES or "=" in flag for flag in flags)
    # Outside a .tab file, single letters and texts with spaces may as well be data.
    has_keyword = any(
        len(word) > 1 for word in ROLES.intersection(flags) | (TYPES.keys() & {*kinds} - {"time", "text"})
    )
    is_orange = has_keyword or (name.lower().endswith(".tab") and any(kinds))
    return list(zip_longest(names, kinds, roles, fillvalue=""))[: len(names)] if is_valid and is_orange else []


def _parse_prefixed_header(cells: list[str]) -> list[tuple[str, str, str]]:
    matches = [PREFIX.fullmatch(cell.strip()) for cell in cells]
    descriptors = [
        (match[2], match[1].strip("cmiw").lower(), match[1].strip("CDST")) if match else (cell, "", "")
        for match, cell in zip(matches, cells, strict=True)
    ]
    return descriptors if any(matches) else []

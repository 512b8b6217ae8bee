"""Weka's ARFF format: declared attributes, then dense or sparse rows, each with an optional weight."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from dtlearn.files import limits
from dtlearn.files.inference.dates import parse_date
from dtlearn.files.tables.raw_table import RawTable, Row, collect_columns, format_location, pluralize_count, quote_text
from dtlearn.files.tables.schema import ColumnSpec, Schema
from dtlearn.model.attribute import EPOCH
from dtlearn.model.errors import UserError
from dtlearn.model.progress import ProgressCallback

# A quoted text, a brace, a comment, a bare word, or a quote that is never closed. Commas count as spaces;
# non-ASCII spaces do not.
TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[{}]|%.*|[^\s,{}%'"][^\s,{}%]*|['"]""", re.ASCII)
NEEDS_TOKENS = re.compile(r"""['"{}%]""")
ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
EMPTY_LABEL = "''"  # the label of the empty string, because an empty cell is a missing value
# The strptime directive for each letter of a Java SimpleDateFormat pattern.
DATE_DIRECTIVES = dict(zip("yMdDHhmsSaEZXz", "YmdjHIMSfpazzZ", strict=True))
# Java accepts both forms of these fields, whatever the pattern's length.
ALTERNATIVE_DIRECTIVES = {"%Y": "%y", "%b": "%B", "%a": "%A"}


class ArffSyntaxError(Exception):
    """A syntax error in one line, with its column if known."""

    def __init__(self, message: str, column: int | None = None) -> None:
        self.message, self.column = message, column

    def to_user_error(self, name: str, line: int) -> UserError:
        return UserError(f"{format_location(name, line, self.column)}: {self.message}")


def is_arff(lines: list[str]) -> bool:
    first = next((line for line in map(str.strip, lines) if line and not line.startswith("%")), "")
    return first.lower().startswith(("@relation", "@attribute"))


def read_arff(name: str, lines: list[str], max_rows: int | None, progress: ProgressCallback) -> RawTable:
    numbered_lines = enumerate(lines, start=1)
    declared = _parse_header(name, numbered_lines)
    limits.validate_shape(
        sum(map(bool, lines[:max_rows])) - len(declared), len(declared), name
    )  # sparse rows expand to the full width
    weights: list[float] = []
    rows = islice(_parse_rows(name, numbered_lines, declared, weights), max_rows)
    columns, row_lines = collect_columns(name, rows, len(declared), len(lines), progress)
    names = tuple(declared)
    for column_name, cells in zip(names, columns, strict=True):
        spec = declared[column_name]
        if spec.type == "numeric":
            cells[cells == "NaN"] = ""
        elif spec.date_format:
            sample = cells[cells != ""][:100].tolist()
            declared[column_name] = replace(spec, date_format=_select_date_format(spec.date_format, sample))
    table = RawTable(name, names, columns, row_lines, names, Schema(declared), is_exact=True)
    _validate_values(table)
    if weighted_count := sum(weight != 1 for weight in weights):
        note = f"The file gives weights to {pluralize_count(weighted_count, 'row')}, and the tree counts them so."
        return replace(table, weights=np.array(weights), notes=(note,))
    return table


def _parse_header(name: str, numbered_lines: Iterator[tuple[int, str]]) -> dict[str, ColumnSpec]:
    declared: dict[str, ColumnSpec] = {}
    for line, text in numbered_lines:
        try:
            match _tokenize(text):
                case [word, *_] if word.lower() == "@data" and declared:
                    return declared
                case [word, column_name, *kind] if word.lower() == "@attribute" and kind:
                    if not _unquote(column_name) or _unquote(column_name) in declared:
                        raise ArffSyntaxError(
                            f"the name {quote_text(_unquote(column_name))} is taken or empty. Choose another."
                        )
                    declared[_unquote(column_name)] = _parse_declaration(kind)
                case [word, *_] if word.lower() != "@relation":
                    raise ArffSyntaxError(
                        f'expected "@attribute NAME TYPE" or, after those, "@data", not {quote_text(text)}.'
                    )
        except ArffSyntaxError as error:
            raise error.to_user_error(name, line) from None
    raise UserError(f'{name} has no "@data" line. Put one between the attributes and the rows.')


def _parse_declaration(tokens: list[str]) -> ColumnSpec:
    match [tokens[0].lower(), *tokens[1:]]:
        case ["{", *values, "}"] | ["{", *values, "}", "{", _, "}"]:
            return ColumnSpec("nominal", tuple(dict.fromkeys(_unquote(value) or EMPTY_LABEL for value in values)))
        case ["{", *_]:
            raise ArffSyntaxError('the list of values needs a closing "}" on the same line.')
        case ["numeric" | "real" | "integer", *_]:  # old files add a range
            return ColumnSpec("numeric")
        case ["string", *_]:
            return ColumnSpec("nominal")
        case ["date"]:
            return ColumnSpec("date")
        case ["date", pattern]:
            return ColumnSpec("date", date_format=_convert_date_pattern(_unquote(pattern)))
    raise ArffSyntaxError(
        f"the type {quote_text(tokens[0])} cannot be read. Use numeric, string, date or {{a, b}}, "
        "and put quotes around a name with spaces."
    )


def _convert_date_pattern(pattern: str) -> str:
    """Convert a Java SimpleDateFormat `pattern` to a strptime format."""

    def convert_field(match: re.Match[str]) -> str:
        if match[2] in DATE_DIRECTIVES:
            return "%b" if match[0].startswith("MMM") else "%" + DATE_DIRECTIVES[match[2]]
        return (match[1] or match[0]).replace("%", "%%").replace("''", "'")

    return re.sub(r"'([^']*)'|([A-Za-z])\2*|%", convert_field, pattern)


def _select_date_format(date_format: str, cells: list[str]) -> str:
    """Return the variant of `date_format` that parses the most `cells`."""
    formats = [date_format]
    for directive, alternative in ALTERNATIVE_DIRECTIVES.items():
        formats += [variant.replace(directive, alternative) for variant in formats if directive in variant]
    return max(formats, key=lambda variant: sum(parse_date(cell, format=variant) is not None for cell in cells))


def _get_sparse_default(spec: ColumnSpec) -> str:
    """Return the cell for an attribute that a sparse row omits, which Weka stores as 0."""
    if spec.type == "date":
        return EPOCH.strftime(spec.date_format or "%Y-%m-%d")
    return (*spec.values, "")[0] if spec.type == "nominal" else "0"


def _parse_rows(
    name: str, numbered_lines: Iterator[tuple[int, str]], declared: dict[str, ColumnSpec], weights: list[float]
) -> Iterator[Row]:
    """Yield the rows, with "" for a missing value, and append their weights to `weights`."""
    defaults = list(map(_get_sparse_default, declared.values()))
    for line, text in numbered_lines:
        try:
            tokens, weight = _tokenize(text), 1.0
            if not tokens:
                continue
            if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
                tokens, weight = tokens[:-3], _parse_weight(tokens[-2])
            cells = _expand_sparse_row(tokens, defaults) if tokens[0] == "{" else _parse_cells(tokens)
            if len(cells) != len(defaults):
                raise ArffSyntaxError(
                    f"{pluralize_count(len(cells), 'value')} for {pluralize_count(len(defaults), 'attribute')}. "
                    "Write ? for a missing value, and quotes around one with spaces.",
                    column=min(len(cells), len(defaults)) + 1,
                )
        except ArffSyntaxError as error:
            raise error.to_user_error(name, line) from None
        weights.append(weight)
        yield line, cells


def _expand_sparse_row(tokens: list[str], defaults: list[str]) -> list[str]:
    if tokens[-1] != "}" or len(tokens) % 2:
        raise ArffSyntaxError("a sparse row is pairs of a position and a value, such as {0 4, 2 yes}.")
    cells = defaults.copy()
    for position, cell in zip(tokens[1:-1:2], _parse_cells(tokens[2:-1:2]), strict=True):
        if not re.fullmatch("[0-9]{1,9}", position) or int(position) >= len(cells):
            raise ArffSyntaxError(f"{quote_text(position)} is not a position from 0 to {len(cells) - 1}.")
        cells[int(position)] = cell
    return cells


def _parse_weight(token: str) -> float:
    try:
        if 0 <= float(token) < math.inf:
            return float(token)
    except ValueError:
        pass
    raise ArffSyntaxError(f"the weight {quote_text(token)} must be a number, 0 or more.")


def _validate_values(table: RawTable) -> None:
    for column, (name, texts) in enumerate(zip(table.names, table.columns, strict=True)):
        if values := table.schema[name].values:
            cells = texts.tolist()
            if undeclared := {*cells} - {*values, ""}:
                row = next(row for row, cell in enumerate(cells) if cell in undeclared)
                raise UserError(
                    f"{table.format_cell_location(row, column)}: {quote_text(cells[row])} is not a declared value. "
                    "Correct it, or add it to the @attribute line."
                )


def _tokenize(text: str) -> list[str]:
    if text.isascii() and not NEEDS_TOKENS.search(text):
        return text.replace(",", " ").split()
    tokens: list[str] = []
    for match in TOKEN.finditer(text):
        if match[0] in ("'", '"'):
            raise ArffSyntaxError("a quote is opened and never closed.", column=len(tokens) + 1)
        if not match[0].startswith("%"):
            tokens.append(match[0])
    return tokens


def _parse_cells(tokens: list[str]) -> list[str]:
    """Convert `tokens` to cells. Only an unquoted ? is a missing value."""
    return [
        "" if token == "?" else (_unquote(token) or EMPTY_LABEL) if token[0] in "'\"" else token for token in tokens
    ]


def _unquote(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda match: ESCAPES.get(match[1], match[1]), token[1:-1])

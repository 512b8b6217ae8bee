"""A raw table: text cells in rows and columns, before type inference."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dtlearn.files import limits
from dtlearn.files.tables.schema import Schema
from dtlearn.model.arrays import Floats, Ints
from dtlearn.model.errors import UserError
from dtlearn.model.progress import ProgressCallback

StringArray = NDArray[Any]  # of numpy's StringDType, at a quarter of the memory of Python's strings
Row = tuple[int, list[str]]  # the line where it starts, and its cells
CELLS_PER_CHUNK = 2_000  # with few rows alive at a time, the garbage collector seldom runs


@dataclass(frozen=True, eq=False)
class RawTable:
    name: str
    names: tuple[str, ...]  # all different, and none empty
    columns: tuple[StringArray, ...]
    line_numbers: Ints  # of each row in the file
    header: tuple[str, ...] | None = None  # the names as written, if the file has any
    schema: Schema = field(default_factory=Schema)
    weights: Floats | None = None
    is_exact: bool = False  # cells need no normalization, and only an empty cell is missing
    is_truncated: bool = False  # only the beginning of the file was read
    detected: dict[str, Any] = field(default_factory=dict)  # keyed by ReadOptions field name
    sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.line_numbers)

    def get_rows(self, start: int, stop: int) -> list[tuple[str, ...]]:
        return list(zip(*(column[start:stop].tolist() for column in self.columns), strict=True))

    def format_cell_location(self, row: int, column: int) -> str:
        """Return a cell's file location, for an error message."""
        return f'{format_location(self.name, int(self.line_numbers[row]), column + 1)} ("{self.names[column]}")'


def format_location(name: str, line: int, column: int | None = None) -> str:
    return f"{name}, line {line}" + (f", column {column}" if column else "")


def quote_text(text: str) -> str:
    """Quote `text` for a message, truncated to 40 characters."""
    text = "".join(character if character.isprintable() else " " for character in text[:41])
    return f'"{text[:40]}…"' if len(text) > 40 else f'"{text}"'


def quote_list(texts: Iterable[str], max_count: int = 5) -> str:
    first = list(islice(texts, max_count + 1))
    return ", ".join(map(quote_text, first[:max_count])) + (", …" if len(first) > max_count else "")


def pluralize_count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + "s" * (number != 1)


def collect_columns(
    name: str, rows: Iterable[Row], width: int, line_count: int, progress: ProgressCallback
) -> tuple[tuple[StringArray, ...], Ints]:
    """Transpose `rows` of `width` cells. Return the columns and each row's line number."""
    limits.COLUMNS.validate(width, name)
    remaining = iter(rows)
    blocks: list[StringArray] = []
    lines: list[int] = []
    while batch := list(islice(remaining, 1 + CELLS_PER_CHUNK // width)):
        lines += [line for line, _ in batch]
        limits.validate_shape(len(lines), width, name)
        blocks.append(np.array([*chain.from_iterable(cells for _, cells in batch)], dtype=np.dtypes.StringDType()))
        progress(lines[-1] / line_count)
    if not blocks:
        raise UserError(f"{name} has no rows of data. Add some below the names of the columns.")
    return tuple(np.concatenate(blocks).reshape(-1, width).T), np.array(lines)

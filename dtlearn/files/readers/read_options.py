"""Options for parsing a table and selecting its columns."""

from dataclasses import dataclass

from dtlearn.model.cell_format import DATE_ORDERS
from dtlearn.model.dataset import TASKS
from dtlearn.model.errors import UserError
from dtlearn.model.option_spec import option, validate_options

COLUMNS, FORMAT = "Columns", "File format"


@dataclass(frozen=True)
class ReadOptions:
    """Parsing and column options. An option left at its default is detected from the file."""

    target: str | None = option(None, "The column to predict", group=COLUMNS)
    task: str | None = option(None, "Predict a class or a number", choices=TASKS, group=COLUMNS)
    use: tuple[str, ...] = option((), "Put back a column that is left out, such as an id", group=COLUMNS)
    ignore: tuple[str, ...] = option((), "Leave a column out", group=COLUMNS)
    only: tuple[str, ...] = option((), "Leave out every attribute but those named; the target stays", group=COLUMNS)
    nominal: tuple[str, ...] = option((), "Read a column as categorical", group=COLUMNS)
    numeric: tuple[str, ...] = option((), "Read a column as numbers", group=COLUMNS)
    weight_column: str | None = option(None, "The column of row weights", group=COLUMNS)
    types_file: str | None = option(None, "A file of column types and value orders", group=COLUMNS)
    cut: str | None = option(None, 'Predict classes cut from a numeric column, as in "High = Sales > 8"', group=COLUMNS)
    class_name: tuple[str, ...] = option((), "Rename a class of the target, as in 0=died", group=COLUMNS)

    sheet: str | None = option(None, "A workbook's sheet, by name or number", group=FORMAT)
    encoding: str | None = option(None, "The text encoding, such as utf-8 or cp1250", group=FORMAT)
    separator: str | None = option(None, "What separates cells: a character, tab or space", group=FORMAT)
    row_separator: str | None = option(None, "What separates rows, besides a line end", group=FORMAT)
    blanks: str | None = option(None, "Characters that only pad a cell, besides spaces", group=FORMAT)
    header: bool | None = option(None, "Whether the first row names the columns", group=FORMAT)
    skip_lines: int | None = option(None, "How many lines stand above the table", low=0, group=FORMAT)
    decimal: str | None = option(None, "The decimal mark", choices=(".", ","), group=FORMAT)
    date_order: str | None = option(None, "How to read 01/02/2024", choices=DATE_ORDERS, group=FORMAT)
    missing_marker: tuple[str, ...] = option((), "What marks a missing value, in place of ?, NA…", group=FORMAT)
    keep_spellings: bool = option(False, "Keep apart values that differ in case or spaces", group=FORMAT)
    keep_cells: bool = option(False, "Keep summary rows, and cells beside or below the table", group=FORMAT)

    def __post_init__(self) -> None:
        validate_options(self)
        for one, other in (("use", "ignore"), ("only", "ignore"), ("nominal", "numeric")):
            if both := sorted({*getattr(self, one)} & {*getattr(self, other)}):
                raise UserError(f'Both --{one} and --{other} name "{both[0]}". Drop one of them.')


DEFAULT_READ_OPTIONS = ReadOptions()

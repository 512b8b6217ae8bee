"""The editable file of column types and value orders. It is TOML."""

import tomllib
from dataclasses import replace
from pathlib import Path
from typing import TypedDict

import numpy as np
import tomli_w

from dtlearn.files.disk import FilePath, read_bytes, write_atomically
from dtlearn.files.tables.schema import ColumnSpec, ColumnType, Schema, get_column_type, get_validation_mask
from dtlearn.model.dataset import Dataset
from dtlearn.model.errors import UserError

SUFFIX = ".types.toml"
HEADER_COMMENT = """\
# How dtlearn reads the columns of a table. Edit it as you like.
# type is "numeric", "nominal" or "date". The order of values is the order of their branches.

"""


class SavedColumnSpec(TypedDict, total=False):
    type: ColumnType | None
    values: tuple[str, ...]
    used: bool | None
    date_format: str | None


class SavedSchema(TypedDict, total=False):
    target: str | None
    row_names: str | None
    validation: str | None
    weight_column: str | None
    columns: dict[str, SavedColumnSpec]


def get_types_path(data_path: FilePath) -> Path:
    """Return the default path of the types file for `data_path`."""
    return Path(data_path).with_suffix(SUFFIX)


def save_types(data: Dataset, path: FilePath) -> None:
    """Save the types as the data file has them: with no cut column, and with the classes' original values."""
    columns = tuple(
        replace(c, attribute=replace(c.attribute, values=c.attribute.original_labels or c.attribute.values))
        for c in data.columns
        if not c.attribute.cut
    )
    target = data.target.cut.source if data.target.cut else data.target_name
    data = replace(data, columns=columns, target_name=target, unused=data.unused - {target})
    write_atomically(path, format_types_file(extract_schema(data)))


def extract_schema(data: Dataset) -> Schema:
    columns = {}
    for column in data.columns:
        used = column.name not in data.unused
        is_label = not used and len(column.attribute.labels) == len(data)  # omit an id column's values
        columns[column.name] = ColumnSpec(
            get_column_type(column.attribute), () if is_label else column.attribute.labels, used
        )
    return Schema(columns, data.target_name, data.row_names, find_validation_column(data), find_weight_column(data))


def format_types_file(schema: Schema) -> str:
    saved = SavedSchema(
        target=schema.target,
        row_names=schema.row_names,
        validation=schema.validation,
        weight_column=schema.weight_column,
    )
    columns = {
        name: _omit_unset(
            SavedColumnSpec(type=spec.type, values=spec.values, used=spec.used, date_format=spec.date_format)
        )
        for name, spec in schema.columns.items()
    }
    return HEADER_COMMENT + tomli_w.dumps(_omit_unset(saved) | {"columns": columns})


def read_types(path: FilePath) -> Schema:
    import msgspec

    name = Path(path).name
    try:
        content = tomllib.loads(read_bytes(path).decode("utf-8-sig"))
        _validate_keys(content, SavedSchema)
        for column_name, fields in content.get("columns", {}).items():
            _validate_keys(fields, SavedColumnSpec)
            if isinstance(values := fields.get("values"), list) and values:
                fields["values"] = [str(value) for value in values]  # accept unquoted numbers
                fields.setdefault("type", "nominal")
                if len({*fields["values"]} - {""}) < len(values):
                    raise ValueError(f'a value of "{column_name}" is empty or listed twice')
        saved = msgspec.convert(content, SavedSchema)
    except UserError:
        raise
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        raise UserError(f"The types file {name} has a mistake: {error}. Correct it, and save it as UTF-8.") from None
    columns = {
        name: ColumnSpec(spec.get("type"), spec.get("values", ()), spec.get("used"), spec.get("date_format"))
        for name, spec in saved.get("columns", {}).items()
    }
    return Schema(
        columns, saved.get("target"), saved.get("row_names"), saved.get("validation"), saved.get("weight_column")
    )


def find_weight_column(data: Dataset) -> str | None:
    """Return the name of the column that holds the row weights, or None."""
    unused_columns = (column for column in data.columns if column.name in data.unused and column.attribute.is_numeric)
    return next(
        (c.name for c in unused_columns if data.weights is not None and np.array_equal(c.encoded, data.weights)), None
    )


def find_validation_column(data: Dataset) -> str | None:
    unused_columns = (column for column in data.columns if column.name in data.unused and data.validation is not None)
    return next((c.name for c in unused_columns if (get_validation_mask(c) == data.validation).all()), None)


def _validate_keys(table: object, record_type: type) -> None:
    """Raise ValueError if `table` has a key that `record_type` lacks."""
    if not isinstance(table, dict) or not isinstance(table.get("columns", {}), dict):
        raise ValueError('each column needs a heading of its own, such as [columns."age"]')
    if unknown := [key for key in table if key not in record_type.__annotations__]:
        raise ValueError(f'"{unknown[0]}" is none of {", ".join(record_type.__annotations__)}')


def _omit_unset(record: SavedSchema | SavedColumnSpec) -> dict[str, object]:
    return {key: value for key, value in record.items() if value not in (None, (), "")}

"""Convert a raw table to a Dataset: infer the column types, the target and the excluded columns."""

from collections.abc import Container
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import PurePath
from typing import Any

import numpy as np

from dtlearn.files.inference.class_definitions import cut_target, find_cut_exclusions, parse_cut, rename_classes
from dtlearn.files.inference.column_roles import (
    assign_target,
    explain_sparsity,
    find_likelier_target,
    get_counter_reason,
    get_identifier_reason,
    has_id_name,
    is_comment_column,
)
from dtlearn.files.inference.column_types import ColumnReader, detect_table_decimal_mark
from dtlearn.files.inference.normalization import fold_text
from dtlearn.files.inference.numbers import parse_amount
from dtlearn.files.readers.read_options import ReadOptions
from dtlearn.files.tables.raw_table import RawTable, quote_text
from dtlearn.files.tables.schema import ColumnSpec, Schema, get_validation_mask
from dtlearn.model.arrays import Floats
from dtlearn.model.attribute import Column
from dtlearn.model.dataset import Dataset
from dtlearn.model.errors import UserError, make_unknown_name_error
from dtlearn.model.progress import ProgressCallback


@dataclass(frozen=True, eq=False)
class ParsedColumns:
    columns: dict[str, Column]
    notes: dict[str, list[str]]  # by column
    detected: dict[str, Any]  # keyed by ReadOptions field name


@dataclass(frozen=True, eq=False)
class Interpretation:
    data: Dataset
    parsed: ParsedColumns
    exclusion_reasons: dict[str, str]  # by column


def interpret_table(table: RawTable, read_options: ReadOptions, progress: ProgressCallback) -> Interpretation:
    result = _interpret_columns(table, _select_cut_source(table, read_options), progress)
    data = cut_target(result.data, read_options.cut, table.is_truncated) if read_options.cut else result.data
    if read_options.class_name:
        data = rename_classes(data, read_options.class_name, table.is_truncated)
    excluded = find_cut_exclusions(data)
    requested = {find_column(table, name) for name in read_options.use + read_options.only}
    notes = [f"{quote_text(name)} is left out: {reason}." for name, reason in excluded.items() if name in requested]
    data = replace(data, unused=data.unused | {*excluded}, notes=(*data.notes, *notes))
    return Interpretation(data, result.parsed, result.exclusion_reasons | excluded)


def _select_cut_source(table: RawTable, read_options: ReadOptions) -> ReadOptions:
    """Return options whose target is the numeric column that `read_options.cut` divides, if there is a cut."""
    if not read_options.cut:
        return read_options
    name, key, _, _ = parse_cut(read_options.cut)
    source = find_column(table, key)
    if read_options.task == "regression":
        raise UserError("A cut makes classes, so it cannot be combined with regression.")
    if read_options.target and read_options.target != name and find_column(table, read_options.target) != source:
        raise UserError(f"The cut makes {quote_text(name)} the target. Leave out --target.")
    return replace(read_options, target=source, task="regression")


def _interpret_columns(table: RawTable, read_options: ReadOptions, progress: ProgressCallback) -> Interpretation:
    if len(table.names) < 2:
        raise UserError(
            f"{table.name} has just one column, {quote_text(table.names[0])}, and a tree needs two. "
            "If there are more, give --separator."
        )
    requested = build_options_schema(table, read_options)
    schema = table.schema | requested
    parsed = parse_columns(table, schema, read_options, progress)
    weight_name = schema.weight_column and find_column(table, schema.weight_column)
    if schema.target:
        target = find_column(table, schema.target)
    else:  # `only` selects attributes, so it has no say in the default target
        target = _select_default_target(
            table, table.schema | build_options_schema(table, replace(read_options, only=())), parsed
        )
    if target == weight_name:
        raise UserError(f"{quote_text(target)} cannot be both the target and the weight column. Give another --target.")
    if np.isnan(parsed.columns[target].encoded).all():
        raise UserError(f"The target {quote_text(target)} has no value in any row. Give another --target.")

    identifiers = _find_identifier_columns(table, schema, parsed, target)
    excluded = {name: "it is declared unused" for name in table.names if schema[name].used is False}
    excluded |= {name: "you left it out" for name in table.names if requested[name].used is False} | identifiers
    validation = schema.validation if schema.validation in table.names else None
    excluded |= {validation: "it marks the validation set"} if validation else {}
    excluded |= {weight_name: "it holds the rows' weights"} if weight_name else {}
    excluded = {name: reason for name, reason in excluded.items() if name != target and not requested[name].used}

    weights = read_weights(table, parsed, weight_name)
    notes = [
        *table.notes,
        *(note for name in table.names if name not in excluded for note in parsed.notes[name]),
    ]
    attributes = [name for name in table.names if name != target and name not in excluded]
    sparse = {
        name: reason
        for name in attributes
        if not (table.is_truncated or schema[name].used or requested[name].type)
        and (reason := explain_sparsity(parsed.columns[name], weights))
    }
    sparse = sparse if len(sparse) < len(attributes) else {}  # a tree needs at least one attribute
    excluded |= sparse
    notes += [
        f"{quote_text(n)} is left out: {reason}. To put it back, give --use {quote_text(n)}."
        for n, reason in (identifiers | sparse).items()
    ]
    if not schema.target:
        # With these options, the last column in use may not be the target that the user expects.
        is_ambiguous = (
            requested[target].used is False
            or requested[_select_default_target(table, table.schema, parsed)].used is False
        )
        used = [parsed.columns[name] for name in attributes if name not in sparse]
        if likelier := find_likelier_target(parsed.columns[target], used):
            notes.append(
                f"{quote_text(target)} is taken for the target. "
                f"To predict {quote_text(likelier)}, give --target {_format_argument(likelier)}."
            )
        else:
            notes += _get_target_warnings(parsed, target, excluded.keys() - sparse, is_ambiguous)
    label_columns = (name for name in identifiers if not is_comment_column(parsed.columns[name]))
    data = Dataset(
        PurePath(table.name).stem,
        tuple(parsed.columns.values()),
        target,
        frozenset(excluded),
        weights,
        get_validation_mask(parsed.columns[validation]) if validation else None,
        schema.row_names if schema.row_names in table.names else next(label_columns, None),
        tuple(notes),
    )
    task = read_options.task or ("regression" if schema[target].type == "numeric" else None)
    if read_options.cut and (text := next((t for t in data.target.labels if not parse_amount(t)), None)):
        raise UserError(f"A cut needs a numeric column, but {quote_text(target)} holds {quote_text(text)}.")
    raw_cells = table.columns[table.names.index(target)].tolist()
    return Interpretation(assign_target(data, target, task, raw_cells), parsed, excluded)


def build_options_schema(table: RawTable, read_options: ReadOptions) -> Schema:
    """Return the schema that `read_options` declares."""
    schema = Schema(
        dict.fromkeys(table.names if read_options.only else (), ColumnSpec(used=False)),
        read_options.target,
        weight_column=read_options.weight_column,
    )
    for names, spec in (
        (read_options.nominal, ColumnSpec("nominal")),
        (read_options.numeric, ColumnSpec("numeric")),
        (read_options.ignore, ColumnSpec(used=False)),
        (read_options.use + read_options.only, ColumnSpec(used=True)),
    ):
        schema |= Schema({find_column(table, name): spec for name in names})
    return schema


def find_column(table: RawTable, key: str) -> str:
    """Resolve `key` to a column name: exactly, case-insensitively, then as a 1-based number."""
    if key in table.names:
        return key
    if len(matches := [name for name in table.names if fold_text(name) == fold_text(key)]) == 1:
        return matches[0]
    by_number = {str(number): name for number, name in enumerate(table.names, start=1)}
    if key not in by_number:
        raise make_unknown_name_error("column", key, table.names)
    return by_number[key]


def parse_columns(
    table: RawTable,
    schema: Schema,
    read_options: ReadOptions,
    progress: ProgressCallback,
    only: Container[str] | None = None,
) -> ParsedColumns:
    mark = detect_table_decimal_mark(table)
    parsed = ParsedColumns({}, {}, {"decimal": read_options.decimal or mark or "."})
    for index, name in enumerate(table.names):
        if only is None or name in only:
            reader = ColumnReader(table, index, schema[name], read_options, mark)
            parsed.columns[name], parsed.notes[name] = reader.read(), reader.notes
            parsed.detected.update(reader.detected)
        progress((index + 1) / len(table.names))
    return parsed


def read_weights(table: RawTable, parsed: ParsedColumns, name: str | None) -> Floats | None:
    if not name:
        return table.weights
    column, index = parsed.columns[name], table.names.index(name)
    if not column.attribute.is_numeric or column.attribute.is_date:
        raise UserError(f"The weight column {quote_text(name)} must hold numbers. Give another --weight-column.")
    if (invalid := ~(column.encoded >= 0)).any():
        raise UserError(
            f"{table.format_cell_location(int(invalid.argmax()), index)}: a weight must be a number, 0 or more."
        )
    return column.encoded


def _select_default_target(table: RawTable, schema: Schema, parsed: ParsedColumns) -> str:
    """Return the last column that is a plausible target."""
    weight_name = schema.weight_column and find_column(table, schema.weight_column)
    candidates = [name for name in table.names if name != weight_name and schema[name].used is not False]

    def is_plausible_target(name: str) -> bool:
        column = parsed.columns[name]
        is_id = has_id_name(name) and get_identifier_reason(column, False, True)
        return not (is_id or is_comment_column(column) or column.attribute.is_date or np.isnan(column.encoded).all())

    return next(filter(is_plausible_target, reversed(candidates)), (candidates or table.names)[-1])


def _get_target_warnings(parsed: ParsedColumns, target: str, excluded: Container[str], is_ambiguous: bool) -> list[str]:
    """Return a warning, unless `target` is the last used column and is plausible."""
    column, last = parsed.columns[target], [name for name in parsed.columns if name not in excluded][-1]
    if np.nanmin(column.encoded) == np.nanmax(column.encoded):
        warning = ", but it has only one value"
    elif reason := get_identifier_reason(column, False, True):
        warning = f", but {reason}"
    elif target == last and not is_ambiguous:
        return []
    else:
        warning = ""
    return [f"{quote_text(target)} is taken for the target{warning}. For another, give --target."]


def _format_argument(name: str) -> str:
    return name if name.isidentifier() else quote_text(name)


def _find_identifier_columns(table: RawTable, schema: Schema, parsed: ParsedColumns, target: str) -> dict[str, str]:
    """Return the identifier and comment columns, each with the reason for its detection."""
    reasons = {}
    for index, name in enumerate(table.names):
        spec = schema[name]
        if name != target and spec.used is None and not spec.values and name != schema.weight_column:
            is_unnamed = index == 0 and not (table.header and table.header[0].strip())
            if reason := get_identifier_reason(parsed.columns[name], is_unnamed, table.header is not None):
                reasons[name] = reason
            elif is_comment_column(parsed.columns[name]):
                reasons[name] = "it holds remarks"
    others = [n for n in table.names if n != target and n not in reasons and schema[n].used is not False]
    for name in takewhile(lambda name: name in reasons or name in others, table.names):
        if name in reasons:
            continue
        is_declared = table.is_exact or schema[name].type or schema[name].used or name == schema.weight_column
        remaining = [parsed.columns[other] for other in others if other != name and other not in reasons]
        if is_declared or not remaining or not (reason := get_counter_reason(parsed.columns[name], remaining)):
            break
        reasons[name] = reason
    return reasons if others else {}  # never exclude every attribute

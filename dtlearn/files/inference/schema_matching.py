"""Read a file with an existing tree's attribute types, matching columns and values by name."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from dtlearn.files.inference.class_definitions import merge_original_labels
from dtlearn.files.inference.column_roles import get_missing_target_notes
from dtlearn.files.inference.dataset_inference import ParsedColumns, find_column, parse_columns, read_weights
from dtlearn.files.inference.normalization import fold_text
from dtlearn.files.readers.read_options import DEFAULT_READ_OPTIONS, ReadOptions
from dtlearn.files.sources import Source, read_table
from dtlearn.files.tables.raw_table import RawTable, quote_list
from dtlearn.files.tables.row_cleanup import ReadRequest
from dtlearn.files.tables.schema import ColumnSpec, Schema
from dtlearn.model.attribute import Attribute, Column
from dtlearn.model.dataset import Dataset
from dtlearn.model.errors import UserError
from dtlearn.model.progress import ProgressCallback, ignore_progress, scale_progress


def load_matching(
    source: Source,
    attributes: Sequence[Attribute],
    target: Attribute,
    read_options: ReadOptions = DEFAULT_READ_OPTIONS,
    progress: ProgressCallback | None = None,
    *,
    needs_target: bool = True,
) -> Dataset:
    """Load a test or validation file. Values not in `attributes` are appended to the known ones.

    Without `needs_target`, a file that lacks the target gives a data set in which it is always missing.
    """
    progress = progress or ignore_progress
    names = [attribute.name for attribute in (*attributes, target)]
    known_names = [*names, target.cut.source] if target.cut else names
    table = read_table(source, ReadRequest(read_options, scale_progress(progress, 0, 0.5), known_names=known_names))
    stored = _get_stored_target(table, target)
    names[-1] = stored.name
    table = match_column_names(table, names, len(attributes) + needs_target, read_options)
    weight_name = read_options.weight_column or table.schema.weight_column
    weight_name = weight_name and find_column(table, weight_name)
    parsed = parse_matching_columns(table, (*attributes, stored), read_options, scale_progress(progress, 0.5, 1))
    target_column = parsed.columns.get(stored.name)
    if target_column and target.cut and stored is not target:
        target_column = Column(target, target.cut.encode_numbers(target_column.encoded))
    notes = (*table.notes, *(note for name in names for note in parsed.notes.get(name, ())))
    return Dataset(
        PurePath(table.name).stem,
        (
            *(parsed.columns[name] for name in names[:-1]),
            target_column or Column(target, np.full(len(table), np.nan)),
        ),
        target.name,
        weights=read_weights(table, parsed, weight_name),
        notes=(*notes, *(get_missing_target_notes(target_column) if target_column else ())),
    )


def _get_stored_target(table: RawTable, target: Attribute) -> Attribute:
    """Return `target`, or the numeric column that it is cut from if `table` lacks it."""
    return target if fold_text(target.name) in map(fold_text, table.names) else target.cut_source or target


def match_column_names(
    table: RawTable, names: Sequence[str], required_count: int, read_options: ReadOptions
) -> RawTable:
    """Rename the columns of `table` to match `names`. The first `required_count` must exist."""
    required = names[:required_count]
    is_unnamed = table.header is None and not any(name.isdigit() for name in names)
    if is_unnamed and read_options.header is False and required_count <= len(table.names) <= len(names):
        positional_names = tuple(names[: len(table.names)])
        note = (
            f"With no header, the columns are taken to be {quote_list(positional_names, max_count=20)}, in that order."
        )
        return replace(table, names=positional_names, notes=(*table.notes, note))
    name_by_key = {fold_text(name): name for name in names if name not in table.names}
    renamed = tuple(name if name in names else name_by_key.pop(fold_text(name), name) for name in table.names)
    if absent := [name for name in required if name not in renamed]:
        hint = f"Its columns are {quote_list(table.names, max_count=20)}. Add or rename one."
        if is_unnamed:
            hint = f"Add a header, or give --no-header if the columns are {quote_list(required, max_count=20)}."
        raise UserError(f"{table.name} has no column {quote_list(absent)}, which the tree needs. {hint}")
    return replace(table, names=renamed)


def parse_matching_columns(
    table: RawTable, attributes: Sequence[Attribute], read_options: ReadOptions, progress: ProgressCallback
) -> ParsedColumns:
    """Parse only the columns of `attributes` and the weight column."""
    specs = {
        attribute.name: replace(
            ColumnSpec.from_attribute(attribute),
            values=(*attribute.labels, *attribute.original_codes),
            date_format=table.schema[attribute.name].date_format,
        )
        for attribute in attributes
    }
    if weight_name := read_options.weight_column or table.schema.weight_column:
        specs.setdefault(find_column(table, weight_name), ColumnSpec("numeric"))
    parsed = parse_columns(table, Schema(specs), read_options, progress, only=specs)
    for attribute in attributes:
        if attribute.original_codes and attribute.name in parsed.columns:
            parsed.columns[attribute.name] = merge_original_labels(parsed.columns[attribute.name], attribute)
    return parsed

"""Write CSV that a spreadsheet can open safely, and that dtlearn reads back as the same data."""

import csv
import io
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from dtlearn.files.disk import FilePath, write_atomically
from dtlearn.files.inference.normalization import escape_formula
from dtlearn.files.loading import load_dataset
from dtlearn.files.sources import PastedText
from dtlearn.files.tables.number_spelling import format_cells
from dtlearn.files.tables.row_cleanup import make_unique_name
from dtlearn.files.types_file import extract_schema, find_weight_column, get_types_path, save_types
from dtlearn.model.attribute import Attribute, Column
from dtlearn.model.dataset import Dataset
from dtlearn.model.errors import UserError
from dtlearn.model.progress import ProgressCallback, ignore_progress, scale_progress

ROWS_PER_CHUNK = 10_000


def save_csv(data: Dataset, path: FilePath, progress: ProgressCallback = ignore_progress) -> Path | None:
    """Write `data` as CSV. If that loses metadata, also write a types file and return its path."""
    data = _add_weight_column(data)
    chunks = [format_csv([[column.name for column in data.columns]])]
    for start in range(0, len(data), ROWS_PER_CHUNK):
        columns = (format_cells(column, start, start + ROWS_PER_CHUNK) for column in data.columns)
        chunks.append(format_csv(list(zip(*columns, strict=True))))
        progress(0.5 * start / len(data))
    text = "".join(chunks)
    needs_types = get_types_path(path).exists() or not _is_lossless(text, data, scale_progress(progress, 0.5, 1))
    write_atomically(path, text if text.isascii() else "\ufeff" + text)  # Excel needs a BOM for UTF-8
    if not needs_types:
        return None
    save_types(data, get_types_path(path))
    return get_types_path(path)


def format_csv(rows: Sequence[Sequence[str]]) -> str:
    """Return `rows` as CSV text, with formulas escaped."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(escape_formula, row) for row in rows)
    return text.getvalue()


def _add_weight_column(data: Dataset) -> Dataset:
    if data.weights is None or find_weight_column(data):
        return data
    name = make_unique_name("weight", [column.name for column in data.columns])
    return replace(data, columns=(*data.columns, Column(Attribute(name), data.weights)), unused=data.unused | {name})


def _is_lossless(text: str, data: Dataset, progress: ProgressCallback) -> bool:
    try:
        reloaded = load_dataset(PastedText(text), progress=progress)
    except UserError:
        return False
    return extract_schema(reloaded) == extract_schema(data) and all(
        np.array_equal(one.encoded, other.encoded, equal_nan=True)
        for one, other in zip(reloaded.columns, data.columns, strict=True)
    )

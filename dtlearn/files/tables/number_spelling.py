"""Convert a Dataset to text, for writing or for parsing again with other types."""

from dataclasses import replace

import numpy as np

from dtlearn.files.tables.raw_table import RawTable
from dtlearn.files.tables.row_cleanup import ReadRequest
from dtlearn.files.types_file import extract_schema, find_weight_column
from dtlearn.model.attribute import Column
from dtlearn.model.dataset import Dataset
from dtlearn.model.errors import UserError


def format_cells(column: Column, start: int, stop: int, missing: str = "?") -> list[str]:
    attribute = column.attribute
    unique, inverse = np.unique(column.encoded[start:stop], return_inverse=True)
    missing = "" if missing in attribute.codes else missing
    texts = [attribute.format_value(cell) if cell == cell else missing for cell in unique.tolist()]
    return [texts[index] for index in inverse.tolist()]


def convert_to_raw_table(data: Dataset, request: ReadRequest) -> RawTable:
    """Return a raw table that parses back to `data` under the default options."""
    if not len(data):
        raise UserError("The table has no rows yet. Add some first.")
    row_count, columns = min(len(data), request.max_rows or len(data)), []
    for column in data.columns:
        columns.append(np.array(format_cells(column, 0, row_count, ""), dtype=np.dtypes.StringDType()))
        request.progress(len(columns) / len(data.columns))
    schema = extract_schema(data)
    specs = {}
    for name, spec in schema.columns.items():
        # A new target that is declared numeric could not turn out to be a class.
        kind = None if spec.type == "numeric" and name != data.target_name else spec.type
        specs[name] = replace(spec, type=kind, reference=data.get_column(name).attribute)
    return RawTable(
        data.name,
        names := tuple(specs),
        tuple(columns),
        np.arange(1, row_count + 1),
        names,
        replace(schema, columns=specs),
        None if data.weights is None or find_weight_column(data) else data.weights[:row_count],
        is_exact=True,
    )

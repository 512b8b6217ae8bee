"""Data frames and lists of rows, without importing pandas."""

from typing import Any

import numpy as np

from dtlearn.model.dataset import convert_to_table


def normalize_table(table: Any) -> Any:
    """Return `table` in a form that numpy converts without changing any column's type.

    numpy would coerce numbers to text if the two are mixed, and cannot compare pandas' NA.
    """
    if isinstance(table, list | tuple):
        return convert_to_table(table)
    if hasattr(table, "notna") and hasattr(table, "columns") and not _are_all_numeric(table.dtypes):
        return table.astype(object).where(table.notna(), None)
    return table


def _are_all_numeric(dtypes: Any) -> bool:
    return all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in dtypes)

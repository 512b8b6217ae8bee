"""Data sets, and weighted selections of their rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dtlearn.model.arrays import Bools, Floats, Ints
from dtlearn.model.attribute import Attribute, Column
from dtlearn.model.errors import UserError, emit_warning, make_unknown_name_error

TASKS = ("classification", "regression")
TRANSPOSE_BLOCK_ROWS = 2_000  # transposing is fastest in blocks that fit the CPU cache


@dataclass(frozen=True, eq=False)
class Samples:
    """Row indices with weights. Represents fractional rows, weighted rows and folds alike."""

    rows: Ints
    weights: Floats

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, indices: Ints | Bools | slice) -> Samples:
        return Samples(self.rows[indices], self.weights[indices])

    @classmethod
    def create_empty(cls) -> Samples:
        return cls(np.zeros(0, dtype=np.intp), np.zeros(0))

    @classmethod
    def concatenate(cls, parts: Sequence[Samples]) -> Samples:
        return cls(np.concatenate([p.rows for p in parts]), np.concatenate([p.weights for p in parts]))

    @property
    def weight(self) -> float:
        return float(self.weights.sum())


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """A table of columns, with the name of the target and of the columns that are not used."""

    name: str
    columns: tuple[Column, ...]
    target_name: str
    unused: frozenset[str] = frozenset()
    weights: Floats | None = None
    validation: Bools | None = None  # mask of the rows that the file assigns to the validation set
    row_names: str | None = None  # the column that labels the rows, such as Day
    notes: tuple[str, ...] = ()  # how the file was read

    @classmethod
    def from_arrays(
        cls,
        X: ArrayLike,
        y: ArrayLike,
        task: str | None = None,
        names: Sequence[str] | None = None,
        target: str = "y",
        weights: ArrayLike | None = None,
    ) -> Dataset:
        """Build a data set from rows `X` and targets `y`. Without `task`, float `y` means regression."""
        table, targets = convert_to_table(X), convert_to_array(y)
        if targets.shape != table.shape[:1]:
            raise UserError(f"X has {len(table)} rows, so y must be a flat list of {len(table)} values.")
        if names is None:
            names = [str(name) for name in getattr(X, "columns", range(1, table.shape[1] + 1))]
        if len(names) != table.shape[1] or len({*names, target}) != len(names) + 1:
            raise UserError(f"X has {table.shape[1]} columns: give each a name of its own, unlike the target's.")
        nominal = task == "classification" or (task is None and targets.dtype.kind in "iu")
        if nominal and task is None:
            emit_warning(f'The integers in "{target}" are read as classes. For a quantity, give task="regression".')
        columns = (*_build_columns(names, table), Column.from_array(target, targets, nominal))
        row_weights = None if weights is None else _validate_weights(weights, len(table))
        return cls("arrays", columns, target, weights=row_weights).with_target(target, task)

    def __len__(self) -> int:
        return len(self.columns[0].encoded)

    def __repr__(self) -> str:
        return (
            f"<Dataset {self.name}: {len(self)} rows, {len(self.used_columns)} attributes, target {self.target_name}>"
        )

    def get_column(self, name: str) -> Column:
        if name not in self._columns_by_name:
            raise make_unknown_name_error("column", name, self._columns_by_name)
        return self._columns_by_name[name]

    @cached_property
    def _columns_by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def used_columns(self) -> tuple[Column, ...]:
        return tuple(c for c in self.columns if c.name not in self.unused and c.name != self.target_name)

    @cached_property
    def attributes(self) -> tuple[Attribute, ...]:
        return tuple(column.attribute for column in self.used_columns)

    @property
    def target(self) -> Attribute:
        return self.get_column(self.target_name).attribute

    @property
    def task(self) -> str:
        return "regression" if self.target.is_numeric else "classification"

    @cached_property
    def x(self) -> Floats:
        """The encoded values of the used columns, shaped (attribute, row)."""
        return self.encode_attributes(self.attributes)

    @property
    def y(self) -> Floats:
        return self.get_column(self.target_name).encoded

    def encode_attributes(self, attributes: Sequence[Attribute]) -> Floats:
        """Encode the columns that match `attributes` by name, shaped (attribute, row)."""
        values = [self.with_cut_column(a).get_column(a.name).encode_as(a) for a in attributes]
        return _stack_columns(values).reshape(len(attributes), len(self))

    def select_samples(self) -> Samples:
        """Return the rows that have a known target and a positive weight."""
        weights = np.ones(len(self)) if self.weights is None else self.weights
        rows = np.flatnonzero(~np.isnan(self.y) & (weights > 0))
        return Samples(rows, weights[rows])

    def get_row_name(self, row: int) -> str:
        if self.row_names is None:
            return str(row + 1)
        column = self.get_column(self.row_names)
        return column.attribute.format_value(column.encoded[row])

    def with_cut_column(self, target: Attribute) -> Dataset:
        """Return a copy with the column `target`, if that is absent and is cut from a numeric column."""
        if not (target.cut and target.cut_source) or target.name in self._columns_by_name:
            return self
        numbers = self.get_column(target.cut.source).encode_as(target.cut_source)
        return replace(self, columns=(*self.columns, Column(target, target.cut.encode_numbers(numbers))))

    def with_target(self, target: str, task: str | None = None) -> Dataset:
        """Return a copy whose target is `target`. `task` defaults to that of the column's type."""
        column = self.get_column(target)
        if task is not None and task not in TASKS:
            raise make_unknown_name_error("task", task, TASKS)
        if task == "classification":
            column = column.to_nominal()
        elif task == "regression":
            try:
                column = column.to_numeric()
            except UserError as error:
                raise UserError(f"Regression needs a numeric target: {error} Use classification.") from None
        columns = tuple(column if other.name == target else other for other in self.columns)
        return replace(self, columns=columns, target_name=target)


def convert_to_array(values: ArrayLike) -> NDArray[Any]:
    """Convert `values` to an array, without coercing numbers to text if the two are mixed."""
    array = np.asarray(values)
    return np.asarray(values, dtype=object) if array.dtype.kind == "U" else array


def convert_to_table(values: ArrayLike) -> NDArray[Any]:
    try:
        table = convert_to_array(values)
    except ValueError:
        raise UserError("The rows of X differ in length. Use None for a missing value.") from None
    if table.ndim != 2:
        raise UserError(f"X must be a table of rows and columns, but its shape is {table.shape}.")
    return table


def _build_columns(names: Sequence[str], table: NDArray[Any]) -> list[Column]:
    """Build the columns of `table`. If all are numeric, they view one array, which `x` reuses."""
    if table.dtype.kind not in "iuf" or np.isinf(table).any():
        return list(map(Column.from_array, names, table.T, strict=False))
    values = np.empty(table.shape[::-1])
    for start in range(0, len(table), TRANSPOSE_BLOCK_ROWS):
        values[:, start : start + TRANSPOSE_BLOCK_ROWS] = table[start : start + TRANSPOSE_BLOCK_ROWS].T
    return [Column(Attribute(name), column_values) for name, column_values in zip(names, values, strict=True)]


def _stack_columns(columns: list[Floats]) -> Floats:
    """Stack `columns` as the rows of one array, without a copy if they already are its rows."""
    base = columns[0].base if columns else None
    if isinstance(base, np.ndarray) and base.ndim == 2 and base.flags.c_contiguous:
        column_layouts, base_layouts = (
            [row.__array_interface__ for row in rows] for rows in (columns, base[: len(columns) + 1])
        )
        if column_layouts == base_layouts:
            return base
    return np.array(columns)


def _validate_weights(values: ArrayLike, row_count: int) -> Floats:
    weights = np.array(values, dtype=float)
    if weights.shape != (row_count,) or not (np.isfinite(weights) & (weights >= 0)).all():
        raise UserError(f"The weights must be {row_count} numbers of 0 or more, one for each row.")
    return weights

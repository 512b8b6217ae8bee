"""Save and load the window's state. docs/tree-files.md specifies the format."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from msgspec import Struct

from dtlearn.files.disk import FilePath, write_atomically
from dtlearn.files.file_kinds import SESSION_FORMAT
from dtlearn.files.serialization import trees
from dtlearn.files.serialization.records import (
    DAY_RANGE,
    Count,
    SavedAttribute,
    SavedTest,
    TestDeserializer,
    Weight,
    encode_document,
    has_units,
    open_document,
    require_valid,
    serialize_test,
)
from dtlearn.model.attribute import Column
from dtlearn.model.dataset import Dataset
from dtlearn.model.overrides import ManualPruning, PruningOverride
from dtlearn.model.split_tests import Test
from dtlearn.model.tree import Path, Tree

VERSION = 2  # a session without units is saved as version 1


@dataclass(frozen=True)
class Session:
    data: Dataset | None
    options: Mapping[str, Any] = field(default_factory=dict)  # plain values; a tuple comes back as one
    overrides: Mapping[Path, Test | None] = field(default_factory=dict)  # a student's test, or None for a leaf
    pruned: tuple[ManualPruning, ...] = ()  # manual prunings
    step: int = 0
    tree: Tree | None = None  # the tree to start from, if it is not grown from the data
    validation: Dataset | None = None  # a separate validation set


class SavedColumn(Struct):
    attribute: SavedAttribute
    cells: list[float | None]


class SavedData(Struct, omit_defaults=True):
    name: str
    target: str
    columns: list[SavedColumn]
    unused: tuple[str, ...] = ()
    weights: list[Weight] | None = None
    validation: list[bool] | None = None
    row_names: str | None = None
    notes: tuple[str, ...] = ()


class SavedOverride(Struct):
    path: tuple[Count, ...]
    test: SavedTest | None


class SavedPruningOverride(Struct):
    path: tuple[Count, ...]
    pruner: str
    n_parts: int
    prunes: bool


SavedPruning = tuple[Count, ...] | SavedPruningOverride


class SavedSession(Struct):
    format: str
    version: int
    options: dict[str, Any]
    overrides: list[SavedOverride]
    pruned: tuple[SavedPruning, ...]
    step: Count
    tree: trees.SavedTree | None
    data: SavedData | None
    validation: SavedData | None = None


def save_session(session: Session, path: FilePath) -> None:
    overrides = [
        SavedOverride(_to_int_path(node_path), serialize_test(test) if test else None)
        for node_path, test in session.overrides.items()
    ]
    attributes = [*session.tree.attributes, session.tree.target] if session.tree else []
    attributes += [column.attribute for column in session.data.columns] if session.data is not None else []
    saved = SavedSession(
        SESSION_FORMAT,
        VERSION if has_units(attributes) else 1,
        dict(session.options),
        overrides,
        tuple(map(_serialize_pruning, session.pruned)),
        int(session.step),
        trees.serialize_tree(session.tree) if session.tree else None,
        None if session.data is None else _serialize_data(session.data),
        None if session.validation is None else _serialize_data(session.validation),
    )
    write_atomically(path, encode_document(saved))


def load_session(path: FilePath) -> Session:
    with open_document(path, SavedSession, SESSION_FORMAT, VERSION) as saved:
        require_valid(saved.data or saved.tree, "it has neither data nor a tree")
        data = _deserialize_data(saved.data) if saved.data else None
        deserialize_test = TestDeserializer(() if data is None else data.attributes)
        return Session(
            data,
            {name: tuple(value) if isinstance(value, list) else value for name, value in saved.options.items()},
            {override.path: deserialize_test(override.test) if override.test else None for override in saved.overrides},
            tuple(map(_deserialize_pruning, saved.pruned)),
            saved.step,
            trees.deserialize_tree(saved.tree) if saved.tree else None,
            _deserialize_data(saved.validation) if saved.validation else None,
        )


def _to_int_path(path: Path) -> Path:
    return tuple(map(int, path))


def _serialize_pruning(pruning: ManualPruning) -> SavedPruning:
    if isinstance(pruning, tuple):
        return _to_int_path(pruning)
    return SavedPruningOverride(_to_int_path(pruning.path), pruning.pruner, pruning.cost_term_count, pruning.prunes)


def _deserialize_pruning(saved: SavedPruning) -> ManualPruning:
    return saved if isinstance(saved, tuple) else PruningOverride(saved.path, saved.pruner, saved.n_parts, saved.prunes)


def _serialize_data(data: Dataset) -> SavedData:
    return SavedData(
        data.name,
        data.target_name,
        [
            SavedColumn(SavedAttribute.from_attribute(c.attribute), c.encoded.tolist()) for c in data.columns
        ],  # NaN becomes null
        tuple(sorted(data.unused)),
        None if data.weights is None else data.weights.tolist(),
        None if data.validation is None else data.validation.tolist(),
        data.row_names,
        data.notes,
    )


def _deserialize_data(saved: SavedData) -> Dataset:
    columns = tuple(map(_deserialize_column, saved.columns))
    names = {column.name for column in columns}
    require_valid(len(names) == len(columns), "two columns have the same name")
    require_valid(names >= {saved.target, saved.row_names or saved.target, *saved.unused}, "a column is missing")
    per_row = [column.cells for column in saved.columns] + [saved.weights, saved.validation]
    require_valid(len({len(cells) for cells in per_row if cells is not None}) == 1, "its columns differ in length")
    weights = None if saved.weights is None else np.array(saved.weights, dtype=float)
    validation = None if saved.validation is None else np.array(saved.validation, dtype=bool)
    unused = frozenset(saved.unused)
    return Dataset(saved.name, columns, saved.target, unused, weights, validation, saved.row_names, saved.notes)


def _deserialize_column(saved: SavedColumn) -> Column:
    attribute, cells = saved.attribute.to_attribute(), np.array(saved.cells, dtype=float)
    known = cells[~np.isnan(cells)]
    if attribute.is_date:
        require_valid(((DAY_RANGE[0] <= known) & (known <= DAY_RANGE[1])).all(), "a date is out of range")
    elif not attribute.is_numeric:
        is_value = np.isin(known, np.arange(len(attribute.labels)))
        require_valid(is_value.all(), f'a cell of "{attribute.name}" is none of its values')
    return Column(attribute, cells)

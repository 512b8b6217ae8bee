"""Re-encoding of a second data set to match a first one or a tree, by column and value names."""

from dataclasses import replace

import numpy as np

from dtlearn.model.arrays import Floats
from dtlearn.model.attribute import UNSEEN_VALUE, Attribute, Column
from dtlearn.model.dataset import Dataset
from dtlearn.model.tree import Tree


def append_validation_rows(data: Dataset, validation: Dataset) -> Dataset:
    """Return the rows of `data` followed by those of `validation`, which are marked as validation
    rows.
    """
    added = {column.name: column.encoded for column in _encode_columns(validation, data.attributes, data.target)}
    missing = np.full(len(validation), np.nan)
    columns = (Column(c.attribute, np.append(c.encoded, added.get(c.name, missing))) for c in data.columns)
    return replace(
        data,
        columns=tuple(columns),
        weights=np.append(_get_row_weights(data), _get_row_weights(validation)),
        validation=np.arange(len(data) + len(validation)) >= len(data),
        row_names=None,
    )


def encode_for_tree(tree: Tree, data: Dataset | None) -> Dataset:
    """Return `data` with exactly the attributes and target of `tree`; with no rows if `data` is None."""
    if data is None:
        columns = tuple(Column(attribute, np.zeros(0)) for attribute in (*tree.attributes, tree.target))
        return Dataset("saved tree", columns, tree.target.name)
    columns = _encode_columns(data, tree.attributes, tree.target)
    needed = {column.name for column in columns}
    others = tuple(column for column in data.columns if column.name not in needed)
    unused = frozenset(column.name for column in others)
    return replace(data, columns=others + columns, target_name=tree.target.name, unused=unused)


def _encode_columns(data: Dataset, attributes: tuple[Attribute, ...], target: Attribute) -> tuple[Column, ...]:
    *values, y = data.encode_attributes([*attributes, target])
    if not target.is_numeric:  # every tree misclassifies an unseen class, so such rows are dropped
        y[y == UNSEEN_VALUE] = np.nan
    return tuple(map(Column, [*attributes, target], [*values, y], strict=False))


def _get_row_weights(data: Dataset) -> Floats:
    return np.ones(len(data)) if data.weights is None else data.weights

"""Seeded random data sets, and helpers that compare trees."""

import numpy as np
import pytest

from dtlearn.engine import training
from dtlearn.engine.config.options import Options
from dtlearn.engine.problem_setup import build_problem
from dtlearn.model.attribute import Attribute, Column
from dtlearn.model.dataset import Dataset


def make_random_dataset(seed, row_count=60, class_count=3, missing=0.0, weighted=False, noise=0.7):
    """Three nominal and three numeric columns, of which some matter. No classes means regression."""
    rng = np.random.default_rng(seed)
    columns, signal = [], np.zeros(row_count)
    for index in rng.permutation(6):
        if index < 3:
            value_count = (2, 3, int(rng.integers(4, 8)))[index]
            attribute = Attribute(f"n{index}", tuple("abcdefg"[:value_count]))
            cells = rng.integers(value_count, size=row_count).astype(float)
            signal += rng.normal(size=value_count)[cells.astype(int)]
        else:
            attribute = Attribute(f"x{index}")
            cells = (rng.normal(size=row_count) * 2).round((0, 1, 3)[index - 3]) + 0.0
            signal += rng.normal() * np.sin(cells)
        cells[rng.random(row_count) < missing] = np.nan
        columns.append(Column(attribute, cells))
    signal += noise * signal.std() * rng.normal(size=row_count)
    target = Column(Attribute("y"), signal.round(3))
    if class_count:
        classes = signal.argsort().argsort() * class_count // row_count
        target = Column(Attribute("y", tuple(f"c{k}" for k in range(class_count))), classes.astype(float))
    weights = rng.integers(1, 4, row_count).astype(float) if weighted else None
    return Dataset(f"random-{seed}", (*columns, target), "y", weights=weights)


def select_rows(data, rows, weights=None):
    """Return a data set with only `rows`."""
    columns = tuple(Column(column.attribute, column.encoded[rows]) for column in data.columns)
    if weights is None and data.weights is not None:
        weights = data.weights[rows]
    return Dataset(data.name, columns, data.target_name, data.unused, weights)


def replace_cells(data, name, cells):
    columns = tuple(Column(c.attribute, cells) if c.name == name else c for c in data.columns)
    return Dataset(data.name, columns, data.target_name, data.unused, data.weights)


def make_problem(data, **options):
    return build_problem(data, Options(**options))


def fit_tree(data, **options):
    return training.fit_model(make_problem(data, **options))


def collect_steps(data, **options):
    return list(training.generate_steps(make_problem(data, **options)))


def get_structure(tree):
    """Each node's depth and test, in preorder."""
    return [(depth, node.test) for node, depth in tree.root.iterate_preorder()]


def assert_same_tree(one, other):
    assert get_structure(one) == get_structure(other)
    first, second = ([node for node, _ in tree.root.iterate_preorder()] for tree in (one, other))
    assert [node.stop for node in first] == [node.stop for node in second]
    assert np.array([n.statistics for n in first]) == pytest.approx(np.array([n.statistics for n in second]))


def format_compact_tree(node):
    """Format a tree of nominal tests in the notation of values.json."""
    if node.is_leaf:
        return node.tree.target.format_value(node.prediction)
    branches = (f"{child.condition.format_label()}:{format_compact_tree(child)}" for child in node.children)
    return f"{node.test.attribute.name}({', '.join(branches)})"

"""Data sets with special characters in their names, and runners for exported code."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from datetime import timedelta

import numpy as np
import pytest

from dtlearn.model.attribute import EPOCH, Attribute, Column
from dtlearn.model.dataset import Dataset
from dtlearn.model.node_array import create_leaves
from dtlearn.model.split_tests import ThresholdTest
from dtlearn.model.tree import Tree
from dtlearn.model.tree_builder import TreeBuilder

LATIN_NAMES = [
    *("it's", 'say "hi"', "a<b>c", "R&D &lt;", "$5", "100%", "back\\slash\\", "\\N\\n", "two\nlines", "=1+1"),
    *("{x} #1 ~^_", "[a], b=c]", "a|b", "*star*", "--;/*", '"""', "Größe", "None", "4", "prediction", "`t`"),
]
SPECIAL_NAMES = [*LATIN_NAMES, "天气", "Ωμέγα", "AA", "2.5"]
METHODS = [
    {"method": "id3"},
    {"method": "c4.5", "prune": "none"},
    {"method": "cart"},
    {"method": "cart", "nominal_test": "one-value"},
    {"method": "id3", "prune": "reduced-error"},
]


def make_random_dataset(seed, regression=False, row_count=60):
    """Return weighted data with numbers, dates, unused nominal values and missing values."""
    rng = np.random.default_rng(seed)

    def sample_names(n):
        return tuple(SPECIAL_NAMES[index] for index in rng.permutation(len(SPECIAL_NAMES))[:n])

    names = sample_names(7)
    columns = [
        Column(Attribute(names[0]), rng.integers(-9, 9, row_count) / 10),
        Column(Attribute(names[1]), rng.normal(size=row_count) * 10.0 ** rng.integers(-12, 18)),
        Column(Attribute(names[2], is_date=True), rng.integers(-40000, 99999, row_count) / rng.choice([1, 24])),
        Column(Attribute(names[3], sample_names(5)), rng.integers(0, 4, row_count) * 1.0),
        Column(Attribute(names[4], sample_names(3)), rng.integers(0, 3, row_count) * 1.0),
        Column(
            Attribute(names[5], [(1, 2), (False, True), (0.5, 2.0)][seed % 3]),
            rng.integers(0, 2, row_count) * 1.0,
        ),
    ]
    for column in columns:
        column.encoded[rng.random(row_count) < 0.1 * (seed % 2)] = np.nan
    if regression:
        target = Column(Attribute(names[6]), rng.normal(size=row_count))
    else:
        target = Column(
            Attribute(names[6], sample_names(3) if seed % 4 else (0, 1, 7)), rng.integers(0, 3, row_count) * 1.0
        )
    weights = rng.choice([0.5, 1, 3], row_count) if seed % 5 == 0 else None
    return Dataset("random", (*columns, target), target.name, weights=weights)


def make_query_cells(tree, data, seed, row_count=150):
    """Cells shaped (attribute, row): known ones reshuffled, on and beside thresholds, unseen and missing."""
    rng = np.random.default_rng(seed)
    tests = [node.test for node, _ in tree.root.iterate_preorder() if isinstance(node.test, ThresholdTest)]
    x = []
    for column, attribute in enumerate(tree.attributes):
        pool = [*data.x[column], np.nan, np.nan]
        edges = np.array([test.threshold for test in tests if test.column == column])
        if attribute.is_date:
            pool += [*np.concatenate([np.round(edges * 86400) + step for step in (-1, 0, 1)]) / 86400]
        elif attribute.is_numeric:
            pool += [*edges, *edges, *np.nextafter(edges, np.inf)]
        else:
            pool += [*range(len(attribute.labels)), -1, -1, -1, -1]
        x.append(rng.choice(pool, row_count))
    return np.array(x, dtype=float)


def decode_rows(attributes, x):
    def decode_value(attribute, cell):
        if np.isnan(cell):
            return None
        if attribute.is_date:
            return str(EPOCH + timedelta(days=cell)).removesuffix(" 00:00:00")
        if attribute.is_numeric:
            return cell
        return "never seen" if cell < 0 else attribute.values[int(cell)]

    return [{a.name: decode_value(a, cell) for a, cell in zip(attributes, row, strict=True)} for row in x.T.tolist()]


def decode_predictions(tree, cells):
    return cells.tolist() if tree.target.is_numeric else [tree.target.values[int(cell)] for cell in cells]


def run_python(code, rows):
    module = {}
    exec(code, module)
    return [module["predict"](row) for row in rows]


def run_sql(query, rows):
    columns = ", ".join('"' + name.replace('"', '""') + '"' for name in rows[0])
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE data ({columns})")
        marks = ", ".join("?" * len(rows[0]))
        database.executemany(f"INSERT INTO data VALUES ({marks})", [list(row.values()) for row in rows])
        cursor = database.execute(query)
        assert cursor.description[-1][0] == "prediction"
        return [row[-1] for row in cursor]


def make_chain_tree(depth, attribute_count=1):
    """Return a tree in which every internal node has a leaf child."""
    attributes = tuple(Attribute(f"x{n}") for n in range(attribute_count))
    one = np.eye(2)
    below = one[np.arange(depth + 1) % 2][::-1].cumsum(axis=0)[::-1]
    builder, node = TreeBuilder(Tree(attributes, Attribute("y", ("even", "odd")), create_leaves(below[:1]))), 0
    for level in range(depth):
        test = ThresholdTest(level % attribute_count, attributes[level % attribute_count], level + 0.5)
        node = builder.split_node(node, test, np.array([one[level % 2], below[level + 1]]))[1]
    return builder.take_snapshot()()


def make_labelled_dataset(words):
    """A table whose tree shows every word as a value and as a class, and the first two as names."""
    codes = np.arange(len(words)) * 1.0
    columns = tuple(Column(Attribute(name, tuple(words)), codes) for name in words[:2])
    return Dataset("words", columns, words[1])


def compile_latex(source, directory):
    """The text of the PDF that a LaTeX file gives, with the compiler that its first line names."""
    compiler = source.split("\n")[0].split()[-1]
    if not all(map(shutil.which, [compiler, "kpsewhich", "pdftotext"])):
        pytest.skip(f"needs {compiler} and pdftotext")
    for package in ("forest", "standalone", "booktabs", "lmodern"):
        if subprocess.run(["kpsewhich", f"{package}.sty"], capture_output=True).returncode:
            pytest.skip(f"needs the LaTeX package {package}")
    (directory / "it.tex").write_text(source, encoding="utf-8")
    run = subprocess.run([compiler, "-halt-on-error", "it.tex"], cwd=directory, capture_output=True, input=b"")
    assert run.returncode == 0, run.stdout[-1500:].decode(errors="replace")
    return subprocess.check_output(["pdftotext", "-raw", "it.pdf", "-"], cwd=directory, encoding="utf-8")


def run_dot(source, format):
    if not shutil.which("dot") and "DTLEARN_CI" not in os.environ:
        pytest.skip("needs Graphviz")
    return subprocess.check_output(["dot", f"-T{format}"], input=source, encoding="utf-8")

"""One exported query gives the model's predictions on SQLite, DuckDB and PostgreSQL, for each column type."""

from datetime import datetime, timedelta

import numpy as np
import pytest

import dtlearn
from dtlearn.export.rules import sql
from dtlearn.export.rules.formats import export_rules
from dtlearn.export.rules.sql_values import compare_number, format_sql_number, read_days
from dtlearn.model.attribute import EPOCH, Attribute, Column
from tests.export.rules.test_code import reaches_missing_value
from tests.export.samples import (
    METHODS,
    SPECIAL_NAMES,
    decode_predictions,
    decode_rows,
    make_chain_tree,
    make_labelled_dataset,
    make_query_cells,
    make_random_dataset,
)

DOUBLE = "DOUBLE PRECISION"


def run_query(database, query, column_types, rows):
    """The last column of the result. Values are inserted as text, as in a CSV import."""

    def format_value(value):
        if isinstance(value, bool):
            return str(value)
        if isinstance(value, float) and database[0] == "sqlite":
            return format_sql_number(value)
        return "NULL" if value is None else "'" + str(value).replace("'", "''") + "'"

    _, connection = database
    columns = ", ".join('"' + name.replace('"', '""') + f'" {kind}' for name, kind in column_types.items())
    values = ", ".join(f"({', '.join(map(format_value, row))})" for row in rows)
    connection.execute("DROP TABLE IF EXISTS data")
    connection.execute(f"CREATE TABLE data ({columns})")
    connection.execute(f"INSERT INTO data VALUES {values}")
    return [row[-1] for row in connection.execute(query).fetchall()]


def assert_predictions(database, model, x, column_types=None, by_class=False):
    tree = getattr(model, "tree", model)
    expected = decode_predictions(tree, model.predict_encoded(x))
    if model is tree:
        expected = [None if reaches_missing_value(tree, x, row) else value for row, value in enumerate(expected)]
    column_types = column_types or [
        "TIMESTAMP" if attribute.is_date else DOUBLE if attribute.is_numeric else "TEXT"
        for attribute in tree.attributes
    ]
    types = {attribute.name: kind for attribute, kind in zip(tree.attributes, column_types, strict=True)}
    rows = [row.values() for row in decode_rows(tree.attributes, x)]
    assert run_query(database, export_rules(model, "sql", by_class), types, rows) == expected


def fit_alternating_classes(attribute, cells, **options):
    """A tree that separates every pair of adjacent `cells`."""
    target = Column(Attribute("y", ("a", "b")), np.arange(len(cells)) % 2.0)
    return dtlearn.fit(dtlearn.Dataset("test", (Column(attribute, np.array(cells, float)), target), "y"), **options)


@pytest.mark.parametrize("seed", range(14))
def test_random_trees(database, seed):
    options = [*METHODS, {"method": "msmt"}, {"method": "oc1", "restarts": 1}][seed % 7]
    data = make_random_dataset(seed, regression=seed in (2, 7, 13))
    tree = dtlearn.fit(data, **options)
    x = np.hstack([data.x, make_query_cells(tree, data, seed, row_count=80)])
    assert_predictions(database, tree, x, by_class=seed % 3 == 0)


@pytest.mark.parametrize("method", ["id3", "cart", "msmt"])
def test_simplified_rules(database, method):
    data = dtlearn.load("penguins")
    rules = dtlearn.simplify(data, method=method)
    assert len(rules) > 1
    assert_predictions(database, rules, make_query_cells(rules.tree, data, 0))


def test_nested_cases(database, monkeypatch):
    monkeypatch.setattr(sql, "MAX_FLAT_RULES", 2)
    assert_predictions(database, make_chain_tree(60), np.array([[0, 0.5, 1, 23, 24, 25, 59.5, 60, np.nan]]))


@pytest.mark.parametrize("name", ["data", "prediction", "select", "a.b", "?", "%s", "$1", 'x"; --', "天气"])
def test_special_characters_in_names_and_values(database, name):
    data = make_labelled_dataset(list(dict.fromkeys([name, *SPECIAL_NAMES])))
    assert_predictions(database, dtlearn.fit(data), data.x)


@pytest.mark.parametrize("method", ["id3", "cart", "msmt"])
@pytest.mark.parametrize(
    ("values", "column_types"),
    [
        (("1", "2", "30"), ["TEXT", "INTEGER", "BIGINT", "REAL", DOUBLE, "NUMERIC", "NUMERIC(6, 2)"]),
        ((-1, 2, 30), ["VARCHAR(9)", "SMALLINT", DOUBLE]),
        ((0.3, 2.0, 2.5), ["TEXT", "REAL", DOUBLE, "NUMERIC(6, 2)"]),
        (("2", "02", "2.0", "3+"), ["TEXT"]),
        ((False, True), ["BOOLEAN", "TEXT"]),
        (("FALSE", "TRUE"), ["BOOLEAN", "TEXT"]),
        (("0", "1"), ["BOOLEAN", "INTEGER"]),
        (("no", "yes"), ["BOOLEAN", "CHAR(5)"]),
        (("2024-01-01", "2024-02-01"), ["DATE", "TEXT"]),
    ],
)
def test_categorical_column_types(database, values, column_types, method):
    tree = fit_alternating_classes(Attribute("x", values), range(len(values)), method=method)
    assert tree.n_leaves > 1
    for column_type in column_types:
        assert_predictions(database, tree, np.array([[*range(len(values)), np.nan]]), [column_type])


@pytest.mark.parametrize("column_type", ["BOOLEAN", "INTEGER", "TEXT"])
def test_booleans_stored_as_0_and_1(database, column_type):
    query = fit_alternating_classes(Attribute("x", ("False", "True")), [0, 1]).rules("sql")
    assert run_query(database, query, {"x": column_type}, [[0], [1]]) == ["a", "b"]


@pytest.mark.parametrize("column_type", ["TEXT", "REAL", DOUBLE, "NUMERIC", "NUMERIC(9, 2)", "INTEGER"])
def test_values_on_thresholds(database, column_type):
    cells = np.arange(-40, 41) / (1 if column_type == "INTEGER" else 10)
    for training_cells in (cells[::2], cells[1::2], cells):
        tree = fit_alternating_classes(Attribute("x"), training_cells, method="cart")
        values = cells.astype(int) if column_type == "INTEGER" else cells
        predictions = run_query(database, tree.rules("sql"), {"x": column_type}, values[:, None].tolist())
        assert predictions == tree.predict(cells[:, None]).tolist()


@pytest.mark.parametrize("threshold", [0.3, 0.7, -0.7, 1e-5, 1000000.1, 123456790.0, 1 / 3, 1e300, 2.5e-40])
def test_doubles_adjacent_to_a_threshold(database, threshold):
    values = [threshold, *np.nextafter(threshold, [-np.inf, np.inf]).tolist()]
    values += [float(np.float32(threshold))] if threshold < 1e38 else []
    for sign in ("<=", ">"):
        query = f"SELECT {compare_number(Attribute('x'), sign, threshold)} FROM data"
        expected = [(value <= threshold) == (sign == "<=") for value in values]
        assert run_query(database, query, {"x": DOUBLE}, [[value] for value in values]) == expected


def test_number_literals_are_exact(database):
    rng = np.random.default_rng(0)
    numbers = [
        *rng.normal(size=400).tolist(),
        *(rng.integers(1, 10**7, 400) / 10.0 ** rng.integers(0, 15, 400)).tolist(),
    ]
    query = "SELECT " + ", ".join(f"CAST({format_sql_number(number)} AS FLOAT8)" for number in numbers)
    assert list(database[1].execute(query).fetchone()) == numbers


@pytest.mark.parametrize("column_type", ["TEXT", "REAL", DOUBLE, "NUMERIC(9, 3)"])
def test_rows_on_a_plane(database, column_type):
    grid = np.array([(a, b) for a in range(11) for b in range(11)]) / 10
    training = grid[abs(grid.sum(axis=1) - 1) > 0.05]
    tree = dtlearn.fit(dtlearn.Dataset.from_arrays(training, training.sum(axis=1) > 1), method="msmt")
    assert tree.n_leaves == 2
    assert_predictions(database, tree, grid.T, [column_type] * 2)


@pytest.mark.parametrize(
    ("column_type", "date_format"),
    [
        ("DATE", "%Y-%m-%d"),
        ("TIMESTAMP", "%Y-%m-%d %H:%M:%S"),
        ("TEXT", "%Y-%m-%d"),
        ("TEXT", "%Y-%m-%d %H:%M"),
        ("TEXT", "%Y-%m-%dT%H:%M:%S"),
        ("TEXT", "%Y-%m-%d %H:%M:%S.%f"),
    ],
)
def test_date_column_types(database, column_type, date_format):
    attribute, rng = Attribute("x", is_date=True), np.random.default_rng(0)
    seconds = [*rng.integers(-(10**10), 10**10, 200).tolist(), *range(19780 * 86400, 19788 * 86400, 6 * 3600)]
    times = [EPOCH + timedelta(seconds=second) for second in seconds]
    times += [datetime(year, 3, 1) - timedelta(days) for year in (1900, 2000, 2100) for days in (0, 1)]
    rows = [[time.strftime(date_format)] for time in times]
    days = [attribute.parse_value(text) for [text] in rows]
    query = f"SELECT {read_days(attribute)} FROM data"
    assert run_query(database, query, {"x": column_type}, [*rows, [None]]) == [*days, None]
    tree = fit_alternating_classes(attribute, [19781, 19783, 19784, 19786], method="cart")
    expected = decode_predictions(tree, tree.predict_encoded(np.array([days])))
    assert run_query(database, tree.rules("sql"), {"x": column_type}, rows) == expected

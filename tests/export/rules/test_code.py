"""Exported Python and SQL predict what the tree, or the simplified list, does."""

import datetime
import sqlite3
from contextlib import closing

import numpy as np
import pytest

import dtlearn
from dtlearn.engine.rules.extraction import build_path_rule
from dtlearn.export.rules import sql
from dtlearn.export.rules.formats import export_rules
from dtlearn.export.rules.sql_values import format_sql_number
from dtlearn.model.attribute import Attribute, Column
from dtlearn.model.rule_list import Rule, RuleList
from dtlearn.model.split_tests import MISSING, UNSEEN
from tests.export.samples import (
    METHODS,
    decode_predictions,
    decode_rows,
    make_chain_tree,
    make_query_cells,
    make_random_dataset,
    run_python,
    run_sql,
)


def reaches_missing_value(tree, x, row):
    node = tree.root
    while test := node.test:
        [branch] = test.route_rows(x, np.array([row]))
        if branch in (MISSING, UNSEEN):
            return branch == MISSING
        node = node.children[branch]
    return False


def assert_code_matches_tree(tree, x, by_class=False):
    rows, expected = decode_rows(tree.attributes, x), decode_predictions(tree, tree.predict_encoded(x))
    missing = [np.isnan(x[:, row]).any() and reaches_missing_value(tree, x, row) for row in range(len(rows))]
    in_python = run_python(export_rules(tree, "python", by_class), rows)
    if tree.target.is_numeric:  # summation order may differ
        assert in_python == [
            pytest.approx(e, rel=1e-14, abs=1e-14) if missing_value else e
            for e, missing_value in zip(expected, missing, strict=True)
        ]
    else:
        assert in_python == expected
    in_sql = run_sql(export_rules(tree, "sql", by_class), rows)
    assert in_sql == [None if missing_value else e for e, missing_value in zip(expected, missing, strict=True)]


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("options", METHODS, ids=lambda options: "-".join(options.values()))
def test_code_agrees_with_the_tree(options, seed):
    data = make_random_dataset(seed, regression=seed % 4 == 3 or seed == 6)
    tree = dtlearn.fit(data, **options)
    assert_code_matches_tree(
        tree, make_query_cells(tree, data, seed), by_class=seed % 3 == 1 and data.task == "classification"
    )


@pytest.mark.parametrize("seed", range(6))
def test_nested_sql_agrees_with_the_tree(seed, monkeypatch):
    monkeypatch.setattr(sql, "MAX_FLAT_RULES", 2)
    data = make_random_dataset(seed, row_count=120)
    tree = dtlearn.fit(data, **METHODS[seed % 4])
    assert "THEN CASE" in export_rules(tree, "sql")
    assert_code_matches_tree(tree, make_query_cells(tree, data, seed))


@pytest.mark.parametrize("seed", range(16))
def test_code_agrees_with_the_simplified_rules(seed):
    data = make_random_dataset(seed)
    simplified = dtlearn.simplify(data, **METHODS[seed % 5])
    x = make_query_cells(simplified.tree, data, seed)
    rows, expected = decode_rows(data.attributes, x), decode_predictions(simplified.tree, simplified.predict_encoded(x))
    assert run_python(export_rules(simplified, "python", by_class=seed % 3 == 0), rows) == expected
    assert run_sql(export_rules(simplified, "sql", by_class=seed % 3 == 0), rows) == expected


@pytest.mark.parametrize("by_class", [False, True])
def test_depth_2400_gives_each_class_1200_premises(by_class):
    assert_code_matches_tree(
        make_chain_tree(2400), np.array([[0, 0.5, 1, 23, 24, 25, 1200, 2399.5, 2400, np.nan]]), by_class
    )


def test_path_length_can_exceed_sqlite_expression_depth_limit():
    tree = make_chain_tree(1050, attribute_count=1050)
    deepest = build_path_rule(tree.at((1,) * 1049 + (0,)))
    rules = (Rule((deepest.conditions,), 1, deepest.leaf.statistics), Rule(((),), 0, tree.root.statistics))
    x = np.full((1050, 2), 9999.0)
    x[1049, 1] = 0
    query = export_rules(RuleList(tree, rules, ordered=True), "sql")
    assert run_sql(query, decode_rows(tree.attributes, x)) == ["even", "odd"]


def test_single_leaf_tree_exports():
    data = make_random_dataset(1)
    tree = dtlearn.fit(data, max_depth=0)
    assert_code_matches_tree(tree, make_query_cells(tree, data, 1, row_count=3))


def test_tied_weighted_prediction_selects_first_class_despite_rounding():
    weights = [0.3, 0.1, 0.2]
    data = dtlearn.Dataset.from_arrays([["p"], ["q"], ["r"]], ["a", "b", "b"], weights=weights)
    assert run_python(export_rules(dtlearn.fit(data), "python"), [{"1": None}]) == ["a"]


def test_sqlite_reads_every_threshold_back_exactly():
    rng = np.random.default_rng(0)
    numbers = [*rng.normal(size=10000).tolist(), *(rng.integers(1, 10**7, 10000) / 10**7).tolist()]
    database = sqlite3.connect(":memory:")
    assert [database.execute(f"SELECT {format_sql_number(n)}").fetchone()[0] for n in numbers] == numbers
    database.close()


def test_a_column_that_the_table_lacks_is_an_error():
    tree = dtlearn.fit(dtlearn.load("play-tennis"))
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        run_sql(export_rules(tree, "sql"), [{"other": 1}])
    with pytest.raises(KeyError):
        run_python(export_rules(tree, "python"), [{"other": 1}])


def test_python_reads_the_text_of_a_csv_row_as_the_tree_does():
    tree = dtlearn.fit(dtlearn.load("weather-numeric"))
    names = [attribute.name for attribute in tree.attributes]
    table = [
        [" SUNNY", "70", "90", "?"],
        ["sunny", "70", "70", ""],
        ["", "70", "", "true"],
        ["rainy", "1", "1", "True"],
    ]
    rows = [dict(zip(names, row, strict=True)) for row in table]
    assert run_python(export_rules(tree, "python"), rows) == tree.predict(table).tolist()


def test_python_accepts_common_date_formats():
    when = Attribute("when", is_date=True)
    days = Column(when, np.array([when.parse_value("2024-02-28"), when.parse_value("2024-03-01")]))
    tree = dtlearn.fit(dtlearn.Dataset("dates", (days, Column(Attribute("y", ("a", "b")), np.arange(2.0))), "y"))
    early = [datetime.date(2024, 2, 29), datetime.datetime(2024, 2, 29), "2024-02-29T00:00", "1900-12-31"]
    late = [datetime.datetime(2024, 2, 29, microsecond=5), "2024-02-29 00:01", "2100-01-01"]
    assert run_python(export_rules(tree, "python"), [{"when": d} for d in early + late]) == ["a"] * 4 + ["b"] * 3


def test_python_shows_a_small_tree_as_plain_rules_and_imports_nothing():
    code = export_rules(dtlearn.fit(dtlearn.load("play-tennis")), "python")
    assert '    if row["Outlook"] == "Sunny" and row["Humidity"] == "High":\n        return "No"' in code
    assert "import" not in code


@pytest.mark.parametrize("format", ["python", "sql"])
def test_code_size_is_linear_in_tree_size(format):
    rng = np.random.default_rng(0)
    tree = dtlearn.fit(dtlearn.Dataset.from_arrays(rng.random((1500, 30)), rng.random(1500)), method="cart")
    assert len(export_rules(tree, format)) < 200 * tree.n_nodes


def test_exported_rules_return_integer_classes_as_integers(tmp_path):
    path = tmp_path / "passed.csv"
    path.write_text("hours,passed\n1,0\n2,0\n7,1\n8,1\n")
    tree, namespace = dtlearn.fit(dtlearn.load(path, task="classification")), {}
    exec(tree.rules("python"), namespace)
    assert [repr(namespace["predict"]({"hours": hours})) for hours in (1, 8)] == ["0", "1"]
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("CREATE TABLE data AS SELECT 8 AS hours")
        assert connection.execute(tree.rules("sql")).fetchall() == [(8, 1)]

"""Edge-case inputs that other readers parse incorrectly."""

from pathlib import Path

import pytest

from dtlearn import fit, load
from dtlearn.files.tables.prediction_table import apply_tree

CASE_DIRECTORY = Path(__file__).parent / "cases"


def test_none_is_not_missing_and_na_is_configurable(decode_columns):
    data = load(CASE_DIRECTORY / "none-category.csv")
    assert decode_columns(data)["sauce"] == ["None", "None", "Mild", "Mild", "Hot", "Hot"]
    assert decode_columns(data)["region"].count("NA") == 3
    assert any("NA" in note and "--missing-marker" in note for note in data.notes)
    assert decode_columns(load(CASE_DIRECTORY / "none-category.csv", missing_marker="NA"))["region"].count(None) == 3


def test_integer_target_task_depends_on_distinct_count():
    assert load(CASE_DIRECTORY / "integer-class.csv").target.labels == ("0", "1")
    assert load(CASE_DIRECTORY / "integer-class.csv", task="regression").task == "regression"
    assert load(CASE_DIRECTORY / "count-target.csv").task == "regression"
    assert set(load(CASE_DIRECTORY / "huge-target-offset.csv").y) == {1e10, 1e10 + 1}


def test_identifier_is_excluded_and_can_be_included():
    data = load(CASE_DIRECTORY / "id-column.csv")
    assert any("ticket" in note for note in data.notes)
    assert fit(data).root.test.attribute.name == "queue"
    assert fit(load(CASE_DIRECTORY / "id-column.csv", use="ticket")).root.test.attribute.name == "ticket"


def test_a_legacy_code_page_gives_the_same_table_with_a_notice(decode_columns):
    data = load(CASE_DIRECTORY / "gbk-encoding.csv")
    assert decode_columns(data) == decode_columns(load(CASE_DIRECTORY / "cjk-labels.csv"))
    assert "--encoding" in data.notes[0]


def test_cell_values_are_parsed_exactly(decode_columns):
    markup = decode_columns(load(CASE_DIRECTORY / "markup-in-labels.csv"))
    assert list(markup) == ['R&D "cost" <k$>_%', "band"]
    assert set(markup["band"]) == {"<5 & low", "{high} #1 ~^\\"}
    assert decode_columns(load(CASE_DIRECTORY / "decimal-comma.csv"))["Länge"] == [1.5, 1.75, 2, 4.5, 4.25, 5]
    assert set(decode_columns(load(CASE_DIRECTORY / "midpoint-collapse.csv"))["ratio"]) == {0.3, 0.1 + 0.2}
    assert decode_columns(load(CASE_DIRECTORY / "missing-as-split.csv"))["income"] == [20, 35, 50, 60, None, None, None]


def test_arff_with_spaces_quotes_and_comments(decode_columns):
    data = load(CASE_DIRECTORY / "arff-spacing.arff")
    assert data.get_column("light level").attribute.labels == ("very low", "mid, high", "full")
    assert decode_columns(data)["water"] == [1, 2.5, None, 0.5]


def test_sparse_arff_with_weights(decode_columns):
    data = load(CASE_DIRECTORY / "arff-sparse-weights.arff")
    assert decode_columns(data) == {
        "n": [4, 0, 0, 2],
        "tone": ["off white", "black", "off white", "black"],
        "c": ["kind two", "kind one", "kind one", "kind two"],
    }
    assert data.weights.tolist() == [1, 3, 1, 0.5]


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("unseen-category", ("peat", "yes", "7", "0.7142857143")),
        ("value-on-threshold", ("0.65", "shallow", "3", "1")),
    ],
)
def test_edge_case_rows_are_predicted(name, row):
    tree = fit(load(CASE_DIRECTORY / f"{name}.csv"))
    assert apply_tree(tree, CASE_DIRECTORY / f"{name}.test.csv").get_rows(0, 9) == [row]

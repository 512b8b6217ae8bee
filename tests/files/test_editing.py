"""Editing a table, and saving it as CSV."""

from pathlib import Path

import numpy as np
import pytest

from dtlearn import Dataset, UserError, fit, load
from dtlearn.files.tables.csv_writer import save_csv
from dtlearn.files.tables.editing import add_row, create_empty_table, delete_rows, set_cell


def test_set_cell_does_not_mutate_original(decode_columns):
    data = load("play-tennis")
    edited = set_cell(data, 5, "PlayTennis", " yes")
    assert (decode_columns(data)["PlayTennis"][5], decode_columns(edited)["PlayTennis"][5]) == ("No", "Yes")
    assert fit(edited).root.statistics.tolist() == [4, 10]


def test_new_value_is_appended_and_removed_when_unused():
    data = load("play-tennis")
    edited = set_cell(data, 0, "Outlook", "Fog")
    assert edited.attributes[0].labels == ("Sunny", "Overcast", "Rain", "Fog")
    assert set_cell(edited, 0, "Outlook", "Sunny").attributes == data.attributes


def test_entered_numbers_are_parsed():
    data = load("noisy-sine")
    assert set_cell(data, 0, "y", "2,5").y[0] == 2.5
    assert "1 row with no" in set_cell(data, 0, "y", "").notes[0]
    for text in ("2,500", "many", "inf"):
        with pytest.raises(UserError, match="needs a number"):
            set_cell(data, 0, "y", text)


def test_row_edits_preserve_labels_weights_and_validation_mask(load_content):
    assert add_row(load("play-tennis")).get_row_name(14) == "D15"
    watermelon = delete_rows(add_row(load("watermelon"), {"split": "validation"}), [0, 1, 2, 3])
    assert (np.flatnonzero(watermelon.validation) + 5).tolist() == [5, 8, 9, 11, 12, 13, 18]
    weighted = add_row(set_cell(load_content("x,y,n\na,p,2\nb,q,3\n", weight_column="n"), 0, "n", "5"))
    assert delete_rows(weighted, [1]).weights.tolist() == [5, 1]


def test_tree_is_fitted_on_table_built_from_empty():
    data = create_empty_table([("x", "numeric"), ("class", "nominal")])
    for x, label in (("1", "red"), ("2", "blue")):
        data = add_row(data, {"x": x, "class": label})
    assert fit(data).predict([[1.4], [1.6]]).tolist() == ["red", "blue"]


EDGE_CASE_VALUES = np.array([["=1+1", 0.1 + 0.2, "NA"], ["a", None, "?"], ["A", 1e300, 'x,"y"\nz'], [None] * 3], object)
TABLES = {
    "iris": lambda: load("iris"),
    "watermelon": lambda: load("watermelon"),
    "another target": lambda: load("penguins", target="island", nominal="year"),
    "weights": lambda: load(Path(__file__).parent / "cases" / "arff-sparse-weights.arff"),
    "awkward": lambda: Dataset.from_arrays(EDGE_CASE_VALUES, [1, 0, 1, 0]),
    "dates": lambda: add_row(
        create_empty_table([("größe", "date"), ("y", "numeric")]), {"größe": "5 May 2024", "y": "1"}
    ),
}


@pytest.mark.parametrize("name", TABLES)
def test_saved_csv_reads_back_as_the_same_data(name, tmp_path, decode_columns):
    data, path = TABLES[name](), tmp_path / "saved.csv"
    types = save_csv(data, path)
    opened = load(path)
    assert (types is None) == (name == "iris")
    assert decode_columns(data).items() <= decode_columns(opened).items()
    assert [(a.name, a.labels) for a in (*opened.attributes, opened.target)] == [
        (a.name, a.labels) for a in (*data.attributes, data.target)
    ]
    assert np.array_equal(opened.weights, data.weights) and np.array_equal(opened.validation, data.validation)
    assert b"\n=" not in path.read_bytes()

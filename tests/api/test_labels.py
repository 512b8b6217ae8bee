"""Predictions have the type of the target column."""

import json

import pandas as pd
import pytest

import dtlearn

pytestmark = pytest.mark.filterwarnings("ignore::dtlearn.DtlearnWarning")


def write_table(directory, labels):
    path = directory / "table.csv"
    path.write_text("x,y\n" + "".join(f"{index + 0.5},{labels[index // 8]}\n" for index in range(8 * len(labels))))
    return path


def assert_identical(predictions, expected):
    assert [(type(value), value) for value in predictions.tolist()] == [(type(v), v) for v in expected]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["0", "1"], [0, 1]),
        (["-1", "+1"], [-1, 1]),
        (["1.0", "2.5"], [1.0, 2.5]),
        (["TRUE", "FALSE"], [True, False]),
        (["true", "false"], [True, False]),
        (["007", "8"], ["007", "8"]),
        (["1.10", "1.2"], ["1.10", "1.2"]),
        (["1", "many"], ["1", "many"]),
    ],
)
@pytest.mark.parametrize("options", [{}, {"method": "iti"}, {"ensemble": "bagging", "trees": 5}])
def test_file_labels_are_typed_before_and_after_saving(tmp_path, labels, expected, options):
    data = dtlearn.load(write_table(tmp_path, labels), task="classification")
    tree = dtlearn.fit(data, **options)
    tree.save(tmp_path / "tree.json")
    for model in (tree, dtlearn.load_tree(tmp_path / "tree.json"), dtlearn.simplify(data)):
        assert_identical(model.predict([[0], [20]]), expected)
    assert sorted(tree.target.labels) == sorted(labels)


def test_predictions_equal_the_pandas_column(tmp_path):
    path = write_table(tmp_path, ["1", "2", "3"])
    frame = pd.read_csv(path)
    for options in ({}, {"ensemble": "ecoc"}):
        assert (dtlearn.fit(dtlearn.load(path), **options).predict(frame) == frame["y"]).all()


@pytest.mark.parametrize("labels", [["0", "1"], ["True", "False"], [0, 1], [True, False]])
def test_array_labels_keep_their_type(tmp_path, labels):
    dtlearn.fit(dtlearn.Dataset.from_arrays([[0], [9]], labels)).save(tmp_path / "tree.json")
    assert_identical(dtlearn.load_tree(tmp_path / "tree.json").predict([[0], [9]]), labels)


def test_file_labels_are_saved_as_written(tmp_path):
    dtlearn.fit(dtlearn.load(write_table(tmp_path, ["0", "1"]))).save(tmp_path / "tree.json")
    saved = json.loads((tmp_path / "tree.json").read_text())
    assert (saved["version"], saved["target"]) == (1, {"name": "y", "type": "nominal", "values": ["0", "1"]})


@pytest.mark.parametrize("labels", [[0, 1, 2], ["0", "1", "2"]])
def test_a_class_added_incrementally_has_the_type_of_the_others(labels):
    learner = dtlearn.incremental(dtlearn.Dataset.from_arrays([[0], [5]], labels[:2], names=["x"]))
    learner.add({"x": 9, "y": labels[2]})
    assert_identical(learner.tree.predict([[0], [5], [9]]), labels)

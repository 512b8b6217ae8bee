"""Published files, read from an external directory because the project may not copy them."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

from dtlearn import load
from dtlearn.files.builtin import load_catalogue
from dtlearn.files.preview import build_preview

REAL_FILES_DIRECTORY = Path(os.environ.get("DTLEARN_REAL_FILES", Path(__file__).parents[3] / "shared" / "real-files"))
INDEX = (
    json.loads((REAL_FILES_DIRECTORY / "index.json").read_text(encoding="utf-8"))
    if REAL_FILES_DIRECTORY.is_dir()
    else []
)
requires_real_files = pytest.mark.skipif(not INDEX, reason="set DTLEARN_REAL_FILES to the folder of published files")
EXCLUDED_COLUMNS = {
    "zoo.data": {"animal name"},
    "zoo.tab": {"name"},
    "lenses.data": {"1"},
    "Carseats.csv": {"1"},
    "Hitters.csv": {"1"},
    "titanic-train.csv": {"PassengerId", "Name", "Ticket", "Cabin"},
    "watermelon_3.csv": {"编号"},
    "real_estate.xlsx": {"No"},
}


@requires_real_files
@pytest.mark.parametrize("entry", INDEX, ids=lambda entry: entry["file"])
def test_published_file_has_expected_shape(entry):
    data = load(REAL_FILES_DIRECTORY / entry["file"])
    assert (len(data), len(data.columns)) == (entry["rows"], entry["columns"])
    assert data.unused == EXCLUDED_COLUMNS.get(entry["file"], set())
    if not entry["file"].endswith(".arff"):
        assert build_preview(REAL_FILES_DIRECTORY / entry["file"]).detected_options.header == entry["has_header"]
    target = entry["target"] if isinstance(entry["target"], str) else data.columns[entry["target"]].name
    if entry["task"] in ("classification", "regression"):
        assert load(REAL_FILES_DIRECTORY / entry["file"], target=target).task == entry["task"]


@requires_real_files
def test_published_file_edge_cases_are_parsed():
    thyroid = load(REAL_FILES_DIRECTORY / "allhypo.data")
    assert thyroid.target.labels[-2:] == ("secondary hypothyroid", "negative")
    assert np.isnan(thyroid.get_column("TBG").encoded).all()
    assert load(REAL_FILES_DIRECTORY / "car.data").target.labels == ("unacc", "acc", "good", "vgood")
    assert not np.isnan(load(REAL_FILES_DIRECTORY / "anneal.arff").get_column("family").encoded).any()
    assert load(REAL_FILES_DIRECTORY / "issue69.arff").get_column("input2").attribute.labels[0] == '\\"mean\\"'
    assert load(REAL_FILES_DIRECTORY / "restaurant.csv").get_column("5").attribute.labels == ("Full", "None", "Some")
    assert np.isnan(load(REAL_FILES_DIRECTORY / "breast-cancer.csv").get_column("5").encoded).sum() == 8
    hitters = load(REAL_FILES_DIRECTORY / "Hitters.csv", target="Salary")
    assert len(hitters.select_samples()) == 263
    assert any("59 rows" in note for note in hitters.notes)


@pytest.mark.parametrize("entry", load_catalogue().values(), ids=load_catalogue())
def test_builtin_dataset_matches_catalogue(entry):
    data = load(entry.name)
    assert (len(data), data.target_name, data.row_names) == (entry.rows, entry.target, entry.row_names)
    assert (data.unused, data.notes) == (set(entry.unused), ())
    for name, values in entry.values.items():
        assert data.get_column(name).attribute.labels == tuple(values)


def test_watermelon_has_seven_validation_rows():
    assert (np.flatnonzero(load("watermelon").validation) + 1).tolist() == [4, 5, 8, 9, 11, 12, 13]

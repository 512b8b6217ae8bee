"""Applying a tree, and reading a second file as a tree needs it."""

import numpy as np
import pytest

from dtlearn import UserError, fit, load
from dtlearn.files.builtin import load_catalogue
from dtlearn.files.inference.schema_matching import load_matching
from dtlearn.files.readers.read_options import DEFAULT_READ_OPTIONS, ReadOptions
from dtlearn.files.sources import PastedText
from dtlearn.files.tables.prediction_table import DEFAULT_PREDICTION_OPTIONS, PredictionOptions, apply_tree

HEADER = "windy,humidity,temperature,outlook"


@pytest.fixture(scope="module")
def weather_tree():
    return fit(load("weather-numeric"))


def predict_csv_lines(tree, text, read_options=DEFAULT_READ_OPTIONS, prediction_options=DEFAULT_PREDICTION_OPTIONS):
    return "".join(apply_tree(tree, PastedText(text), read_options, prediction_options).generate_csv()).splitlines()


def test_input_cells_are_preserved_and_formulas_escaped(weather_tree):
    text = f'{HEADER},=note\ntrue,070.50,-3,Sunny,=1+1\nTRUE,NA,1e1,rainy,"@a, b"\n'
    assert predict_csv_lines(weather_tree, text) == [
        f"{HEADER},'=note,prediction,support,confidence",
        "true,070.50,-3,Sunny,'=1+1,yes,2,1",
        'TRUE,NA,1e1,rainy,"\'@a, b",no,2,1',
    ]


def test_missing_and_unseen_cells_get_a_prediction(weather_tree):
    assert predict_csv_lines(weather_tree, f"{HEADER}\nTRUE,?,1,sunny\n,,,\nTRUE,1,1,fog\n,,,\n,,,\n")[1:] == [
        "TRUE,?,1,sunny,no,5,0.6",
        ",,,,yes,14,0.6428571429",
        "TRUE,1,1,fog,yes,14,0.6428571429",
    ]


def test_columns_can_be_renamed_or_left_out(weather_tree):
    text = f"{HEADER}\nTRUE,1,1,overcast\n"
    prediction_options = PredictionOptions("windy", "", "p")
    assert predict_csv_lines(weather_tree, text, prediction_options=prediction_options) == [
        f"{HEADER},windy (2),p",
        "TRUE,1,1,overcast,yes,1",
    ]
    assert predict_csv_lines(weather_tree, text, prediction_options=PredictionOptions(write_header=False)) == [
        "TRUE,1,1,overcast,yes,4,1"
    ]


def test_missing_column_error_names_column(weather_tree):
    with pytest.raises(UserError, match='no column "humidity"'):
        predict_csv_lines(weather_tree, "windy,temperature,outlook\nTRUE,1,sunny\n")


def test_columns_match_by_position_only_on_request(weather_tree):
    with pytest.raises(UserError, match="--no-header"):
        predict_csv_lines(weather_tree, "sunny,1,90,TRUE\nsunny,2,60,TRUE\n")
    assert (
        predict_csv_lines(weather_tree, "sunny,1,90,TRUE\n", ReadOptions(header=False))[1] == "sunny,1,90,TRUE,no,3,1"
    )


def test_tree_from_headerless_file_accepts_headerless_input(load_content):
    tree = fit(load_content("a,x,p\nb,x,q\na,y,p\nb,y,q\n"))
    assert predict_csv_lines(tree, "b,x\n") == ["1,2,prediction,support,confidence", "b,x,q,2,1"]
    assert predict_csv_lines(tree, ",x,q\n,y,q\n")[1] == ",x,q,p,4,0.5"


def test_regression_outputs_mean_and_standard_deviation():
    data = load("noisy-sine")
    mean, support, spread = map(float, predict_csv_lines(fit(data, max_depth=1), "x\n?\n")[1].split(",")[1:])
    assert (mean, support, spread) == pytest.approx((data.y.mean(), 80, data.y.std()))


@pytest.mark.parametrize("name", ["penguins", "hepatitis", "restaurant"])
def test_file_predictions_equal_dataset_predictions(name):
    tree = fit(load(name))
    predictions = [row[-3] for row in apply_tree(tree, load_catalogue()[name].path).get_rows(0, 999)]
    assert predictions == tree.predict(load(name)).tolist()


def test_a_test_file_takes_the_types_and_codes_of_the_tree(load_content, decode_columns):
    known = load_content("doors,size,y\n2,1,0\nmore,2,1\nfew,3,1\n")
    data = load_matching(PastedText("Y,doors,size\n1.0,2,5\n2,4,6\n"), known.attributes, known.target)
    assert decode_columns(data) == {"doors": ["2", "4"], "size": [5, 6], "y": ["1", "2"]}
    assert data.encode_attributes((*known.attributes, known.target)).tolist() == [[0, -1], [5, 6], [1, -1]]
    unlabelled = (PastedText("doors,size\n2,5\n"), known.attributes, known.target)
    assert np.isnan(load_matching(*unlabelled, needs_target=False).y).all()
    with pytest.raises(UserError, match='no column "y"'):
        load_matching(*unlabelled)

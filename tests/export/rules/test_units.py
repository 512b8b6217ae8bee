"""Exported Python and SQL read cells with units, thousands separators and clock times as `predict` does."""

import pytest

import dtlearn
from dtlearn.files.inference.schema_matching import load_matching
from dtlearn.files.loading import load_dataset
from dtlearn.files.sources import PastedText
from tests.export.rules.test_sql import DOUBLE, run_query

COLUMNS = [  # the training cells in ascending order, and other cells
    ("7%|29%|30.5%|57%|120%", "0.35|18%|0.18|43.75%|43.76 %|-5%"),
    ("60K|70K|85.3K|125K|1.2M", "65000|65k|65001|77.65K|2M"),
    ("-$900|$5|$1,200.50|$12,000|$1.5m", "-$447.5|$602.75|$602.76|7000|$1bn"),
    ("Rp 500|Rp 750.000|Rp 900.000|Rp 1.500.000", "Rp 825.000|Rp 825.000,5|825001|Rp 1.300"),
    ("0,5|1,25|2,125|10", "0,875|0,876|7"),
    ("850|990|1,200|12,000", "1,095|1,096|900"),
    ("1 year|2 years|3 years|10 years", "18 months|19 months|7 yrs|6"),
    ("1 Jahr|2 Jahre|3 Jahre|10 Jahre", "7 Jahre|2"),
    ("0.5 m|1.5 m|1.8 m|20 m", "100 cm|101cm|1 km"),
    ("1,5 €|20,25 €|1.200,50 €|3.000 €", "10,87 €|2.500 €"),
    ("12:05 AM|9:00 AM|12:30 PM|9:30 PM", "10:45|10:45:01|5 pm|5:01 PM|17:00"),
    ("7:05|8:25|8:50|21:30", "08:37:30|08:37:31|9:30 PM"),
    ("12:30|45:10|59:30|1:02:10", "28:50|28:50.5|1:00:51"),
]


def load_cells(cells, tree=None):
    source = PastedText("k\tx\ty\n" + "".join(f"u\t{cell}\tc{'abcde'[n % 5]}\n" for n, cell in enumerate(cells)))
    return load_matching(source, tree.attributes, tree.target) if tree else load_dataset(source)


@pytest.fixture(params=COLUMNS, ids=lambda column: column[0])
def case(request):
    """A tree, cells as text, the same cells as numbers, and the tree's predictions for them."""
    training_cells, other_cells = (text.split("|") for text in request.param)
    tree = dtlearn.fit(load_cells(training_cells), method="cart")
    assert tree.n_leaves == len(training_cells)
    data = load_cells(cells := training_cells + other_cells, tree)
    return tree, cells, data.get_column("x").encoded.tolist(), tree.predict(data).tolist()


def test_python_agrees_with_predict(case):
    tree, cells, numbers, expected = case
    exec(tree.rules("python"), module := {})
    assert list(map(module["COLUMNS"]["x"], cells)) == numbers
    assert [module["predict"]({"x": cell}) for cell in cells] == expected
    assert [module["predict"]({"x": number}) for number in numbers] == expected
    assert tree.predict([["u", cell] for cell in cells]).tolist() == expected


def test_sql_agrees_with_predict(case, database):
    tree, cells, numbers, expected = case
    for column_type, values in (("TEXT", cells), (DOUBLE, numbers)):
        rows = [["u", value] for value in (*values, None)]
        assert run_query(database, tree.rules("sql"), {"k": "TEXT", "x": column_type}, rows) == [*expected, None]


@pytest.mark.parametrize(
    "cells",
    [
        "1/15/2024|2/20/2024|8/14/2024|11/22/2024|2/10/2024|10/2/2024|2024-10-02|5/18/2024 9:30|5/18/2024 13:00",
        "15.03.55|20.07.58|17.02.75|19.06.05|01.12.1956|12.01.1956|1-12-1966|2001-01-01",
    ],
)
def test_dates_in_training_order_agree_with_predict(cells, database):
    cells = cells.split("|")
    tree = dtlearn.fit(load_cells(cells[:4]), method="cart")
    expected = tree.predict(load_cells(cells, tree)).tolist()
    exec(tree.rules("python"), module := {})
    assert [module["predict"]({"x": cell}) for cell in cells] == expected
    assert (
        run_query(database, tree.rules("sql"), {"k": "TEXT", "x": "TEXT"}, [["u", cell] for cell in cells]) == expected
    )
    assert run_query(database, tree.rules("sql"), {"k": "TEXT", "x": "DATE"}, [["u", "2030-01-01"]]) == expected[3:4]


@pytest.mark.parametrize("format", ["python", "sql", "text"])
def test_threshold_is_shown_in_its_unit(format):
    assert "92.5K" in dtlearn.fit(load_cells(["85K", "100K"])).rules(format)


def test_python_rejects_an_unknown_unit():
    exec(dtlearn.fit(load_cells(["2 kg", "5 kg"])).rules("python"), module := {})
    with pytest.raises(ValueError, match="unknown unit"):
        module["predict"]({"x": "3 lb"})

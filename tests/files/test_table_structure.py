"""Only the table is learned from, and each name is on its own column."""

import random
from pathlib import Path

import numpy as np
import pytest

from dtlearn import UserError, fit, load
from dtlearn.files.inference.column_roles import change_target
from dtlearn.files.tables.prediction_table import apply_tree

CASES = Path(__file__).parent / "cases"
SHOPS = (CASES / "total-unlabelled.csv").read_text().removesuffix(",,35,1440\n")
WALKS = [
    "Sky,Temp,Wind,Walk",
    *("Sunny,31,Weak,No", "Sunny,29,Strong,No", "Cloudy,30,Weak,Yes", "Rain,18,Weak,Yes", "Rain,9,Weak,Yes"),
    *("Rain,8,Strong,No", "Cloudy,11,Strong,Yes", "Sunny,21,Weak,No", "Cloudy,19,Strong,Yes", "Rain,17,Strong,No"),
]


def join_lines(lines):
    return "\n".join(lines) + "\n"


def append_cells(lines, cells, padding=""):
    return [line + (cells[index] if index < len(cells) else padding) for index, line in enumerate(lines)]


def has_note(data, text):
    return any(text in note for note in data.notes)


def test_calculations_beside_a_worksheet_table_are_dropped():
    data = load(CASES / "working-beside.xlsx")
    assert (len(data), len(data.columns), data.target_name) == (10, 4, "Walk")
    assert fit(data).root.test.attribute.name == "Sky" and has_note(data, 'beside the table, from "Attribute"')
    assert load(CASES / "working-beside.xlsx", keep_cells=True).target_name == "Gain"


LAYOUTS = {
    "right": append_cells(WALKS, [",,Entropy,0.97", ",,Gain,0.6"], ",,,"),
    "right, ragged": append_cells(WALKS, ["", ",,Entropy,0.97", ",,Gain,0.6"]),
    "right, taller": append_cells([*WALKS, *[",,,"] * 5], [f",,step {n},{n / 7}" for n in range(16)]),
    "right, adjoining": append_cells(WALKS, [",Attribute,Gain", ",Sky,0.6", ",Temp,0.1"], ",,"),
    "right, unnamed": append_cells(WALKS, [",", ",", ",0.97"], ","),
    "left": [("H,0.97,," if index == 1 else ",,,") + line for index, line in enumerate(WALKS)],
    "below": [*WALKS, ",,,", "Attribute,Gain,,", "Sky,0.6,,", "Wind,0.03,,"],
    "below, ragged": [*WALKS, "", "Attribute,Gain", "Sky,0.6", "Wind,0.03"],
    "below, adjoining": [*WALKS, "Entropy,0.97,,"],
    "below, full width": [*WALKS, "", "Sky,Yes,No,Entropy", "Sunny,0,3,0", "Cloudy,3,0,0", "Rain,2,2,1"],
    "below, longer": ["Walks,,,", *WALKS, "", *(f"Step {n},{n / 7},," for n in range(30))],
    "both": [*append_cells(WALKS, [",,Entropy,0.97"], ",,,"), "", "Gain,0.6,,,,,", "Root,Sky,,,,,"],
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_calculations_are_dropped(name, load_content, decode_columns):
    data = load_content(join_lines(LAYOUTS[name]))
    assert decode_columns(data) == decode_columns(load_content(join_lines(WALKS)))
    assert has_note(data, "--keep-cells")


def test_empty_columns_and_rows_within_a_table_drop_nothing(load_content, decode_columns):
    lines = [",,".join(line.rsplit(",", 1)) for line in WALKS]
    data = load_content(join_lines([*lines[:8], "", *lines[8:]]))
    assert (decode_columns(data), data.notes) == (decode_columns(load_content(join_lines(WALKS))), ())


@pytest.mark.parametrize("name", ["total-unlabelled.csv", "total-then-average.csv"])
def test_summary_rows_are_dropped(name):
    data = load(CASES / name)
    assert data.y.tolist() == [120, 210, 150, 330, 90, 260, 280] and has_note(data, "summary")


@pytest.mark.parametrize(
    "text",
    [
        SHOPS + "Yhteensä,kaikki,35,1440\n",
        SHOPS + "平均,,5,205.71\n",
        SHOPS + 'Razem,,,"1,440"\n',
        SHOPS + "Pienin,,2,90\nSuurin,,8,330\nMediaani,,5,210\nHajonta,,2.16,89.2\n",
        SHOPS.replace("A,north", "Kaikki,,35,1440\nA,north"),
        SHOPS.replace("E,north", "Välisumma,,20,810\nE,north") + "Välisumma,,15,630\nYhteensä,,35,1440\n",
    ],
)
def test_summary_rows_are_found_by_their_arithmetic(text, load_content, decode_columns):
    assert decode_columns(load_content(text)) == decode_columns(load_content(SHOPS))
    assert len(load_content(text, keep_cells=True)) == text.count("\n") - 1


def test_total_of_a_long_numeric_table_is_dropped(load_content):
    rows = np.random.default_rng(0).integers(1, 99, (3000, 3))
    lines = [",".join(map(str, row)) for row in (["a", "b", "y"], *rows, rows.sum(axis=0))]
    assert load_content(join_lines(lines)).y.tolist() == rows[:, 2].tolist()


@pytest.mark.parametrize("last_row", ["H,south,5,206", "H,east,35,200", "H,,4,100", "H,north,,", "H,west,8,330"])
def test_last_row_of_data_is_kept(last_row, load_content):
    assert len(load_content(f"{SHOPS}{last_row}\n")) == 8


def test_random_tables_keep_every_row_and_column(load_content):
    rng = random.Random(0)
    generators = [
        lambda: rng.choice(["red", "green", "blue"]),
        lambda: str(rng.randint(0, 1)),
        lambda: str(rng.randint(1, 5)),
        lambda: f"{rng.lognormvariate(2, 1):.1f}",
    ]
    for _ in range(150):
        columns, row_count = rng.choices(generators, k=3), rng.randint(5, 20)
        rows = [",".join(generate_cell() for generate_cell in columns) for _ in range(row_count)]
        data = load_content(join_lines(["first,second,third", *rows]), separator=",")
        assert (len(data), len(data.attributes)) == (row_count, 2)


@pytest.mark.parametrize("tail", [",,,\n" * 500, ",,,\nSource: the club,,,\n" + ",,,\n" * 500])
def test_empty_trailing_rows_get_no_prediction(tail, load_content, write_file):
    tree = fit(load_content(join_lines(WALKS)))
    assert len(apply_tree(tree, write_file(join_lines(WALKS) + tail, "new.csv"))) == 10


@pytest.mark.parametrize(("name", "column"), [("counter-day.csv", "Day"), ("counter-timestamp.csv", "Timestamp")])
def test_row_counter_and_timestamp_are_excluded(name, column):
    data = load(CASES / name)
    assert data.unused == {column} and has_note(data, f'--use "{column}"')
    assert not load(CASES / name, use=column).unused


@pytest.mark.parametrize(
    ("header", "values", "is_excluded"),
    [
        ("Päivä,wind", range(8), True),
        ("Pupil,wind", range(101, 109), True),
        ("Day,wind", [3, 1, 9, 10, 2, 8, 4, 7, 5, 6], True),
        ("x1,x2", range(1, 9), False),
        ("x,z", range(1, 9), False),
        ("year,wind", range(2001, 2009), False),
        ("age,wind", range(18, 26), False),
        ("hours,wind", [1, 2, 3, 5, 6, 8, 9, 12], False),
    ],
)
def test_row_counter_is_distinguished_from_a_rising_attribute(header, values, is_excluded, load_content):
    rows = (f"{value},{index * index % 5},{'pq'[index % 2]}" for index, value in enumerate(values))
    assert bool(load_content(join_lines([f"{header},play", *rows])).unused) == is_excluded


def test_only_attribute_is_not_a_row_counter(load_content):
    assert not load_content(join_lines(["hours,passed", *(f"{n},{n > 4}" for n in range(1, 9))])).unused


def test_note_offers_a_likelier_target(load_content):
    data = load(CASES / "target-class-first.csv")
    assert data.target_name == "habitat" and has_note(data, "give --target class")
    assert change_target(data, "class").notes == load(CASES / "target-class-first.csv", target="class").notes == ()
    rows = (f"{'MB'[n % 2]},{n / 3},{n * n / 7},{9 / (n + 1)}" for n in range(8))
    assert has_note(load_content(join_lines(["Befund,Radius,Fläche,Textur", *rows])), "give --target Befund")


def test_short_header_is_rejected_unless_the_first_column_labels_the_rows(load_content):
    with pytest.raises(UserError, match="the header has 3 names, but the rows have 4 cells"):
        load(CASES / "short-header-shifted.csv")
    with pytest.raises(UserError, match="the header has 2 names"):
        load_content("pupil,age\nAnn,12,no\nBo,14,yes\nCy,13,no\n")
    data = load_content('"mpg" "fast"\n"Fiat 128" 32.4 "no"\n"Lotus" 30.4 "yes"\n"Volvo" 21.4 "no"\n')
    assert (data.get_column("mpg").encoded.tolist(), data.target_name) == ([32.4, 30.4, 21.4], "fast")


@pytest.mark.parametrize("names", ["1,2,3,4", "10,20,30,40", "0,1,2,3"])
def test_header_with_numbers_is_not_a_row(names, load_content):
    data = load_content((CASES / "header-question-numbers.csv").read_text().replace("1,2,3,4", names))
    assert (len(data), data.target_name, [one.name for one in data.attributes]) == (6, "Result", names.split(","))


@pytest.mark.parametrize(
    ("name", "word"),
    [("enc-cp1252-pound.csv", "Price (£)"), ("enc-cp1250-slovene.csv", "sončno"), ("enc-shift-jis.csv", "天気")],
)
def test_legacy_encoding_is_detected(name, word):
    assert word in {text for column in load(CASES / name).columns for text in (column.name, *column.attribute.labels)}


def test_one_non_ascii_character_decides_the_encoding(load_content):
    rows = "".join(f"{n % 31},{n % 3 > 0}\n" for n in range(200))
    assert load_content(f"temp °C,play\n{rows}".encode("cp1252")).attributes[0].name == "temp °C"
    assert "é" in load_content(f"ID3,play\n{rows * 200}1,é\n").target.labels

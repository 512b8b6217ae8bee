"""Types, spellings and roles."""

import pytest

from dtlearn import UserError, load
from dtlearn.files.inference.column_roles import change_target
from dtlearn.files.preview import build_preview
from dtlearn.files.readers.read_options import ReadOptions
from dtlearn.files.types_file import save_types

DISTINCT_NUMBERS = [str(n) for n in range(20, 50)]


def make_csv(cells, name="x"):
    return f"{name};other;y\n" + "".join(f"{cell};{'uv'[n % 2]};{'pq'[n % 2]}\n" for n, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("cells", "expected", "notice"),
    [
        (["1.234,5", "2.000", "−3"], [1234.5, 2000, -3], "--decimal"),
        (["1,234.5", "1 000", "(1,200)", "1e3"], [1234.5, 1000, -1200, 1000], "--decimal"),
        (["1,234", "2,500"], [1.234, 2.5], "--decimal"),
        (["1.234", "2.500"], [1.234, 2.5], "--decimal"),
        (["0,125", "2,500"], [0.125, 2.5], None),
        (["$5", "-$1,000.50"], [5, -1000.5], None),
        (["12%", "7,5 %"], [0.12, 0.075], None),
        (["1", "#DIV/0!", "inf", "2"], [1, None, None, 2], "missing"),
        (["1_0", "2_0", "1_0"], ["1_0", "2_0", "1_0"], None),
        (["1A", "2A", "1A"], ["1A", "2A", "1A"], None),
        (["2", "3", "5more"], ["2", "3", "5more"], "line 4, column 1"),
        ([*DISTINCT_NUMBERS, "1O"], [*range(20, 50), None], "line 32, column 1"),
        (["31.01.2024", "1.2.2024"], ["2024-01-31", "2024-02-01"], None),
        (["01/31/24", "02/01/24"], ["2024-01-31", "2024-02-01"], None),
        (["01/02/2024", "03/02/2024"], ["2024-02-01", "2024-02-03"], "--date-order"),
        (["5 Mar 2024", "2024-03-05T10:30+01:00"], ["2024-03-05", "2024-03-05 09:30:00"], None),
        (["10-12", "1-5", "10-12"], ["10-12", "1-5", "10-12"], None),
        (["yes", "Yes", "yes", "NO"], ["yes", "yes", "yes", "NO"], "--keep-spellings"),
        (["AA", "Aa", "aa", "Aa"], ["AA", "Aa", "aa", "Aa"], "kept apart"),
        (["Na", "None", "NA"], ["Na", "None", None], "--missing-marker"),
    ],
)
def test_column_type_and_values_are_inferred(cells, expected, notice, load_content, decode_columns):
    data = load_content(make_csv(cells))
    assert decode_columns(data)["x"] == expected
    assert any(notice in note for note in data.notes) if notice else not data.notes


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["1.234", "2.500"], {"decimal": ","}, [1234, 2500]),
        (["01/02/2024"] * 2, {"date_order": "month-first"}, ["2024-01-02"] * 2),
        (["a", "A"], {"keep_spellings": True}, ["a", "A"]),
        (["1", "-999.0", "?"], {"missing_marker": "-999"}, [1, None, None]),
        (["01", "2"], {"nominal": "x"}, ["01", "2"]),
    ],
)
def test_option_overrides_inference(cells, options, expected, load_content, decode_columns):
    assert decode_columns(load_content(make_csv(cells), **options))["x"] == expected


def test_text_in_numeric_column_error_has_location(load_content):
    with pytest.raises(UserError, match=r'line 3, column 1 \("x"\): "two" is not a number'):
        load_content(make_csv(["1", "two"]), numeric="x")


@pytest.mark.parametrize(
    ("name", "cells", "is_left_out"),
    [
        ("age", DISTINCT_NUMBERS, False),
        ("paid", DISTINCT_NUMBERS, False),
        ("customer_id", DISTINCT_NUMBERS, True),
        ("StudentID", DISTINCT_NUMBERS, True),
        ("region_id", ["1", "2"] * 9, False),
        ("code", [f"k{n}" for n in DISTINCT_NUMBERS], True),
        ("colour", ["red", "green", "blue"], False),
        ("when", [f"2024-01-{n:02}" for n in range(1, 20)], False),
    ],
)
def test_identifier_detection_requires_strong_evidence(name, cells, is_left_out, load_content):
    assert (name in load_content(make_csv(cells, name)).unused) == is_left_out


def test_classes_are_spelled_as_in_the_file_and_ordered_as_numbers(load_content):
    assert load_content("x,y\n1,10\n2,+1\n3,2.0\n4,10\n5,+1\n").target.labels == ("+1", "2.0", "10")


def test_columns_are_chosen_by_name_or_number():
    data = load("iris", target="1", only=["Petal Width", "species"])
    assert (data.target_name, [a.name for a in data.attributes]) == (
        "sepal length",
        ["petal width", "species"],
    )
    with pytest.raises(UserError, match='Did you mean "species"'):
        load("iris", target="specis")


def test_weight_column_sets_weights_and_is_excluded(load_content):
    data = load_content("x,y,n\na,p,2\nb,q,0.5\n", weight_column="n")
    assert (data.target_name, data.unused, data.weights.tolist()) == ("y", {"n"}, [2, 0.5])
    with pytest.raises(UserError, match="line 3, column 3"):
        load_content("x,y,n\na,p,2\nb,q,-1\n", weight_column="n")


def test_changing_target_equals_loading_with_that_target(load_content, decode_columns):
    text = "a,b,c\n1,0.5,0\n2,?,1\n1,2.5,1\n2,3.5,0\n"
    data = load_content(text)
    for name in "bac":
        data, opened = change_target(data, name), load_content(text, target=name)
        assert (decode_columns(data), data.task, data.notes) == (decode_columns(opened), opened.task, opened.notes)
    assert change_target(data, "c", "regression").y.tolist() == [0, 1, 1, 0]


def test_a_types_file_is_written_edited_and_used_again(load_content, tmp_path):
    text, path = "grade,size,y\n1,S,p\n2,L,q\n3,M,p\n", tmp_path / "mine.toml"
    save_types(load_content(text, nominal="grade", target="size", ignore="y"), path)
    path.write_text(path.read_text().replace('"S",\n    "M",\n    "L",', '"L", "M", "S", "XL"'))
    data = load_content(text, types_file=str(path))
    assert (data.target.labels, data.y.tolist()) == (("L", "M", "S", "XL"), [2, 0, 1])
    assert [(a.name, a.is_numeric) for a in data.attributes] == [("grade", False)]
    for error, message in [
        ('[columns.y]\ntyp = "date"', '"typ"'),
        ("a = ", "mistake"),
        ("columns = 1", "heading"),
    ]:
        path.write_text(error)
        with pytest.raises(UserError, match=message):
            load_content(text, types_file=str(path))


def test_preview_reports_detected_options(write_file):
    path = write_file("Title\n" + make_csv([f"{n},5" for n in range(5000)]))
    seen = build_preview(path, ReadOptions(ignore=("other",)))
    found = seen.detected_options
    assert (found.separator, found.decimal, found.header, found.skip_lines) == (";", ",", True, 1)
    assert (seen.rows[0], seen.is_complete, found.target) == (("0,5", "u", "p"), False, "y")
    assert [(c.type, c.used, bool(c.exclusion_reason)) for c in seen.columns[:2]] == [
        ("numeric", True, False),
        ("nominal", False, True),
    ]
    assert build_preview(path, found).columns == seen.columns


def test_preview_keeps_rows_after_error():
    seen = build_preview("iris", ReadOptions(numeric=("species",)))
    assert "is not a number" in seen.error and seen.rows[0][0] == "5.1"


def make_csv_with_last_column(name, cells):
    return f"x,y,{name}\n" + "".join(f"{n / 2},{'pq'[n % 2]},{cell}\n" for n, cell in enumerate(cells))


@pytest.mark.parametrize(
    "comments",
    [["checked"] * 8, ["late", "", "", "late", "", "ill", "", ""], [f"see {c}" for c in "abcdefgh"]],
)
def test_trailing_comment_column_is_neither_target_nor_attribute(load_content, comments):
    data = load_content(make_csv_with_last_column("Remarks", comments))
    assert (data.target_name, [one.name for one in data.attributes], data.row_names) == ("y", ["x"], None)
    assert '"Remarks" is left out' in data.notes[-1]


def test_remarks_column_with_class_labels_is_target(load_content):
    data = load_content(make_csv_with_last_column("Remarks", ["Pass", "Fail"] * 4))
    assert (data.target_name, data.notes) == ("Remarks", ())


@pytest.mark.parametrize(("cells", "expected_warning"), [("aaaaaaaa", "only one value"), ("abcdefgh", "in every row")])
def test_implausible_target_warns_unless_explicit(load_content, cells, expected_warning):
    assert expected_warning in load_content(make_csv_with_last_column("z", cells)).notes[-1]
    assert load_content(make_csv_with_last_column("z", cells), target="z").notes == ()

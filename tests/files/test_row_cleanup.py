"""Formatting variants of a table all parse to the same data."""

import re

import pytest

from dtlearn import UserError, load
from dtlearn.files import limits
from dtlearn.files.loading import load_dataset
from dtlearn.files.sources import PastedText

HEADER = "sky,Größe,wind,play\n"
ROWS = "sun,1.5,weak,no\nsun,2.25,very strong,no\nrain,3,weak,yes\nrain,?,very strong,yes\nsun,-4.5,weak,yes\n"
CANONICAL_CSV = HEADER + ROWS
TEXT = "sky,wind,play\nsun,weak,no\nsun,strong,no\nrain,weak,yes\nrain,strong,yes\n"


def format_rows(template, join=",".join):
    lines = enumerate(CANONICAL_CSV.splitlines())
    return "".join(template.format(join(line.split(",")), n or "") + "\n" for n, line in lines)


VARIANTS = {
    "semicolons": CANONICAL_CSV.replace(",", ";"),
    "decimal commas": CANONICAL_CSV.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": CANONICAL_CSV.replace(",", "\t").replace(".", ","),
    "quoted decimal commas": re.sub(r"(-?\d)\.(\d+)", r'"\1,\2"', CANONICAL_CSV),
    "tabs": CANONICAL_CSV.replace(",", "\t"),
    "aligned": format_rows("{}", lambda cells: "".join(cell.rjust(14) for cell in cells)),
    "spaces and quotes": CANONICAL_CSV.replace(",", " ").replace("very strong", '"very strong"'),
    "markdown": format_rows("| {} |", " | ".join).replace("\n", "\n|---|---|---|---|\n", 1),
    "padded": CANONICAL_CSV.replace(",", " ,  "),
    "single quotes": format_rows("'{}'", "','".join),
    "an apostrophe above quotes": "Ann's table\n" + format_rows('"{}"', '","'.join),
    "bom and crlf": "\ufeff" + CANONICAL_CSV.replace("\n", "\r\n"),
    "doubled line ends": CANONICAL_CSV.replace("\n", "\r\r\n"),
    "old mac": CANONICAL_CSV.replace("\n", "\r"),
    "utf-16": CANONICAL_CSV.replace(",", "\t").encode("utf-16"),
    "windows": CANONICAL_CSV.encode("cp1252"),
    "empty rows": "\n,,,\n" + HEADER + "\n" + ROWS.replace("\n", "\n,,,\n", 2) + "\n\n",
    "title": "Weather survey\n\n" + CANONICAL_CSV,
    "padded title": "Weather survey,,,\nSpring,2024,,\n,,,\n" + CANONICAL_CSV,
    "title with a comma": "Weather, spring 2024\n" + CANONICAL_CSV,
    "title above semicolons": "Weather, spring 2024, by Ann\n" + CANONICAL_CSV.replace(",", ";"),
    "comments": "# from the club, 2024\n" + CANONICAL_CSV.replace("rain,3", "# wet days\nrain,3"),
    "separator hint": "sep=;\n" + CANONICAL_CSV.replace(",", ";"),
    "units": HEADER + ",cm,,\n" + ROWS,
    "no units": HEADER + ",-,,\n" + ROWS,
    "footnote": CANONICAL_CSV + "\nSource: the club\n",
    "totals": CANONICAL_CSV + "Total,2.25,,\n",
    "repeated header": CANONICAL_CSV.replace("rain,3", HEADER + "rain,3"),
    "closing separators": format_rows("{},"),
    "closing separators in rows only": HEADER + ROWS.replace("\n", ",\n"),
    "margin": format_rows(",{}"),
    "letter case": CANONICAL_CSV.replace("sun,2", "SUN ,2").replace("?,very strong", "?,very  strong"),
    "NA": CANONICAL_CSV.replace("?", "NA"),
    "dash": CANONICAL_CSV.replace("?", "-"),
    "empty cell": CANONICAL_CSV.replace("?", ""),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_variant_parses_like_canonical_file(name, load_content, decode_columns):
    clean = load_content(CANONICAL_CSV)
    assert (len(clean), clean.notes, decode_columns(clean)["Größe"]) == (5, (), [1.5, 2.25, 3, None, -4.5])
    assert decode_columns(load_content(VARIANTS[name])) == decode_columns(clean)


@pytest.mark.parametrize("name", ["title", "units", "footnote", "totals", "letter case", "windows", "comments"])
def test_dropped_rows_and_inferences_add_notes(name, load_content):
    assert load_content(VARIANTS[name]).notes


@pytest.mark.parametrize("text", [format_rows("{1},{0}"), format_rows("{1},{0}")[1:]], ids=["pandas", "R"])
def test_an_unnamed_index_is_left_out(text, load_content):
    assert load_content(text).attributes == load_content(CANONICAL_CSV).attributes


@pytest.mark.parametrize("text", [CANONICAL_CSV, TEXT, "x,y\n1,0\n2,1\n3,0\n", "name,2019,2020\na,3,4\nb,5,6\nb,5,7\n"])
def test_header_is_distinguished_from_data(text, load_content, decode_columns):
    header, rows = text.split("\n", 1)
    named, unnamed = decode_columns(load_content(text)), load_content(rows)
    assert list(named) == header.split(",")
    assert decode_columns(unnamed) == {str(n): cells for n, cells in enumerate(named.values(), start=1)}
    assert "--header" in unnamed.notes[0]


def test_utf8_symbols_are_not_detected_as_code_page(load_content):
    for value in ("≥5 µm", "★★", "€", "👩‍💻 ✅", "Saë Fôlî"):
        assert value in load_content(TEXT.replace("sun", value)).get_column("sky").attribute.labels


def test_pasted_text_reads_as_a_file(load_content, decode_columns):
    assert decode_columns(load_dataset(PastedText(VARIANTS["tabs"]))) == decode_columns(load_content(CANONICAL_CSV))


def test_all_format_options_can_be_set(load_content, decode_columns):
    text = "about this\n_1_:a/x!2:***/y!"
    options = {"separator": ":/", "row_separator": "!", "blanks": "_", "missing_marker": "*"}
    data = load_content(text, skip_lines=1, header=False, **options)
    assert decode_columns(data) == {"1": [1, 2], "2": ["a", None], "3": ["x", "y"]}
    assert decode_columns(load_content("a,b\nśnieg,1\n".encode("cp1250"), encoding="cp1250"))["a"] == ["śnieg"]


def test_column_names_are_made_unique(load_content):
    assert [c.name for c in load_content("a,a,,y\n1,2,3,p\n4,5,6,q\n").columns] == ["a", "a (2)", "3", "y"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CANONICAL_CSV.replace("3,weak,yes", "3,weak"), "line 4, column 4: this row has 3 cells"),
        (CANONICAL_CSV.replace("3,weak,yes", "3,5,weak,yes"), "line 4, column 5: this row has 5 cells"),
        (CANONICAL_CSV.replace("3,weak", '3,"weak'), "line 4, column 3: a quote is never closed"),
        (CANONICAL_CSV.replace("3,weak", '3,"weak').replace("5,weak,y", '5,"weak",y'), "line 4, column 3: a quote"),
        (HEADER, "no rows"),
        ("\n \n", "empty"),
        ("one\n1\n2\n", "just one column"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "in UTF-8, or give --encoding"),
        ("<!DOCTYPE html><p>a,b", "HTML"),
    ],
)
def test_malformed_file_raises_user_error(content, message, load_content):
    with pytest.raises(UserError, match=message):
        load_content(content)


def test_invalid_path_raises_user_error(tmp_path):
    for source, message in [(tmp_path, "folder"), (tmp_path / "x.csv", "no file"), ("iirs", '"iris"')]:
        with pytest.raises(UserError, match=message):
            load(source)


@pytest.mark.parametrize("limit", ["BYTES", "ROWS", "COLUMNS", "CELLS"])
def test_file_over_size_limit_is_rejected(limit, load_content, monkeypatch):
    monkeypatch.setattr(limits, limit, limits.Limit(3, "things"))
    with pytest.raises(UserError, match="the limit is 3 things"):
        load_content(CANONICAL_CSV)


def test_progress_rises_to_one_and_can_cancel(write_file):
    path, seen = write_file(HEADER + ROWS * 6000), []
    assert len(load_dataset(path, progress=seen.append)) == 30_000
    assert seen == sorted(seen) and 0 < seen[0] < 0.5 and seen[-1] == 1
    with pytest.raises(ZeroDivisionError):
        load_dataset(path, progress=lambda fraction: 1 / 0)

"""Valid and corrupted workbooks, and ARFF, C4.5 and Orange files."""

import io
import random
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest

from dtlearn import UserError, load
from dtlearn.files.preview import build_preview
from dtlearn.files.readers.read_options import ReadOptions

ARFF = """\
@relation r
@attribute day date "dd.MM.yyyy HH:mm"
@attribute 'a b' {z, 'x,y', '?'}
@attribute n real
@attribute y {no, yes}
@data
"01.02.2024 00:00", 'x,y', 1, yes
?, '?', 2.5, no, {2}
{0 "03.02.2024 12:00", 3 yes}
"""
NAMES = "| a comment\ngood, bad.\n\nid: ignore.\nsize: continuous.\ntone: red,\n dark\\, blue.\n"
DATA = "1, 2.5, red, bad.|7\n2, ?, dark\\, blue, good.\n"
TAB = "y\tsize\tgrade\tnote\nd\tc\t3 2 1\tstring\nclass\t\t\tmeta\np\t1\t1\thm\nq\t2\t3\toh\n"
SHEET = {"A2": "Survey", "B4": "kind", "C4": "size", "D4": "y", "B5": "a", "C5": 1.125, "D5": 0}
SHEET |= {"C6": 2, "D6": 1, "B7": "b", "D7": 1}


def make_zip(parts):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return content.getvalue()


def make_xlsx(sheets, after=""):
    def format_row(reference, value):
        body = f't="inlineStr"><is><t>{value}</t></is>' if isinstance(value, str) else f"><v>{value}</v>"
        return f'<row><c r="{reference}" {body}</c></row>'

    relations = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    sheet_elements = "".join(f'<sheet name="{name}" r:id="{name}"/>' for name in sheets)
    link = f'<Relationship Id="{{}}" Type="{relations}/{{}}" Target="{{}}.xml"/>'.format
    links = "".join(link(name, "worksheet", f"worksheets/{name}") for name in sheets)
    parts = {
        "_rels/.rels": f"<Relationships>{link('a', 'officeDocument', 'xl/workbook')}</Relationships>",
        "xl/workbook.xml": f'<workbook xmlns:r="{relations}"><sheets>{sheet_elements}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
    }
    for name, cells in sheets.items():
        rows = "".join(map(format_row, cells, cells.values(), strict=False))
        parts[f"xl/worksheets/{name}.xml"] = f"<worksheet><sheetData>{rows}</sheetData>{after}</worksheet>"
    return make_zip(parts)


def make_ods(rows_repeated=1, cells_repeated=1):
    text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'.format
    date = '<table:table-cell office:value-type="date" office:date-value="2024-03-05"/>'
    number = f'office:value-type="float" office:value="1.5" table:number-columns-repeated="{cells_repeated}"'
    body = (
        f"<table:table-row>{text('day')}{text('y')}</table:table-row>"
        f'<table:table-row table:number-rows-repeated="{rows_repeated}">{date}<table:table-cell {number}/>'
        '</table:table-row><table:table-row table:number-rows-repeated="1048000">'
        '<table:table-cell table:number-columns-repeated="1024"/></table:table-row>'
    )
    return make_zip(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f'<office:document-content><table:table table:name="S">{body}</table:table>'
            "</office:document-content>",
        }
    )


def test_the_first_sheet_with_a_table_is_read_unless_another_is_chosen(write_file, decode_columns):
    other = {"A1": "u", "B1": "v", "A2": 1, "B2": "p"}
    merged = '<mergeCells><mergeCell ref="B5:B6"/></mergeCells>'
    path = write_file(make_xlsx({"cover": {"A1": "Hello"}, "data": SHEET, "more": other}, merged), "book.xlsx")
    assert decode_columns(load(path)) == {"kind": ["a", "a", "b"], "size": [1.125, 2, None], "y": ["0", "1", "1"]}
    assert decode_columns(load(path, sheet="3")) == decode_columns(load(path, sheet="more")) == {"u": [1], "v": ["p"]}
    failed = build_preview(path, ReadOptions(sheet="dta"))
    assert 'Did you mean "data"' in failed.error and failed.sheets == ("cover", "data", "more")


def test_ods_with_dates(load_content, decode_columns):
    assert decode_columns(load_content(make_ods(2), "book.ods")) == {"day": ["2024-03-05"] * 2, "y": [1.5] * 2}


@pytest.mark.parametrize(
    "make",
    [
        lambda: make_xlsx({"s": {"A1": "x", "XFD1048576": 1}}),
        lambda: make_xlsx({"s": {"A1": "x", "BZ1000000": 1}}),
        lambda: make_xlsx({"s": SHEET}, after=" " * 21_000_000),
        lambda: make_ods(1_000_000, 1000),
    ],
    ids=["far corner", "stray cell", "tightly packed", "repeated"],
)
def test_workbook_over_decompressed_size_limit_is_rejected(make, load_content):
    with pytest.raises(UserError, match="too large"):
        load_content(make(), "book.xlsx")


def test_arff_dates_and_quoted_question_marks(load_content, decode_columns):
    data = load_content(ARFF, "r.arff")
    assert decode_columns(data)["day"] == ["2024-02-01", None, "2024-02-03 12:00:00"]
    assert decode_columns(data)["a b"] == ["x,y", "?", "z"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1, yes", "1, maybe", "line 7, column 4.*not a declared value"),
        ("1, yes", "one, yes", "line 7, column 3.*not a number"),
        ("1, yes", "1", "line 7, column 4: 3 values for 4"),
        ("'?', 2.5", "'?, 2.5", "line 8, column 2: a quote"),
        ("{2}", "{-2}", "line 8: the weight"),
        ("3 yes", "4 yes", "line 9: .* not a position"),
        ("n real", "n relational", "line 4: the type"),
        ("@data", "", "line 7: expected"),
    ],
)
def test_arff_syntax_error_has_location(old, new, message, load_content):
    with pytest.raises(UserError, match=message):
        load_content(ARFF.replace(old, new), "r.arff")


def test_a_names_file_is_used_only_if_it_is_the_schema(write_file, load_content, decode_columns):
    write_file(NAMES, "x.names")
    data = load_content(DATA, "x.data")
    assert (data.unused, data.target.labels) == ({"id"}, ("good", "bad"))
    assert decode_columns(data) == {
        "id": [1, 2],
        "size": [2.5, None],
        "tone": ["red", "dark, blue"],
        "class": ["bad", "good"],
    }
    write_file("About the data\nTitle: Sizes.\nDonor: Ann, Bob.\n", "x.names")
    assert list(decode_columns(load_content("1,2,p\n3,4,p\n", "x.data"))) == ["1", "2", "3"]
    assert load_content("1,2,p.|7\n3,4,q.|8\n", "alone.data").target.labels == ("p", "q")


@pytest.mark.parametrize("text", [TAB, "cD#y\tC#size\tD#grade\tmS#note\n" + TAB.split("\n", 3)[3]])
def test_orange_declares_types_and_roles(text, load_content):
    data = load_content(text, "x.tab")
    assert (len(data), data.target_name, data.unused) == (2, "y", {"note"})
    assert [(a.name, a.is_numeric) for a in data.attributes] == [("size", True), ("grade", False)]


FUZZ_INPUTS = {
    "a.csv": 'Title\nid,when,"a, b",y\n1,2024-01-05,"1,5",p\n2,5.1.2024,$2,q\n3,,NA,P\n',
    "a.txt": "a  b  y\n1  x z  0\n2  'w'  1\n",
    "a.arff": ARFF,
    "a.tab": TAB,
    "a.data": DATA,
    "a.names": NAMES,
    "a.types.toml": 'target = "tone"\nweight_column = "id"\n[columns.size]\nvalues = [1, "b"]\n',
    "a.xlsx": make_xlsx({"s": SHEET}),
}
FUZZ_TOKENS = [*(bytes([b]) for b in b"\n\r\t ,;:|\"'\\{}%?.-#@09\0\xff"), b"\n\n", b"1e999", "²".encode(), b""]


@pytest.mark.parametrize("name", FUZZ_INPUTS)
def test_fuzzed_input_loads_or_raises_user_error(name, write_file):
    chance = random.Random(name)
    whole = FUZZ_INPUTS[name] if name.endswith("xlsx") else FUZZ_INPUTS[name].encode()
    write_file(NAMES, "a.names")
    rows = write_file(DATA, "a.data")
    for _ in range(150):
        content = bytearray(whole)
        for _ in range(chance.randint(1, 6)):
            at = chance.randrange(len(content) + 1)
            content[at : at + chance.choice([0, 0, 1, 2, 9, 60])] = chance.choice(FUZZ_TOKENS)
        path = write_file(bytes(content), name)
        with suppress(UserError):
            data = load(rows if name.endswith(("names", "toml")) else path)
            assert all(len([*map(c.attribute.format_value, c.encoded)]) == len(data) > 0 for c in data.columns)


@pytest.mark.parametrize(
    ("declaration", "cells", "expected"),
    [  # as Weka 3 reads them, but that the empty label is shown as two quotes
        ("{'', a}", ["''", "?", "a"], ["''", None, "a"]),
        ("numeric", ["NaN", "1"], [None, 1]),
        ("{NaN, a}", ["NaN", "a"], ["NaN", "a"]),
        ('date "d/M/y H:m"', ['"1/2/2024 3:4"'], ["2024-02-01 03:04:00"]),
        ('date "d/M/y"', ["1/2/24", "1/2/99"], ["2024-02-01", "1999-02-01"]),
        ('date "E, d MMMMM yyyy h:m a"', ['"Mon, 1 January 2024 3:04 PM"'], ["2024-01-01 15:04:00"]),
        ("{a\u00a0b, c}", ["a\u00a0b", "c"], ["a\u00a0b", "c"]),
    ],
)
def test_arff_cells_agree_with_weka(declaration, cells, expected, load_content, decode_columns):
    text = f"@relation r\n@attribute x {declaration}\n@attribute y {{p}}\n@data\n" + ",p\n".join([*cells, ""])
    assert decode_columns(load_content(text, "r.arff"))["x"] == expected


def test_names_file_may_have_several_declarations_on_a_line(write_file, load_content, decode_columns):
    write_file("good, bad. size: continuous. tone: red, St. Blue.\n", "x.names")
    assert decode_columns(load_content("2.5,St. Blue,bad\n", "x.data")) == {
        "size": [2.5],
        "tone": ["St. Blue"],
        "class": ["bad"],
    }


def test_unused_names_file_gets_a_note(write_file, load_content):
    data = load(Path(__file__).parent / "cases" / "names-a.data")
    assert (len(data), data.notes) == (4, ("names-a.names is not used: names-a.data has its own header.",))
    write_file(NAMES, "x.names")
    assert "x.names is not used" in load_content("1,p\n2,q\n", "x.data").notes[0]


@pytest.mark.parametrize(
    "header",
    [
        "a\tb\te\nd\tc\td\ncolor=(1,\\ 2,\\ 3)\tclass color=(4,\\ 5,\\ 6)\tignore\n",
        "a\tb\te\n1 2\tcontinuous\tstring\n\n",
        "D#a\tcC#b\ti#e\n",
        "D#a\tC#b\tS#e\n",
    ],
)
def test_orange_flags_and_missing_markers(header, load_content, decode_columns):
    data = load_content(header + "1\t0\tu\n~\t1\tv\n2\t~\tu\n.\t1\n", "x.tab")
    assert (data.target_name, data.task, data.unused) == ("b", "regression", {"e"})
    assert decode_columns(data) == {"a": ["1", None, "2", None], "b": [0, 1, None, 1], "e": ["u", "v", "u", None]}


@pytest.mark.parametrize("text", ["Sizes\n\n" + TAB, TAB.replace("\n", "\n \n", 2)])
def test_orange_header_is_found_after_a_title_or_empty_lines(text, load_content, decode_columns):
    assert decode_columns(load_content(text, "x.tab")) == decode_columns(load_content(TAB, "x.tab"))

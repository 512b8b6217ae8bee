"""Sparse nominal columns, and the target under `only` and `ignore`."""

import numpy as np
import pytest

from dtlearn import load
from dtlearn.files.preview import MAX_READ_ROWS, build_preview
from dtlearn.files.readers.read_options import ReadOptions
from dtlearn.files.serialization.sessions import Session, load_session, save_session
from dtlearn.teach.read_option_edits import set_columns_used

pytestmark = pytest.mark.filterwarnings("ignore::dtlearn.DtlearnWarning")
TICKETS = [f"PC {1000 + index % 150}x" if index % 150 < 40 else 1000 + index % 150 for index in range(200)]


def create_csv(values):
    return "code,x,y\n" + "".join(f"{value},{index % 7},{'ab'[index % 2]}\n" for index, value in enumerate(values))


@pytest.mark.parametrize(
    ("row_count", "value_count", "is_used"),
    [(200, 150, False), (120, 40, False), (160, 40, True), (60, 20, True), (30, 25, True)],
)
def test_rows_per_value_decide(load_content, row_count, value_count, is_used):
    data = load_content(create_csv(f"v{index % value_count}" for index in range(row_count)))
    assert ("code" not in data.unused, data.row_names) == (is_used, None)


def test_frequent_values_keep_a_column_with_a_long_tail(load_content):
    assert not load_content(create_csv(["red", "blue"] * 60 + [f"v{index}" for index in range(80)])).unused


def test_weights_count_as_rows(load_content):
    content = "code,x,count,y\n" + "".join(f"v{index % 40},1,10,{'ab'[index % 2]}\n" for index in range(80))
    assert load_content(content, weight_column="count").unused == {"count"}


def test_note_gives_the_counts_and_the_column_can_be_restored(write_file, tmp_path):
    path = write_file(create_csv(TICKETS))
    (note,) = load(path).notes
    assert '"code" is left out: it has 150 values in 200 rows' in note and '--use "code"' in note
    assert not build_preview(path).columns[0].used
    assert build_preview(path, set_columns_used(ReadOptions(), ["code"], True)).columns[0].used
    for option in ("use", "nominal"):
        data = load(path, **{option: "code"})
        assert (data.unused, data.notes) == (set(), ())
    save_session(Session(data), tmp_path / "session.json")
    assert build_preview(load_session(tmp_path / "session.json").data).columns[0].used


def test_preview_does_not_infer_sparsity_from_part_of_a_file(write_file):
    path = write_file(create_csv(f"v{value}" for value in np.arange(4 * MAX_READ_ROWS) % 2000))
    assert build_preview(path).columns[0].used and not load(path).unused


def test_only_keeps_the_default_target(load_content):
    content = "a,b,c,label\n1,2,3,x\n4,5,6,y\n"
    data = load_content(content, only=["a", "b"])
    assert (data.target_name, [attribute.name for attribute in data.attributes]) == ("label", ["a", "b"])
    assert '"label" is taken for the target' in data.notes[0]
    assert load_content(content, only=["a", "label"]).notes == ()
    assert '"c" is taken for the target' in load_content(content, ignore="label").notes[0]

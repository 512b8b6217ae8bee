"""Control characters in names and values, and numbers at the limits of a float, in every picture."""

import csv
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

from dtlearn.cli.main import main
from dtlearn.view.widgets.parts import Scale

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error:Glyph")
MAX = sys.float_info.max


def export_table(directory, rows, name, *flags):
    with open(directory / "data.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    assert main(["export", str(directory / "data.csv"), "--default-looks", "-o", str(directory / name), *flags]) == 0
    return (directory / name).read_bytes()


def make_rows(separator):
    header, row = [f"my{separator}place", f"is{separator}kept"], [f"top{separator}shelf", f"oh{separator}yes"]
    return [header, row, row, ["floor", "no"], ["floor", "no"]]


@pytest.mark.parametrize("flags", ["", "--step 3", "--pane plot", "--pane rows", "--pane rules", "--pane accuracy"])
@pytest.mark.parametrize("separator", ["\n", "\x0b"])
def test_a_control_character_is_drawn_as_a_space(tmp_path, separator, flags):
    actual, expected = (
        [text.strip() for text in ElementTree.fromstring(svg).itertext()]
        for svg in (export_table(tmp_path, make_rows(one), "out.svg", *flags.split()) for one in (separator, " "))
    )
    assert [text for text in actual if "yes" in text or "shelf" in text] == (
        expected := [text for text in expected if "yes" in text or "shelf" in text]
    )
    assert expected


@pytest.mark.parametrize("arguments", ["out.png", "out.gif --width 400", "out.pdf --handout", "out.pdf --slides"])
def test_a_line_break_is_exported_in_every_format(tmp_path, arguments):
    content = export_table(tmp_path, make_rows("\r\n"), *arguments.split())
    assert content.startswith((b"\x89PNG", b"GIF8", b"%PDF"))


def test_a_printed_tree_has_one_line_for_each_branch(tmp_path, capsys):
    (tmp_path / "data.csv").write_text('place,kept\n"top\nshelf",yes\nfloor,no\n')
    assert main(["fit", str(tmp_path / "data.csv")]) == 0
    assert "place = top shelf: yes (1 row)" in capsys.readouterr().out.splitlines()


@pytest.mark.parametrize("values", [(-1e308, 1e308), (-MAX, MAX), (MAX, MAX), (-MAX, 0), (0, 5e-324)])
@pytest.mark.parametrize("length", [30, 600])
def test_a_scale_stays_finite(values, length):
    scale = Scale.from_values(np.array(values, dtype=float), 0, length)
    pixels = [scale(value) for value in values]
    assert 0 <= pixels[0] <= pixels[1] <= length
    assert scale.map_values(np.array(values)) == pytest.approx(pixels)
    assert all(scale.low <= value <= scale.high for value, _ in scale.compute_ticks(50))
    if values[1] - values[0] > 1:
        assert pixels[1] - pixels[0] > 0.9 * length


@pytest.mark.parametrize("flags", ["--pane plot", "--step 3", "--pane plot --ensemble bagging --trees 2"])
@pytest.mark.parametrize("targets", [("no", "yes"), (-1e150, 1e150)])
def test_the_largest_floats_are_plotted(tmp_path, flags, targets):
    rows = [["a", "b", "target"], *[[-MAX, 1e308, targets[0]], [MAX, -1e308, targets[1]]] * 10]
    task = "classification" if "no" in targets else "regression"
    svg = export_table(tmp_path, rows, "out.svg", "--task", task, *flags.split())
    assert b"308" in svg and b" nan" not in svg and b" inf" not in svg

"""Trees, steps and panes as files, and on matplotlib's axes."""

import os
import re
import subprocess
import sys

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

import dtlearn
from dtlearn.export.export_options import PANE_NAMES
from tests.export.parsing import read_pdf_pages, read_svg_texts

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
TENNIS = dtlearn.load("play-tennis")


def make_dataset(name, low, high):
    return dtlearn.Dataset.from_arrays([[1], [2], [6], [7]], [low, low, high, high], names=[name])


@pytest.fixture
def export_svg(tmp_path):
    def export(source, **options):
        dtlearn.export_file(source, tmp_path / "a.svg", **options)
        return read_svg_texts(tmp_path / "a.svg")

    return export


def test_step_image_has_candidates_calculation_and_description(export_svg, tmp_path):
    texts = export_svg(TENNIS, step=7)
    assert {"Outlook?", "0.247", "0.152", "0.048", "0.029"} <= set(texts)
    dtlearn.export_file(TENNIS, tmp_path / "a.pdf", step=7)  # SVG has formulas as outlines
    assert "gain = 0.940 − 0.694 ≈ 0.247" in read_pdf_pages(tmp_path / "a.pdf")[0]
    assert any(text.startswith("The best test is Outlook") for text in texts)


@pytest.mark.parametrize("pane", PANE_NAMES)
@pytest.mark.parametrize("source", ["iris", "golf-hours"])
def test_every_pane_is_drawn_without_hints(export_svg, pane, source):
    step = 3 if pane == "evidence" else None
    texts = export_svg(dtlearn.load(source), pane=pane, step=step, max_height=2, test_share=0.3)
    assert len(texts) > 3
    assert not re.search(r"(?i)▾|point to|click|press |drag|enlarge", " ".join(texts))


def test_long_list_enlarges_image_or_reports_truncation(export_svg):
    assert {f"D{day}" for day in range(1, 15)} <= set(export_svg(TENNIS, pane="rows"))
    with pytest.warns(UserWarning, match="of the 150 entries"):
        assert any(text.endswith("of 150") for text in export_svg(dtlearn.load("iris"), pane="rows"))


def test_special_characters_are_preserved(export_svg, tmp_path):
    names = 'R&D "cost" <k$>_% of a long name', r"$x^2$ \alpha", "{nb} it's #1 ~^\\"
    assert {f"{names[0]} ≤ 4?", *names[1:]} <= set(export_svg(make_dataset(*names)))
    dtlearn.export_file(make_dataset(*names), tmp_path / "a.pdf")
    assert all(name in read_pdf_pages(tmp_path / "a.pdf")[0] for name in names)
    assert "a b ≤ 4?" in export_svg(make_dataset("a\x0bb", "x", "y"))  # XML has no way to write that character


def test_chinese_is_drawn_with_a_font_that_has_it(tmp_path):
    def render(name):
        dtlearn.export_file(make_dataset(name, "是", "否"), tmp_path / "a.png", width=300)
        return Image.open(tmp_path / "a.png").tobytes()

    try:
        assert render("天气") != render("风力")  # missing glyphs would be identical
    except UserWarning:
        if os.environ.get("DTLEARN_CI"):
            raise
        pytest.skip("no font here has Chinese")
    dtlearn.export_file(make_dataset("天气", "是", "否"), tmp_path / "a.pdf")
    assert "天气" in read_pdf_pages(tmp_path / "a.pdf")[0]


def test_pdf_keeps_right_to_left_order_and_marks_missing_glyphs(tmp_path):
    with pytest.warns(UserWarning, match="No font here has"):
        dtlearn.export_file(make_dataset("a\U0010ff77b", "שלום", "غائم"), tmp_path / "a.pdf")
    (page,) = read_pdf_pages(tmp_path / "a.pdf")  # pdftotext converts visual order to logical order
    assert "a□b" in page and "שלום" in page and "غائم" in page


def test_missing_glyph_or_font_warns(export_svg):
    with pytest.warns(UserWarning, match=r"No font here has . \(U\+10FF77\)"):
        export_svg(make_dataset("a\U0010ff77", "x", "y"))
    with pytest.warns(UserWarning, match='no font "Nonesuch"'):
        export_svg(TENNIS, font="Nonesuch")


def test_deep_tree_is_collapsed_with_notice(export_svg):
    chain = dtlearn.Dataset.from_arrays(np.arange(1200)[:, None], np.arange(1200) % 2, "classification", names=["n"])
    with pytest.warns(UserWarning, match="folded to .* of 2,399 nodes"):
        texts = export_svg(chain, method="cart")
    displayed = int(re.match(r"Folded to (\d+) of 2,399", texts[-1])[1])
    assert sum(text in ("yes", "no") for text in texts) == displayed - 1 > 10


def test_root_with_many_branches_stays_expanded(export_svg):
    values = [f"v{number}" for number in range(40)]
    assert set(values) <= set(export_svg(dtlearn.Dataset.from_arrays([[v] for v in values], ["a", "b"] * 20)))


def test_pruned_nodes_are_hidden_unless_requested(export_svg):
    tree = dtlearn.fit(dtlearn.load("watermelon"), prune="reduced-error")
    assert "muffled" not in export_svg(tree)
    assert "muffled" in export_svg(tree, ghosts=True)


def test_png_width_and_display_options_are_applied(tmp_path):
    def render(**options):
        dtlearn.export_file(TENNIS, tmp_path / "a.png", **options)
        return np.asarray(Image.open(tmp_path / "a.png"))

    default, horizontal = render(), render(direction="horizontal", theme="dark", width=600)
    assert default.shape[1] >= 1200
    assert horizontal.shape[0] / horizontal.shape[1] != pytest.approx(default.shape[0] / default.shape[1], rel=0.1)
    assert horizontal.shape[1] == 600 and horizontal.mean() < 100 < default.mean()
    assert np.ptp(default, axis=2).any()
    assert not np.ptp(render(black_and_white=True, step=7, width=600), axis=2).any()


def test_a_tree_plots_on_the_axes_that_it_is_given():
    ax = Figure().subplots()
    assert dtlearn.fit(TENNIS).plot(ax) is ax
    assert {"Outlook?", "Sunny", "Wind?"} <= {text.get_text() for text in ax.texts}
    with pytest.warns(UserWarning, match="folded"):
        dtlearn.fit(dtlearn.load("iris")).plot(Figure((2, 2)).subplots())


def test_exports_need_neither_pyplot_nor_tkinter(tmp_path):
    script = (
        "import sys, dtlearn; tree = dtlearn.fit(dtlearn.load('xor')); tree._repr_svg_()\n"
        "dtlearn.export_file(tree, sys.argv[1])\n"
        "assert not {'matplotlib.pyplot', 'tkinter'} & set(sys.modules)\n"
        "assert tree.plot().texts"
    )
    subprocess.run(
        [sys.executable, "-c", script, tmp_path / "a.pdf"], env=os.environ | {"MPLBACKEND": "agg"}, check=True
    )

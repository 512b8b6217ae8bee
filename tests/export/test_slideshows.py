"""A whole run as slides, as a GIF and as a handout."""

import re

import pytest
from PIL import Image, ImageSequence

import dtlearn
from dtlearn.export.backends.render_context import RenderContext
from dtlearn.export.documents.page_layout import PageWriter, Paragraph
from dtlearn.view.display_options import DisplayOptions
from dtlearn.view.graphics.scene import Text
from tests.export.parsing import read_page_size, read_pdf_pages

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
SMALL_DATASET = dtlearn.Dataset.from_arrays([["sun"], ["sun"], ["rain"]], ["go", "go", "stay"], names=["sky"])


def test_there_is_a_slide_for_each_step(tmp_path):
    dtlearn.export_file(SMALL_DATASET, path := tmp_path / "a.pdf", slides=True)
    pages = read_pdf_pages(path)
    assert len(pages) == len(list(dtlearn.steps(SMALL_DATASET)))
    assert "We predict" in pages[0] and "The finished tree" in pages[-1]
    assert read_page_size(path) == [960, 540]


@pytest.mark.parametrize(("first_step", "last_step"), [(2, 4), (3, 3), (4, None), (None, 2)])
def test_step_range_gives_the_same_slides_as_the_whole_run(tmp_path, first_step, last_step):
    step_range = {"first_step": first_step, "last_step": last_step}
    dtlearn.export_file(SMALL_DATASET, tmp_path / "all.pdf", slides=True)
    dtlearn.export_file(SMALL_DATASET, tmp_path / "range.pdf", slides=True, **step_range)
    expected = read_pdf_pages(tmp_path / "all.pdf")[(first_step or 1) - 1 : last_step]
    assert read_pdf_pages(tmp_path / "range.pdf") == expected
    dtlearn.export_file(SMALL_DATASET, tmp_path / "range.gif", width=320, motion=False, **step_range)
    assert Image.open(tmp_path / "range.gif").n_frames == len(expected)


@pytest.mark.parametrize(
    ("step_range", "message"),
    [
        ({"first_step": 3, "last_step": 2}, "must not be less"),
        ({"first_step": 99}, "no step 99"),
        ({"last_step": 99}, "no step 99"),
    ],
)
def test_invalid_step_range_is_rejected(tmp_path, step_range, message):
    with pytest.raises(dtlearn.UserError, match=message):
        dtlearn.export_file(SMALL_DATASET, tmp_path / "a.gif", **step_range)
    assert not list(tmp_path.iterdir())


def test_abridged_run_keeps_root_decision_and_final_steps(tmp_path):
    with pytest.warns(UserWarning, match="33 steps, so only 16 are shown: the root in full, then the decisions"):
        dtlearn.export_file(dtlearn.load("play-tennis"), path := tmp_path / "a.pdf", slides=True, most_steps=16)
    pages = read_pdf_pages(path)
    assert [sum(words in page for page in pages) for words in ("Try ", "Split on", "leaf predicts")] == [4, 3, 5]
    assert "The finished tree" in pages[-1]


@pytest.mark.parametrize("motion", [True, False])
def test_gif_pauses_on_steps_and_animates_transitions(tmp_path, motion):
    dtlearn.export_file(SMALL_DATASET, tmp_path / "a.gif", width=320, seconds=1, motion=motion)
    gif = Image.open(tmp_path / "a.gif")
    durations = [frame.info["duration"] for frame in ImageSequence.Iterator(gif)]
    assert gif.size == (320, 180)
    assert sum(duration >= 1000 for duration in durations) == len(list(dtlearn.steps(SMALL_DATASET)))
    assert (min(durations) < 100) == motion


def test_handout_shows_calculations_of_mitchell_example(tmp_path):
    dtlearn.export_file(dtlearn.load("play-tennis"), path := tmp_path / "a.pdf", handout=True)
    text = " ".join(read_pdf_pages(path))
    in_order = [
        "D14 Rain Mild High Strong No",
        "gain = 0.940 − 0.788 = 0.152",
        "Node 2: Outlook = Sunny",
        "Humidity 0.971 wins",
        "The finished tree, with 5 leaves",
        "Outlook = Rain AND Wind = Weak Yes 3",
    ]
    assert sorted(in_order, key=text.index) == in_order
    assert "Pruning" not in text
    assert read_page_size(path) == [595, 842]


def test_handout_shows_calculation_of_each_pruning_decision(tmp_path):
    data, path = dtlearn.load("watermelon"), tmp_path / "a.pdf"
    dtlearn.export_file(data, path, handout=True, prune="reduced-error", paper="letter")
    pruning = " ".join(read_pdf_pages(path)).partition("tree before pruning")[2]
    compared = [(s.replace, s.keep) for s in dtlearn.steps(data, prune="reduced-error") if s.kind == "compare"]
    assert [tuple(map(float, pair)) for pair in re.findall(r"replace (\d+) . keep (\d+)", pruning)] == compared
    assert "Node 1: the root" in pruning
    assert read_page_size(path) == [612, 792]


def test_long_handout_reports_omitted_steps(tmp_path):
    with pytest.warns(UserWarning) as messages:
        dtlearn.export_file(dtlearn.load("iris"), tmp_path / "a.pdf", handout=True, most_steps=5)
    text = " ".join(read_pdf_pages(tmp_path / "a.pdf"))
    assert len(messages) == 2 and "first 20 rows" in text and "more steps of growing" in text


def test_pages_lose_no_text_and_keep_within_their_margins():
    pages = PageWriter(context := RenderContext(DisplayOptions()), "a4", "")
    pages.add_paragraphs(Paragraph("x" * 500 + " word" * 300))
    pages.add_table([["head", "n"], *([f"cell {'y' * 150}", str(number)] for number in range(40))])
    display_lists, body = pages.build_pages(), pages.body
    texts = [
        part
        for display_list in display_lists
        for part in display_list.layers[0].primitives[:-2]
        if isinstance(part, Text)
    ]
    written = "".join(text.text for text in texts)
    assert [written.count(part) for part in ("x", "word", "y")] == [500, 300, 6000]
    assert written.count("head") == len(display_lists) > 2
    for text in texts:
        assert body.contains_point(*text.points)
        assert (
            text.points[0] + context.style.measure_text(text.text, text.size) * (text.anchor == "w") <= body.right + 1
        )


def test_the_handout_works_the_selection_of_rules(tmp_path):
    dtlearn.export_file(dtlearn.load("play-tennis"), tmp_path / "a.pdf", handout=True, simplify=True)
    selection = " ".join(read_pdf_pages(tmp_path / "a.pdf")).partition("Selecting rules by description length")[2]
    assert "The description of class No is shortest with rules 1 and 4: 5.08 bits." in selection

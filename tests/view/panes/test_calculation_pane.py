import pytest

import dtlearn
from dtlearn.view.graphics.scene import Area, Scene, Text
from dtlearn.view.graphics.style import Style
from dtlearn.view.graphics.theme import LIGHT
from dtlearn.view.panes.calculation import draw_step_calculation
from tests.view.panes.test_scenes import RUNS, find_layout_errors, make_view_models, measure_text

BAND_SIZE, LESSON_BAND_SIZE, PICTURE_SIZE = (1258, 159), (800, 159), (560, 320)


def render_calculation(view_model, size=BAND_SIZE):
    draw_step_calculation(scene := Scene(Style(LIGHT, 14, measure_text), Area(0, 0, *size)), view_model)
    return scene


def get_texts(scene):
    return [item for item in scene.items.values() if isinstance(item, Text)]


@pytest.mark.parametrize(("name", "options"), [run for run in RUNS if isinstance(run[0], str)])
def test_result_is_shown_in_one_size_without_overlap(name, options):
    sizes = set()
    for view_model in make_view_models(dtlearn.load(name), **options):
        results = [line for line in view_model.calculation if line.role == "result"]
        for size in (BAND_SIZE, LESSON_BAND_SIZE, PICTURE_SIZE):
            scene = render_calculation(view_model, size)
            assert not list(find_layout_errors(scene))
            highlighted = [text.text for text in get_texts(scene) if text.colour == LIGHT.accent]
            assert bool(highlighted) == bool(results)
            assert all(highlighted[-1].split()[-1] == result.text.split()[-1] for result in results[-1:])
            sizes |= {text.size for text in get_texts(scene) if text.face != "text" and text.text != "∑"}
    assert sizes == {18, 13}  # the formulas, and their scripts


def test_play_tennis_gain_has_definitions_and_counts_in_class_colours():
    view_model = next(v for v in make_view_models(dtlearn.load("play-tennis")) if v.step.kind == "candidates")
    scene = render_calculation(view_model)
    no, yes = ([t.text for t in get_texts(scene) if t.colour == LIGHT.get_class_text_colour(code)] for code in (0, 1))
    assert (no[::2], yes[::2]) == (["5", "3", "2"], ["9", "2", "4", "3"])  # the node, then each branch
    assert sum(key[0] == "definition" and getattr(item, "text", "") == "∑" for key, item in scene.items.items()) == 2

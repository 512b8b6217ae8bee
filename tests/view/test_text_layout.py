"""No text is clipped or overlaps other text, in any pane of any built-in data set or lesson page at 1280×720."""

from dataclasses import replace
from functools import partial
from itertools import pairwise

import pytest

import dtlearn
from dtlearn.engine.evaluation.error_curve import compute_error_curve
from dtlearn.engine.evaluation.validation import score_tree
from dtlearn.files.builtin import load_catalogue
from dtlearn.files.lesson_progress import list_builtin_lessons
from dtlearn.model.steps.ensembles import EnsembleStep
from dtlearn.teach.lessons.resolver import open_lesson
from dtlearn.teach.timeline import Timeline, locate_index, locate_last
from dtlearn.view.ensembles.drawing import draw_ensemble_trees
from dtlearn.view.evaluation.accuracy import draw_accuracy
from dtlearn.view.evaluation.error_curve import draw_error_curve
from dtlearn.view.graphics.scene import Area, Scene, Text
from dtlearn.view.graphics.style import Style
from dtlearn.view.graphics.theme import LIGHT
from dtlearn.view.pane_selection import choose_data_tab, choose_panes, get_default_boundaries
from dtlearn.view.panes.algorithm import draw_algorithm
from dtlearn.view.panes.calculation import draw_step_calculation
from dtlearn.view.panes.data_table import draw_rows
from dtlearn.view.panes.plot import choose_plot_axes, draw_plot
from dtlearn.view.panes.sentence import draw_description
from dtlearn.view.panes.step_details import draw_evidence
from dtlearn.view.rules.drawing import draw_rules
from dtlearn.view.view_model import StepViewModel
from tests.view.panes.test_scenes import draw_tree_pane, find_layout_errors, make_view_models, measure_text

# In pixels: the area of the panes, its width beside a lesson, and the heights of its parts
WIDTH, LESSON_WIDTH, HEIGHT, UPPER_HEIGHT, LESSON_UPPER_HEIGHT, TAB_BAR_HEIGHT = 1260, 874, 575, 405, 355, 32
EM, PROJECTOR_EM = 14, 17


def draw_tree_or_ensemble(scene, view_model):
    if isinstance(view_model.step, EnsembleStep):
        draw_ensemble_trees(scene, view_model, view_model.step)
    else:
        draw_tree_pane(scene, view_model)


def draw_training_accuracy(scene, view_model):
    draw_accuracy(scene, view_model, score_tree(view_model.problem, view_model.step.predictor, "training"), "")


DRAW_FUNCTIONS = {
    "tree": draw_tree_or_ensemble,
    "evidence": draw_evidence,
    "plot": lambda scene, view_model: draw_plot(scene, view_model, choose_plot_axes(view_model)),
    "rows": draw_rows,
    "rules": draw_rules,
    "algorithm": draw_algorithm,
    "accuracy": draw_training_accuracy,
    "calculation": draw_step_calculation,
    "sentence": lambda scene, view_model: draw_description(scene, scene.area, view_model.description),
}


def compute_pane_sizes(panes, tab, width, height):
    """Return the size of each of `panes`, with "tabs" replaced by the name of `tab`."""
    boundaries = pairwise([0, *get_default_boundaries(panes, tab, width < WIDTH), 1])
    return {
        tab.lower() if name == "tabs" else name: (
            (end - start) * width - 10,
            height - TAB_BAR_HEIGHT * (name == "tabs"),
        )
        for name, (start, end) in zip(panes, boundaries, strict=True)
    }


def find_errors(view_model, sizes, em=EM, draw_functions=DRAW_FUNCTIONS):
    for name, size in (sizes | {"sentence": (WIDTH, 3.3 * em)}).items():
        scene = Scene(Style(LIGHT, em, measure_text), Area(0, 0, *size))
        draw_functions[name](scene, view_model)
        yield from ((name, em, view_model.step.kind, *error) for error in find_layout_errors(scene))


@pytest.mark.parametrize("method", ["id3", "cart", "c4.5"])
@pytest.mark.parametrize("name", load_catalogue())
def test_builtin_dataset_has_no_layout_errors(name, method):
    data, errors = dtlearn.load(name), []
    if method == "c4.5" and data.target.is_numeric:
        method = "hunt"
    tab, em = choose_data_tab(data), PROJECTOR_EM if method == "id3" else EM
    for view_model in make_view_models(data, method=method, max_depth=3):
        sizes = compute_pane_sizes(choose_panes(view_model, tab, False, WIDTH / em), tab, WIDTH, UPPER_HEIGHT)
        errors += find_errors(view_model, sizes | {"calculation": (WIDTH, 11.5 * em)}, em)
    for tab in ("Rules", "Algorithm", "Accuracy"):
        sizes = compute_pane_sizes(("tree", "tabs"), tab, WIDTH, HEIGHT if tab == "Accuracy" else UPPER_HEIGHT)
        errors += find_errors(view_model, sizes, em)
    assert errors == []


@pytest.mark.parametrize("name", list_builtin_lessons())
def test_builtin_lesson_has_no_layout_errors(name):
    errors, timeline = [], None
    for page in open_lesson(list_builtin_lessons()[name]).pages:
        if timeline is None or timeline.run_config is not page.run_config:
            timeline = Timeline(page.run_config)
        functions = dict(DRAW_FUNCTIONS)
        if "overfitting" in page.panes:
            timeline.advance_to(locate_last)
            points, is_numeric = (
                compute_error_curve(timeline.problem, timeline.steps),
                timeline.problem.data.target.is_numeric,
            )
            functions["overfitting"] = partial(
                lambda arguments, scene, view_model: draw_error_curve(scene, *arguments),
                (points, page.step, is_numeric),
            )
        tab = next((pane for pane in page.panes if pane not in ("tree", "evidence")), "")
        panes = tuple("tabs" if pane == tab else pane for pane in page.panes)
        sizes = compute_pane_sizes(panes, tab.capitalize(), LESSON_WIDTH, HEIGHT)
        if "evidence" in panes:
            sizes = compute_pane_sizes(panes, "", LESSON_WIDTH, LESSON_UPPER_HEIGHT)
            sizes["calculation"] = LESSON_WIDTH, HEIGHT - LESSON_UPPER_HEIGHT - 10
        elif len(panes) == 2 and tab in ("rules", "algorithm", "accuracy", "overfitting"):
            sizes = {"tree": (LESSON_WIDTH, 0.58 * HEIGHT), tab: (LESSON_WIDTH, 0.42 * HEIGHT - 2.2 * TAB_BAR_HEIGHT)}
        sizes = {pane: size for pane, size in sizes.items() if pane in functions}
        for index in {page.step, page.last_step}:
            view_model = StepViewModel(timeline.problem, timeline.steps[timeline.advance_to(locate_index(index))])
            errors += find_errors(
                replace(view_model, selection=page.selection if index == page.step else None), sizes, EM, functions
            )
    assert errors == []


def test_overlapping_and_clipped_texts_are_detected():
    scene = Scene(Style(LIGHT, EM, measure_text), Area(0, 0, 100, 100))
    for text, x, y in [("first", 10, 20), ("second", 20, 24), ("outside", 80, 60), ("valid", 10, 80)]:
        scene[(text,)] = Text((x, y), "black", text, EM)
    assert list(find_layout_errors(scene)) == [("clipped", "outside"), ("overlap", "first", "second")]

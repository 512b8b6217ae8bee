"""Every picture of every kind of step: its text stays inside the pane, and no two texts collide."""

from functools import cache
from itertools import combinations
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from PIL import ImageFont

import dtlearn
from dtlearn.engine import training
from dtlearn.engine.config.options import Options
from dtlearn.engine.evaluation.importance import compute_importances
from dtlearn.engine.problem_setup import build_problem
from dtlearn.model.tree import Node
from dtlearn.view.display_options import DisplayOptions, parse_display_options
from dtlearn.view.graphics.animation import Transition
from dtlearn.view.graphics.scene import Area, Scene, Text
from dtlearn.view.graphics.style import Style
from dtlearn.view.graphics.theme import (
    CLASS_COLOURS,
    LIGHT,
    THEMES,
    compute_contrast,
    get_class_colour,
    get_class_shape,
    select_text_colour,
)
from dtlearn.view.panes.algorithm import draw_algorithm
from dtlearn.view.panes.calculation import draw_step_calculation
from dtlearn.view.panes.data_table import draw_rows
from dtlearn.view.panes.plot import choose_plot_axes, draw_plot
from dtlearn.view.panes.plot_regions import generate_regions
from dtlearn.view.panes.step_details import draw_evidence
from dtlearn.view.panes.tree import TreeRenderer
from dtlearn.view.panes.tree_overlay import draw_tree, fit_camera_to_step, get_tree_viewport
from dtlearn.view.rules.drawing import draw_rules
from dtlearn.view.selection import CandidateSelection, NodeSelection, RowSelection
from dtlearn.view.view_model import StepViewModel

DATA_DIRECTORY = Path(__file__).parents[2] / "engine" / "data"


@cache
def measure_text(text, size, bold, face="text"):
    return load_font(size, bold, face).getlength(text)


@cache
def load_font(size, bold, face):
    names = {
        "text": f"DejaVuSans{'-Bold' * bold}",
        "math": f"STIXGeneral{'Bol' * bold}",
        "math-italic": "STIXGeneralItalic",
    }
    path = Path(matplotlib.get_data_path(), "fonts/ttf", f"{names[face]}.ttf")
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


def draw_tree_pane(scene, view_model, display_options=None):
    renderer = TreeRenderer(view_model.displayed_tree, scene.style, display_options or DisplayOptions())
    draw_tree(scene, view_model, renderer, fit_camera_to_step(view_model, renderer, get_tree_viewport(scene)))


# Their sizes in a window of 1280×720
PANES = {
    draw_tree_pane: (735, 354),
    draw_evidence: (513, 413),
    draw_step_calculation: (1258, 159),
    lambda scene, view_model: draw_plot(scene, view_model, choose_plot_axes(view_model)): (735, 188),
    draw_rows: (735, 188),
    draw_rules: (735, 160),
    draw_algorithm: (735, 188),
}


def render_scene(draw, view_model, em=14, **options):
    scene = Scene(Style(LIGHT, em, measure_text), Area(0, 0, *PANES[draw]))
    draw(scene, view_model, **options)
    return scene


def get_text_bounds(text):
    width, (x, y) = measure_text(text.text, text.size, text.bold, text.face), text.points
    x += {"w": width / 2, "center": 0, "e": -width / 2}[text.anchor]
    return Area.from_centre(x, y, *((0.8 * text.size, width) if text.rotated else (width, 0.8 * text.size)))


def is_node_key(key):
    """A node's items are keyed by its index, or for ITI by ("node", identifier)."""
    return isinstance(key[0], int) or (isinstance(key[0], tuple) and key[0][0] == "node")


def find_layout_errors(scene):
    """The tree's nodes may lie beyond the edge, or under the header: the view follows the active one."""
    texts = {key: get_text_bounds(item) for key, item in scene.items.items() if isinstance(item, Text) and item.text}
    for key, area in texts.items():
        frame = scene.area.inset(-1, -1)
        if not is_node_key(key) and not (frame.contains_point(*area[:2]) and frame.contains_point(*area[2:])):
            yield "clipped", scene.items[key].text
    for (one, a), (other, b) in combinations(texts.items(), 2):
        meets = a.left + 1 < b.right and b.left + 1 < a.right and a.top < b.bottom and b.top < a.bottom
        if meets and is_node_key(one) == is_node_key(other):
            yield "overlap", scene.items[one].text, scene.items[other].text


def make_view_models(data, **options):
    """The first two and the last step of each kind."""
    problem, by_kind = build_problem(data, Options(**options)), {}
    for step in training.generate_steps(problem):
        by_kind.setdefault(step.kind, []).append(step)
    return [
        StepViewModel(problem, step) for steps in by_kind.values() for step in dict.fromkeys(steps[:2] + steps[-1:])
    ]


def make_long_name_dataset():
    rng = np.random.default_rng(0)
    values = [f"a rather long description of value number {number}" for number in range(14)]
    x = np.array([rng.choice(values, 60), rng.normal(1e9, 1e7, 60), rng.normal(0, 1e-7, 60)], dtype=object).T
    names = [f"How often did you visit the library during the term, question {number}" for number in range(3)]
    return dtlearn.Dataset.from_arrays(x, rng.choice(values[:4], 60), names=names, target="overall " * 9)


RUNS = [
    ("play-tennis", {"simplify": True}),
    ("restaurant", {"method": "cart", "measure": "twoing"}),
    ("watermelon", {"prune": "reduced-error", "measure": "chi-square"}),
    ("iris", {"method": "hunt"}),
    ("hepatitis", {"method": "c4.5"}),
    ("digits", {"max_depth": 3}),
    ("golf-hours", {"measure": "sd"}),
    ("noisy-sine", {"max_depth": 4, "prune": "reduced-error"}),
    ("auto-mpg", {"method": "cart", "max_depth": 3}),
    (DATA_DIRECTORY / "huge-target-offset.csv", {}),
    (DATA_DIRECTORY / "missing-as-split.csv", {}),
    (DATA_DIRECTORY / "contradictory-rows.csv", {}),
    (DATA_DIRECTORY / "midpoint-collapse.csv", {}),
    ("moons", {"method": "msmt", "prune": "confidence"}),
    ("diagonal", {"method": "oc1"}),
    ("hepatitis", {"method": "msmt", "max_depth": 2}),
    ("auto-mpg", {"method": "oc1", "max_depth": 1, "restarts": 1}),
    (None, {"method": "oc1", "max_depth": 1, "restarts": 1}),
    (None, {"max_depth": 2}),
    (None, {"method": "cart", "max_depth": 2}),
]


@pytest.mark.parametrize("em", [14, 22])
@pytest.mark.parametrize(("source", "options"), RUNS)
def test_nothing_is_clipped_or_overlaps(source, options, em):
    data = dtlearn.load(source) if source else make_long_name_dataset()
    found = [
        (view_model.step.kind, *error)
        for view_model in make_view_models(data, **options)
        for draw in PANES
        for error in find_layout_errors(render_scene(draw, view_model, em))
    ]
    assert found == []


def test_the_active_node_is_always_in_view_and_legible():
    problem = build_problem(dtlearn.load("hepatitis"), Options())
    for step in list(training.generate_steps(problem))[:-1:5]:
        scene = render_scene(draw_tree_pane, StepViewModel(problem, step))
        box = Area(*scene.items[step.node, "box"].points)
        assert get_tree_viewport(scene).contains_point(*box[:2]) and get_tree_viewport(scene).contains_point(*box[2:])
        assert scene.items[step.node, "title"].size >= 9


def get_selection_step(name, nth=0):
    problem = build_problem(dtlearn.load(name), Options())
    return problem, [step for step in training.generate_steps(problem) if step.kind == "candidates"][nth]


def get_texts(scene):
    return [item.text for item in scene.items.values() if isinstance(item, Text)]


def test_hovering_candidate_updates_all_panes():
    view_model = StepViewModel(*get_selection_step("play-tennis"), CandidateSelection(2))
    tree, evidence, calculation, plot, rows, *_ = (get_texts(render_scene(draw, view_model)) for draw in PANES)
    assert {"Humidity?", "High", "Normal"} <= {*tree}
    assert "The rows, sorted by Humidity" in evidence and "0.152" in calculation
    assert any(text.startswith("Humidity") for text in plot)
    assert [text for text in rows if text in ("High", "Normal")] == ["High"] * 7 + ["Normal"]


def test_hovering_node_or_row_highlights_rows_and_path():
    done = make_view_models(dtlearn.load("play-tennis"))[-1]
    leaf = done.tree.at((0, 1))  # Sunny, Normal
    at_node, at_row = (
        StepViewModel(done.problem, done.step, at) for at in (NodeSelection(leaf.index), RowSelection(8))
    )
    assert [done.data.get_row_name(row) for row in at_node.samples.rows] == ["D9", "D11"]
    assert at_node.highlighted_nodes == at_row.highlighted_nodes == {node.index for node in leaf.path_nodes}
    assert ("rule", 1, "lit") in render_scene(draw_rules, at_row).items


def render_dtview_scene(view_model):
    scene = Scene(Style(LIGHT, 14, measure_text), Area(0, 0, *PANES[draw_tree_pane]))
    draw_tree_pane(scene, view_model, DisplayOptions(node_style="dtview"))
    return scene


def test_dtview_node_shows_fractions_of_all_rows_and_of_parent():
    scene = render_dtview_scene(StepViewModel(*get_selection_step("iris", 1)))
    assert scene.items["key", "text"].text.startswith("Grey bar")
    child = max(key[0] for key in scene.items if isinstance(key[0], int))
    whole, of_all, of_parent = (
        Area(*scene.items[child, bar].points).width for bar in ("weight track", "of all", "of parent")
    )
    assert (of_all / whole, of_parent / whole) == pytest.approx((46 / 150, 46 / 100))


@pytest.mark.parametrize(("name", "method"), [("moons", "id3"), ("play-tennis", "cart"), ("penguins", "id3")])
def test_each_row_lies_in_one_region_which_is_on_its_path(name, method):
    data = dtlearn.load(name)
    tree = dtlearn.fit(data, method=method)
    found = list(generate_regions(tree.root, (0, 1)))
    for row, leaf, fraction in zip(*tree.find_terminal_nodes(data.x), strict=True):
        if fraction == 1 and not np.isnan(data.x[:2, row]).any():
            cells = data.x[:2, row]
            (enclosing_region,) = (
                region.node
                for region in found
                if all(
                    any(low < cell <= high for low, high in spans)
                    for cell, spans in zip(cells, region.spans, strict=True)
                )
            )
            assert enclosing_region in Node(tree, leaf).path_nodes


def test_children_animate_from_parent_to_final_scene():
    problem = build_problem(dtlearn.load("play-tennis"), Options())
    steps = list(training.generate_steps(problem))
    old, new = (render_scene(draw_tree_pane, StepViewModel(problem, step)) for step in steps[1:3])
    motion = Transition(old, new)
    start, parent = Area(*motion.compute_frame(0)[1, "box"].points), Area(*old.items[0, "box"].points)
    assert (start.x, start.y) == pytest.approx((parent.x, parent.y))
    assert motion.compute_frame(0.5)[1, "box"] not in (motion.compute_frame(0)[1, "box"], new.items[1, "box"])
    assert motion.compute_frame(1) == new.items


def test_every_row_is_animated_at_split():
    split = next(
        view_model for view_model in make_view_models(dtlearn.load("play-tennis")) if view_model.step.kind == "split"
    )
    scene = render_scene(draw_tree_pane, split)
    boxes = [Area(*scene.items[child, "box"].points) for child in (1, 2, 3)]
    assert [sum(box.contains_point(*route[-1]) for _, route in scene.moving_marks) for box in boxes] == [5, 4, 5]


def test_importances_are_scikit_learns():
    from sklearn.tree import DecisionTreeClassifier

    rng = np.random.default_rng(1)
    x = rng.normal(size=(400, 4)).astype(np.float32)
    y = (x[:, 0] + x[:, 2] + rng.normal(size=400) > 0).astype(int)
    tree = dtlearn.fit(dtlearn.Dataset.from_arrays(x, y), method="cart", max_depth=2)
    assert compute_importances(tree) == pytest.approx(
        DecisionTreeClassifier(max_depth=2).fit(x, y).feature_importances_
    )


@pytest.mark.parametrize("theme", THEMES.values())
def test_text_has_enough_contrast(theme):
    foregrounds, backgrounds = (
        (theme.foreground, theme.muted, theme.accent, theme.error),
        (theme.background, theme.window_background, theme.highlight),
    )
    assert (
        min(compute_contrast(foreground, background) for foreground in foregrounds for background in backgrounds) >= 4.5
    )
    assert min(compute_contrast(select_text_colour(colour), colour) for colour in CLASS_COLOURS) >= 4.5


def test_hundred_classes_have_distinct_styles():
    assert len({(get_class_colour(code), get_class_shape(code)) for code in range(100)}) == 100


def test_stored_display_options_tolerate_invalid_entries():
    assert parse_display_options({"theme": "dark", "text_size": 99, "glitter": True}) == DisplayOptions(theme="dark")


def test_a_small_count_is_not_hidden_by_a_large_one():
    scene = render_dtview_scene(StepViewModel(*get_selection_step("iris", 1)))
    child = max(key[0] for key in scene.items if isinstance(key[0], int))
    assert [scene.items[child, "beside", code].text for code in (1, 2)] == ["1", "45"]


def render_first_step(draw, source, kind, size, em=14, use=(), **options):
    """The scene of the first step of this kind, and its texts by key."""
    view_model = next(m for m in make_view_models(dtlearn.load(source, use=use), **options) if m.step.kind == kind)
    draw(scene := Scene(Style(LIGHT, em, measure_text), Area(0, 0, *size)), view_model)
    return scene, {key: item for key, item in scene.items.items() if isinstance(item, Text)}


def test_zero_gain_curve_lies_on_axis():
    scene, texts = render_first_step(draw_evidence, "xor", "candidates", (513, 582))
    heights = scene.items["chart", "curve", 0].points[1::2]
    assert heights == pytest.approx([texts["chart", "score", 0.0].points[1]] * len(heights))


def test_fractional_count_is_rounded_not_truncated():
    _, texts = render_first_step(draw_tree_pane, "hepatitis", "split", (300, 580))
    assert [texts[2, "class count", code].text for code in (0, 1)] == ["6", "86.6"]  # 5.99 and 86.56


def test_table_fills_available_width_and_keeps_target_when_narrow():
    _, large = render_first_step(draw_rows, "play-tennis", "arrive", (870, 550), use=("Day",))
    assert large["cell", 13, "Wind", "Wind"].size >= 18
    assert [text.text for text in large.values()].count("D1") == 1
    _, narrow = render_first_step(draw_rows, "play-tennis", "arrive", (400, 200))
    assert "PlayTennis" in [text.text for text in narrow.values()]


@pytest.mark.parametrize("draw", [draw_tree_pane, lambda *arguments: draw_plot(*arguments, (2, 3), has_legend=True)])
def test_the_legend_names_the_classes_in_full(draw):
    _, texts = render_first_step(draw, "iris", "arrive", (320, 550))
    assert [texts["legend", code].text for code in range(3)] == ["setosa", "versicolor", "virginica"]


def test_short_labels_stay_readable_in_a_wide_tree():
    _, texts = render_first_step(draw_tree_pane, "play-tennis", "done", (870, 310), use=("Day",))
    assert texts[1, "outcome"].text == "D1" and texts[1, "outcome"].size >= 10


@pytest.mark.parametrize("kind", ["compare", "prune"])
def test_evaluated_subtree_is_fully_visible_with_labelled_bins(kind):
    options = {"book": "zhou", "prune": "reduced-error"}
    scene, texts = render_first_step(draw_tree_pane, "watermelon", kind, (380, 650), 17, **options)
    seen = [text.text for text in texts.values() if scene.area.inset(40).contains_point(*text.points)]
    assert {"green", "dark", "light"} <= set(seen)
    _, texts = render_first_step(draw_evidence, "watermelon", kind, (513, 582), **options)
    assert [texts["side", number].text for number in range(3)] == ["green", "dark", "light"]

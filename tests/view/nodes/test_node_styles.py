"""Nodes and edges in each node style, against counts taken from the data."""

from itertools import combinations

import numpy as np
import pytest

import dtlearn
from dtlearn.engine.config.options import Options
from dtlearn.engine.problem_setup import build_problem
from dtlearn.export.figures.tree import fold_to_fit
from dtlearn.view.display_options import DisplayOptions
from dtlearn.view.graphics.scene import Area, Scene, Text
from dtlearn.view.graphics.style import Style
from dtlearn.view.graphics.theme import LIGHT, assign_class_colours
from dtlearn.view.nodes.base import NodeRole
from dtlearn.view.nodes.distribution import compute_distribution
from dtlearn.view.nodes.labels import format_row_count, format_title
from dtlearn.view.panes.tree import NODE_STYLES, TreeRenderer
from tests.view.panes.test_scenes import find_layout_errors, measure_text

STYLE = Style(LIGHT, 14, measure_text)


def create_renderer(name, display_options=None, hides_scores=False, **options):
    data = dtlearn.load(name)
    problem, display_options = build_problem(data, Options(**options)), display_options or DisplayOptions()
    return TreeRenderer(
        dtlearn.fit(data, **options), STYLE, display_options, problem=problem, hides_scores=hides_scores
    )


def render_scene(renderer, roles=None):
    scene = Scene(STYLE, Area(0, 0, 560, 350))
    renderer.draw_nodes(scene, renderer.fit_camera(scene.area), roles or {})
    return scene


def get_texts(scene, node):
    return [item.text for key, item in scene.items.items() if key[0] == node and isinstance(item, Text)]


def test_node_has_whole_test_and_edges_have_outcomes():
    scene = render_scene(create_renderer("iris", method="cart", max_depth=1))
    assert get_texts(scene, 0) == ["petal length ≤ 2.45?", "50", "50", "50", "n = 150"]
    assert get_texts(scene, 1) == ["yes", "setosa", "50", "n = 50"]
    assert scene.items[1, "box"].colour != scene.items[0, "box"].colour


def test_band_widths_are_proportional_to_class_counts():
    scene = render_scene(create_renderer("play-tennis"))
    counts = {(1, 0): 3, (1, 1): 2, (2, 1): 4, (3, 0): 2, (3, 1): 3}
    bands = [scene.items[node, "band", code].points for node, code in counts]
    widths = np.array([points[-2] - points[0] for points in bands])
    assert 14 * widths / widths.sum() == pytest.approx(list(counts.values()))


def test_play_tennis_is_whole_and_legible_in_small_pane():
    scene = render_scene(create_renderer("play-tennis"))
    assert all(scene.items[node, "title"].size >= 14 and (node, "row count") in scene.items for node in range(8))


@pytest.mark.parametrize("direction", ["vertical", "horizontal"])
@pytest.mark.parametrize("node_style", NODE_STYLES)
@pytest.mark.parametrize(("name", "method"), [("penguins", "cart"), ("hepatitis", "c4.5"), ("auto-mpg", "cart")])
def test_zoomed_out_tree_labels_its_root_without_overlap(name, method, node_style, direction):
    renderer = create_renderer(name, DisplayOptions(node_style=node_style, direction=direction), method=method)
    scene = render_scene(renderer)
    assert renderer.tree.root.test.attribute.name in scene.items[0, "title"].text
    assert list(find_layout_errors(scene)) == []
    boxes = [Area(*scene.items[key[0], "box"].points) for key in scene.items if key[1] == "title"]
    for first, second in combinations(boxes, 2):
        assert min(first.right, second.right) <= max(first.left, second.left) or (
            min(first.bottom, second.bottom) <= max(first.top, second.top)
        )


def test_zoomed_out_tree_labels_top_three_levels():
    renderer = create_renderer("penguins", method="cart")
    scene = render_scene(renderer)
    assert all(scene.items[node, "title"].size >= 9 for level in renderer.tree.levels[:3] for node in level.tolist())


@pytest.mark.parametrize("node_style", NODE_STYLES)
def test_collapsed_root_shows_its_test(node_style):
    renderer = fold_to_fit(create_renderer("play-tennis", DisplayOptions(node_style=node_style)), (10, 10))
    assert "Outlook" in render_scene(renderer).items[0, "title"].text


def test_numbers_and_impurity_are_optional_and_hidden_in_quiz():
    options = DisplayOptions(node_numbers=True, node_impurity=True)
    assert {"[1]", "H = 0.940"} <= {*get_texts(render_scene(create_renderer("play-tennis", options, max_depth=1)), 0)}
    quiz = render_scene(create_renderer("play-tennis", options, True, max_depth=1), {1: NodeRole.PREVIEW})
    assert not any("H =" in text for node in range(4) for text in get_texts(quiz, node))


def test_histogram_bins_divide_rows_as_the_test_does():
    renderer = create_renderer("iris", method="cart", max_depth=1)
    distribution = compute_distribution(renderer.problem, renderer.tree.root.test, renderer.problem.training_samples)
    left_count = round(distribution.boundaries[0] * len(distribution.counts))
    assert distribution.counts[:left_count].sum(axis=0).tolist() == [50, 0, 0]
    assert distribution.counts[left_count:].sum(axis=0).tolist() == [0, 50, 50]


@pytest.mark.parametrize("method", ["cart", "c4.5"])
@pytest.mark.parametrize("seed", range(4))
def test_shown_threshold_is_short_and_divides_rows_identically(method, seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(0, 10.0 ** (seed - 2), 60)
    data = dtlearn.Dataset.from_arrays(x[:, None], np.where(x > np.median(x), "high", "low"), names=["x"])
    root = dtlearn.fit(data, method=method).root
    text = format_title(root).text.removeprefix("x ≤ ").removesuffix("?")
    assert len(text.strip("-0.")) <= 5
    assert ((x <= float(text)) == (x <= root.test.threshold)).all()


def test_rounded_row_count_is_monotonic():
    weights = np.sort(np.random.default_rng(0).lognormal(0, 2, 2000))
    assert (np.diff([float(format_row_count(weight)) for weight in weights.tolist()]) >= 0).all()


@pytest.mark.parametrize("labels", [("yes", "no"), ("Yes",), ("maybe", "no", "yes"), ("TRUE", "FALSE")])
def test_yes_has_one_colour_in_any_class_order(labels):
    theme = assign_class_colours(LIGHT, labels)
    code = next(code for code, label in enumerate(labels) if label.lower() in ("yes", "true"))
    assert theme.get_class_colour(code) == LIGHT.get_class_colour(1)
    assert sorted(theme.classes) == sorted(LIGHT.classes)

"""Pruning and evaluation scenes show the engine's values, without clipped or overlapping text."""

import math
from dataclasses import replace
from functools import cache
from itertools import combinations

import pytest

import dtlearn
from dtlearn.engine import training
from dtlearn.engine.config.options import Options
from dtlearn.engine.evaluation import validation
from dtlearn.engine.evaluation.error_curve import compute_error_curve
from dtlearn.engine.problem_setup import build_problem
from dtlearn.model.steps.pruning import (
    CompareCostsStep,
    KeepSubtreeStep,
    PruneSubtreeStep,
    PruningStep,
    RaiseSubtreeStep,
    SelectAlphaStep,
)
from dtlearn.view.display_options import DisplayOptions
from dtlearn.view.evaluation.accuracy import draw_accuracy
from dtlearn.view.evaluation.error_curve import draw_error_curve
from dtlearn.view.graphics.animation import Transition
from dtlearn.view.graphics.scene import Area, Scene, Text
from dtlearn.view.graphics.style import Style
from dtlearn.view.graphics.theme import LIGHT
from dtlearn.view.graphics.tree_layout import compute_layout
from dtlearn.view.panes.step_details import draw_evidence
from dtlearn.view.panes.tree import TreeRenderer
from dtlearn.view.panes.tree_overlay import draw_tree
from dtlearn.view.selection import AlphaSelection
from dtlearn.view.view_model import StepViewModel

STYLE = Style(LIGHT, 14, lambda text, size, bold, face: len(text) * size * (0.62 if bold else 0.55))
EVIDENCE_SIZE, TAB_SIZE, WINDOW_SIZE = (513, 582), (735, 160), (1258, 530)  # in a window of 1280×720


@cache
def make_view_models(source, **options):
    problem = build_problem(dtlearn.load(source), Options(**options))
    return [StepViewModel(problem, step) for step in training.generate_steps(problem) if isinstance(step, PruningStep)]


def render_scene(draw, size, *arguments):
    scene = Scene(STYLE, Area(0, 0, *size))
    draw(scene, *arguments)
    return scene


def get_texts(scene, group, part):
    return [item.text for key, item in scene.items.items() if key[0] == group and key[-1] == part]


def assert_texts_fit(scene):
    areas = {}
    for key, item in scene.items.items():
        assert all(map(math.isfinite, item.points)), key
        if isinstance(item, Text) and item.text and not item.rotated:
            (x, y), width = item.points, STYLE.measure_text(item.text, item.size, item.bold)
            x += {"w": 0.5, "center": 0, "e": -0.5}[item.anchor] * width
            area = areas[key] = Area.from_centre(x, y, width - 1, 0.8 * item.size)
            assert scene.area.contains_point(area.left, area.top) and scene.area.contains_point(
                area.right, area.bottom
            ), item
    for (key, one), (other_key, other) in combinations(areas.items(), 2):
        is_across = max(one.left, other.left) < min(one.right, other.right)
        assert not (is_across and max(one.top, other.top) < min(one.bottom, other.bottom)), (key, other_key)


RUNS = [
    ("watermelon", {"prune": "reduced-error"}),
    ("watermelon", {"pre_prune": True}),
    ("hepatitis", {"method": "c4.5"}),
    ("hepatitis", {"prune": "reduced-error", "prune_significance": 0.05}),
    ("contact-lenses", {"prune": "confidence", "confidence": 0.9, "bound": "exact"}),
    ("iris", {"prune": "cost-complexity", "max_height": 4}),
    ("iris", {"prune": "mdl"}),
    ("iris", {"prune": "min-points"}),
    ("restaurant", {"prune": "pessimistic"}),
    *(
        ("auto-mpg", {"prune": pruner, "max_depth": 3})
        for pruner in ("reduced-error", "pessimistic", "confidence", "cost-complexity")
    ),
]


@pytest.mark.parametrize(("source", "options"), RUNS)
def test_every_pruning_step_renders_without_text_overlap(source, options):
    assert make_view_models(source, **options)
    for view_model in make_view_models(source, **options):
        for size in (EVIDENCE_SIZE, WINDOW_SIZE):
            scene = render_scene(draw_evidence, size, view_model)
            assert ("picture", "title") in scene.items
            assert_texts_fit(scene)


@pytest.mark.parametrize("source", ["watermelon", "hepatitis", "noisy-sine"])
@pytest.mark.parametrize("pruner", ["reduced-error", "pessimistic"])
def test_the_bins_add_up_to_the_two_costs(source, pruner):
    decisions = [
        m for m in make_view_models(source, prune=pruner) if isinstance(m.step, CompareCostsStep | PruneSubtreeStep)
    ]
    assert decisions
    for view_model in decisions:
        captions = get_texts(render_scene(draw_evidence, EVIDENCE_SIZE, view_model), "bins", "caption")
        *kept, leaf = (sum(map(float, text.split(" e")[0].replace("−", "-").split(" + "))) for text in captions)
        comparison = view_model.step.comparison
        assert (sum(kept), leaf) == pytest.approx((comparison.subtree_cost, comparison.leaf_cost), abs=0.004)


def test_circled_rows_are_errors_before_and_after_pruning():
    for view_model in make_view_models("watermelon", prune="reduced-error")[1:]:
        rings = [key for key in render_scene(draw_evidence, EVIDENCE_SIZE, view_model).items if key[-1] == "ring"]
        assert len(rings) == view_model.step.comparison.subtree_cost + view_model.step.comparison.leaf_cost


def test_validation_rows_are_animated_to_their_leaves():
    view_model = make_view_models("watermelon", prune="reduced-error")[0]
    renderer = TreeRenderer(view_model.tree, STYLE)
    camera = renderer.fit_camera(Area(0, 0, *WINDOW_SIZE))
    routes = [route for _, route in render_scene(draw_tree, WINDOW_SIZE, view_model, renderer, camera).moving_marks]
    rows, leaves, _ = view_model.tree.find_terminal_nodes(view_model.data.x[:, view_model.step.samples.rows])
    assert len(routes) == 7
    for route, leaf in zip(routes, leaves[rows.argsort()], strict=True):
        assert renderer.get_node_area(leaf, camera).contains_point(*route[-1])


def test_the_bound_is_drawn_where_the_curve_meets_the_level():
    view_model = next(
        m for m in make_view_models("contact-lenses", prune="confidence") if isinstance(m.step, CompareCostsStep)
    )
    scene = render_scene(draw_evidence, EVIDENCE_SIZE, view_model)
    curve, corner = scene.items["bound", "curve"].points, scene.items["bound", "level"].points[2:4]
    assert min(math.dist(corner, point) for point in zip(curve[::2], curve[1::2], strict=True)) < 0.01
    bound = float(get_texts(scene, "bound", "value")[0])
    assert bound == pytest.approx(view_model.step.replace / view_model.node.weight, abs=0.0005)


def test_description_length_bars_are_proportional_to_bits():
    for view_model in make_view_models("iris", prune="mdl"):
        items = render_scene(draw_evidence, EVIDENCE_SIZE, view_model).items
        keep, leaf = (
            sum(
                item.points[2] - item.points[0]
                for key, item in items.items()
                if key[:2] == ("message", name) and len(key) == 3
            )
            for name in ("keep", "replace")
        )
        assert keep / leaf == pytest.approx(
            view_model.step.comparison.subtree_cost / view_model.step.comparison.leaf_cost
        )


def test_the_two_costs_cross_at_the_link_s_alpha():
    for view_model in make_view_models("iris", prune="cost-complexity"):
        if isinstance(view_model.step, PruneSubtreeStep | KeepSubtreeStep):
            [held_out] = get_texts(render_scene(draw_evidence, EVIDENCE_SIZE, view_model), "picture", "aside")
            assert float(held_out.split("= ")[1]) == pytest.approx(
                view_model.step.comparison.effective_alpha, rel=0.005
            )


def test_hovering_alpha_shows_its_tree():
    view_model = make_view_models("iris", prune="cost-complexity")[0]
    assert isinstance(view_model.step, SelectAlphaStep)
    for index, leaf_count in enumerate(view_model.step.sequence.leaf_counts):
        hovered = replace(view_model, selection=AlphaSelection(index))
        assert hovered.displayed_tree.n_leaves == leaf_count
        assert f"{leaf_count} lea" in hovered.description


@pytest.mark.parametrize("ghosts", [True, False])
def test_raised_subtree_is_attached_to_new_parent(ghosts):
    steps = [view_model.step for view_model in make_view_models("hepatitis", method="c4.5")]
    assert any(isinstance(step, RaiseSubtreeStep) for step in steps)
    for step in steps:
        layout, real = compute_layout(step.tree, ghosts=ghosts), step.tree.reachable_nodes
        assert (layout.visible_tree.parents[real] == step.tree.parents[real]).all()
        assert len(
            set(zip(layout.positions[layout.visible_nodes], layout.depths[layout.visible_nodes], strict=True))
        ) == len(layout.visible_nodes)
        assert not (isinstance(step, RaiseSubtreeStep) and layout.is_visible(step.child))


@pytest.mark.parametrize("ghosts", [True, False])
def test_pruned_subtree_collapses_into_leaf(ghosts):
    def render_tree_scene(scene, tree):
        renderer = TreeRenderer(tree, STYLE, DisplayOptions(ghosts=ghosts))
        renderer.draw_nodes(scene, renderer.fit_camera(scene.area), {})

    compare, prune = (view_model.step for view_model in make_view_models("watermelon", prune="reduced-error")[1:3])
    before, after = (render_scene(render_tree_scene, WINDOW_SIZE, step.tree) for step in (compare, prune))
    child = prune.comparison.cost_terms[0][0]
    end = Area(*Transition(before, after).pairs[child, "box"][1].points)
    assert (end.x, end.y) == pytest.approx(after.get_position(prune.node))
    assert ((~child, "box") in after.items) == ghosts


@pytest.mark.parametrize("source", ["iris", "digits", "breast-cancer-wisconsin", "auto-mpg"])
def test_scores_and_curves_fit_in_tab_and_full_window(source):
    problem = build_problem(dtlearn.load(source), Options(test_share=0.3, max_depth=4, prune="reduced-error"))
    steps = list(training.generate_steps(problem))
    view_model, points = StepViewModel(problem, steps[-1]), compute_error_curve(problem, steps)
    for size in (TAB_SIZE, WINDOW_SIZE):
        for rows in ("hold-out", "pruning"):
            assert_texts_fit(
                render_scene(draw_accuracy, size, view_model, validation.score_tree(problem, view_model.tree, rows), "")
            )
        assert_texts_fit(render_scene(draw_error_curve, size, points, len(steps), not problem.class_count))

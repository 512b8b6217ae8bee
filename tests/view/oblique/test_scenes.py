"""Scenes of hyperplane splits are consistent with the tree."""

import numpy as np
import pytest

import dtlearn
from dtlearn.engine import training
from dtlearn.engine.config.options import Options
from dtlearn.engine.problem_setup import build_problem
from dtlearn.model.tree import Node
from dtlearn.view.display_options import DisplayOptions
from dtlearn.view.graphics.animation import Transition
from dtlearn.view.graphics.scene import Area, Scene
from dtlearn.view.graphics.style import Style
from dtlearn.view.graphics.theme import LIGHT
from dtlearn.view.panes.decision_path import DecisionPath
from dtlearn.view.panes.plot import draw_plot
from dtlearn.view.panes.step_details import draw_evidence
from dtlearn.view.selection import NodeSelection, RowSelection
from dtlearn.view.view_model import StepViewModel
from tests.view.panes.test_scenes import draw_tree_pane, get_texts, measure_text, render_scene


def make_view_models(data, kind, **options):
    problem = build_problem(dtlearn.load(data) if isinstance(data, str) else data, Options(**options))
    return [StepViewModel(problem, step) for step in training.generate_steps(problem) if step.kind == kind]


def render_plot(view_model):
    """Return the plot, and a function from pixels to cells of shape (attribute, point)."""
    scene = Scene(Style(LIGHT, 14, measure_text), Area(0, 0, 700, 400))
    scales = draw_plot(scene, view_model, (0, 1))

    def convert_pixels_to_values(points):
        pairs = zip(scales, np.reshape(points, (-1, 2)).T, strict=True)
        return np.array([s.low + (at - s.start) / (s.end - s.start) * (s.high - s.low) for s, at in pairs])

    return scene, scales, convert_pixels_to_values


def test_large_projection_shows_row_count_and_margin_rows():
    view_model = make_view_models("penguins", "program", method="msmt")[0]
    scene = Scene(Style(LIGHT, 14, measure_text), Area(0, 0, 500, 600))
    draw_evidence(scene, view_model)
    displayed = {key[1] for key in scene.items if key[0] == "token"}
    plane = view_model.step.plane
    on_margin = np.flatnonzero(
        np.abs(plane.compute_values(view_model.data.x, np.arange(344)) - plane.threshold) < 1.005
    )
    assert f"{len(displayed)} of 344 rows by w·x" in get_texts(scene)
    assert len(on_margin) > 2 and set(on_margin.tolist()) <= displayed


def make_mixed_dataset():
    rng = np.random.default_rng(0)
    numbers, codes = rng.normal(size=90), rng.integers(0, 3, 90)
    rows = [[number, "pqr"[code]] for number, code in zip(numbers, codes, strict=True)]
    return dtlearn.Dataset.from_arrays(rows, (numbers + codes + rng.normal(0, 0.5, 90) > 1) * 1)


@pytest.mark.parametrize("method", ["msmt", "oc1"])
@pytest.mark.parametrize("data", ["moons", "xor", make_mixed_dataset()], ids=["moons", "xor", "mixed"])
def test_plot_regions_match_predicting_leaves(data, method):
    [done] = make_view_models(data, "done", method=method, restarts=1)
    scene, scales, cells = render_plot(done)
    scene.hotspots = [hotspot for hotspot in scene.hotspots if not isinstance(hotspot[1], RowSelection)]
    rng = np.random.default_rng(0)
    indices = np.column_stack([rng.uniform(*sorted((s.start, s.end)), 300) for s in scales])
    x = cells(indices)
    x[1] = x[1] if done.data.attributes[1].is_numeric else x[1].round()
    rows, leaves, _ = done.tree.find_terminal_nodes(x)
    assert [scene.hit_test(*indices[row]) for row in rows] == list(map(NodeSelection, leaves.tolist()))


def test_line_margins_and_violations_match_lp_solution():
    view_model = make_view_models("moons", "program", method="msmt")[0]
    (scene, _, cells), step = render_plot(view_model), view_model.step

    def compute_distances(key):
        return step.plane.attribute.compute_values(cells(scene.items["plane", *key].points)) - step.plane.threshold

    for name, expected in {"itself": 0, "margin of A": 1, "margin of B": -1}.items():
        assert compute_distances((name, 0)) == pytest.approx([expected] * 2, abs=1e-9)
    along, short_count = render_scene(draw_evidence, view_model).items, 0
    for row, side in enumerate(np.where(step.in_a, 1, -1)):
        violation = step.violations[row]
        assert (("plane", "violation", row) in scene.items) == (("along", "violation", row) in along) == (violation > 0)
        if violation:
            start, end = side * compute_distances(("violation", row))
            assert start == pytest.approx(1 - violation, abs=0.006) and start < end < 1.006
            short_count += end < 0.994
    assert short_count <= 2  # only a line that leaves the plot ends before its margin


def test_hovering_row_shows_violation_calculation():
    view_model = make_view_models("moons", "program", method="msmt")[0]
    row = int(np.flatnonzero(view_model.step.violations)[3])
    lines = [line.text for line in StepViewModel(view_model.problem, view_model.step, RowSelection(row)).calculation]
    assert lines[2].startswith(f"violation of row {row + 1} ")
    assert lines[2].endswith(f" {view_model.step.violations[row]:.2f}")


def test_perturbation_animates_line():
    flat, oblique = (
        render_plot(view_model)[0] for view_model in make_view_models("diagonal", "swing", method="oc1")[:2]
    )

    def compute_slope(items):
        x0, y0, x1, y1 = items["plane", "itself", 0].points
        return (y0 - y1) / (x1 - x0)

    slopes = [compute_slope(Transition(flat, oblique).compute_frame(time)) for time in (0, 0.3, 0.6, 1)]
    assert slopes[0] == pytest.approx(0) and (np.diff(slopes) > 0).all()


def test_nodes_show_numbers_equations_and_counts():
    [done] = make_view_models("diagonal", "done", method="oc1")
    displayed = get_texts(render_scene(draw_tree_pane, done, display_options=DisplayOptions(node_style="dtview")))
    assert {"[1] class", done.tree.root.test.equation, "48", "52"} <= {*displayed}
    assert [text[:5] for text in displayed if text[:3] in ("[2]", "[3]")] == ["[2] ≤", "[3] >"]


def test_decision_path_shows_weighted_sum_and_imputed_values():
    tree = dtlearn.fit(dtlearn.load("diagonal"), method="oc1")
    decision_path = DecisionPath(tree, np.array([0.25, np.nan]))
    note, calculation, *_ = (line.text for line in decision_path.format_calculation())
    written, value = calculation.replace("−", "-").replace("·", "*").split(" = ")[1:]
    assert "0.56 for y" in note and eval(written) == pytest.approx(float(value))
    assert decision_path.levels[-1] == [(Node(tree, 1 + (float(value) > tree.root.test.threshold)), 1.0)]


def test_export_lists_equations_too_long_for_nodes(tmp_path):
    from dtlearn.cli.main import main

    assert main(["export", "iris", "--method", "msmt", "-o", str(tmp_path / "tree.svg")]) == 0
    root = dtlearn.fit(dtlearn.load("iris"), method="msmt").root.test
    assert f"w₁·x = {root.attribute.name}" in (tmp_path / "tree.svg").read_text(encoding="utf-8")

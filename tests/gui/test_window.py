"""End-to-end lecture scenarios in the real window."""

import gc
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import dtlearn
from dtlearn.view.display_options import DisplayOptions
from dtlearn.view.selection import CandidateSelection, NodeSelection
from tests.gui.test_formulas import get_calculation_text


def snapshot_canvases(app):
    """Return all canvas items in stacking order, excluding the scrubber's."""

    def describe_item(canvas, item):
        options = {name: str(value[-1]) for name, value in canvas.itemconfigure(item).items()}
        del options["tags"]  # Tk tags whatever is under the mouse
        return canvas.type(item), [round(value, 3) for value in canvas.coords(item)], options

    canvases = [app.panes.tree, app.panes.evidence, app.panes.tab, app.window.sentence]
    return [
        [describe_item(canvas, item) for item in canvas.find_all()] for canvas in canvases if canvas.winfo_viewable()
    ]


def get_step_description(app):
    return " ".join(app.get_texts(app.window.sentence))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("play-tennis", {}),
        ("iris", {"method": "cart", "prune": "reduced-error"}),
        ("golf-hours", {"max_depth": 2}),
    ],
)
def test_stepping_back_reproduces_each_rendering(create_driver, name, options):
    app = create_driver(name, **options)
    kinds = [step.kind for step in dtlearn.steps(dtlearn.load(name), **options)]
    seen = []
    if "hold-out" in kinds:  # the window shows the whole grown tree before the first pruning step
        kinds.insert(kinds.index("hold-out"), "grown")
    for kind in kinds:
        assert app.step.kind == kind
        seen.append(snapshot_canvases(app))
        app.press_keys("Right")
    assert all(one != other for one, other in pairwise(seen))
    for expected in reversed(seen):
        assert snapshot_canvases(app) == expected
        app.press_keys("Left")


def test_root_split_on_outlook_is_explained(create_driver):
    app = create_driver()
    assert "dtlearn" in app.root.title()
    app.press_keys(*["Right"] * 6)
    displayed = app.get_texts(app.panes.evidence)
    assert {"Outlook", "0.247", "Humidity", "0.152", "Wind", "0.048", "Temperature", "0.029"} <= {*displayed}
    assert "gain=0.940−0.694≈0.247" in get_calculation_text(app)
    assert "Outlook" in get_step_description(app)


def test_iris_threshold_2_45_is_explained(create_driver):
    app = create_driver("iris")
    app.press_keys(*["Next"] * 6)
    assert {"petal length ≤ 2.45", "petal width ≤ 0.8", "0.918", "tie"} <= {*app.get_texts(app.panes.evidence)}
    app.press_keys("bracketright")
    assert "petal length ≤ 3.15?" in app.get_texts(app.panes.tree)
    assert any(text.endswith(" 0.878") for text in app.get_texts(app.panes.evidence))


def test_animation_ends_on_static_scene_and_key_skips_it(create_driver):
    static_scene = create_driver()
    static_scene.press_keys(*["Right"] * 7)
    expected = [[shape[:2] for shape in canvas] for canvas in snapshot_canvases(static_scene)]
    app = create_driver(display_options=DisplayOptions())
    for _ in range(7):
        app.root.event_generate("<Key-Right>")
        app.root.update()
    assert app.state.cursor == 7
    app.press_keys("Left", "Right")
    assert [[shape[:2] for shape in canvas] for canvas in snapshot_canvases(app)] == expected


def test_navigation_keys_change_step(create_driver):
    app = create_driver()
    app.press_keys("Shift-Right", "Shift-Right")
    assert (app.step.kind, app.step.path) == ("split", (0,))
    app.press_keys("Shift-Left", "Prior")
    assert (app.step.kind, app.step.path) == ("candidates", ())
    app.press_keys("End")
    assert app.step.tree.n_leaves == 5
    app.press_keys("Home")
    assert app.state.cursor == 0


def test_play_runs_to_the_end_and_pauses(create_driver):
    app = create_driver(max_depth=0)
    app.press_keys("space")
    assert app.window.playback.is_playing
    app.press_keys("space", *["period"] * 4)
    assert not app.window.playback.is_playing and app.window.playback.speed == 16
    app.press_keys("space")
    app.wait_until_idle(until=lambda: not app.window.playback.is_playing)
    assert app.step.kind == "done"


def test_scrubbing_and_jumping(create_driver):
    app = create_driver()
    scrubber = app.window.playback.scrubber
    scrubber.event_generate("<Button-1>", x=scrubber.winfo_width(), y=5)
    app.wait_until_idle()
    assert app.step.kind == "done"
    app.send_mouse_events(app.panes.tree, NodeSelection(3), *["<Button-1>", "<ButtonRelease-1>"] * 2)
    assert (app.step.kind, app.step.path, app.panes.tree.folded) == ("candidates", (2,), frozenset())


def test_hover_previews_candidate_until_pointer_leaves(create_driver):
    app = create_driver()
    app.press_keys(*["Right"] * 6)
    before = snapshot_canvases(app)
    app.send_mouse_events(app.panes.evidence, CandidateSelection(3))
    assert {"Wind?", "Strong", "Weak"} <= {*app.get_texts(app.panes.tree)}
    app.panes.evidence.event_generate("<Leave>")
    app.wait_until_idle()
    assert snapshot_canvases(app) == before
    app.press_keys("Down")
    assert "Humidity?" in app.get_texts(app.panes.tree)


def test_click_collapses_node_and_keeps_its_test(create_driver):
    app = create_driver()
    app.press_keys("End")
    app.send_mouse_events(app.panes.tree, NodeSelection(1), "<Button-1>", "<ButtonRelease-1>")
    assert "High" not in app.get_texts(app.panes.tree)
    items = app.panes.tree.scene.items
    assert items[1, "title"].text == "Humidity?" and (1, "behind") in items


@pytest.mark.parametrize(("event", "details"), [("<MouseWheel>", {"delta": 120}), ("<Key-plus>", {})])
def test_zoom_and_fit(create_driver, event, details):
    app = create_driver("iris")
    app.press_keys("End")
    tree, fitted = app.panes.tree, app.panes.tree.camera
    tree.event_generate(event, x=100, y=100, **details)
    app.wait_until_idle()
    assert tree.camera.zoom_y > fitted.zoom_y
    app.press_keys("Control-Left", "0")
    assert tree.camera == fitted


def test_option_change_applies_immediately_and_can_be_undone(create_driver):
    app = create_driver()
    choices = app.window.toolbar.menus
    app.press_keys(*["Right"] * 6)
    app.select_menu_entry(choices["Measure"], "Gini reduction")
    assert app.step.kind == "candidates" and "0.116" in app.get_texts(app.panes.evidence)
    app.press_keys("Control-z")
    assert "0.247" in app.get_texts(app.panes.evidence)
    app.press_keys("Control-y")
    app.select_menu_entry(choices["Data"], "iris")
    app.select_menu_entry(choices["Predict"], "petal width")
    assert app.state.view_model.problem.config.measure.name == "variance"


def test_an_option_is_typed_and_a_bad_value_is_explained(create_driver):
    app = create_driver("iris")
    app.press_keys("End", "o")
    tabs = app.root.children["options"].body.winfo_children()[0]
    field = next(form.fields["max_depth"] for form in tabs.winfo_children() if "max_depth" in form.fields)
    tabs.select(field.master)
    app.wait_until_idle()
    field.focus_force()
    app.wait_until_idle()
    app.press_keys("2", "Return")
    assert app.step.tree.depth == 2
    app.press_keys("x", "Return")
    assert "must be a whole number" in app.state.notice and app.step.tree.depth == 2
    app.press_keys("BackSpace")


def test_rejected_option_leaves_state_unchanged(create_driver):
    app = create_driver("golf-hours")
    app.press_keys("Right")
    app.state.change_options(balance=True)
    app.wait_until_idle()
    assert "needs classes" in app.state.notice and app.state.cursor == 1
    app.press_keys("Right")
    assert (app.state.notice, app.state.cursor) == ("", 2)


def test_entered_row_shows_decision_path(create_driver):
    app = create_driver("iris")
    tab = app.panes.show_tab("Try a case")
    app.wait_until_idle()
    for field, text in zip(tab.fields.values(), ["6", "3", "4.5", "1.3"], strict=True):
        field.insert(0, text)
    tab.submit_case()
    app.wait_until_idle()
    assert "predicts species = versicolor" in get_step_description(app)
    tab.row_field.insert(0, "1")
    tab.load_row()
    app.wait_until_idle()
    assert "predicts species = setosa" in get_step_description(app)


def test_rules_are_regrouped_simplified_and_copied(create_driver):
    app = create_driver()
    app.press_keys("End", "3", "Control-c")
    assert app.root.clipboard_get().count("IF ") == 5
    app.panes.tab.toggle_grouping()
    app.select_menu_entry(app.panes.tab.copy_menu, "Text")
    assert app.root.clipboard_get().count("IF ") == 2
    app.panes.tab.toggle_simplifying()
    app.wait_until_idle()
    assert app.step.kind == "list-rules"


def test_projector_mode_help_and_pane_maximization(create_driver):
    app = create_driver()
    em = app.state.style.em
    app.press_keys("F5", "Next")
    assert not app.window.toolbar.winfo_viewable() and app.state.style.em > em and app.state.cursor == 1
    app.press_keys("Escape", "F4")
    assert app.window.toolbar.winfo_viewable() and not app.panes.tree.winfo_viewable()
    app.press_keys("Escape", "F1")
    assert app.panes.tree.winfo_viewable() and app.root.children["keys"].winfo_reqwidth() < 1280


def test_display_options_apply_immediately_and_persist(create_driver):
    from dtlearn.files.settings import Settings

    app = create_driver()
    app.press_keys("End", "d")
    app.state.set_display_options(replace(app.state.display_options, direction="horizontal", edges="angled"))
    app.wait_until_idle()
    root, child = (app.panes.tree.scene.items[node, "box"].points for node in (0, 2))
    assert child[0] > root[2] and child[1] == pytest.approx(root[1])
    assert app.panes.tree["background"] == app.state.style.theme.background != "#FFFFFF"
    assert Settings().get("looks", {}).items() >= {"theme": "dark", "direction": "horizontal"}.items()


def test_long_job_shows_progress_and_can_be_cancelled(create_driver):
    rng = np.random.default_rng(0)
    app = create_driver(dtlearn.Dataset.from_arrays(rng.random((40_000, 8)), rng.integers(0, 2, 40_000)))
    app.root.event_generate("<Key-End>")
    while not any(text.startswith("Growing") for text in app.get_texts(app.window.playback.scrubber)):
        assert app.state.jobs.is_running("go")
        app.root.update()
    app.press_keys("Escape", "Right")
    assert app.state.cursor == 1 and not app.state.timeline.is_finished


def test_launched_window_receives_system_key_events(create_root, tmp_path):
    if not shutil.which("xdotool") and not os.environ.get("DTLEARN_CI"):
        pytest.skip("xdotool is not installed")

    def run_xdotool(*words):
        return subprocess.run(["xdotool", *words], capture_output=True, text=True, timeout=60).stdout

    environment = os.environ | {"XDG_CONFIG_HOME": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-m", "dtlearn", "xor"], env=environment) as program:
        try:
            assert run_xdotool("search", "--sync", "--onlyvisible", "--name", "xor.*dtlearn")
            for _ in range(100):
                run_xdotool("key", "Right", "ctrl+q")
                time.sleep(0.1)
                if program.poll() is not None:
                    break
            assert program.poll() == 0
        finally:
            program.kill()


def test_a_worker_never_collects_garbage(create_driver):
    """If it did, a closed dialog's images would be freed on the wrong thread, and Tk would abort."""
    app, collectors = create_driver(), set()

    def record_call(phase, details):
        collectors.add(threading.current_thread())

    gc.callbacks.append(record_call)
    app.state.jobs.start_job("test", "Allocating", lambda progress: [[] for _ in range(500_000)], len)
    app.wait_until_idle(until=gc.isenabled)
    gc.collect()
    gc.callbacks.remove(record_call)
    assert collectors == {threading.main_thread()}


@pytest.mark.parametrize(
    ("size", "text_size"), [((1280, 720), 1), ((1280, 720), 1.4), ((1920, 1080), 1), ((800, 500), 1)]
)
@pytest.mark.parametrize(("name", "pruner"), [("auto-mpg", "confidence"), ("breast-cancer-wisconsin", "reduced-error")])
def test_no_control_is_clipped(create_driver, size, text_size, name, pruner):
    app = create_driver(name, size, DisplayOptions(motion=False, text_size=text_size), prune=pruner, max_depth=1)
    for bar in (app.window.toolbar, app.window.playback):
        assert bar.winfo_reqwidth() <= bar.winfo_width()


def test_every_style_that_a_widget_names_is_defined(create_driver):
    from tkinter import ttk

    style, directory = ttk.Style(create_driver().root), Path(dtlearn.__file__).parent / "gui"
    sources = " ".join(path.read_text(encoding="utf-8") for path in directory.rglob("*.py"))
    named = set(re.findall(r'"((?:[A-Z]\w+\.)+(?:T[A-Z]\w+|Toolbutton))"', sources))
    assert len(named) > 10 and [name for name in named if not style.configure(name)] == []


def test_tab_key_moves_between_row_entry_fields(create_driver):
    app = create_driver()
    tab = app.panes.show_tab("Try a case")
    app.wait_until_idle()
    first, second, *_ = tab.fields.values()
    assert first.tk_focusNext() is second


def test_noise_and_holdout_options_reset_when_dataset_changes(create_driver):
    app = create_driver("moons", noise=0.2, test_share=0.3, method="cart")
    app.select_menu_entry(app.window.toolbar.menus["Data"], "play-tennis")
    options = app.state.run_config.options
    assert (options.noise, options.test_share, options.method) == (0, 0, "cart")


def test_font_change_leaks_no_widgets(create_driver):
    app = create_driver()
    widget_count = len(app.root.winfo_children())
    for font_style in ("bold", "italic"):
        app.state.set_display_options(replace(app.state.display_options, font_style=font_style))
        app.wait_until_idle()
    assert len(app.root.winfo_children()) == widget_count

"""Classroom mode and the homework dialog, in the real window."""

import re

import pytest

from dtlearn.gui.pane_layout import TABS
from dtlearn.model.steps.growing import CheckStoppingStep, MakeLeafStep, SelectSplitStep, SplitNodeStep
from dtlearn.model.steps.pruning import CompareCostsStep, KeepSubtreeStep, PruneSubtreeStep
from dtlearn.teach.timeline import locate_first
from dtlearn.view.display_options import DisplayOptions
from dtlearn.view.quiz.view_models import LEAF


def get_visible_text(app):
    return "\n".join(text for canvas in app.find_canvases() for text in app.get_texts(canvas))


def go_to_step(app, kind):
    app.state.go_to(locate_first(lambda step: isinstance(step, kind)))
    app.wait_until_idle()


def test_quiz_hides_best_candidate(create_driver):
    app = create_driver("iris", method="cart")
    go_to_step(app, SelectSplitStep)
    hidden_texts = "0.333", "2.45"  # the best score and threshold
    assert all(hidden_text in get_visible_text(app) for hidden_text in hidden_texts)
    app.press_keys("q")
    assert app.state.view_model.displayed_tree.n_nodes == 1
    assert re.findall(r"[sp]e\w+ (?:length|width)", "\n".join(app.get_texts(app.panes.evidence))) == [
        attribute.name for attribute in app.state.view_model.data.attributes
    ]
    assert not any("petal" in entry.label for entry in app.window.playback.build_node_menu())
    app.press_keys("Down", "Down", "Down")
    assert not any(key[:2] in (("chart", "curve"), ("chart", "dot")) for key in app.panes.evidence.scene.items)
    for name in TABS:
        app.panes.show_tab(name)
        app.wait_until_idle()
        assert not any(hidden_text in get_visible_text(app) for hidden_text in hidden_texts), name
    own = app.state.view_model.test
    app.press_keys("r")
    assert app.state.view_model.test == own and all(
        hidden_text in get_visible_text(app) for hidden_text in hidden_texts
    )


def test_keyboard_built_tree_is_compared_with_greedy_tree(create_driver):
    app = create_driver()
    app.press_keys("q", "Return")
    assert "Pick a choice" in app.state.notice
    app.press_keys("Down", "Down", "Down", "Return")
    assert "Humidity gains 0.152 bits; the algorithm would choose Outlook, with 0.247" in get_visible_text(app)
    app.press_keys("Return", "Delete")
    assert isinstance(app.step, MakeLeafStep) and app.step.path == (0,)
    app.press_keys("z")
    displayed = get_visible_text(app)
    assert "Your tree" in displayed and "5 leaves · training accuracy 78.6%" in displayed
    assert "The greedy tree" in displayed and "5 leaves · training accuracy 100%" in displayed
    app.press_keys("h")
    assert get_visible_text(app).count("test accuracy") == 2
    app.press_keys("Control-z", "Control-z")
    assert isinstance(app.step, CheckStoppingStep) and list(app.state.run_config.overrides) == [()]
    assert (app.panes.tab_name, app.panes.maximized) == ("Rows", None)
    assert app.panes.show_tab("Compare").pinned is None
    app.window.classroom.clear_overrides()
    app.wait_until_idle()
    assert not app.state.run_config.overrides and app.step.path == ()


def test_threshold_drag_and_leaf_click_set_overrides(create_driver):
    app = create_driver("iris")
    bar, evidence = app.window.classroom_bar, app.panes.evidence
    bar.open_button.invoke()
    app.press_keys("Down")
    middle = app.state.view_model.test.threshold
    chart = next(area for area, target in evidence.scene.hotspots if callable(target))
    for event, x in (("<Button-1>", chart.x), ("<B1-Motion>", chart.right - 40), ("<Leave>", 0)):
        evidence.event_generate(event, x=round(x), y=round(chart.y))
        app.wait_until_idle()
    dragged = app.state.view_model.test
    bar.widgets["Take it"].invoke()
    app.wait_until_idle()
    assert app.step.tree.root.test == dragged and dragged.threshold > middle + 0.5
    app.press_keys("Return")
    app.send_mouse_events(evidence, LEAF, "<Button-1>")
    app.press_keys("Return")
    assert app.state.run_config.overrides == {(): dragged, (0,): None}


def test_subsets_by_key_and_by_menu(create_driver):
    app = create_driver()
    app.press_keys("q", "Down", "bracketright")
    assert app.state.view_model.test.left == (0,)
    app.select_menu_entry(app.window.classroom_bar.subset_menu, "Rain")
    app.press_keys("Return")
    assert isinstance(app.step, SplitNodeStep) and app.step.tree.root.test.question == "Outlook in {Sunny, Rain}"


def test_user_can_keep_or_prune_subtree(create_driver):
    app = create_driver("watermelon", prune="reduced-error")
    go_to_step(app, CompareCostsStep)
    assert "2 errors" in get_visible_text(app)
    app.press_keys("q")
    assert not re.search(r"\d errors?\b", get_visible_text(app))
    assert not any(key[-1] in ("ring", "badge") for canvas in app.find_canvases() for key in canvas.scene.items)
    app.press_keys("r")
    assert "2 errors" in get_visible_text(app)
    app.press_keys("Down", "Return")
    assert isinstance(app.step, KeepSubtreeStep)
    app.press_keys("Control-z", "Delete")
    assert isinstance(app.step, PruneSubtreeStep)


def test_practice_mode_checks_answers(create_driver):
    app = create_driver()
    app.press_keys("t", "0", "period", "6", "5", "2", "Return")
    assert "natural logarithms" in get_visible_text(app) and "0.940" not in get_visible_text(app)
    app.press_keys("0", "period", "9", "4", "Return")  # typed over the wrong answer
    assert "Correct: the entropy of this node is 0.940" in get_visible_text(app)
    app.press_keys("Down", "question", "Return")
    assert "0.247" in get_visible_text(app) and "0.152" not in get_visible_text(app)
    app.press_keys("Return", "Return")
    assert app.step.path == (0,) and "Calculate the entropy" in get_visible_text(app)
    app.press_keys("Escape", "q", "Right")
    assert app.step.kind == "try" and not app.window.classroom_bar.winfo_viewable()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("golf-hours", {"prune": "pessimistic"}),
        ("penguins", {"method": "c4.5"}),
        ("diagonal", {"method": "oc1"}),
    ],
)
def test_classroom_mode_supports_other_configurations(create_driver, name, options):
    app = create_driver(name, **options)
    app.press_keys("q", "Down", "bracketleft", "Return", "Return", "Down", "r", "Return", "z")
    assert () in app.state.run_config.overrides and "Your tree has" in get_visible_text(app)


@pytest.mark.parametrize("options", [{"method": "iti"}, {"ensemble": "bagging", "trees": 3}])
@pytest.mark.parametrize("key", "qz")
def test_classroom_mode_handles_runs_without_choices(create_driver, options, key):
    app = create_driver(**options)
    app.press_keys(key)
    assert "no split to choose" in app.state.notice and not app.window.classroom_bar.winfo_viewable()


@pytest.mark.parametrize("text_size", [1, 1.6, 2])
def test_no_button_is_clipped(create_driver, text_size):
    app = create_driver(display_options=DisplayOptions(motion=False, text_size=text_size))
    bar = app.window.classroom_bar
    assert bar.open_button.winfo_viewable() or text_size > 1
    for key in "qt":
        app.press_keys(key)
        assert bar.widgets["Take it"] in bar.pack_slaves()
        assert all(part.winfo_width() >= part.winfo_reqwidth() for part in bar.pack_slaves())


def test_homework_dialog_preserves_existing_files(create_driver, tmp_path):
    app, directory = create_driver(), tmp_path / "week"
    (directory / "students").mkdir(parents=True)
    (directory / "students/01.csv").write_text("mine")
    app.press_keys("F6")
    dialog = app.root.children["homework"]
    for field, text in ((dialog.directory_field, str(directory)), (dialog.form.fields["count"], "2")):
        field.delete(0, "end")
        field.insert(0, text)
    app.press_keys("Return")
    assert "replacefiles" in app.root.children
    app.press_keys("Return")
    assert [path.read_text() for path in directory.glob("*/*")] == ["mine"]
    assert (tmp_path / "week-2" / "instructor/02-key.pdf").exists() and "Saved 2 sheets" in app.state.notice
    seed = (tmp_path / "week-2/instructor/seed.txt").read_text().partition("--seed ")[2].split()[0]
    assert int(seed) > 10**9 and seed not in app.state.notice


def test_collapsed_user_tree_reports_leaf_count(create_driver):
    app = create_driver(size=(900, 600))
    app.press_keys(*["Control-plus"] * 5, "q", "Down", "Down", "Return", "z")
    greedy, own = app.panes.tab.sides
    folded = [text.text for key, text in own.scene.items.items() if key[-1] == "folded"]
    assert sum(int(text.split()[0]) for text in folded) == app.state.view_model.tree.n_leaves == 12
    assert own.winfo_width() > greedy.winfo_width()


def test_both_trees_are_scored_on_validation_set(create_driver):
    app = create_driver("watermelon", book="zhou", prune="reduced-error")
    app.press_keys("z")
    assert "7 leaves · training accuracy 80% · pruning accuracy 71.4%" in app.get_texts(app.panes.tab.sides[0])

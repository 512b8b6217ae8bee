"""Pruning in the window: by hand, by the alpha slider, with a file, and two trees side by side."""

import pytest

import dtlearn
from dtlearn.engine import training
from dtlearn.engine.config.options import Options
from dtlearn.engine.problem_setup import build_problem
from dtlearn.model.steps.pruning import PruneSubtreeStep, RaiseSubtreeStep, RouteValidationStep, SelectAlphaStep
from dtlearn.model.tree import Node
from dtlearn.teach.run_config import RunConfig
from dtlearn.teach.timeline import locate_first

# Rain is always Yes here, so its test on Wind does harm.
RAINY_DAYS = """Outlook,Temperature,Humidity,Wind,{target}
Rain,Mild,High,Strong,Yes
Sunny,Hot,High,Weak,No
Sunny,Cool,Normal,Weak,Yes
"""


def fit_tree(source, **options):
    return training.fit_model(build_problem(dtlearn.load(source), Options(**options)))


def prune_from_menu(app, node):
    next(entry for entry in app.panes.tree.build_node_menu(node) if entry.label == "Prune to a leaf").action()
    app.wait_until_idle()


@pytest.fixture
def rainy_file(tmp_path, monkeypatch):
    path = tmp_path / "rainy.csv"
    path.write_text(RAINY_DAYS.format(target=dtlearn.load("play-tennis").target_name))
    monkeypatch.setattr("tkinter.filedialog.askopenfilename", lambda **options: str(path))
    return path


def test_manual_pruning_shows_step_and_can_be_undone(create_driver):
    app = create_driver()
    app.press_keys("End")
    prune_from_menu(app, next(node for node in app.step.tree.root.children if not node.is_leaf))
    assert isinstance(app.step, PruneSubtreeStep) and app.step.tree.n_leaves == 4
    assert {"keep 2 leaves", "0", "replace by 1 leaf", "2"} <= set(app.get_texts(app.panes.evidence))
    app.press_keys("Control-z")
    assert app.step.tree.n_leaves == 5


def test_manual_pruning_finds_node_moved_by_subtree_raising(create_driver):
    app = create_driver("hepatitis", method="c4.5", noise=0.1, seed=6)
    app.state.go_to(locate_first(lambda step: isinstance(step, RaiseSubtreeStep)))
    app.wait_until_idle()
    raised = app.step.child
    app.press_keys("End")
    kept = app.step.tree.internal_nodes[-1]
    path = Node(app.step.tree, kept).path
    app.state.go_to(locate_first(lambda step: isinstance(step, PruneSubtreeStep)))
    app.wait_until_idle()
    assert Node(app.step.tree, kept).path != path
    prune_from_menu(app, Node(app.step.tree, raised))
    assert "already" in app.state.notice and not app.state.run_config.cuts
    prune_from_menu(app, Node(app.step.tree, kept))
    assert (app.step.comparison.pruner, app.step.node, app.step.path) == ("hand", kept, path)


def test_keys_change_alpha_and_cross_validation_resets_it(create_driver):
    app = create_driver("iris", method="cart", prune="cost-complexity")
    app.press_keys("bracketright")
    validated = app.step.sequence
    app.press_keys("bracketright")
    assert app.step.sequence.selected_index == validated.selected_index + 1
    assert (app.step.sequence.errors == validated.errors).all()
    app.press_keys("End")
    assert app.step.tree.n_leaves == validated.leaf_counts[validated.selected_index + 1]
    app.press_keys("v")
    assert app.state.run_config.options.alpha is None and app.step.sequence.selected_index == validated.selected_index


def test_slider_drag_previews_trees_and_release_sets_alpha(create_driver):
    app = create_driver("iris", method="cart")
    app.press_keys("v")
    canvas = app.panes.evidence
    left, y, right, _ = map(round, canvas.scene.items["alpha", "track"].points)
    canvas.event_generate("<Button-1>", x=left, y=y)
    assert app.state.view_model.displayed_tree.n_leaves == app.step.tree.n_leaves
    canvas.event_generate("<B1-Motion>", x=right, y=y)
    assert app.state.view_model.displayed_tree.n_leaves == 1 and app.state.run_config.options.alpha is None
    canvas.event_generate("<ButtonRelease-1>", x=right, y=y)
    app.wait_until_idle()
    assert isinstance(app.step, SelectAlphaStep)
    assert fit_tree("iris", method="cart", alpha=app.state.run_config.options.alpha).n_leaves == 1


def test_validation_file_is_used_until_removed(create_driver, rainy_file):
    app = create_driver()
    app.press_keys("u")
    assert isinstance(app.step, RouteValidationStep) and len(app.step.samples) == 3
    app.press_keys("End")
    assert (app.step.tree.root.weight, app.step.tree.n_leaves) == (14, 4)
    app.select_menu_entry(app.window.toolbar.menus["Prune"], "Stop using rainy")
    assert app.step.tree.root.weight < 14


def test_validation_errors_stay_on_chart_when_alpha_is_set(create_driver, rainy_file):
    app = create_driver(method="cart", prune="cost-complexity")
    app.press_keys("u")
    validated = app.step.sequence
    app.press_keys("bracketleft")
    assert app.step.sequence.is_user_alpha and app.step.sequence.fold_count == 0
    assert (app.step.sequence.errors == validated.errors).all()


def test_a_file_without_the_columns_is_refused(create_driver, rainy_file):
    rainy_file.write_text("a,b\n1,2\n")
    app = create_driver()
    app.press_keys("u")
    assert "Outlook" in app.state.notice and app.state.run_config.validation is None


def test_a_saved_tree_is_pruned_without_rows_where_the_pruner_allows(create_driver):
    app = create_driver(RunConfig(None, tree=fit_tree("iris")))
    for pruner in ("pessimistic", "confidence", "mdl", "min-points"):
        app.select_menu_entry(app.window.toolbar.menus["Prune"], pruner)
        app.press_keys("Home", "Right", "End")
        assert app.step.tree.n_leaves == fit_tree("iris", prune=pruner, raising=False).n_leaves
    app.select_menu_entry(app.window.toolbar.menus["Prune"], "reduced-error")
    assert "pessimistic" in app.state.notice


def test_a_saved_tree_is_pruned_with_a_file(create_driver, rainy_file):
    app = create_driver(RunConfig(None, tree=fit_tree("play-tennis")))
    app.press_keys("u", "End")
    assert app.step.tree.n_leaves == 4


def test_a_pinned_tree_stays_while_the_other_changes(create_driver):
    app = create_driver()
    app.press_keys("End", "p")
    pane = app.panes.tab
    assert pane.summary_label.cget("text") == "The trees are the same."
    app.state.change_options(max_depth=1)
    app.wait_until_idle()
    assert {"Pinned: max depth default", "Humidity?", "Wind?"} <= set(app.get_texts(pane.sides[0]))
    assert "Now: max depth 1" in app.get_texts(pane.sides[1]) and "Wind" not in app.get_texts(pane.sides[1])
    accent = app.state.style.theme.accent
    marked = {key[0] for key, item in pane.sides[1].scene.items.items() if key[-1] == "box" and item.outline == accent}
    assert marked == {node.index for node in pane.pinned.tree.root.children if not node.is_leaf}
    app.press_keys("j", "j")
    assert pane.summary_label.cget("text").startswith("2 of 2. Under Outlook")


def test_comparison_shows_pruning_and_measure_differences(create_driver):
    app = create_driver("iris", prune="mdl")
    app.press_keys("8")
    pane = app.panes.tab
    app.select_menu_entry(pane.comparison_menu, "Before and after pruning")
    sizes = [fit_tree("iris", prune=pruner).n_leaves for pruner in ("none", "mdl")]
    assert [pane.pinned.tree.n_leaves, pane.current.tree.n_leaves] == sizes
    app.select_menu_entry(pane.comparison_menu, "With Gini reduction")
    assert [side.problem.config.measure.name for side in (pane.pinned, pane.current)] == ["gain", "gini"]


def test_stages_share_the_step_number_and_are_reversible(create_driver):
    app = create_driver("education-spending", prune="confidence")
    app.state.go_to(locate_first(lambda step: step.kind == "compare"))
    app.wait_until_idle()
    index, screens = app.state.cursor, []
    for key in ["Left"] * 4 + ["Right"] * 5:
        app.press_keys(key)
        screens.append((type(app.step).__name__, app.state.cursor - index))
    stages = [("GrownTreeStage", 0), ("ObservedErrorsStage", 0), ("LeafBoundStage", 0)]
    assert screens == [*stages[::-1], ("MakeLeafStep", -1), *stages, ("CompareCostsStep", 0), ("PruneSubtreeStep", 1)]


def test_scrubber_sections_start_at_their_phase(create_driver):
    app = create_driver("watermelon", prune="reduced-error")
    app.press_keys("End")
    scrubber = app.window.playback.scrubber
    for name, kind in (("Grow", "arrive"), ("Prune", "grown"), ("Result", "done")):
        scrubber.event_generate("<Button-1>", x=round(scrubber.scene.items["label", name].points[0]), y=5)
        app.wait_until_idle()
        assert app.step.kind == kind and scrubber.scene.items["label", name].bold


def test_result_shows_both_trees_side_by_side(create_driver):
    app = create_driver("watermelon", prune="reduced-error", prefer="navel", keep_ties=True)
    app.press_keys("End")
    items = app.panes.tree.scene.items
    before = [item.points for key, item in items.items() if key[0] == "before" and key[-1] == "box"]
    after = [item.points for key, item in items.items() if key[0] != "before" and key[-1] == "box"]
    assert (len(before), len(after)) == (16, 10)
    assert max(box[2] for box in before) < min(box[0] for box in after)
    assert {"validation accuracy 42.9%", "validation accuracy 71.4%"} <= set(app.get_texts(app.panes.tree))

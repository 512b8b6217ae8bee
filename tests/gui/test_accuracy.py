"""The Accuracy and Overfitting tabs show the engine's scores, and lead to the rows and trees behind them."""

import pytest

import dtlearn
from dtlearn.engine import training
from dtlearn.engine.config.options import Options
from dtlearn.engine.evaluation import validation
from dtlearn.engine.problem_setup import build_problem
from dtlearn.teach.run_config import RunConfig
from dtlearn.view.graphics.scene import Area
from dtlearn.view.text.numbers import format_fixed, format_percent


def get_tab_text(app):
    return " ".join(app.get_texts(app.panes.tab.canvas))


def click_canvas(app, canvas, x, y):
    for event in ("<Motion>", "<Button-1>", "<ButtonRelease-1>"):
        canvas.event_generate(event, x=round(x), y=round(y))
    app.wait_until_idle()


def click_cell(app, actual, predicted):
    canvas = app.panes.tab.canvas
    cell = Area(*canvas.scene.items["matrix", (actual, predicted)].points)
    click_canvas(app, canvas, cell.x, cell.y)


@pytest.fixture
def choose_file(monkeypatch):
    return lambda path: monkeypatch.setattr("tkinter.filedialog.askopenfilename", lambda **options: str(path))


def test_each_scheme_gives_the_engine_s_score_and_follows_the_options(create_driver):
    app, data = create_driver("contact-lenses"), dtlearn.load("contact-lenses")

    def assert_shows(result):
        assert f"accuracy {format_percent(result.accuracy)}" in get_tab_text(app)
        assert app.panes.tab.canvas.result.confusion.tolist() == result.confusion.tolist()
        assert app.panes.tab.canvas.result.leaves == result.leaves

    app.press_keys("5")
    assert_shows(validation.cross_validate(data, Options(), 10))
    app.select_menu_entry(app.panes.tab.fold_menu, "3 folds")
    assert_shows(validation.cross_validate(data, Options(), 3))
    app.select_menu_entry(app.panes.tab.scheme_menu, "Leave-one-out")
    app.select_menu_entry(app.window.toolbar.menus["Prune"], "mdl")
    assert_shows(validation.evaluate_leave_one_out(data, Options(prune="mdl")))
    app.select_menu_entry(app.panes.tab.scheme_menu, "Test set")
    assert_shows(validation.evaluate_hold_out(data, Options(prune="mdl")))


def test_a_numeric_target_gets_rmse_mae_and_r_squared(create_driver):
    app = create_driver("noisy-sine", max_depth=3)
    app.press_keys("5", "k")
    result = validation.cross_validate(dtlearn.load("noisy-sine"), Options(max_depth=3))
    for name, value in (("RMSE", result.rmse), ("MAE", result.mae), ("R²", result.r_squared)):
        assert f"{name} {format_fixed(value)}" in get_tab_text(app)


def test_confusion_matrix_cell_selects_rows_by_mouse_and_key(create_driver):
    app = create_driver("iris")
    app.press_keys("5")
    rows = app.panes.tab.canvas.result.find_confusion_rows(2, 1).tolist()
    click_cell(app, 2, 1)
    assert app.state.view_model.samples.rows.tolist() == rows
    assert {str(row + 1) for row in rows} <= set(app.get_texts(app.panes.evidence))
    app.press_keys("k", "F3")
    assert app.state.view_model.samples.rows.tolist() != rows
    assert app.state.view_model.pinned.title in get_tab_text(app)


def test_test_file_rows_are_displayed(create_driver, tmp_path, choose_file):
    path = tmp_path / "garden.csv"
    path.write_text("species,petal width,petal length,sepal width,sepal length\nvirginica,0.2,1.4,3.125,5\n")
    choose_file(path)
    app = create_driver("iris")
    app.press_keys("5")
    app.select_menu_entry(app.panes.tab.scheme_menu, "A test file…")
    assert "0 of 1 correct" in get_tab_text(app)
    click_cell(app, 2, 0)
    assert "3.125" in app.get_texts(app.panes.evidence)


def test_rows_that_the_pruner_used_are_labelled(create_driver):
    app = create_driver("watermelon", prune="reduced-error")
    app.press_keys("5")
    assert "used for" not in get_tab_text(app)
    app.select_menu_entry(app.panes.tab.scheme_menu, "Validation set")
    assert "used for pruning" in get_tab_text(app)


def test_saved_tree_detects_its_training_rows(create_driver, choose_file):
    choose_file("iris")
    app = create_driver(RunConfig(None, tree=training.fit_model(build_problem(dtlearn.load("iris"), Options()))))
    app.press_keys("5")
    assert "Choose a test file" in get_tab_text(app)
    app.select_menu_entry(app.panes.tab.scheme_menu, "A test file…")
    assert "150 of 150 correct" in get_tab_text(app) and "used for growing" in get_tab_text(app)


def test_long_scoring_shows_progress_and_can_be_cancelled(create_driver):
    app = create_driver("digits")
    app.press_keys("5")
    next(entry for entry in app.panes.tab.scheme_menu.get_entries() if entry.label == "Leave-one-out").action()
    while not ((job := app.state.jobs.slow_job) and job.progress):
        assert app.state.jobs.is_running("score")
        app.root.update()
    app.press_keys("Escape")
    job.thread.join()
    assert job.result is None and "stopped" in get_tab_text(app)


def test_shortcut_enables_holdout_and_curve_selects_trees(create_driver):
    app = create_driver("iris", prune="mdl")
    app.press_keys("h")
    canvas, problem = app.panes.tab.canvas, app.state.view_model.problem
    assert len(problem.test_samples) == 50 and canvas.points[-1].is_pruning
    click_canvas(app, canvas, *canvas.scene.items["curve", "test", 1, "dot"].points)
    assert app.step.tree.n_leaves == 2
    assert f"{format_percent(validation.score_tree(problem, app.step.tree, 'hold-out').error)} test" in get_tab_text(
        app
    )


def test_noise_is_set_by_slider_and_keys_and_enlarges_tree(create_driver):
    app = create_driver("moons")
    app.press_keys("h")
    pane, clean = app.panes.tab, app.step.tree.n_leaves
    click_canvas(app, pane.slider, pane.slider.track.x, pane.slider.track.y)
    assert app.state.run_config.options.noise == 0.25
    app.press_keys("n", "n", "b")
    assert app.state.run_config.options.noise == 0.3 and "Label noise: 30%" in app.get_texts(pane.slider)
    assert pane.canvas.points[-1].leaf_count == app.step.tree.n_leaves > 2 * clean

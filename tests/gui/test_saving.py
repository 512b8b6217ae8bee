"""Saving tables, trees and sessions, applying a tree, and prompts about unsaved changes."""

import json
import shutil
from dataclasses import fields

import pytest

import dtlearn
from dtlearn.engine.config.options import Options
from dtlearn.files.builtin import load_catalogue
from dtlearn.teach.run_config import RunConfig

EDIT_KEYS = ("e", "Right", "r", "Return", "Escape")  # day 1 becomes rainy


def run_command(app, label):
    next(c for group in app.window.commands.values() for c in group if c.label == label).action()
    app.wait_until_idle()


def answer_unsaved_prompt(app, label):
    app.root.children["unsavedwork"].buttons[label].invoke()
    app.wait_until_idle()


def make_manually_pruned_config():
    return RunConfig(dtlearn.load("play-tennis"), cuts=((0,),))


def test_closing_asks_only_while_an_edit_is_unsaved(create_driver, pick_file, tmp_path):
    app = create_driver()
    closed = []
    destroy, app.window.destroy = app.window.destroy, lambda: closed.append(True)
    app.press_keys(*EDIT_KEYS, "Control-q")
    answer_unsaved_prompt(app, "Cancel")
    pick_file("")
    app.press_keys("Control-q")
    answer_unsaved_prompt(app, "Save the table…")
    assert not closed
    path = pick_file(tmp_path / "days.csv")
    app.press_keys("Control-q")
    answer_unsaved_prompt(app, "Save the table…")
    assert closed == [True] and path.read_text().splitlines()[1].startswith("D1,Rain")
    app.press_keys("Control-z", "Control-q")
    assert closed == [True, True]
    app.window.destroy = destroy


def test_a_save_that_fails_leaves_the_work_unsaved(create_driver, pick_file, tmp_path):
    app = create_driver()
    pick_file(tmp_path / "no folder" / "days.csv")
    app.press_keys(*EDIT_KEYS, "Control-q")
    answer_unsaved_prompt(app, "Save the table…")
    assert "Cannot write" in app.state.notice
    app.press_keys("Control-q")
    assert "unsavedwork" in app.root.children


def test_opening_data_waits_for_unsaved_changes_prompt(create_driver):
    app = create_driver(make_manually_pruned_config())
    app.select_menu_entry(app.window.toolbar.menus["Data"], "iris")
    assert app.state.view_model.data.name == "play-tennis"
    answer_unsaved_prompt(app, "Do not save")
    assert app.state.view_model.data.name == "iris"


def test_edited_file_gets_new_default_filename(launch_window, tmp_path, monkeypatch):
    path = shutil.copy(load_catalogue()["play-tennis"].path, tmp_path / "days.csv")
    original, requested = path.read_bytes(), {}
    monkeypatch.setattr("tkinter.filedialog.asksaveasfilename", lambda **options: requested.update(options))
    app = launch_window(path)
    app.press_keys(*EDIT_KEYS)
    run_command(app, "Save the table as CSV…")
    assert (requested["initialdir"], requested["initialfile"]) == (str(tmp_path), "days-edited.csv")
    assert path.read_bytes() == original


def test_unrelated_types_file_is_not_overwritten_without_confirmation(create_driver, pick_file, tmp_path):
    (types := tmp_path / "days.types.toml").write_text("# mine")
    app = create_driver()
    pick_file(tmp_path / "days.csv")
    run_command(app, "Save the table as CSV…")
    assert types.read_text() == "# mine" and "replace" in app.root.children


def test_a_tree_is_saved_finished_and_pruned_and_opens_without_its_data(create_driver, pick_file, tmp_path):
    app = create_driver(make_manually_pruned_config())
    path = pick_file(tmp_path / "tree.json")
    app.press_keys("Control-t")
    assert "finished tree" in app.state.notice and dtlearn.load_tree(path).n_leaves == 4
    app.press_keys("Control-o")
    assert app.state.run_config.data is None and app.step.tree.n_leaves == 4
    app.press_keys("e")
    assert "without its data" in app.state.notice

    pick_file(load_catalogue()["play-tennis"].path)
    run_command(app, "Give a saved tree data…")
    app.press_keys("Return")
    assert len(app.state.view_model.data) == 14 and app.step.tree.n_leaves == 4


def test_the_command_line_opens_a_tree_and_can_prune_it(launch_window, tmp_path):
    dtlearn.fit(dtlearn.load("play-tennis")).save(path := tmp_path / "tree.json")
    app = launch_window(path, Options(max_depth=1))
    assert app.state.run_config.tree.n_leaves == 5 and app.step.kind == "prune"
    app.press_keys("End")
    assert app.step.tree.n_leaves == 3


def test_session_restores_all_state(create_driver, launch_window, pick_file, tmp_path):
    data = dtlearn.load("play-tennis")
    wind = next(c for s in dtlearn.steps(data) if s.kind == "candidates" for c in s.contest.candidates[3:])
    run_config = RunConfig(data, Options(method="cart", seed=7), None, data, {(): wind.test}, ((0,),))
    app = create_driver(run_config)
    path = pick_file(tmp_path / "lesson.json")
    app.press_keys("Shift-Right", "Right", "Control-s")
    repeated = launch_window(path)
    for name in ("options", "overrides", "cuts"):
        assert getattr(repeated.state.run_config, name) == getattr(run_config, name)
    assert len(repeated.state.run_config.validation) == len(repeated.state.view_model.problem.validation_samples) == 14
    assert repeated.state.cursor == app.state.cursor > 0
    assert repeated.state.view_model.description == app.state.view_model.description
    repeated.select_menu_entry(
        repeated.window.toolbar.menus["Data"], "iris"
    )  # the teacher's choices are not unsaved work
    assert repeated.state.view_model.data.name == "iris"


def test_every_run_config_field_is_covered_by_sessions():
    saved = {"data", "options", "tree", "validation", "overrides", "cuts"}
    assert {field.name for field in fields(RunConfig)} == saved | {"origin", "edit_token"}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"max_dept": 2}, 'Did you mean "max_depth"'),
        ({"seed": [1]}, "whole number"),
        ({"measure": "sd"}, "regression"),
    ],
)
def test_invalid_session_option_is_reported(create_driver, pick_file, tmp_path, options, words):
    app = create_driver()
    path = pick_file(tmp_path / "lesson.json")
    app.press_keys("Control-s")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"options": options}))
    app.press_keys("Control-o")
    assert app.state.is_error and "lesson.json" in app.state.notice and words in app.state.notice


def test_the_finished_tree_is_applied_with_its_options(create_driver, pick_file, tmp_path):
    app = create_driver()
    pick_file(tmp_path / "new.csv").write_text("Wind,Outlook,Humidity,Temperature\nWeak,Sunny,High,Hot\n")
    run_command(app, "Apply the tree to a file…")
    dialog = app.root.children["applythetree"]
    for name, text in (("prediction_name", "play"), ("support_name", "")):
        (entry := dialog.form.fields[name]).focus_force()
        app.wait_until_idle()
        entry.delete(0, "end")
        entry.insert(0, text)
    out = pick_file(tmp_path / "out.csv")
    dialog.accept_button.invoke()
    app.wait_until_idle()
    assert out.read_text() == "Wind,Outlook,Humidity,Temperature,play,confidence\nWeak,Sunny,High,Hot,No,1\n"


def test_missing_column_is_reported_before_writing(create_driver, pick_file, tmp_path):
    app = create_driver()
    pick_file(tmp_path / "new.csv").write_text("Outlook,Humidity,Temperature\nSunny,High,Hot\n")
    run_command(app, "Apply the tree to a file…")
    out = pick_file(tmp_path / "out.csv")
    app.press_keys("Return")
    assert 'no column "Wind"' in app.root.children["applythetree"].message.get("1.0", "end")
    assert not out.exists()

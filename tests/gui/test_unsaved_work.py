"""Every action that would drop unsaved work asks first, and a crash leaves a recovery session."""

import signal
import subprocess
import sys
import threading
from dataclasses import replace

import pytest

import dtlearn
from dtlearn.engine.config.options import Options
from dtlearn.files.lesson_progress import resolve_lesson_path
from dtlearn.files.readers.read_options import ReadOptions
from dtlearn.files.settings import Settings
from dtlearn.gui.commands import pruning, textbooks
from dtlearn.teach.run_config import RunConfig
from dtlearn.teach.session import save_run_config

TYPE_RAIN = ("e", "Right", "r")  # in the Outlook cell of row 0, which is Sunny
EDIT_KEYS = (*TYPE_RAIN, "Return", "Escape")


def get_outlook(app):
    column = app.state.run_config.data.get_column("Outlook")
    return column.attribute.format_value(column.encoded[0])


def click_answer(app, label, dialog_name="unsavedwork"):
    app.root.children[dialog_name].buttons[label].invoke()
    app.wait_until_idle()


def list_recovery_sessions():
    return list(Settings().path.parent.glob("recovery/*/session.json"))


@pytest.fixture
def record_destroy(monkeypatch):
    """record_destroy(app) returns a list that gets an item whenever the window would be destroyed."""

    def record(app):
        calls, destroy = [], app.window.destroy
        app.window.destroy = lambda: calls.append(True)
        originals.append((app.window, destroy))
        return calls

    originals = []
    yield record
    for window, destroy in originals:
        window.destroy = destroy


def test_a_lesson_page_is_not_turned_until_the_edit_is_discarded(create_driver):
    app = create_driver()
    lessons = app.window.lessons
    lessons.open_file(resolve_lesson_path("id3"), 1)
    app.wait_until_idle()
    app.press_keys(*EDIT_KEYS)
    lessons.show_page(2)
    click_answer(app, "Cancel")
    assert (lessons.page_index, get_outlook(app)) == (1, "Rain")
    lessons.show_page(2)
    click_answer(app, "Do not save")
    assert (lessons.page_index, get_outlook(app)) == (2, "Sunny")


DROPPING_ACTIONS = {
    "method": lambda app: app.select_menu_entry(app.window.toolbar.menus["Method"], "CART"),
    "pruner": lambda app: app.select_menu_entry(app.window.toolbar.menus["Prune"], "pessimistic"),
    "target": lambda app: app.select_menu_entry(app.window.toolbar.menus["Predict"], "Wind"),
    "book": lambda app: textbooks.select_textbook(app.state, "quinlan"),
    "alpha": lambda app: pruning.validate_alpha(app.state),
    "test_share": lambda app: app.press_keys("h"),
    "cell": lambda app: app.press_keys(*TYPE_RAIN, "Return"),
}


@pytest.mark.parametrize("action", DROPPING_ACTIONS.values(), ids=DROPPING_ACTIONS)
def test_an_action_that_drops_manual_pruning_asks_first(create_driver, action):
    app = create_driver(run_config := RunConfig(dtlearn.load("play-tennis"), cuts=((0,),)))
    action(app)
    app.wait_until_idle()
    assert app.state.run_config is run_config
    click_answer(app, "Do not save")
    assert app.state.run_config.cuts == ()


def test_an_action_that_keeps_the_work_does_not_ask(create_driver):
    app = create_driver()
    app.press_keys(*EDIT_KEYS, "End")
    app.state.change_options(method="cart")
    app.wait_until_idle()
    app.state.open_run(replace(app.state.run_config, overrides={(0,): None}))
    app.wait_until_idle()
    app.state.change_options(method="id3")
    app.wait_until_idle()
    assert "unsavedwork" not in app.root.children
    assert (app.state.run_config.options.method, app.state.run_config.overrides) == ("id3", {(0,): None})


def test_saving_continues_the_action(create_driver, pick_file, tmp_path):
    app = create_driver(RunConfig(dtlearn.load("play-tennis"), cuts=((0,),)))
    path = pick_file(tmp_path / "session.json")
    app.state.change_options(method="cart")
    click_answer(app, "Save the session…")
    assert path.exists() and app.state.run_config.options.method == "cart"


def test_a_question_closes_when_its_run_config_is_replaced(create_driver):
    app = create_driver(RunConfig(dtlearn.load("play-tennis"), cuts=((0,),)))
    app.state.change_options(method="cart")
    app.wait_until_idle()
    app.state.open_run(replace(app.state.run_config, cuts=((0,), (2,))))
    app.wait_until_idle()
    assert "unsavedwork" not in app.root.children


@pytest.mark.parametrize("command", ["eval [wm protocol . WM_DELETE_WINDOW]", "::tk::mac::Quit"])
def test_closing_commits_a_half_typed_cell_and_asks(create_driver, record_destroy, command):
    app = create_driver()
    destroy_calls = record_destroy(app)
    app.press_keys(*TYPE_RAIN)
    app.root.tk.eval(command)
    app.wait_until_idle()
    assert get_outlook(app) == "Rain" and not destroy_calls
    click_answer(app, "Do not save")
    assert destroy_calls == [True]


def test_closing_stops_at_an_invalid_half_typed_cell(create_driver, record_destroy):
    app = create_driver("iris")
    destroy_calls = record_destroy(app)
    app.press_keys("e", "x", "Control-q")
    assert "needs a number" in app.state.notice and not destroy_calls


@pytest.mark.parametrize(
    ("label", "directory_name", "is_written", "is_closed"),
    [
        ("Close when it is finished", ".", True, True),
        ("Close when it is finished", "missing", False, False),
        ("Stop it and close", ".", False, True),
    ],
)
def test_closing_during_an_export(
    create_driver, record_destroy, pick_file, tmp_path, monkeypatch, label, directory_name, is_written, is_closed
):
    app, may_finish = create_driver(), threading.Event()
    destroy_calls, path = record_destroy(app), pick_file(tmp_path / directory_name / "rules.txt")
    monkeypatch.setattr("dtlearn.gui.dialogs.export.export_rules", lambda *_: may_finish.wait(30) and "rules")
    app.window.exporter.select_export("The finished rules", "text")
    app.window.exporter.open_dialog().save_button.invoke()
    app.window.close()
    assert not destroy_calls
    app.root.children["unfinishedfile"].buttons[label].invoke()
    may_finish.set()
    app.wait_until_idle()
    assert (path.exists(), bool(destroy_calls)) == (is_written, is_closed)


CRASHING_PROGRAM = """
import os, sys, pathlib, platformdirs
platformdirs.user_config_path = lambda *names, **options: pathlib.Path(sys.argv[1])
from dtlearn.engine.config.options import Options
from dtlearn.files.readers.read_options import DEFAULT_READ_OPTIONS
from dtlearn.gui.launch import open_window
from dtlearn.teach.editing import set_table_cell
from dataclasses import replace

window = open_window("play-tennis", Options(method="cart"), DEFAULT_READ_OPTIONS)
window.state.open_run(replace(set_table_cell(window.state.run_config, 0, "Outlook", "Rain"), cuts=((0,),)))
while window.state.jobs.is_running():
    window.root.update()
print("ready", flush=True)
window.root.mainloop()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
@pytest.mark.parametrize("signal_name", ["SIGTERM", "SIGKILL"])
def test_recovery_is_offered_only_after_its_process_exits(launch_window, signal_name):
    command = [sys.executable, "-c", CRASHING_PROGRAM, str(Settings().path.parent)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            assert "recovery" not in launch_window("iris").root.children
        finally:
            process.send_signal(getattr(signal, signal_name))
    app = launch_window("iris")
    assert "recovery" not in launch_window("iris").root.children  # `app` holds the lock while it asks
    click_answer(app, "Recover", "recovery")
    run_config = app.state.run_config
    assert (get_outlook(app), run_config.cuts, run_config.options.method) == ("Rain", ((0,),), "cart")
    assert len(list_recovery_sessions()) == 1
    app.window.close()
    assert "unsavedwork" in app.root.children


def test_each_window_deletes_only_its_own_recovery_session(create_driver, pick_file, tmp_path):
    first = create_driver()
    first.press_keys(*EDIT_KEYS)
    first_sessions = list_recovery_sessions()
    second = create_driver()
    second.root.focus_force()
    second.press_keys(*EDIT_KEYS)
    assert (len(first_sessions), len(list_recovery_sessions())) == (1, 2)
    pick_file(tmp_path / "session.json")
    second.press_keys("Control-s")
    assert list_recovery_sessions() == first_sessions
    first.window.recovery.close()
    assert not list_recovery_sessions()


@pytest.mark.parametrize(("label", "expected_count"), [("Discard", 0), ("Ask at the next start", 1)])
def test_a_damaged_recovery_session_is_reported_and_deleted_only_on_request(launch_window, label, expected_count):
    directory = Settings().path.parent / "recovery" / "orphan"
    directory.mkdir(parents=True)
    (directory / "session.json").write_text('{"format": "dtlearn-session"')
    first = launch_window("iris")
    click_answer(first, "Recover", "recovery")
    assert first.state.is_error
    first.window.recovery.close()
    second = launch_window("iris")
    click_answer(second, label, "recovery")
    second.window.recovery.close()
    assert len(list_recovery_sessions()) == expected_count


def test_an_autosave_failure_is_reported_and_the_edit_is_kept(create_driver):
    Settings().set("recent", [])
    Settings().path.with_name("recovery").write_text("a file, not a directory")
    app = create_driver()
    app.press_keys(*TYPE_RAIN, "Return")
    assert "Autosave failed" in app.state.notice and get_outlook(app) == "Rain"


def test_a_second_window_keeps_the_first_windows_settings(create_driver):
    first, second = create_driver(), create_driver()
    first.state.set_display_options(replace(first.state.display_options, theme="dark"))
    second.state.set_display_options(replace(second.state.display_options, text_size=1.2))
    assert Settings().get("looks", {}) == {"theme": "dark", "text_size": 1.2}


@pytest.mark.parametrize(
    ("file_name", "options", "reading", "expected_flag"),
    [
        ("session.json", Options(), ReadOptions(target="Wind"), "--target"),
        ("session.json", Options(method="cart"), ReadOptions(), "--method"),
        ("tree.json", Options(), ReadOptions(target="Wind"), "--target"),
        ("tree.json", Options(method="cart"), ReadOptions(), "--method"),
        ("tree.json", Options(prune="pessimistic", min_rows=3), ReadOptions(), "--min-rows"),
        ("tree.json", Options(noise=0.2), ReadOptions(), "--noise"),
    ],
)
def test_an_option_that_a_saved_file_would_ignore_is_refused(
    launch_window, tmp_path, file_name, options, reading, expected_flag
):
    data = dtlearn.load("play-tennis")
    dtlearn.fit(data).save(tmp_path / "tree.json")
    save_run_config(RunConfig(data), 0, tmp_path / "session.json")
    with pytest.raises(dtlearn.UserError, match=f"so {expected_flag} would be ignored"):
        launch_window(tmp_path / file_name, options, reading)

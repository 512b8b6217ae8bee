"""Opening tables in the window: the preview, its controls, and the command line's file."""

import re
import threading
from pathlib import Path

import numpy as np
import pytest

import dtlearn
from dtlearn.engine.config.options import Options
from dtlearn.files.builtin import load_catalogue
from dtlearn.files.loading import load_dataset
from dtlearn.files.readers.read_options import ReadOptions
from dtlearn.files.settings import Settings
from dtlearn.files.types_file import extract_schema
from dtlearn.teach.error_messages import replace_flag_names

TICKETS = "ticket,queue,floor,late\n" + "".join(
    f"T{n},{'long' if n % 2 else 'short'},{n % 3},{'yes' if n % 2 else 'no'}\n" for n in range(12)
)


@pytest.fixture
def open_preview(create_driver, pick_file, tmp_path):
    """Opens a file with this text as far as the dialog."""

    def open_dialog(text, name="table.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        app = create_driver()
        pick_file(tmp_path / name)
        app.press_keys("Control-o")
        return app, app.root.children["open"]

    return open_dialog


def find_column_header(dialog, name):
    return next(head for _, head, _ in dialog.table.slots if head.title["text"] == name)


def find_field(dialog, name):
    return next(form.fields[name] for form in dialog.forms if name in form.fields)


def get_message(dialog):
    return dialog.message.get("1.0", "end")


def get_used_column_names(app):
    return [column.name for column in app.state.view_model.data.used_columns]


def test_file_opens_with_one_key_and_is_added_to_recent_files(open_preview, tmp_path):
    app, dialog = open_preview(TICKETS)
    assert '"ticket" is left out' in get_message(dialog) and "--" not in get_message(dialog)
    assert app.state.view_model.data.name == "play-tennis"
    app.press_keys("Return")
    assert get_used_column_names(app) == ["queue", "floor"] and not dialog.winfo_exists()
    data_menu = app.window.toolbar.menus["Data"]
    app.select_menu_entry(data_menu, "iris")
    app.select_command("File", "Open a recent file", "table.csv")
    app.press_keys("Return")
    assert app.state.view_model.data.name == "table"
    assert Settings().get_recent_files() == [str(tmp_path / "table.csv")]


def test_use_type_target_and_weights_are_chosen_at_the_headings(open_preview):
    app, dialog = open_preview(TICKETS)
    find_column_header(dialog, "ticket").checkbox.invoke()
    app.wait_until_idle()
    app.select_menu_entry(find_column_header(dialog, "queue").type_menu, "Predict this column")
    app.select_menu_entry(find_column_header(dialog, "floor").type_menu, "Categorical")
    assert find_column_header(dialog, "floor").type_menu["text"] == "categorical"
    app.select_menu_entry(find_column_header(dialog, "floor").type_menu, "Weigh the rows by it")
    assert "must hold numbers" in get_message(dialog)
    app.select_menu_entry(find_column_header(dialog, "floor").type_menu, "Numeric")
    dialog.accept_button.invoke()
    app.wait_until_idle()
    data = app.state.view_model.data
    assert (data.target_name, get_used_column_names(app), data.weights.sum()) == ("queue", ["ticket", "late"], 12)


def test_parse_error_is_fixed_with_dialog_options(open_preview):
    app, dialog = open_preview("a,b\n1,x\n2,y\n3,x\n")
    separator = find_field(dialog, "separator")
    assert separator.get() == ","
    dialog.format_button.invoke()
    for text, error in ((";", True), ("", False)):
        separator.focus_force()
        separator.delete(0, "end")
        separator.insert(0, text)
        app.wait_until_idle()
        app.press_keys("Return")
        assert ("just one column" in get_message(dialog)) == error
    dialog.submit_form()
    app.wait_until_idle()
    assert get_used_column_names(app) == ["a"]


def test_parse_error_shows_line_and_prevents_opening(open_preview):
    app, dialog = open_preview("a,b,c\n1,2,x\n3,4,y\n5,6,7,8,9\n1,2,x\n")
    assert "line 4, column 4" in get_message(dialog) and dialog.format_frame.winfo_ismapped()
    assert "▶    4  5,6,7,8,9" in dialog.text["text"]
    app.press_keys("Return")
    assert dialog.winfo_exists() and app.state.view_model.data.name == "play-tennis"


def test_header_change_clears_options_of_removed_columns(open_preview):
    app, dialog = open_preview(TICKETS)
    app.select_menu_entry(dialog.menus["target"], "queue")
    app.select_menu_entry(find_field(dialog, "header"), "no")
    assert dialog.preview.error is None and (dialog.preview.detected_options.target, dialog.preview.row_count) == (
        "4",
        13,
    )


def test_types_file_is_saved_edited_and_reloaded(open_preview, pick_file, tmp_path):
    app, dialog = open_preview(TICKETS)
    app.select_menu_entry(find_column_header(dialog, "floor").type_menu, "Categorical")
    types = pick_file(tmp_path / "mine.toml")
    app.select_menu_entry(dialog.menus["types"], "Save the types and value orders…")
    types.write_text(re.sub(r'"0",\s*"1",\s*"2"', '"2", "1", "0"', types.read_text()))
    app.select_menu_entry(find_column_header(dialog, "floor").type_menu, "Numeric")
    app.select_menu_entry(dialog.menus["types"], "Read them from a file…")
    dialog.submit_form()
    app.wait_until_idle()
    assert app.state.view_model.data.get_column("floor").attribute.values == ("2", "1", "0")


def test_declared_weight_column_can_be_cleared(create_driver, tmp_path):
    (path := tmp_path / "tickets.csv").write_text(TICKETS)
    app = create_driver(load_dataset(path, ReadOptions(weight_column="floor")))
    app.press_keys("c")
    find_column_header(dialog := app.root.children["columns"], "floor").checkbox.invoke()
    app.wait_until_idle()
    dialog.submit_form()
    app.wait_until_idle()
    assert app.state.view_model.data.weights is None and get_used_column_names(app) == ["queue", "floor"]


def test_a_table_is_pasted(create_driver):
    app = create_driver()
    app.root.clipboard_clear()
    app.root.clipboard_append("size\tkind\n1,5\tsmall\n7,5\tlarge\n")
    app.press_keys("Control-v", "Return")
    assert app.state.view_model.data.x.tolist() == [[1.5, 7.5]]


def test_included_identifier_is_selected_for_split(create_driver):
    app = create_driver()
    app.press_keys("End", "c")
    find_column_header(dialog := app.root.children["columns"], "Day").checkbox.invoke()
    app.wait_until_idle()
    dialog.submit_form()
    app.wait_until_idle()
    assert app.step.tree.root.test.attribute.name == "Day" and app.step.tree.n_leaves == 14
    app.press_keys("Control-z")
    assert app.step.tree.root.test.attribute.name == "Outlook"


def test_columns_dialog_closes_when_dataset_changes(create_driver):
    app = create_driver()
    app.press_keys("c")
    app.select_menu_entry(app.window.toolbar.menus["Data"], "iris")
    assert "columns" not in app.root.children


@pytest.mark.parametrize("name", load_catalogue())
def test_reparsing_open_dataset_preserves_it(name):
    data = load_dataset(name)
    repeated = load_dataset(data)
    assert extract_schema(repeated) == extract_schema(data)
    assert np.array_equal(repeated.x, data.x, equal_nan=True) and np.array_equal(repeated.y, data.y, equal_nan=True)


def test_task_is_inferred_for_new_target(open_preview):
    app, _ = open_preview(TICKETS)
    app.press_keys("Return")
    predict = app.window.toolbar.menus["Predict"]
    app.select_menu_entry(predict, "floor")
    assert app.state.view_model.data.task == "classification" and "read as classes" in app.state.notice
    app.select_menu_entry(predict, "late")
    assert app.state.view_model.data.get_column("floor").attribute.is_numeric


def test_cancel_stops_the_reading_and_keeps_the_dialog(open_preview, monkeypatch):
    app, dialog = open_preview(TICKETS)
    stopped = threading.Event()

    def run_until_cancelled(source, read_options, progress):
        try:
            while not stopped.wait(0.005):
                progress(0.4)
        finally:
            stopped.set()

    monkeypatch.setattr("dtlearn.gui.dialogs.open_table.load_dataset", run_until_cancelled)
    dialog.submit_form()
    while "40%" not in dialog.status["text"]:
        assert app.state.jobs.is_running("read")
        app.root.update()
    app.press_keys("Escape")
    assert stopped.wait(30) and dialog.winfo_exists() and app.state.view_model.data.name == "play-tennis"


@pytest.mark.parametrize("large_file", [10**6, 10])
def test_the_command_lines_file_opens_with_its_options_and_notes(launch_window, tmp_path, monkeypatch, large_file):
    monkeypatch.setattr("dtlearn.gui.launch.LARGE_FILE_BYTES", large_file)
    (path := tmp_path / "tickets.csv").write_text(TICKETS)
    app = launch_window(path, Options(prefer="floor"), ReadOptions(target="queue"))
    assert (app.state.view_model.data.target_name, app.state.run_config.options.prefer) == ("queue", "floor")
    assert "tick it in Columns" in app.state.notice and "open" not in app.root.children


def test_reader_messages_in_window_omit_cli_flags():
    directory = Path(dtlearn.__file__).parent / "files"
    modules = [path for path in directory.rglob("*.py") if path.stem != "read_options"]
    lines = [line for path in modules for line in path.read_text(encoding="utf-8").splitlines()]
    flagged = [line.replace("{quote_text(n)}", '"n"') for line in lines if re.search(r" --[a-z]", line)]
    assert len(flagged) > 20
    assert [line for line in flagged if re.search(r"--[a-z]", replace_flag_names(line))] == []


@pytest.mark.parametrize(("width", "height", "scale"), [(1920, 1080, 1.5), (1366, 768, 1), (3840, 2160, 3)])
def test_initial_size_excludes_the_taskbar(create_driver, monkeypatch, width, height, scale):
    app = create_driver()
    monkeypatch.setattr("dtlearn.gui.window.get_pixel_scale", lambda root: scale)
    monkeypatch.setattr(app.root, "winfo_screenwidth", lambda: width)
    monkeypatch.setattr(app.root, "winfo_screenheight", lambda: height)
    window_width, window_height = app.window._compute_initial_size()
    taskbar_height, title_bar_height = 48 * scale, 32 * scale  # Windows 11
    assert 0.8 * height < window_height <= height - taskbar_height - title_bar_height
    assert window_width < width

"""Editing the table in the window, by keyboard and by mouse."""

import threading

import numpy as np
import pytest

import dtlearn
from dtlearn.teach.run_config import RunConfig
from dtlearn.view.selection import RowSelection

KEYS_TO_DAY_SIX = ("e", *["Down"] * 5, *["Right"] * 5)


def get_root_attribute_name(app):
    return app.step.tree.root.test.attribute.name


def get_cell_text(app, row, name):
    column = app.state.run_config.data.get_column(name)
    return column.attribute.format_value(column.encoded[row])


def click_at(app, x, y):
    """On the plot, at these values."""
    plot = app.panes.tab
    plot.event_generate("<Button-1>", x=round(plot.scales[0](x)), y=round(plot.scales[1](y)))


def test_editing_target_cell_refits_tree(create_driver):
    app = create_driver()
    app.press_keys(*KEYS_TO_DAY_SIX, "y", "Return")
    assert get_cell_text(app, 5, "PlayTennis") == "Yes" and get_root_attribute_name(app) == "Humidity"
    app.press_keys("Control-z", "Escape", "End")
    assert get_cell_text(app, 5, "PlayTennis") == "No" and get_root_attribute_name(app) == "Outlook"


def test_edit_preserves_step_and_escape_cancels(create_driver):
    app = create_driver()
    app.press_keys("Right", "Right", "Right")
    kind = app.step.kind
    app.press_keys(*KEYS_TO_DAY_SIX, "y", "Escape")
    assert get_cell_text(app, 5, "PlayTennis") == "No" and app.state.is_editing
    app.press_keys("y", "Down")
    assert (app.step.kind, app.step.path, app.panes.tab.cursor) == (kind, (), RowSelection(6, "PlayTennis"))
    assert app.step.tree.root.statistics.tolist() == [4, 10]


def test_a_double_click_edits_a_number_and_a_bad_one_is_refused(create_driver):
    app = create_driver("iris")
    app.press_keys("2")
    app.send_mouse_events(app.panes.tab, RowSelection(2, "sepal width"), *["<Button-1>", "<ButtonRelease-1>"] * 2)
    app.press_keys("x", "Return")
    assert "needs a number" in app.state.notice and get_cell_text(app, 2, "sepal width") == "3.2"
    app.press_keys("9", "Return")
    assert get_cell_text(app, 2, "sepal width") == "9"


def test_rows_are_added_and_deleted(create_driver):
    app = create_driver()
    app.press_keys("e", "Control-Return", "r", "Tab", "h", "Tab", "Right", "Right", "n", "Return")
    assert [get_cell_text(app, 14, name) for name in ("Day", "Outlook", "Temperature", "Wind", "PlayTennis")] == [
        *("D15", "Rain", "Hot", "?", "No")
    ]
    assert "D15" in app.get_texts(app.panes.tab) and app.step.tree.root.weight == 15
    app.press_keys("Up", "Control-Delete")
    assert [get_cell_text(app, row, "Day") for row in (12, 13)] == ["D13", "D15"]


def test_the_cursor_reaches_the_far_columns_of_a_wide_table(create_driver):
    app = create_driver("hepatitis")
    app.press_keys("e", *["Right"] * 19)
    assert app.panes.tab.cursor.column in app.get_texts(app.panes.tab) and app.panes.tab.first_column > 0


def test_editing_does_not_store_label_noise(create_driver):
    app = create_driver(noise=0.4)
    app.press_keys("e", "Right", "r", "Return")
    assert np.array_equal(app.state.run_config.data.y, dtlearn.load("play-tennis").y)
    assert get_cell_text(app, 0, "Outlook") == "Rain"


def test_plot_clicks_add_rows_to_empty_table(create_driver):
    app = create_driver()
    app.press_keys("Control-n", "Return")
    assert app.panes.tab_name == "Plot" and len(app.state.run_config.data) == 0
    for offer, x, y in ((0, 2, 3), (0, 3, 8), (1, 7, 5)):
        app.panes.tab.class_buttons[offer].invoke()
        click_at(app, x, y)
        app.wait_until_idle()
    assert np.allclose(app.state.run_config.data.x.T, [[2, 3], [3, 8], [7, 5]], atol=0.11)
    assert app.step.tree.root.test.question == "x ≤ 5"
    app.send_mouse_events(app.panes.tab, RowSelection(2), "<<ContextMenu>>")
    assert app.step.tree.n_leaves == 1 and len(app.state.run_config.data) == 2


def test_a_click_gives_a_numeric_target_its_value(create_driver):
    app = create_driver("noisy-sine")
    app.press_keys("i")
    click_at(app, 2, 0.5)
    app.wait_until_idle()
    data = app.state.run_config.data
    assert (data.x[0, -1], data.y[-1]) == pytest.approx((2, 0.5), abs=0.05)


def test_clicks_during_refit_are_all_applied(create_driver, monkeypatch):
    app = create_driver("moons")
    app.press_keys("i")
    advance, problem = threading.Event(), RunConfig.build_problem
    monkeypatch.setattr(RunConfig, "build_problem", lambda run_config: advance.wait(30) and problem(run_config))
    for x in (0, 0.5, 1):
        click_at(app, x, 0)
    advance.set()
    app.wait_until_idle()
    assert len(app.state.view_model.data) == 123


@pytest.mark.parametrize("kind", ["nominal", "numeric"])
def test_every_tab_and_step_key_works_on_an_empty_table(create_driver, kind):
    app = create_driver()
    app.press_keys("Control-n")
    target = app.root.children["newtable"].editors[-1]
    target.values.delete(0, "end")
    target.set_kind(kind)
    app.press_keys("Return", "Escape", *"12345678", "Right", "End", "Home", "Down", "0", "Control-t")
    assert "no rows yet" in app.state.notice
    app.press_keys("e", "1", "Tab", "2", "Tab", "3", "Return")
    assert app.step.tree.root.weight == 1
    app.press_keys("Control-Delete")
    assert "add rows" in app.state.view_model.description


def test_iti_accepts_a_new_table_and_the_deletion_of_its_last_row(create_driver):
    app = create_driver(method="iti")
    app.press_keys("Control-n", "Return")
    assert app.state.run_config.is_blank and app.state.run_config.options.method == "iti"
    app.press_keys("Escape", "e", "1", "Tab", "2", "Tab", "a", "Return", "Escape", "End")
    assert app.step.tree.root.weight == 1
    app.press_keys("e", "Control-Delete")
    assert len(app.state.run_config.data) == 0 and not app.state.is_error

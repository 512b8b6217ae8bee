"""The menu bar, and its agreement with the command registry."""

import pytest


def get_entries_by_label(app, title):
    return {entry.label: entry for entry in app.window.menu_bar.build_entries(title)}


def test_every_command_with_a_menu_path_or_without_a_shortcut_is_in_a_menu(create_driver):
    app = create_driver()
    assert list(app.window.menu_bar.menus) == ["File", "Edit", "View", "Teach", "Help"]
    entries = [entry for title in app.window.menu_bar.menus for entry in app.window.menu_bar.build_entries(title)]
    labels = {item.label.removesuffix("…") for entry in entries for item in (entry, *entry.submenu)}
    commands = [command for group in app.window.commands.values() for command in group]
    assert {command.label.removesuffix("…") for command in commands if command.menu or not command.keys} <= labels


@pytest.mark.parametrize("size", [(800, 500), (1280, 720)])
def test_every_menu_fits_in_the_window(create_driver, size):
    app = create_driver(size=size)
    for menu in (*app.window.menu_bar.menus.values(), app.window.toolbar.menus["Data"].menu):
        app.root.tk.call(menu["postcommand"])
        app.root.update()
        assert menu.index("end") > 0 and menu.winfo_reqwidth() <= size[0] and menu.winfo_reqheight() <= size[1]


def test_entries_follow_the_state(create_driver):
    app = create_driver()
    assert get_entries_by_label(app, "Edit")["Undo"].action is None
    datasets = {entry.label: entry for entry in get_entries_by_label(app, "File")["Open a built-in data set"].submenu}
    assert datasets["play-tennis"].is_checked and datasets["iris"].description.startswith("Three species of iris")
    app.select_command("File", "Open a built-in data set", "iris")
    app.select_command("Edit", "Undo")
    assert app.state.view_model.data.name == "play-tennis"
    app.select_command("View", "Dark theme")
    assert get_entries_by_label(app, "View")["Dark theme"].is_checked
    assert str(app.window.menu_bar["background"]) == app.state.style.theme.background


def test_projector_mode_hides_the_menu_bar(create_driver):
    app = create_driver()
    app.select_command("Teach", "Projector mode")
    assert not str(app.root["menu"])
    app.press_keys("Escape")
    assert str(app.root["menu"]) == str(app.window.menu_bar)


@pytest.mark.parametrize(("label", "heading"), [("About this data set", "iris"), ("About dtlearn", "dtlearn ")])
def test_about_dialog_names_its_subject(create_driver, label, heading):
    app = create_driver("iris")
    app.select_command("Help", label)
    assert app.root.children["about"].body.winfo_children()[0]["text"].startswith(heading)

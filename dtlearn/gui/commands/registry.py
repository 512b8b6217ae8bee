"""The command table, from which the shortcuts, the menus and the help are built."""

import tkinter as tk
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Protocol

from dtlearn.files.builtin import load_catalogue
from dtlearn.gui.classroom.commands import build_classroom_commands
from dtlearn.gui.classroom.controller import Classroom
from dtlearn.gui.commands import keyboard_selection, opening, pruning, saving, textbooks
from dtlearn.gui.commands.command import Command, create_submenu
from dtlearn.gui.commands.presenter_remote import PresenterRemote
from dtlearn.gui.dialogs import help as help_dialogs
from dtlearn.gui.dialogs.export import ExportController
from dtlearn.gui.keyboard import bind_shortcuts
from dtlearn.gui.lessons.controller import LessonPlayer
from dtlearn.gui.pane_layout import TABS, PaneLayout
from dtlearn.gui.panes.accuracy import AccuracyPane
from dtlearn.gui.panes.comparison import ComparePane
from dtlearn.gui.panes.overfitting import toggle_holdout
from dtlearn.gui.panes.rules import RulesPane
from dtlearn.gui.platforms import CONTROL
from dtlearn.gui.state import State
from dtlearn.gui.widgets.basic import MenuEntry, show_popup
from dtlearn.gui.widgets.form import open_form
from dtlearn.gui.widgets.playback_bar import PlaybackBar

PAN_DISTANCE = 80  # pixels


class CommandHost(Protocol):
    """The parts of the main window that commands use."""

    root: tk.Tk
    state: State
    panes: PaneLayout
    playback: PlaybackBar
    remote: PresenterRemote
    exporter: ExportController
    classroom: Classroom
    lessons: LessonPlayer
    commands: dict[str, list[Command]]

    def edit_options(self) -> None: ...
    def set_projector(self, enabled: bool) -> None: ...
    def handle_escape(self) -> None: ...
    def close(self) -> None: ...


def build_commands(window: CommandHost) -> dict[str, list[Command]]:
    """Return the commands of `window`, grouped by help heading."""
    return {
        "Steps": _build_step_commands(window),
        "Looking closer": _build_inspection_commands(window),
        "Pruning and testing": _build_evaluation_commands(window),
        "Window": [*_build_view_commands(window), *_build_help_commands(window)],
        "Data": _build_data_commands(window),
        "The class": build_classroom_commands(window.root, window.state, window.classroom, window.set_projector),
        "Lessons": _build_lesson_commands(window),
    }


def _build_step_commands(window: CommandHost) -> list[Command]:
    playback, remote = window.playback, window.remote
    return [
        Command("Next step", "Right", partial(playback.step_by, 1), "View/Step"),
        Command("Previous step", "Left", partial(playback.step_by, -1), "View/Step"),
        Command("Next step or lesson page", "Next", partial(remote.handle_page_key, 1)),
        Command("Previous step or lesson page", "Prior", partial(remote.handle_page_key, -1)),
        Command("Next node", "Shift-Right", partial(playback.step_node, 1), "View/Step"),
        Command("Previous node", "Shift-Left", partial(playback.step_node, -1), "View/Step"),
        Command("First step", "Home", playback.go_to_start, "View/Step"),
        Command("Last step", "End", playback.go_to_end, "View/Step"),
        Command("Play or pause", "space", playback.toggle_playback, "View/Step"),
        Command("Play slower", "comma", partial(playback.change_speed, -1), "View/Step"),
        Command(
            "Play faster", "period", partial(remote.blank_screen_or, partial(playback.change_speed, 1)), "View/Step"
        ),
        Command(
            "Go to a node…", "g", lambda: show_popup(window.panes, playback.build_node_menu(), 20, 20), "View/Step"
        ),
    ]


def _build_inspection_commands(window: CommandHost) -> list[Command]:
    state, tree = window.state, window.panes.tree

    def show_fold_menu() -> None:
        depths = range(min(state.view_model.tree.depth, 20))
        entries = [MenuEntry(f"Fold below depth {depth}", partial(tree.fold_to_depth, depth)) for depth in depths]
        show_popup(tree, [MenuEntry("Unfold everything", partial(tree.fold_to_depth, None)), *entries], 20, 20)

    pans = {"Left": (PAN_DISTANCE, 0), "Right": (-PAN_DISTANCE, 0), "Up": (0, PAN_DISTANCE), "Down": (0, -PAN_DISTANCE)}
    return [
        Command("Next candidate, or node", "Down", partial(keyboard_selection.select_next_item, state, tree, 1)),
        Command("Previous candidate, or node", "Up", partial(keyboard_selection.select_next_item, state, tree, -1)),
        Command(
            "A higher threshold or alpha, or next subset",
            "bracketright",
            partial(keyboard_selection.move_threshold, state, 1),
        ),
        Command(
            "A lower threshold or alpha, or last subset",
            "bracketleft",
            partial(keyboard_selection.move_threshold, state, -1),
        ),
        Command("The node's menu…", "m", tree.show_node_menu),
        Command("Zoom in", "plus equal", partial(tree.zoom_view, 1), "View/tree"),
        Command("Zoom out", "minus", partial(tree.zoom_view, -1), "View/tree"),
        Command("Fit the whole tree", "0", tree.fit_view, "View/tree"),
        Command("Fold to a depth…", "f", show_fold_menu, "View/tree"),
        *(
            Command(f"Pan {key.lower()}", f"{CONTROL}-{key}", partial(tree.pan_view, *delta))
            for key, delta in pans.items()
        ),
        Command("Scroll the tab down", "Shift-Down", partial(keyboard_selection.scroll_tab, window.panes, 1)),
        Command("Scroll the tab up", "Shift-Up", partial(keyboard_selection.scroll_tab, window.panes, -1)),
        Command(
            "The plot's x axis, or more columns", "x", partial(keyboard_selection.handle_axis_key, window.panes, 0)
        ),
        Command(
            "The plot's y axis, or earlier columns", "y", partial(keyboard_selection.handle_axis_key, window.panes, 1)
        ),
    ]


def _build_evaluation_commands(window: CommandHost) -> list[Command]:
    state, panes = window.state, window.panes

    def make_tab_action(name: str, action: Callable[[Any], object], maximize: bool = False) -> Callable[[], None]:
        def run_in_tab() -> None:
            if maximize:
                panes.maximized = "tabs"
            pane = panes.show_tab(name)
            pane.update_idletasks()
            action(pane)

        return run_in_tab

    less_noise = make_tab_action("Overfitting", lambda pane: pane.slider.step_noise(-1))
    return [
        Command("Prune with a file…", "u", partial(pruning.ask_for_pruning_file, state), "File/apply"),
        Command("Let validation choose alpha", "v", partial(pruning.validate_alpha, state)),
        Command("Score by…", "s", make_tab_action("Accuracy", AccuracyPane.show_scheme_menu)),
        Command("Next cell of the matrix", "k", make_tab_action("Accuracy", AccuracyPane.select_next_cell)),
        Command("Use a test set, or not", "h", make_tab_action("Overfitting", lambda pane: toggle_holdout(state))),
        Command("More label noise", "n", make_tab_action("Overfitting", lambda pane: pane.slider.step_noise(1))),
        Command("Less label noise", "b", partial(window.remote.blank_screen_or, less_noise, "Overfitting")),
        Command(
            "Pin this tree, to compare",
            "p",
            make_tab_action("Compare", ComparePane.pin_tree, maximize=True),
            "Teach/compare",
        ),
        Command(
            "Compare two trees…",
            "w",
            make_tab_action("Compare", ComparePane.show_comparison_menu, maximize=True),
            "Teach/compare",
        ),
        Command("Next difference", "j", make_tab_action("Compare", ComparePane.select_next_difference)),
    ]


def _build_view_commands(window: CommandHost) -> list[Command]:
    state, panes = window.state, window.panes

    def update_display(**changes: Any) -> None:
        state.set_display_options(replace(state.display_options, **changes))

    def resize_text(delta: float) -> None:
        update_display(text_size=round(min(max(state.display_options.text_size + delta, 0.6), 2), 1))

    def edit_display_options() -> None:
        families = state.fonts.list_families()
        open_form(
            window.root,
            state,
            "Layout and font",
            lambda: state.display_options,
            state.set_display_options,
            {"font": families},
        )

    def create_tab_command(key: int, name: str) -> Command:
        return Command(name, str(key), partial(panes.show_tab, name), "View/Tab", lambda: panes.tab_name == name)

    def create_maximize_command(key: str, name: str) -> Command:
        action = partial(panes.toggle_maximized, name)
        return Command(f"Maximize the {name}", key, action, "View/Maximize", lambda: panes.maximized == name)

    def is_dark() -> bool:
        return state.display_options.theme == "dark"

    def has_motion() -> bool:
        return state.display_options.motion

    return [
        *(create_tab_command(key, name) for key, name in enumerate(TABS, 1)),
        *map(create_maximize_command, ("F2", "F3", "F4"), ("tree", "tabs", "evidence"), strict=True),
        Command("Projector mode", "F5", partial(window.set_projector, True), "Teach/projector"),
        Command("Cancel, or back to normal", "Escape", window.handle_escape),
        Command("Larger text", f"{CONTROL}-plus {CONTROL}-equal", partial(resize_text, 0.1), "View/text"),
        Command("Smaller text", f"{CONTROL}-minus", partial(resize_text, -0.1), "View/text"),
        Command(
            "Dark theme", "d", lambda: update_display(theme="light" if is_dark() else "dark"), "View/style", is_dark
        ),
        Command("Motion", "a", lambda: update_display(motion=not has_motion()), "View/style", has_motion),
        Command("Layout and font…", "l", edit_display_options, "View/style"),
    ]


def _build_help_commands(window: CommandHost) -> list[Command]:
    state = window.state

    def is_builtin_dataset() -> bool:
        return not state.run_config.path and state.view_model.data.name in load_catalogue()

    def show_dataset_info() -> None:
        help_dialogs.show_dataset_info(state, load_catalogue()[state.view_model.data.name])

    return [
        Command("Keyboard shortcuts", "F1", lambda: help_dialogs.show_shortcuts(state, window.commands), "Help/help"),
        Command("About this data set", "", show_dataset_info, "Help/about", is_enabled=is_builtin_dataset),
        Command("About dtlearn", "", partial(help_dialogs.show_program_info, state), "Help/about"),
    ]


def _build_lesson_commands(window: CommandHost) -> list[Command]:
    textbook_menu = partial(textbooks.build_textbook_menu, window.state)
    return [*window.lessons.build_commands(), create_submenu("Follow my textbook", "Teach/lessons", textbook_menu)]


def _build_data_commands(window: CommandHost) -> list[Command]:
    state = window.state

    def has_saved_tree() -> bool:
        return state.run_config.tree is not None

    return [
        Command("New table…", f"{CONTROL}-n", partial(_open_new_table_dialog, window), "File/open"),
        Command("Open a file…", f"{CONTROL}-o", partial(opening.ask_for_file, state), "File/open"),
        create_submenu("Open a built-in data set", "File/open", partial(opening.build_dataset_menu, state)),
        create_submenu("Open a recent file", "File/open", partial(opening.build_recent_menu, state)),
        Command("Save the session…", f"{CONTROL}-s", partial(saving.ask_save_session, state), "File/save"),
        Command("Save the tree…", f"{CONTROL}-t", partial(saving.ask_save_tree, state), "File/save"),
        Command("Save the table as CSV…", "", partial(saving.ask_save_table, state), "File/save"),
        Command("Export…", f"{CONTROL}-e", window.exporter.open_dialog, "File/export"),
        Command("Apply the tree to a file…", "", partial(opening.apply_to_file, state), "File/apply"),
        Command(
            "Give a saved tree data…", "", partial(opening.attach_data, state), "File/apply", is_enabled=has_saved_tree
        ),
        Command("Quit", f"{CONTROL}-q", window.close, "File/quit"),
        Command("Undo", f"{CONTROL}-z", state.undo, "Edit/history", is_enabled=lambda: state.can_undo),
        Command(
            "Redo", f"{CONTROL}-y {CONTROL}-Shift-z", state.redo, "Edit/history", is_enabled=lambda: state.can_redo
        ),
        Command("Copy the rules", f"{CONTROL}-c", partial(_copy_rules, window), "Edit/clipboard"),
        Command("Paste a table…", f"{CONTROL}-v", partial(opening.paste_table, state), "Edit/clipboard"),
        Command("Edit the rows", "e", partial(_edit_in_tab, window, "Rows"), "Edit/table"),
        Command("Click points onto the plot", "i", partial(_edit_in_tab, window, "Plot"), "Edit/table"),
        Command("Columns…", "c", partial(opening.edit_columns, state), "Edit/table"),
        Command("File format…", "", partial(opening.edit_format, state), "Edit/table"),
        Command("Options…", "o", window.edit_options, "Edit/options"),
    ]


def _open_new_table_dialog(window: CommandHost) -> None:
    from dtlearn.gui.dialogs.new_table import NewTableDialog

    NewTableDialog(window.state, partial(_edit_in_tab, window))


def _edit_in_tab(window: CommandHost, tab: str) -> None:
    window.state.set_editing(True)
    window.panes.show_tab(tab)


def _copy_rules(window: CommandHost) -> None:
    if isinstance(pane := window.panes.show_tab("Rules"), RulesPane):
        pane.copy_rules()


def bind_keys(root: tk.Tk, commands: list[Command]) -> None:
    def handle_key(key: str, event: tk.Event[Any]) -> None:
        widget_class = event.widget.winfo_class() if isinstance(event.widget, tk.Misc) else ""
        is_global = key in ("Next", "Prior", "Escape", f"{CONTROL}-q") or key[0] == "F"
        is_for_text = widget_class in ("TEntry", "TScale") and not is_global
        if not is_for_text and not (key == "space" and widget_class.lower().endswith("button")):
            for command in commands:
                if key in command.keys.split():  # modes may share a key
                    command.action()

    bind_shortcuts(root, {key for command in commands for key in command.keys.split()}, handle_key)

"""The shortcuts and menu entries of classroom mode."""

import tkinter as tk
from collections.abc import Callable
from functools import partial

from dtlearn.gui.classroom.controller import Classroom
from dtlearn.gui.commands.command import Command
from dtlearn.gui.state import State


def build_classroom_commands(
    root: tk.Tk, state: State, classroom: Classroom, set_projector: Callable[[bool], None]
) -> list[Command]:
    def run_if_key_free(action: Callable[[], None]) -> None:
        """Call `action`, unless a focused button or the table editor handles the key."""
        focus = str(root.tk.call("focus"))
        is_on_button = focus and root.tk.call("winfo", "class", focus).endswith("utton")
        if not (is_on_button or state.is_editing):
            action()

    def toggle_practice() -> None:
        set_projector(False)  # it hides the field
        classroom.toggle_practice()

    return [
        Command("Let the class choose", "q", classroom.toggle_active, "Teach/classroom", lambda: classroom.is_active),
        Command("Take the choice, or the next question", "Return", partial(run_if_key_free, classroom.accept_choice)),
        Command("Make a leaf, or prune", "Delete BackSpace", partial(run_if_key_free, classroom.make_leaf)),
        Command("Reveal the scores", "r", classroom.reveal_scores),
        Command("Finish, and compare with the greedy tree", "z", classroom.finish_tree),
        Command("Practise the arithmetic", "t", toggle_practice, "Teach/classroom"),
        Command(
            "Forget the class's choices",
            "",
            classroom.clear_overrides,
            "Teach/classroom",
            is_enabled=lambda: bool(state.run_config.overrides),
        ),
        Command("Homework…", "F6", partial(_open_homework_dialog, state), "Teach/homework"),
    ]


def _open_homework_dialog(state: State) -> None:
    from dtlearn.gui.dialogs.homework import HomeworkDialog

    HomeworkDialog(state)

"""File dialogs and a multiple-choice dialog."""

import os
import tkinter as tk
from collections.abc import Callable, Mapping
from functools import partial
from tkinter import filedialog, ttk

from dtlearn.gui.state import State
from dtlearn.gui.widgets.basic import Dialog, create_button


def ask_open_path(state: State, title: str, parent: tk.Misc | None = None) -> str:
    """Return the selected path, or "" if cancelled. Lists all files: tables may have any extension."""
    parent = parent or state.fonts.root
    _configure_file_dialog(state, parent)
    return filedialog.askopenfilename(parent=parent, title=title) or ""


def ask_save_path(state: State, title: str, name: str, parent: tk.Misc | None = None) -> str:
    """Return the selected path, or "". Confirms an overwrite. `name` may include a directory."""
    parent, (directory, name) = parent or state.fonts.root, os.path.split(name)
    _configure_file_dialog(state, parent)
    suffix = os.path.splitext(name)[1]
    path = filedialog.asksaveasfilename(
        parent=parent, title=title, initialdir=directory or None, initialfile=name, defaultextension=suffix
    )
    return path or ""


def ask_directory(state: State, title: str, parent: tk.Misc) -> str:
    _configure_file_dialog(state, parent)
    return filedialog.askdirectory(parent=parent, title=title) or ""


class QuestionDialog(Dialog):
    """The first of `answers` is the safe default, which Return selects. Escape cancels."""

    def __init__(
        self,
        state: State,
        title: str,
        text: str,
        answers: Mapping[str, Callable[[], object]],
        cancel_label: str = "Cancel",
    ) -> None:
        super().__init__(state.fonts.root, state, title)
        em = round(state.style.em)
        ttk.Label(self.body, text=text, wraplength=36 * em).pack(anchor="w", pady=(0, em))
        self.buttons: dict[str, ttk.Button] = {}
        for label, action in {**answers, cancel_label: lambda: None}.items():
            style = "TButton" if self.buttons else "Accent.TButton"
            self.buttons[label] = create_button(self.body, label, partial(self._handle_answer, action), style)
            self.buttons[label].pack(side="left", padx=(0, em // 2))
        root = self.master
        x, y = root.winfo_rootx() + root.winfo_width() // 2, root.winfo_rooty() + root.winfo_height() // 2
        self.geometry(f"+{x - 18 * em}+{y - 6 * em}")
        self.after_idle(next(iter(self.buttons.values())).focus_force)

    def _handle_answer(self, action: Callable[[], object]) -> None:
        self.close()
        action()


def is_question_open(state: State) -> bool:
    return any(isinstance(child, QuestionDialog) for child in state.fonts.root.children.values())


def _configure_file_dialog(state: State, parent: tk.Misc) -> None:
    """Enlarge Tk's own X11 file dialog, which by default shows six lines and lists hidden files first."""
    if parent.tk.call("tk", "windowingsystem") == "x11":
        width, height = round(46 * state.style.em), round(28 * state.style.em)
        x = max(parent.winfo_rootx() + (parent.winfo_width() - width) // 2, 0)
        y = max(parent.winfo_rooty() + (parent.winfo_height() - height) // 2, 0)
        for font in ("TkIconFont", "TkCaptionFont"):
            parent.tk.call("font", "configure", font, "-size", -state.style.get_font_size())
        parent.option_add("*Dialog.msg.wrapLength", width // 2)
        parent.tk.eval(
            "auto_load ::tk::dialog::file::; "
            "set ::tk::dialog::file::showHiddenBtn 1; set ::tk::dialog::file::showHiddenVar 0; "
            f"bind TkFDialog <Map> {{after 10 wm geometry %W {width}x{height}+{x}+{y}}}"
        )

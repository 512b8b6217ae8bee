"""Editing support shared by the Rows and Plot tabs: the Edit button, the toolbar, and applying an edit."""

import tkinter as tk
from collections.abc import Callable
from functools import partial
from tkinter import ttk

from dtlearn.engine.registry import METHODS
from dtlearn.gui.commands.saving import ask_save_table
from dtlearn.gui.state import Change, State
from dtlearn.gui.widgets.basic import create_button
from dtlearn.teach.editing import find_edited_row, require_table
from dtlearn.teach.run_config import RunConfig
from dtlearn.teach.timeline import locate_equivalent, locate_insertion, locate_last


class EditBar(ttk.Frame):
    """A toolbar below `pane`, which populates `tools`. When not editing, a button shows at its bottom left."""

    def __init__(self, pane: tk.Widget, state: State, hint: str) -> None:
        super().__init__(pane.master, style="Paper.TFrame", padding=(8, 2))
        self._pane, self._state = pane, state
        self.edit_button = create_button(pane, "Edit", partial(state.set_editing, True), "Small.TButton")
        self.edit_button.configure(padding=(4, 0))
        actions: dict[str, Callable[[], object]] = {
            "Done": partial(state.set_editing, False),
            "Save as CSV…": partial(ask_save_table, state),
            "Undo": state.undo,
        }
        for text, action in actions.items():
            create_button(self, text, action, "Small.TButton").pack(side="right", padx=(6, 0))
        self.tools = ttk.Frame(self, style="Paper.TFrame")
        self.tools.pack(side="left")
        self._hint = ttk.Label(self, style="Paper.Muted.TLabel", width=1)
        self._hint.pack(side="left", fill="x", expand=True, padx=(4, 0))
        self._hint.bind("<Configure>", lambda event: self._show_hint(hint, event.width))
        for event in ("<Map>", "<Unmap>"):
            pane.bind(event, lambda event: self._update_visibility(), "+")
        state.add_listener(self, Change.EDITING | Change.RUN, lambda change: self._update_visibility())

    def _show_hint(self, hint: str, available_width: int) -> None:
        style = self._state.style
        self._hint.configure(text=hint if style.measure_text(hint, style.get_font_size(0.92)) < available_width else "")

    def _update_visibility(self) -> None:
        state = self._state
        if state.is_editing or state.run_config.data is None:
            self.edit_button.place_forget()
        else:
            self.edit_button.place(rely=1, x=4, y=-3, anchor="sw")
        if state.is_editing and self._pane.winfo_manager():
            self.pack(side="bottom", fill="x", before=self._pane)
        else:
            self.pack_forget()


def apply_table_edit(
    state: State, change: Callable[[RunConfig], RunConfig], on_done: Callable[[], None] = lambda: None
) -> None:
    """Apply `change`, and go to the equivalent step of the new run or, from step 0, to its last step."""
    new, locator = (
        change(state.latest_config),
        locate_equivalent(state.view_model.step) if state.cursor else locate_last,
    )
    is_incremental = METHODS[new.options.method].defaults.is_incremental
    if is_incremental and not (new.options.ensemble or new.tree):  # show the row's own update
        row = find_edited_row(require_table(state.latest_config), require_table(new))
        locator = locator if row is None else locate_insertion(row)
    state.open_run(new, locator, on_done)

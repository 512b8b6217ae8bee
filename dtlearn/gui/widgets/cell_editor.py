"""The entry widget placed over a table cell during editing."""

import tkinter as tk
from collections.abc import Callable, Sequence
from functools import partial
from tkinter import ttk
from typing import Any

from dtlearn.gui.platforms import is_text_input
from dtlearn.view.graphics.scene import Area

COMMIT_KEYS = {"Return": (0, 0), "KP_Enter": (0, 0), "Tab": (0, 1), "Up": (-1, 0), "Down": (1, 0)}


class CellEditor(ttk.Entry):
    """Calls `on_commit` with the text, and the row and column offsets of the next cell."""

    def __init__(self, parent: tk.Misc, on_commit: Callable[[str, int, int], bool]) -> None:
        super().__init__(parent, style="Cell.TEntry")
        self._on_commit = on_commit
        self._values: Sequence[str] = ()
        for key, offset in COMMIT_KEYS.items():
            self.bind(f"<{key}>", partial(self._handle_commit_key, offset))
        self.bind("<<PrevWindow>>", partial(self._handle_commit_key, (0, -1)))
        self.bind("<Shift-Tab>", partial(self._handle_commit_key, (0, -1)))
        self.bind("<Escape>", self._handle_escape)
        self.bind("<Key>", self._handle_key)
        self.bind("<FocusOut>", lambda event: self.commit_edit())

    def begin_edit(self, area: Area, text: str, values: Sequence[str], typed: str | None) -> None:
        self._values = values
        self.place(x=area.left, y=area.y, anchor="w", width=max(area.width, 4 * area.height))
        self.delete(0, "end")
        self.insert(0, text)
        self.select_range(0, "end")
        self.focus_set()
        if typed:
            self._insert_character(typed)

    def cancel_edit(self) -> None:
        if self.winfo_manager():
            self.place_forget()
            self.master.focus_set()

    def commit_edit(self, row_delta: int = 0, column_delta: int = 0) -> bool:
        return not self.winfo_manager() or self._on_commit(self.get(), row_delta, column_delta)

    def _handle_commit_key(self, offset: tuple[int, int], event: tk.Event[Any]) -> str:
        self.commit_edit(*offset)
        return "break"

    def _handle_escape(self, event: tk.Event[Any]) -> str:
        self.cancel_edit()
        return "break"

    def _handle_key(self, event: tk.Event[Any]) -> str | None:
        if not is_text_input(event):
            return None
        self._insert_character(event.char)
        return "break"

    def _insert_character(self, character: str) -> None:
        """Insert `character`, and autocomplete a unique matching value. Delete rejects the completion."""
        if self.selection_present():
            self.delete("sel.first", "sel.last")
        self.insert("insert", character)
        text = self.get()
        matches = [value for value in self._values if value.casefold().startswith(text.casefold())]
        if self.index("insert") == len(text) and len(matches) == 1:
            self.insert("end", matches[0][len(text) :])
            self.select_range(len(text), "end")
            self.icursor(len(text))

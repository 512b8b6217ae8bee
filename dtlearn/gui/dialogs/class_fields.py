"""The Open dialog's fields for the cut and for the names of the classes."""

import tkinter as tk
from collections.abc import Callable
from dataclasses import replace
from tkinter import ttk

from dtlearn.files.preview import Preview
from dtlearn.files.readers.read_options import ReadOptions
from dtlearn.gui.state import State
from dtlearn.teach.read_option_edits import set_cut

MAX_NAME_FIELDS, FIELDS_PER_ROW = 12, 4


class ClassFields(ttk.Frame):
    """A field is applied on Return, and when it loses the focus."""

    def __init__(
        self,
        parent: tk.Misc,
        state: State,
        get_options: Callable[[], ReadOptions],
        on_change: Callable[[ReadOptions], None],
    ) -> None:
        super().__init__(parent)
        self._state, self._get_options, self._on_change = state, get_options, on_change
        self._gap = round(0.5 * state.style.em)
        self._cut_frame, self._names_frame = ttk.Frame(self), ttk.Frame(self)
        self._cut_frame.grid(row=0, sticky="w")
        self._names_frame.grid(row=1, sticky="w")
        self.cut_field = self._create_field(self._cut_frame, "", 34)
        self.name_fields: dict[str, ttk.Entry] = {}  # by original value
        self._shown_names: dict[str, str] = {}
        ttk.Label(self._cut_frame, text="Cut into classes", style="Muted.TLabel").pack(side="left")
        self.cut_field.pack(side="left", padx=self._gap)
        ttk.Label(self._cut_frame, text="such as High = Sales > 8", style="Muted.TLabel").pack(side="left")
        self._shown_cut = ""

    def show_preview(self, preview: Preview) -> None:
        """Show the cut and classes of `preview`. After an error, keep the name fields for correction."""
        read_options = self._get_options()
        if (cut := read_options.cut or "") != self._shown_cut:
            self._show_cut(cut)
        names = dict(preview.classes[:MAX_NAME_FIELDS])
        if (preview.error and read_options.class_name) or names == self._shown_names:
            return
        if names.keys() != self._shown_names.keys() or not read_options.class_name:
            self._create_name_fields(names)

    def propose_cut(self, cut: str) -> None:
        self._show_cut(cut)
        self._on_change(set_cut(self._get_options(), cut))
        self.cut_field.focus_set()

    def apply_changes(self) -> None:
        read_options, cut = self._get_options(), self.cut_field.get().strip()
        names = {value: field.get().strip() or value for value, field in self.name_fields.items()}
        if cut != self._shown_cut:
            self._shown_cut = cut
            self._on_change(set_cut(read_options, cut))
        elif names != self._shown_names:
            self._shown_names = names
            self._on_change(replace(read_options, class_name=tuple(map("=".join, names.items()))))

    def _show_cut(self, cut: str) -> None:
        self._shown_cut = cut
        self.cut_field.delete(0, "end")
        self.cut_field.insert(0, cut)

    def _create_name_fields(self, names: dict[str, str]) -> None:
        frame, style = self._names_frame, self._state.style
        self.name_fields, self._shown_names = {}, names
        for widget in frame.winfo_children():
            widget.destroy()
        frame.configure(height=1)  # an emptied frame keeps its size
        if names:
            ttk.Label(frame, text="Class names", style="Muted.TLabel").grid(pady=(self._gap, 0))
        for index, (value, name) in enumerate(names.items()):
            row, column = divmod(index, FIELDS_PER_ROW)
            label = ttk.Label(frame, text=style.elide_text(value, 7 * style.em, style.get_font_size()))
            label.grid(row=row, column=2 * column + 1, sticky="e", padx=(3 * self._gap, self._gap), pady=(self._gap, 0))
            self.name_fields[value] = self._create_field(frame, name if name != value else "", 12)
            self.name_fields[value].grid(row=row, column=2 * column + 2, pady=(self._gap, 0))

    def _create_field(self, parent: tk.Misc, text: str, width: int) -> ttk.Entry:
        field = ttk.Entry(parent, width=width)
        field.insert(0, text)
        for sequence in ("<Return>", "<KP_Enter>", "<FocusOut>"):
            field.bind(sequence, lambda event: self.apply_changes())
        return field

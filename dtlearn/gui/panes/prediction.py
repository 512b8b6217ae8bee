"""The "Try a case" tab: animates the decision path of typed values or of a table row."""

import math
import tkinter as tk
from functools import partial
from tkinter import ttk

from dtlearn.gui.state import Change, State
from dtlearn.gui.widgets.basic import MenuButton, MenuEntry, create_button, show_popup
from dtlearn.model.attribute import Attribute
from dtlearn.model.errors import UserError
from dtlearn.model.steps.base import Phase
from dtlearn.teach.timeline import locate_last
from dtlearn.view.selection import CaseSelection

NODE_DELAY_MS = 900  # milliseconds at each node
MAX_FIELD_COUNT = 200


class CasePane(ttk.Frame):
    def __init__(self, parent: tk.Misc, state: State) -> None:
        super().__init__(parent, style="Paper.TFrame", padding=(10, 2))
        self._state, self._timer = state, ""
        self.fields: dict[Attribute, ttk.Entry] = {}
        bar = ttk.Frame(self, style="Paper.TFrame")
        bar.pack(side="bottom", fill="x", pady=4)
        create_button(bar, "Predict", self.submit_case, "Accent.TButton").pack(side="left")
        ttk.Label(bar, text="or row", style="Paper.TLabel").pack(side="left", padx=8)
        self.row_field = ttk.Entry(bar, width=6)
        self.row_field.pack(side="left")
        self.row_field.bind("<Return>", lambda event: self.load_row())
        create_button(bar, "Load", self.load_row).pack(side="left", padx=6)
        # A text widget wraps and scrolls the fields, however many there are.
        self._field_area = tk.Text(self, height=1, relief="flat", highlightthickness=0, cursor="", takefocus=False)
        scroll = ttk.Scrollbar(self, command=self._field_area.yview)
        self._field_area.configure(yscrollcommand=partial(self._show_scroll_bar, scroll))
        self._field_area.pack(side="left", fill="both", expand=True)
        state.add_listener(self, Change.RUN | Change.DISPLAY, lambda change: self._build_fields())
        self.bind("<Map>", lambda event: self._build_fields())

    @property
    def description(self) -> str:
        view_model = self._state.view_model
        if view_model.step.phase is not Phase.DONE or view_model.pinned:
            return ""
        return f"Enter a case's values to predict its {view_model.data.target_name}. An empty value is missing."

    def load_row(self) -> None:
        data, name = self._state.view_model.data, self.row_field.get().strip()
        if name.isdecimal() and 1 <= int(name) <= len(data):
            row = int(name) - 1
        elif (row := next((r for r in range(len(data)) if data.get_row_name(r).casefold() == name.casefold()), -1)) < 0:
            raise UserError(f"Type a row number from 1 to {len(data):,}." if len(data) else "This tree has no data.")
        for attribute, cell in zip(data.attributes, data.x[:, row].tolist(), strict=True):
            if attribute in self.fields:
                _set_field_text(self.fields[attribute], "" if math.isnan(cell) else attribute.format_value(cell))
        self._start_traversal(tuple(data.x[:, row].tolist()))

    def submit_case(self) -> None:
        attributes = self._state.view_model.tree.attributes
        self._start_traversal(
            tuple(a.parse_value(self.fields[a].get()) if a in self.fields else math.nan for a in attributes)
        )

    def _start_traversal(self, cells: tuple[float, ...]) -> None:
        """Animate the path of `cells`. If the displayed tree is one leaf, go to the last step first."""
        self._state.show_notice("")
        self.winfo_toplevel().focus_set()
        if self._state.view_model.displayed_tree.root.is_leaf:
            self._state.go_to(locate_last, lambda: self._advance_traversal(CaseSelection(cells, 0)))
        else:
            self._advance_traversal(CaseSelection(cells, 0))

    def _advance_traversal(self, case: CaseSelection) -> None:
        if self._timer:
            self.after_cancel(self._timer)
        self._state.pin_selection(
            case
            if self._state.display_options.motion
            else CaseSelection(case.values, self._state.view_model.tree.depth)
        )
        decision_path = self._state.view_model.decision_path

        def visit_next_node() -> None:
            if self._state.view_model.pinned is case:
                self._advance_traversal(CaseSelection(case.values, case.depth + 1))

        if decision_path and not decision_path.is_complete:
            self._timer = self.after(
                min(NODE_DELAY_MS, 8 * NODE_DELAY_MS // len(decision_path.all_levels)), visit_next_node
            )

    def _build_fields(self) -> None:
        if not self.winfo_ismapped():
            return
        texts = {attribute: field.get() for attribute, field in self.fields.items()}
        field_area, self.fields = self._field_area, {}
        field_area.configure(state="normal", background=self._state.style.theme.background)
        field_area.delete("1.0", "end")  # which destroys the fields
        for attribute in self._state.view_model.tree.attributes[:MAX_FIELD_COUNT]:
            cell = ttk.Frame(field_area, style="Paper.TFrame")
            ttk.Label(cell, text=attribute.name[:30], style="Paper.TLabel").pack(anchor="w")
            field = self.fields[attribute] = ttk.Entry(cell, width=10)
            field.pack(side="left")
            field.insert(0, texts.get(attribute, ""))
            field.bind("<Return>", lambda event: self.submit_case())
            field.bind("<FocusIn>", lambda event: field_area.see(event.widget.winfo_parent()))
            if attribute.labels:
                entries = [MenuEntry(label, partial(_set_field_text, field, label)) for label in attribute.labels[:120]]
                menu = MenuButton(cell, self._state, entries.copy)
                menu.configure(padding=0, takefocus=False)  # after Tab, typing must go to the next field
                field.bind("<Down>", partial(_show_value_menu, entries))
                menu.pack(side="left", fill="y")
            field_area.window_create("end", window=cell, padx=6, pady=3)
        field_area.configure(state="disabled")

    def _show_scroll_bar(self, scroll: ttk.Scrollbar, start: float, end: float) -> None:
        scroll.set(start, end)
        if float(end) - float(start) < 1:
            scroll.pack(side="right", fill="y", before=self._field_area)
        else:
            scroll.pack_forget()


def _show_value_menu(entries: list[MenuEntry], event: tk.Event[ttk.Entry]) -> None:
    show_popup(event.widget, entries, 0, event.widget.winfo_height())


def _set_field_text(field: ttk.Entry, text: str) -> None:
    field.delete(0, "end")
    field.insert(0, text)

"""The dialog that creates an empty table."""

from collections.abc import Callable
from functools import partial
from tkinter import ttk

from dtlearn.engine.config.options import Options
from dtlearn.files.tables.editing import create_empty_table
from dtlearn.files.tables.schema import TYPE_LABELS
from dtlearn.gui.commands.opening import open_run_config
from dtlearn.gui.state import Change, State
from dtlearn.gui.widgets.basic import Dialog, MenuButton, MenuEntry, create_button
from dtlearn.teach.run_config import RunConfig

MAX_COLUMN_COUNT = 12
DEFAULT_COLUMNS = (("x", "numeric", ""), ("y", "numeric", ""), ("class", "nominal", "A, B"))


class ColumnEditor:
    def __init__(self, parent: ttk.Frame, state: State, name: str, kind: str, values: str) -> None:
        self.name, self.values = ttk.Entry(parent, width=16), ttk.Entry(parent, width=26)
        self.menu = MenuButton(parent, state, self._build_kind_menu)
        self.menu.configure(style="Small.TMenubutton", width=12)
        self.name.insert(0, name)
        self.values.insert(0, values)
        self.kind = kind

    def set_kind(self, kind: str) -> None:
        self.kind = kind
        self.menu.configure(text=TYPE_LABELS[kind])
        (self.values.grid if kind == "nominal" else self.values.grid_remove)()

    def place_in_row(self, row: int) -> None:
        for column, widget in enumerate((self.name, self.menu, self.values)):
            widget.grid(row=row, column=column, sticky="nsew", padx=(0, 6), pady=2)
            widget.lift()  # Tab follows the stacking order
        self.set_kind(self.kind)

    def _build_kind_menu(self) -> list[MenuEntry]:
        return [
            MenuEntry(label, partial(self.set_kind, kind), "", kind == self.kind) for kind, label in TYPE_LABELS.items()
        ]


class NewTableDialog(Dialog):
    """Defaults to two numeric attributes and a class, so that rows can be added on the plot."""

    def __init__(self, state: State, edit_in_tab: Callable[[str], None]) -> None:
        super().__init__(state.fonts.root, state, "New table")
        self._state, self._grid = state, ttk.Frame(self.body)
        self._edit_in_tab = edit_in_tab
        self._grid.pack()
        for column, text in enumerate(("Column", "Type", "Its values, with commas between")):
            ttk.Label(self._grid, text=text, style="Muted.TLabel").grid(row=0, column=column, sticky="w")
        self.editors = [ColumnEditor(self._grid, state, *column) for column in DEFAULT_COLUMNS]
        self._message = ttk.Label(self.body, wraplength=round(34 * state.style.em))
        self._message.pack(fill="x", pady=8)
        self._add_button = create_button(self.body, "One more column", self.add_column)
        self._add_button.pack(side="left")
        create_button(self.body, "Start", self.create_table, "Accent.TButton").pack(side="right")
        create_button(self.body, "Cancel", self.close).pack(side="right", padx=8)
        self.bind("<Return>", lambda event: None if isinstance(event.widget, ttk.Button) else self.create_table())
        state.show_notice("")
        state.add_listener(self, Change.NOTICE, lambda change: self._update_widgets())
        self._update_widgets()

    def add_column(self) -> None:
        self.editors.insert(-1, ColumnEditor(self._grid, self._state, "", "nominal", ""))
        self._add_button.configure(state="normal" if len(self.editors) < MAX_COLUMN_COUNT else "disabled")
        self._update_widgets()
        self.after_idle(self.editors[-2].name.focus_set)

    def create_table(self) -> None:
        editors = [editor for editor in self.editors if editor.name.get().strip()]
        data = create_empty_table(
            [(editor.name.get(), editor.kind) for editor in editors],
            values={editor.name.get(): editor.values.get().split(",") for editor in editors},
        )
        options = Options(method=self._state.run_config.options.method)  # a first row cannot be held out or pruned
        self.close()
        tab = (
            "Plot"
            if len(data.used_columns) <= 2 and all(attribute.is_numeric for attribute in data.attributes)
            else "Rows"
        )
        open_run_config(self._state, RunConfig(data, options), on_done=partial(self._edit_in_tab, tab))

    def _update_widgets(self) -> None:
        for row, editor in enumerate(self.editors, 1):
            editor.place_in_row(row)
        if self._state.is_error:
            self._message.configure(text=self._state.notice, style="Error.TLabel")
        else:
            hint = "The last column is predicted. More values can be typed later."
            self._message.configure(text=hint, style="Muted.TLabel")

"""The Rows tab: the rows of the selection or, while editing, the whole table."""

import tkinter as tk
from collections.abc import Callable
from functools import partial
from typing import Any

from dtlearn.gui.platforms import CONTROL, SHIFT_MASK, bind_context_menu, is_text_input
from dtlearn.gui.state import Change, State
from dtlearn.gui.widgets.basic import MenuEntry, create_button, show_popup
from dtlearn.gui.widgets.canvas import SceneCanvas
from dtlearn.gui.widgets.cell_editor import CellEditor
from dtlearn.gui.widgets.edit_bar import EditBar, apply_table_edit
from dtlearn.model.attribute import Column
from dtlearn.model.dataset import Dataset
from dtlearn.model.errors import UserError
from dtlearn.teach.editing import add_table_row, delete_table_row, require_table, set_table_cell
from dtlearn.view.graphics.scene import Area, Scene
from dtlearn.view.panes.data_table import draw_rows, draw_whole_table, find_cell_area, order_columns_for_editing
from dtlearn.view.selection import RowSelection

MAX_MENU_VALUES = 20  # values in a cell's menu
ARROW_OFFSETS = {"Left": (0, -1), "Right": (0, 1), "Up": (-1, 0), "Down": (1, 0)}


class RowsPane(SceneCanvas):
    is_animated, needs_rows = False, False

    def __init__(self, parent: tk.Misc, state: State) -> None:
        super().__init__(parent, state)
        self.first_column = 0
        self._row, self._column = 0, 0  # the cursor, which may lie beyond a table that has shrunk
        self.editor = CellEditor(self, self._commit_cell)
        self.bar = EditBar(self, state, "Double-click a cell, or type.")
        for text, action in (("Add a row", self.add_row), ("Delete this row", self.delete_row)):
            create_button(self.bar.tools, text, action, "Small.TButton").pack(side="left", padx=(0, 6))
        self._bind_editing()

    @property
    def cursor(self) -> RowSelection:
        return RowSelection(min(self._row, len(self._table) - 1), self._cursor_column.name)

    def draw_scene(self, scene: Scene) -> None:
        if self.state.is_editing:
            draw_whole_table(scene, self.state.view_model, self._table, self.cursor, self.first_row, self.first_column)
        else:
            draw_rows(
                scene, self.state.view_model, self.first_row, self.first_column, footer_height=1.7 * scene.style.em
            )

    def handle_change(self, change: Change) -> None:
        state, first = self.state, self.first_row
        if Change.EDITING in change:
            self.editor.cancel_edit()
            self._row, self._column, self.first_column, first = 0, 0, 0, None
            (self if state.is_editing and self.winfo_manager() else self.winfo_toplevel()).focus_set()
        column_count = len(self._table.columns if state.is_editing else state.view_model.data.used_columns)
        self.first_column = min(self.first_column, max(column_count - 1, 0))
        super().handle_change(change)
        if state.is_editing or Change.EDITING in change:  # the whole table is the same at every step
            self.first_row = first

    def handle_wheel(self, notches: float, event: tk.Event[Any]) -> None:
        self.editor.commit_edit()
        if int(event.state) & SHIFT_MASK:
            self.scroll_columns(-round(notches))
        else:
            super().handle_wheel(notches, event)

    def scroll_columns(self, columns: int) -> None:
        self.first_column = max(self.first_column + columns, 0)
        self.handle_change(Change.SELECTION)

    def handle_click(self, target: Any, event: tk.Event[Any]) -> None:
        if not self.state.is_editing:
            super().handle_click(target, event)
            return
        self.editor.commit_edit()
        self.focus_set()
        if isinstance(target, RowSelection):
            self._set_cursor(target)

    def add_row(self) -> None:
        def select_new_row() -> None:
            table = self._table
            first = next(column for column in order_columns_for_editing(table) if column.name not in table.unused)
            self._set_cursor(RowSelection(len(table) - 1, first.name))

        if self.editor.commit_edit():
            apply_table_edit(self.state, add_table_row, select_new_row)

    def delete_row(self) -> None:
        if (row := min(self._row, len(require_table(self.state.latest_config)) - 1)) >= 0:
            apply_table_edit(self.state, partial(delete_table_row, row=row))
        self.focus_set()

    def build_cell_menu(self) -> list[MenuEntry]:
        column, row = self._cursor_column, self.cursor.row
        current = column.attribute.format_value(column.encoded[row])
        values = [*column.attribute.labels[:MAX_MENU_VALUES]]
        return [
            *(MenuEntry(value[:40], partial(self._commit_cell, value), "", value == current) for value in values),
            MenuEntry("Type another value…" if values else "Type a value…", self._begin_edit, "Return"),
            MenuEntry("Missing", partial(self._commit_cell, ""), "Delete"),
            MenuEntry(),
            MenuEntry("Add a row", self.add_row, f"{CONTROL}+Return"),
            MenuEntry("Delete this row", self.delete_row, f"{CONTROL}+Delete"),
        ]

    @property
    def _table(self) -> Dataset:
        return require_table(self.state.run_config)

    @property
    def _cursor_column(self) -> Column:
        return order_columns_for_editing(self._table)[min(self._column, len(self._table.columns) - 1)]

    def _bind_editing(self) -> None:
        def handle_key(action: Callable[[], object], event: tk.Event[Any]) -> str | None:
            if not self.state.is_editing:
                return None
            action()
            return "break"  # stop the window's own shortcut from running

        keys: dict[str, Callable[[], object]] = {
            key: partial(self._move_cursor, *offset) for key, offset in ARROW_OFFSETS.items()
        }
        keys |= {"Return": self._begin_edit, f"{CONTROL}-Return": self.add_row}
        for key in ("Delete", "BackSpace"):
            keys |= {key: partial(self._commit_cell, ""), f"{CONTROL}-{key}": self.delete_row}
        for key, action in keys.items():
            self.bind(f"<{key}>", partial(handle_key, action))
        self.bind("<Key>", lambda e: handle_key(partial(self._begin_edit, e.char), e) if is_text_input(e) else None)
        self.bind("<Double-Button-1>", partial(self._open_cell, should_open_menu=False))
        bind_context_menu(self, partial(self._open_cell, should_open_menu=True))
        self.bind("<Map>", lambda event: self.focus_set() if self.state.is_editing else None, "+")

    def _open_cell(self, event: tk.Event[Any], should_open_menu: bool) -> None:
        target = self.find_target(event)
        if not isinstance(target, RowSelection) or target.row >= len(self._table):
            return
        self.state.set_editing(True)
        self._set_cursor(target)
        if should_open_menu or (self._cursor_column.attribute.labels and target.column):
            if self.scene and (area := find_cell_area(self.scene, self.cursor)):
                show_popup(self, self.build_cell_menu(), area.left, area.bottom)
        elif target.column:
            self._begin_edit()

    def _move_cursor(self, row_delta: int, column_delta: int) -> None:
        columns = order_columns_for_editing(self._table)
        column = min(max(min(self._column, len(columns) - 1) + column_delta, 0), len(columns) - 1)
        self._set_cursor(RowSelection(max(self.cursor.row + row_delta, 0), columns[column].name))

    def _set_cursor(self, cell: RowSelection) -> None:
        """Move the cursor to `cell`, scroll it into view, and highlight the row's decision path."""
        self._row = cell.row
        if cell.column:
            self._column = [column.name for column in order_columns_for_editing(self._table)].index(cell.column)
        self.first_column = min(max(self.first_column, self._column - 20), self._column)
        self.focus_set()
        self._draw_now()
        if self.scene and (scroll := self.scene.scroll):
            self.first_row = min(max(scroll.first, self.cursor.row - scroll.visible_count + 1), self.cursor.row)
        while self._draw_now() is None and self.first_column < self._column and len(self._table):
            self.first_column += 1
        if len(self._table):
            self.state.set_hover(RowSelection(self.cursor.row))

    def _draw_now(self) -> Area | None:
        """Draw synchronously and return the cursor's area. Only drawing determines how many columns fit."""
        self.schedule_redraw()
        self.update_idletasks()
        return find_cell_area(self.scene, self.cursor) if self.scene else None

    def _begin_edit(self, typed: str | None = None) -> None:
        if not len(self._table):
            self.add_row()
        self._set_cursor(self.cursor)
        if area := self._draw_now():
            column = self._cursor_column
            text = column.attribute.format_value(column.encoded[self.cursor.row])
            self.editor.begin_edit(area, text, column.attribute.labels, typed)

    def _commit_cell(self, text: str, row_delta: int = 0, column_delta: int = 0) -> bool:
        """Store `text` in the current cell and move the cursor. If `text` is invalid, do not move."""
        row, column, previous = self.cursor.row, self._cursor_column, self.state.latest_config
        self.editor.cancel_edit()
        if row >= 0 and (text or "?") != column.attribute.format_value(column.encoded[row]):
            try:
                apply_table_edit(self.state, partial(set_table_cell, row=row, name=column.name, text=text))
            except UserError as error:
                self.state.report_error(error)
            if self.state.latest_config is previous:
                return False
        self._move_cursor(row_delta, column_delta)
        return True

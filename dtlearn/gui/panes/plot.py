"""The scatter plot in which a click adds a row."""

import tkinter as tk
from functools import partial
from tkinter import ttk
from typing import Any

from dtlearn.gui.panes.basic import PlotPane
from dtlearn.gui.platforms import bind_context_menu
from dtlearn.gui.state import Change, State
from dtlearn.gui.widgets.basic import MenuButton, MenuEntry, create_button
from dtlearn.gui.widgets.edit_bar import EditBar, apply_table_edit
from dtlearn.model.attribute import Attribute, Column
from dtlearn.model.errors import UserError
from dtlearn.model.node_array import MEAN
from dtlearn.teach.editing import add_table_row, delete_table_row, require_table
from dtlearn.view.graphics.scene import Area, Scene
from dtlearn.view.panes.plot import TARGET_COLUMN, draw_plot
from dtlearn.view.panes.plot_coordinates import Span, compute_axis_span, format_value_at
from dtlearn.view.selection import Button, RowSelection
from dtlearn.view.text.numbers import format_list
from dtlearn.view.widgets.parts import Scale

MAX_CLASS_BUTTONS, MAX_MENU_CLASSES = 3, 96  # classes


class PointsPane(PlotPane):
    needs_rows = False

    def __init__(self, parent: tk.Misc, state: State) -> None:
        super().__init__(parent, state)
        self._frozen_axes: tuple[int, int] | None = None  # the axes must not change while editing
        self._spans: dict[str, Span] = {}
        self.scales: tuple[Scale, Scale] | None = None
        self._controls_key: tuple[Attribute, bool] | None = None
        self.bar = EditBar(self, state, "Click to add, right-click to delete.")
        self._target_frame = ttk.Frame(self.bar.tools, style="Paper.TFrame")
        self._label = ttk.Label(self._target_frame, style="Paper.Muted.TLabel")
        self._label.pack(side="left", padx=(0, 6))
        self.target_field = ttk.Entry(self._target_frame, width=7, style="Cell.TEntry")
        self.target_field.pack(side="left", padx=(0, 6))
        self.target_field.bind("<Return>", lambda event: self.winfo_toplevel().focus_set())
        self.class_buttons: list[tk.Widget] = []
        bind_context_menu(self, self._delete_point)

    @property
    def axes(self) -> tuple[int, int]:
        if not (self.state.is_editing and self._frozen_axes):
            return super().axes
        x, y = (
            frozen if pinned is None else pinned
            for pinned, frozen in zip(self.pinned_axes, self._frozen_axes, strict=True)
        )
        return (x, y) if x != y else super().axes

    def handle_change(self, change: Change) -> None:
        old, new = self._attributes, self.state.view_model.data.attributes
        if [attribute.name for attribute in old] == [attribute.name for attribute in new]:
            self._attributes = new  # a new nominal value must not reset the axes
        if Change.EDITING in change or self._attributes is not new:
            self._frozen_axes, self._spans = None, {}
        super().handle_change(change)

    def draw_scene(self, scene: Scene) -> None:
        self.scales = None
        if not (self.state.is_editing and self._attributes):
            super().draw_scene(scene)
            return
        self._frozen_axes = axes = self.axes
        spans = [self._spans.setdefault(column.name, compute_axis_span(column)) for column in self._get_axis_columns()]
        self.scales = draw_plot(scene, self.state.view_model, axes, spans)
        self._update_target_controls()

    def handle_click(self, target: Any, event: tk.Event[Any]) -> None:
        if not self.scales or isinstance(target, Button):
            super().handle_click(target, event)
            return
        x_scale, y_scale = self.scales
        if not Area(x_scale.start, y_scale.end, x_scale.end, y_scale.start).contains_point(event.x, event.y):
            return
        data = self.state.view_model.data
        texts = {data.target_name: self.target_field.get()} | {
            column.name: format_value_at(pixel, scale, column)
            for column, scale, pixel in zip(self._get_axis_columns(), self.scales, (event.x, event.y), strict=True)
        }
        if not texts[data.target_name].strip():
            raise UserError(f"Type the new point's {data.target_name} under the plot first.")
        others = [column.name for column in data.used_columns if column.name not in texts]
        notice = f"Missing in the new row: {format_list(others, 3)}. Edit it in the Rows tab." if others else ""
        apply_table_edit(
            self.state, partial(add_table_row, texts=texts), lambda: self.state.show_notice(self.state.notice or notice)
        )

    def handle_drag(self, event: tk.Event[Any]) -> None:
        if not self.scales:
            super().handle_drag(event)

    def set_target_text(self, text: str) -> None:
        self.target_field.delete(0, "end")
        self.target_field.insert(0, text)

    def _delete_point(self, event: tk.Event[Any]) -> None:
        target, run_config = self.find_target(event), self.state.run_config
        is_current = self.state.latest_config is run_config  # otherwise the displayed row indices are stale
        if (
            self.scales
            and is_current
            and isinstance(target, RowSelection)
            and target.row < len(require_table(run_config))
        ):
            apply_table_edit(self.state, partial(delete_table_row, row=target.row))

    def _get_axis_columns(self) -> list[Column]:
        data = self.state.view_model.data
        return [
            data.get_column(data.target_name) if axis == TARGET_COLUMN else data.used_columns[axis]
            for axis in self.axes
        ]

    def _update_target_controls(self) -> None:
        """Update the field for a new point's target value, and the buttons or menu of classes."""
        view_model = self.state.view_model
        target, is_axis = view_model.data.target, self.axes[1] == TARGET_COLUMN
        if self._controls_key == (target, is_axis):
            return
        if self.target_field.get() not in target.labels:
            mean = f"{view_model.displayed_tree.root.statistics[MEAN]:.3g}" if target.is_numeric else ""
            self.set_target_text(target.labels[0] if target.labels else mean)
        self._controls_key = target, is_axis
        name = self.state.style.elide_text(target.name, 6 * self.state.style.em, self.state.style.get_font_size())
        self._label.configure(text=name)
        if is_axis:  # the click gives the value
            self._target_frame.pack_forget()
            self.bar.tools.configure(width=1)  # an emptied frame would keep its size
        else:
            self._target_frame.pack(side="left")
        for old in self.class_buttons:
            old.destroy()
        entries = [MenuEntry(label, partial(self.set_target_text, label)) for label in target.labels[:MAX_MENU_CLASSES]]
        if len(entries) <= MAX_CLASS_BUTTONS and sum(map(len, target.labels)) <= 16:
            self.class_buttons = [
                create_button(self._target_frame, e.label, partial(self.set_target_text, e.label), "Small.TButton")
                for e in entries
            ]
        else:
            self.class_buttons = [MenuButton(self._target_frame, self.state, entries.copy, "Class")]
            self.class_buttons[0].configure({"style": "Small.TMenubutton", "direction": "above"})
        for widget in self.class_buttons:
            widget.pack(side="left", padx=(0, 4))

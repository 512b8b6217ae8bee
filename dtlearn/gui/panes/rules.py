"""The Rules tab: the current rules, with buttons to group, simplify and copy them."""

import tkinter as tk
from functools import partial
from tkinter import ttk

from dtlearn.export.rules.formats import FORMATS, export_rules
from dtlearn.gui.state import Change, State
from dtlearn.gui.widgets.basic import MenuButton, MenuEntry, create_button
from dtlearn.gui.widgets.canvas import SceneCanvas
from dtlearn.model.errors import UserError
from dtlearn.model.steps.base import Phase
from dtlearn.teach.timeline import locate_first
from dtlearn.view.graphics.scene import Scene
from dtlearn.view.rules.drawing import draw_rules, get_current_rules


class RulesCanvas(SceneCanvas):
    is_animated = False
    by_class = False

    def draw_scene(self, scene: Scene) -> None:
        draw_rules(scene, self.state.view_model, self.first_row, by_class=self.by_class)


class RulesPane(ttk.Frame):
    def __init__(self, parent: tk.Misc, state: State) -> None:
        super().__init__(parent, style="Paper.TFrame")
        self._state = state
        bar = ttk.Frame(self, style="Paper.TFrame", padding=(8, 2))
        bar.pack(side="bottom", fill="x")
        self.canvas = RulesCanvas(self, state)
        self.canvas.pack(fill="both", expand=True)
        self._group_button = create_button(bar, "", self.toggle_grouping, "Small.TButton")
        self._simplify_button = create_button(bar, "", self.toggle_simplifying, "Small.TButton")
        self.copy_menu = MenuButton(bar, state, self._build_format_menu, "Copy as")
        self.copy_menu.configure(style="Small.TMenubutton", direction="above")
        for widget in (self._group_button, self._simplify_button, self.copy_menu):
            widget.pack(side="left", padx=(0, 6))
        state.add_listener(self, Change.RUN, lambda change: self._update_buttons())
        self._update_buttons()

    def toggle_grouping(self) -> None:
        self.canvas.by_class, self.canvas.first_row = not self.canvas.by_class, None
        self._update_buttons()

    def toggle_simplifying(self) -> None:
        self._state.change_options(
            locate_first(lambda step: step.phase is Phase.SIMPLIFYING),
            simplify=not self._state.run_config.options.simplify,
        )

    def copy_rules(self, format: str = "text") -> None:
        """Copy the rules to the clipboard. Every `format` except "text" requires a finished tree."""
        self._state.run_config.validate_not_blank()
        view_model, by_class = self._state.view_model, self.canvas.by_class
        if format != "text" and view_model.step.phase not in (Phase.DONE, Phase.SIMPLIFYING):
            raise UserError("The tree is not finished yet. Press End, and then copy its rules.")
        rules = view_model.step.tree if view_model.step.phase is Phase.DONE else get_current_rules(view_model)
        text = export_rules(rules, format, by_class)
        self.clipboard_clear()
        self.clipboard_append(text)
        self._state.show_notice("The rules are on the clipboard.")

    def _build_format_menu(self) -> list[MenuEntry]:
        return [MenuEntry(format.title, partial(self.copy_rules, name)) for name, format in FORMATS.items()]

    def _update_buttons(self) -> None:
        has_classes = not self._state.view_model.data.target.is_numeric
        self.canvas.by_class &= has_classes
        grouping = "One rule a leaf" if self.canvas.by_class else "One rule a class"
        simplifying = "Do not simplify" if self._state.run_config.options.simplify else "Simplify"
        for widget, text in ((self._group_button, grouping), (self._simplify_button, simplifying)):
            widget.configure(text=text, state="normal" if has_classes else "disabled")
        self.canvas.schedule_redraw()

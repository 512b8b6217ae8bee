"""A chip for each setting that differs from the method's default. Clicking a chip removes the setting."""

import tkinter as tk
from dataclasses import replace
from functools import partial
from tkinter import ttk
from typing import Any

from dtlearn.engine.config.effective_options import find_changed_options
from dtlearn.engine.config.options import Options
from dtlearn.gui.state import Change, State
from dtlearn.gui.widgets.basic import MenuButton, MenuEntry, create_button
from dtlearn.gui.widgets.form import format_option_value
from dtlearn.gui.widgets.toolbar import Toolbar

TOOLBAR_OPTIONS = ("measure", "prune", "ensemble")  # chips only while the toolbar is hidden
GAP = 6  # pixels
MAX_CHIP_WIDTH = 18  # ems


class SettingChips(ttk.Frame):
    """Uses the toolbar's free space if the chips fit there, and otherwise grid row `row`, with an overflow menu."""

    def __init__(self, root: tk.Tk, state: State, toolbar: Toolbar, row: int) -> None:
        super().__init__(root)
        self._state, self._toolbar, self._row = state, toolbar, row
        self.buttons: dict[str, ttk.Button] = {}
        self._overflow: list[MenuEntry] = []
        self.overflow_menu = MenuButton(self, state, lambda: self._overflow)
        self.overflow_menu.configure(style="Chip.TMenubutton")
        state.add_listener(self, Change.RUN | Change.DISPLAY, lambda change: self.update_chips())
        for widget in (self, toolbar.free_space):
            widget.bind("<Configure>", lambda event: self.update_chips())

    def update_chips(self) -> None:
        has_toolbar = bool(self._toolbar.grid_info())
        entries = self._build_entries(hidden_names=TOOLBAR_OPTIONS if has_toolbar else ())
        if list(self.buttons) != [entry.label for entry in entries]:
            self._create_buttons(entries)
        widths = [button.winfo_reqwidth() + GAP for button in self.buttons.values()]
        if not entries:
            self.place_forget()
            self.grid_forget()
        elif has_toolbar and sum(widths) <= self._toolbar.free_space.winfo_width():
            self.place(in_=self._toolbar.free_space, rely=0.5, anchor="w")
        else:
            self.grid(row=self._row, column=0, sticky="ew", padx=10, pady=(0, 7) if has_toolbar else (7, 0))
        available_width, visible_count = self.master.winfo_width() - 20, len(entries)
        if sum(widths) > available_width:
            while visible_count and sum(widths[:visible_count]) > available_width - 8 * self._state.style.em:
                visible_count -= 1
        self._overflow = [entry._replace(label=f"Remove {entry.label}") for entry in entries[visible_count:]]
        self.overflow_menu.configure(text=f"{len(self._overflow)} more")
        visible = [*list(self.buttons.values())[:visible_count], *[self.overflow_menu] * bool(self._overflow)]
        if visible != self.pack_slaves():
            for widget in self.pack_slaves():
                widget.pack_forget()
            for widget in visible:
                widget.pack(side="left", padx=(0, GAP), fill="y")

    def _create_buttons(self, entries: list[MenuEntry]) -> None:
        for button in self.buttons.values():
            button.destroy()
        self.buttons, style = {}, self._state.style
        for entry in entries:
            assert entry.action
            text = style.elide_text(entry.label, MAX_CHIP_WIDTH * style.em, style.get_font_size())
            self.buttons[entry.label] = create_button(self, f"{text}  ×", entry.action, "Chip.TButton")
        self.overflow_menu.lift()  # last in the Tab order

    def _build_entries(self, hidden_names: tuple[str, ...]) -> list[MenuEntry]:
        state = self._state
        entries = [
            MenuEntry(_format_setting(name, value), partial(self._reset_option, name))
            for name, value in find_changed_options(state.run_config.options, state.view_model.problem).items()
            if name not in hidden_names
        ]
        if (validation := state.run_config.validation) is not None:
            entries.append(MenuEntry(f"validation set: {validation.name}", partial(state.change_run, validation=None)))
        return entries

    def _reset_option(self, name: str) -> None:
        options = self._state.latest_config.options
        options = (
            options.without_ensemble() if name == "ensemble" else replace(options, **{name: getattr(Options, name)})
        )
        self._state.change_run(options=options)


def _format_setting(name: str, value: Any) -> str:
    label = name.replace("_", " ")
    if isinstance(value, bool):
        return label if value else f"{label}: off"
    return f"{label}{':' * isinstance(value, str)} {format_option_value(value)}"

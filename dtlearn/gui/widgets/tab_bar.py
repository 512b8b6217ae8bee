"""A row of tabs. Those that do not fit, except the selected one, move to an overflow menu."""

import tkinter as tk
from collections.abc import Callable, Iterable
from functools import partial
from tkinter import ttk

from dtlearn.gui.state import Change, State
from dtlearn.gui.widgets.basic import MenuButton, MenuEntry, create_button


class TabBar(ttk.Frame):
    def __init__(self, parent: tk.Misc, state: State, names: Iterable[str], on_select: Callable[[str], object]) -> None:
        super().__init__(parent, style="Paper.TFrame", padding=(4, 3, 0, 2))
        self._state, self._selected = state, ""
        self._buttons = {name: create_button(self, name, partial(on_select, name)) for name in names}
        self._hidden: list[str] = []
        self._overflow_menu = MenuButton(
            self, state, lambda: [MenuEntry(n, partial(on_select, n)) for n in self._hidden], "More"
        )
        self._overflow_menu.configure(style="Small.TMenubutton")
        self.bind("<Configure>", lambda event: self.select_tab(self._selected))
        state.add_listener(self, Change.DISPLAY, lambda change: self.select_tab(self._selected))

    def select_tab(self, selected: str) -> None:
        style, self._selected = self._state.style, selected
        widths = {
            name: style.measure_text(name, style.get_font_size(), name == selected) + 1.4 * style.em + 6
            for name in self._buttons
        }
        available_width, self._hidden = self.winfo_width() - 2.2 * style.em, []
        if sum(widths.values()) > available_width:
            others = [name for name in widths if name != selected]
            while others and sum(widths.values()) > available_width - 6 * style.em:
                self._hidden.insert(0, others.pop())
                del widths[self._hidden[0]]
        for column, (name, tab) in enumerate(self._buttons.items()):
            tab.configure(style="Chosen.Tab.TButton" if name == selected else "Tab.TButton")
            tab.grid(row=0, column=column) if name in widths else tab.grid_forget()
        self._overflow_menu.grid(
            row=0, column=len(self._buttons)
        ) if self._hidden else self._overflow_menu.grid_forget()

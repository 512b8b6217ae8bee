"""The menu bar, built from the commands' `menu` paths."""

import tkinter as tk
from collections.abc import Sequence
from functools import partial

from dtlearn.gui.commands.command import Command
from dtlearn.gui.keyboard import PLATFORM
from dtlearn.gui.state import Change, State
from dtlearn.gui.widgets.basic import MenuEntry, fill_menu
from dtlearn.gui.widgets.theme import get_menu_options

# The groups of each menu, in order. A capitalized group is a submenu.
MENU_GROUPS = {
    "File": ("open", "save", "export", "apply", "quit"),
    "Edit": ("history", "clipboard", "table", "options"),
    "View": ("Step", "Tab", "Maximize", "tree", "text", "style"),
    "Teach": ("lessons", "projector", "classroom", "compare", "homework"),
    "Help": ("help", "about"),
}


class MenuBar(tk.Menu):
    """The platform's menu bar. F10 or Alt with a menu's initial opens it. A menu is filled as it opens."""

    def __init__(self, root: tk.Tk, state: State, commands: Sequence[Command]) -> None:
        super().__init__(root, name="menu_bar", relief="flat", borderwidth=0)
        self._state, self._commands = state, commands
        self.menus = {title: tk.Menu(self) for title in MENU_GROUPS}
        padding = " " * (PLATFORM == "x11")  # elsewhere the system spaces the titles
        for title, menu in self.menus.items():
            menu.configure(postcommand=partial(self._fill_menu, title))
            self.add_cascade(label=padding + title + padding, menu=menu, underline=len(padding))
        state.add_listener(self, Change.DISPLAY, lambda change: self._apply_theme())
        self._apply_theme()
        self.set_visible(True)

    def set_visible(self, is_visible: bool) -> None:
        self.master["menu"] = self if is_visible else ""

    def build_entries(self, title: str) -> list[MenuEntry]:
        entries: list[MenuEntry] = []
        for group in MENU_GROUPS[title]:
            members = [command.entry for command in self._commands if command.menu == f"{title}/{group}"]
            if group.istitle():
                entries.append(MenuEntry(group, submenu=members))
            else:
                entries += [MenuEntry(), *members] if entries else members
        return entries

    def _fill_menu(self, title: str) -> None:
        fill_menu(self.menus[title], self.build_entries(title))

    def _apply_theme(self) -> None:
        options = {name.lower(): value for name, value in get_menu_options(self._state).items()}
        for menu in self.menus.values():
            menu.delete(0, "end")
        for menu in (self, *self.menus.values()):
            menu.configure(options)

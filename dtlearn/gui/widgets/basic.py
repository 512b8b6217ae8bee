"""Widgets that ttk lacks. None keeps the focus after a click, so the step shortcuts keep working."""

import math
import tkinter as tk
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import batched
from tkinter import ttk
from typing import NamedTuple

from dtlearn.gui.platforms import IS_MAC
from dtlearn.gui.state import Change, State

MAX_MENU_ROWS = 24  # entries


class MenuEntry(NamedTuple):
    """One entry of a menu. Without `label` it is a separator, and without `action` it is disabled."""

    label: str = ""
    action: Callable[[], object] | None = None
    keys: str = ""
    is_checked: bool = False
    submenu: Sequence[MenuEntry] = ()
    description: str = ""  # shown in the column of `keys`


def fill_menu(menu: tk.Menu, entries: Iterable[MenuEntry]) -> None:
    menu.delete(0, "end")
    for submenu in menu.winfo_children():
        submenu.destroy()
    length = 0  # of the current column
    for entry in entries:
        is_break = length >= MAX_MENU_ROWS
        length = 1 if is_break and entry.label else length + 1
        if not entry.label:
            menu.add_separator()
            continue
        label = ("✓ " if entry.is_checked else "    ") + entry.label
        if entry.description and IS_MAC:  # its menus show only real shortcuts as accelerators
            label, entry = f"{label} – {entry.description}", entry._replace(description="")
        if entry.submenu:
            submenu = tk.Menu(menu)
            submenu.configure(postcommand=partial(fill_menu, submenu, entry.submenu))
            menu.add_cascade(label=label, menu=submenu, columnbreak=is_break)
            continue
        menu.add_command(
            label=label,
            command=entry.action or "",
            accelerator=entry.keys or entry.description,
            state="normal" if entry.action else "disabled",
            columnbreak=is_break,
        )
    menu.configure(tearoff=False)  # without Xft, configuring the menu renders its entries


def group_entries(entries: list[MenuEntry]) -> list[MenuEntry]:
    """More than two columns of entries become submenus, each named after its first and last entry."""
    if len(entries) <= 2 * MAX_MENU_ROWS:
        return entries
    group_size = MAX_MENU_ROWS * math.ceil(len(entries) / MAX_MENU_ROWS**2)
    return [
        MenuEntry(
            f"{group[0].label[:24]} – {group[-1].label[:24]}",
            is_checked=any(entry.is_checked for entry in group),
            submenu=group,
        )
        for group in batched(entries, group_size, strict=False)
    ]


def show_popup(widget: tk.Misc, entries: Iterable[MenuEntry], x: float, y: float) -> None:
    """Show a menu of `entries` at (`x`, `y`), relative to `widget`."""
    if "popup" in widget.children:
        widget.children["popup"].destroy()
    menu = tk.Menu(widget, name="popup")
    fill_menu(menu, entries)
    menu.tk_popup(widget.winfo_rootx() + round(x), widget.winfo_rooty() + round(y))


class MenuButton(ttk.Menubutton):
    """A menu button that calls `get_entries` each time it opens."""

    def __init__(
        self, parent: tk.Misc, state: State, get_entries: Callable[[], Iterable[MenuEntry]], text: str = ""
    ) -> None:
        super().__init__(parent, text=text)
        self.get_entries = get_entries
        self._create_menu()
        state.add_listener(self, Change.DISPLAY, lambda change: self.after_idle(self._create_menu))

    def _create_menu(self) -> None:
        """Recreate the menu, because Tk sets a menu's colours and font only at creation."""
        if not self.winfo_exists():  # the display change has rebuilt its pane
            return
        for old in self.winfo_children():
            old.destroy()
        self.menu = tk.Menu(self, postcommand=lambda: fill_menu(self.menu, self.get_entries()))
        self.configure(menu=self.menu)


def create_button(parent: tk.Misc, text: str, action: Callable[[], object], style: str = "TButton") -> ttk.Button:
    widget = ttk.Button(parent, text=text, command=action, style=style)
    widget.bind("<ButtonRelease-1>", lambda event: widget.winfo_toplevel().focus_set())
    widget.bind("<Return>", lambda event: widget.invoke())
    return widget


class Dialog(tk.Toplevel):
    """A non-modal window that replaces any open dialog with the same title. Escape closes it."""

    def __init__(self, root: tk.Misc, state: State, title: str) -> None:
        name = "".join(filter(str.isalpha, title.lower()))
        if name in root.children:
            root.children[name].destroy()
        super().__init__(root, name=name)
        self.title(f"{title} – dtlearn")
        self.transient(root.winfo_toplevel())
        offset = round(3.5 * state.style.em)
        self.geometry(f"+{root.winfo_rootx() + offset}+{root.winfo_rooty() + offset}")
        self.body = ttk.Frame(self, padding=round(state.style.em))
        self.body.pack(fill="both", expand=True)
        self.bind("<Escape>", lambda event: self.close())
        self.protocol("WM_DELETE_WINDOW", self.close)
        self.after_idle(self.focus_force)

    def close(self) -> None:
        self.master.focus_force()
        self.destroy()

"""The dialogs of the Help menu."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version
from tkinter import ttk

from dtlearn.files.builtin import CatalogueEntry
from dtlearn.gui.commands.command import Command
from dtlearn.gui.state import State
from dtlearn.gui.widgets.basic import Dialog, create_button

POINTER_HELP = (
    "In the tree: click to fold, double-click to go to a node, right-click for more, drag to pan.\n"
    "F10 opens the menu bar. Tab reaches every button."
)


def show_shortcuts(state: State, commands_by_heading: Mapping[str, Sequence[Command]]) -> None:
    dialog = Dialog(state.fonts.root, state, "Keys")
    pages = ttk.Notebook(dialog.body)
    pages.pack(fill="both", expand=True)
    for heading, commands in commands_by_heading.items():
        page, with_keys = ttk.Frame(pages, padding=10), [command for command in commands if command.keys]
        pages.add(page, text=heading)
        for index, command in enumerate(with_keys):
            column, row = divmod(index, -(-len(with_keys) // 2))
            keys = ttk.Label(page, text=", ".join(command.key_names), style="Title.TLabel")
            keys.grid(row=row, column=2 * column, sticky="w", pady=2)
            ttk.Label(page, text=command.label).grid(row=row, column=2 * column + 1, sticky="w", padx=(10, 24))
    ttk.Label(dialog.body, text=POINTER_HELP).pack(anchor="w", pady=(10, 0))
    dialog.after_idle(pages.focus_set)  # so that Left and Right switch tabs


def show_dataset_info(state: State, entry: CatalogueEntry) -> None:
    details = f"{entry.rows:,} rows. Target: {entry.target}.", entry.credit, entry.source, f"Licence: {entry.licence}"
    _show_about(state, entry.name, entry.about, *details)


def show_program_info(state: State) -> None:
    tk_version = state.fonts.root.tk.call("info", "patchlevel")
    _show_about(state, f"dtlearn {version('dtlearn')}", "Decision tree learning, step by step.", f"Tk {tk_version}")


def _show_about(state: State, heading: str, *paragraphs: str) -> None:
    dialog, em = Dialog(state.fonts.root, state, "About"), round(state.style.em)
    ttk.Label(dialog.body, text=heading, style="Title.TLabel").pack(anchor="w")
    for paragraph in paragraphs:
        ttk.Label(dialog.body, text=paragraph, wraplength=36 * em).pack(anchor="w", pady=(em // 2, 0))
    create_button(dialog.body, "Close", dialog.close, "Accent.TButton").pack(anchor="e", pady=(em, 0))

"""The Open dialog: the target, and each column's type and use, above a preview of the table."""

import tkinter as tk
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from pathlib import Path
from tkinter import ttk

from dtlearn.files.loading import load_dataset
from dtlearn.files.preview import ColumnPreview, Preview, build_preview
from dtlearn.files.readers.read_options import ReadOptions
from dtlearn.files.sources import Source
from dtlearn.files.tables.schema import TYPE_LABELS
from dtlearn.files.types_file import SUFFIX, get_types_path, save_types
from dtlearn.gui.dialogs import prompts
from dtlearn.gui.dialogs.class_fields import ClassFields
from dtlearn.gui.dialogs.read_options import ReadDialog
from dtlearn.gui.state import State
from dtlearn.gui.widgets.basic import MenuButton, MenuEntry
from dtlearn.gui.widgets.table_preview import Heading, PreviewColumn
from dtlearn.model.dataset import Dataset
from dtlearn.teach import read_option_edits

# Receives the dataset, its read options, the notes already shown, and a function that closes the dialog.
LoadCallback = Callable[[Dataset, ReadOptions, Collection[str], Callable[[], None]], None]
TASK_LABELS = {"classification": "as classes", "regression": "as a number", None: "as…"}
MAX_MENU_COLUMNS = 96  # columns in a menu; any column can also be chosen at its own heading


class OpenDialog(ReadDialog):
    """`source` may be the dataset that is already open."""

    def __init__(self, state: State, source: Source, read_options: ReadOptions, on_load: LoadCallback) -> None:
        title, action = ("Columns", "Apply") if isinstance(source, Dataset) else ("Open", "Open")
        super().__init__(state, title, action, source, read_options, partial(ColumnHeading, self))
        self._on_load = on_load
        self.class_fields = ClassFields(self.top, state, lambda: self.read_options, self.change_options)
        self.class_fields.pack(side="bottom", fill="x", pady=(self._gap, 0))
        self.menus = {
            "target": MenuButton(self.top, state, self._build_target_menu),
            "task": MenuButton(self.top, state, self._build_task_menu),
            "use": MenuButton(self.top, state, self._build_use_menu, "Use"),
            "types": MenuButton(self.top, state, self._build_types_menu, "Types file"),
        }
        ttk.Label(self.top, text="Predict", style="Muted.TLabel").pack(side="left", padx=(0, self._gap))
        for name in ("target", "task"):
            self.menus[name].pack(side="left", padx=(0, self._gap))
        for name in ("types", "use"):
            self.menus[name].pack(side="right", padx=(self._gap, 0))
        ttk.Label(self.top, text="The tree may use the ticked columns.", style="Muted.TLabel").pack(side="right")
        self.load_preview()

    def load_preview(self) -> None:
        source, read_options = self.source, self.read_options
        self._state.jobs.start_job(
            "look", "Looking", lambda progress: build_preview(source, read_options), self._handle_preview
        )

    def change_format(self, read_options: ReadOptions) -> None:
        def handle_result(result: tuple[ReadOptions, Preview]) -> None:
            self.read_options = result[0]
            self._handle_preview(result[1])

        source, self.read_options = self.source, read_options
        self._state.show_notice("")
        self._state.jobs.cancel_job("read")
        self._state.jobs.start_job(
            "look", "Looking", lambda progress: read_option_edits.refresh_preview(source, read_options), handle_result
        )

    def submit_form(self) -> None:
        self.class_fields.apply_changes()
        read_options = self.read_options
        self._load_data(lambda data: self._on_load(data, read_options, self.preview.notes, self.close))

    def build_column_menu(self, column: ColumnPreview) -> list[MenuEntry]:
        name, detected = column.name, self.preview.detected_options
        if self._is_cut_column(name):
            return [self._create_entry("Remove the cut", read_option_edits.set_cut(self.read_options, ""))]
        kinds = ["numeric", "nominal"] if column.type != "date" else ["date", "nominal"]
        is_set, is_weight = (
            name in self.read_options.nominal + self.read_options.numeric,
            name == detected.weight_column,
        )

        def set_type(kind: str | None) -> None:
            read_options = read_option_edits.set_column_type(self.read_options, name, None if kind == "date" else kind)
            self.change_options(replace(read_options, task=None) if name == detected.target else read_options)

        return [
            MenuEntry(name[:80]),  # its heading may have had to shorten it
            *(
                MenuEntry(TYPE_LABELS[kind].capitalize(), partial(set_type, kind), "", kind == column.type)
                for kind in kinds
            ),
            MenuEntry("As detected", partial(set_type, None) if is_set else None),
            MenuEntry(),
            self._create_entry(
                "Predict this column",
                read_option_edits.set_target_column(self.read_options, name),
                name == detected.target,
            ),
            MenuEntry(
                "Cut into classes",
                partial(self.class_fields.propose_cut, f"High {name} = {name} > {column.median}")
                if column.median
                else None,
            ),
            self._create_entry(
                "Weigh the rows by it",
                read_option_edits.set_weight_column(self.read_options, "" if is_weight else name),
                is_weight,
            ),
            *([MenuEntry(), MenuEntry(f"Left out: {column.exclusion_reason}")] if column.exclusion_reason else []),
        ]

    def _is_cut_column(self, name: str) -> bool:
        """Whether the pending cut creates column `name`, so that the source has no such column."""
        return bool(self.read_options.cut) and name == self.preview.detected_options.target

    def _load_data(self, on_done: Callable[[Dataset], None]) -> None:
        source, read_options = self.source, self.read_options
        self._state.show_notice("")
        self._state.jobs.start_job(
            "read", "Reading", lambda progress: load_dataset(source, read_options, progress), on_done
        )

    def _handle_preview(self, table_preview: Preview) -> None:
        if table_preview.error:  # reading failed before the columns, so keep the user's checkboxes
            columns = [replace(c, used=c.name not in self.read_options.ignore) for c in table_preview.columns]
            table_preview = replace(table_preview, columns=tuple(columns))
        if (
            table_preview.detected_options.weight_column
        ):  # may come from a declaration, which only an explicit name overrides
            self.read_options = replace(self.read_options, weight_column=table_preview.detected_options.weight_column)
        self.show_preview(table_preview, table_preview.notes)
        self.class_fields.show_preview(table_preview)
        target, style = table_preview.detected_options.target, self._state.style
        self.menus["target"].configure(text=style.elide_text(target or "choose…", 20 * style.em, style.get_font_size()))
        self.menus["task"].configure(text=TASK_LABELS[table_preview.detected_options.task])
        self.show_columns(
            [
                PreviewColumn(
                    column.name, [row[index] for row in table_preview.rows], column.used, column.name == target
                )
                for index, column in enumerate(table_preview.columns)
            ]
        )

    def _create_entry(self, label: str, read_options: ReadOptions, is_checked: bool = False) -> MenuEntry:
        return MenuEntry(label, partial(self.change_options, read_options), "", is_checked)

    def _build_target_menu(self) -> list[MenuEntry]:
        return [
            self._create_entry(
                c.name[:40],
                self.read_options
                if self._is_cut_column(c.name)
                else read_option_edits.set_target_column(self.read_options, c.name),
                c.name == self.preview.detected_options.target,
            )
            for c in self.preview.columns[-MAX_MENU_COLUMNS:]
        ]

    def _build_task_menu(self) -> list[MenuEntry]:
        return [
            self._create_entry(
                label, read_option_edits.set_task(self.read_options, task), task == self.preview.detected_options.task
            )
            for task, label in TASK_LABELS.items()
            if task
        ]

    def _build_use_menu(self) -> list[MenuEntry]:
        detected = self.preview.detected_options
        names = [c.name for c in self.preview.columns if c.name not in (detected.target, detected.weight_column)]
        return [
            self._create_entry("Every column", read_option_edits.set_columns_used(self.read_options, names, True)),
            self._create_entry("No column", read_option_edits.set_columns_used(self.read_options, names, False)),
            self._create_entry("The columns as detected", replace(self.read_options, use=(), ignore=(), only=())),
        ]

    def _build_types_menu(self) -> list[MenuEntry]:
        entries = [
            MenuEntry("Save the types and value orders…", self._save_types),
            MenuEntry("Read them from a file…", self._load_types),
        ]
        if path := self.read_options.types_file:
            entries.append(
                self._create_entry(f"Do without {Path(path).name}", replace(self.read_options, types_file=None))
            )
        return entries

    def _save_types(self) -> None:
        def write_types(data: Dataset) -> None:
            save_types(data, path)
            note = f"Saved {Path(path).name}. Edit it in any text editor, and read it in under Types file."
            self.show_preview(self.preview, [note, *self.preview.notes])

        default_path = get_types_path(self.source) if isinstance(self.source, str) else self.name + SUFFIX
        if path := prompts.ask_save_path(self._state, "Save the types", str(default_path), self):
            self._load_data(write_types)

    def _load_types(self) -> None:
        """Ask for a types file, whose declarations replace the column options set here."""
        if path := prompts.ask_open_path(self._state, "Read a types file", self):
            self.change_options(replace(read_option_edits.clear_column_options(self.read_options), types_file=path))


class ColumnHeading(Heading):
    """A checkbox for whether the tree may use the column, and a menu of its type and roles."""

    def __init__(self, dialog: OpenDialog, parent: tk.Misc, state: State) -> None:
        super().__init__(parent, state)
        self._dialog, self._column = dialog, ColumnPreview("")
        self.checkbox = ttk.Checkbutton(self, style="Paper.TCheckbutton", command=self._toggle_used, takefocus=True)
        self.checkbox.grid(row=0, column=0, padx=3)
        self.title.grid(padx=0)
        self.title.bind("<Button-1>", lambda event: self.checkbox.invoke())
        self.type_menu = MenuButton(self, state, lambda: dialog.build_column_menu(self._column))
        self.type_menu.configure(style="Small.TMenubutton", padding=(4, 1))
        self.type_menu.grid(row=1, columnspan=2, sticky="ew", padx=3, pady=(3, 0))
        self.columnconfigure(1, weight=1)

    def show_column(self, index: int, column: PreviewColumn, available_width: float) -> None:
        super().show_column(index, column, available_width - 1.2 * self._state.style.em)
        table_preview = self._dialog.preview
        self._column = table_preview.columns[index]
        is_target = column.name == table_preview.detected_options.target
        self.checkbox.state(["!alternate", "selected" if column.is_used else "!selected"])
        self.checkbox.state(["disabled" if is_target else "!disabled"])
        is_weight = column.name == table_preview.detected_options.weight_column
        self.type_menu.configure(text="weights" if is_weight else TYPE_LABELS.get(self._column.type or "", "type"))

    def _toggle_used(self) -> None:
        self._dialog.change_options(
            read_option_edits.set_columns_used(self._dialog.read_options, [self._column.name], not self._column.used)
        )

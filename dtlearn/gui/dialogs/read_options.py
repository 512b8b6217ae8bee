"""The base of dialogs that read a table: a live preview, the reader's notes, and the format options."""

import re
import tkinter as tk
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tkinter import ttk

from dtlearn.files.preview import Preview
from dtlearn.files.readers.read_options import FORMAT, ReadOptions
from dtlearn.files.sources import PastedText, Source
from dtlearn.gui.state import Change, State
from dtlearn.gui.widgets.basic import Dialog, MenuButton, MenuEntry, create_button
from dtlearn.gui.widgets.form import OptionsForm
from dtlearn.gui.widgets.table_preview import Heading, PreviewColumn, TablePreview
from dtlearn.model.dataset import Dataset
from dtlearn.model.option_spec import OptionSpec, get_option_specs
from dtlearn.teach.error_messages import replace_flag_names

DIALOG_SIZE = 82, 42  # ems
MAX_NOTE_LINES = 5
FORMAT_OPTIONS = [option for option in get_option_specs(ReadOptions) if option.group == FORMAT]


class ReadDialog(Dialog):
    """Subclasses implement `load_preview` and `submit_form`."""

    def __init__(
        self,
        state: State,
        title: str,
        action: str,
        source: Source,
        read_options: ReadOptions,
        heading: Callable[[tk.Misc, State], Heading] = Heading,
    ) -> None:
        super().__init__(state.fonts.root, state, title)
        self._state, self.source, self.read_options, self.preview = (
            state,
            source,
            read_options,
            Preview(detected_options=read_options),
        )
        self.name = source.name if isinstance(source, PastedText | Dataset) else Path(source).name
        self._notes: Sequence[str] = ()
        self._gap = round(0.5 * state.style.em)
        self._width = self._position_dialog()
        self._is_narrow = self._width < 0.85 * DIALOG_SIZE[0] * state.style.em  # by large text
        state.show_notice("")
        self.top = ttk.Frame(self.body)
        self.table = TablePreview(self.body, state, heading)
        fixed_font = state.fonts.get_font(state.style.get_font_size(), fixed=True)
        self.text = ttk.Label(self.body, style="Paper.TLabel", font=fixed_font, anchor="nw", padding=self._gap)
        notes = ttk.Frame(self.body)
        self.message = self._create_message_box(notes)
        self.format_frame = ttk.Frame(self.body)
        self.forms = self._create_format_forms()
        self.bottom = ttk.Frame(self.body)
        self.body.columnconfigure(0, weight=1)
        self.body.rowconfigure(1, weight=1)
        for row, part in enumerate((self.top, self.table, notes, self.format_frame, self.bottom)):
            part.grid(row=row, column=0, sticky="nsew", pady=(self._gap * (row > 0), 0))
        self.format_frame.grid_remove()

        self.format_button = create_button(self.bottom, "File format…", self.toggle_format)
        self._sheet_menu = MenuButton(self.bottom, state, self.build_sheet_menu)
        if not isinstance(source, Dataset):
            self.format_button.pack(side="left", padx=(0, self._gap))
        self.cancel_button = create_button(self.bottom, "Cancel", self.cancel_or_close)
        self.accept_button = create_button(self.bottom, action, self.submit_form, "Accent.TButton")
        self.status = ttk.Label(self.bottom, style="Muted.TLabel")
        self._progress = ttk.Progressbar(self.bottom, maximum=1, length=12 * state.style.em)
        for widget in (self.accept_button, self.cancel_button, self.status):
            widget.pack(side="right", padx=(self._gap, 0))
        handles_return = ttk.Entry, ttk.Button, ttk.Menubutton
        self.bind("<Return>", lambda event: None if isinstance(event.widget, handles_return) else self.submit_form())
        self.bind("<Escape>", lambda event: self.cancel_or_close())
        state.add_listener(self, Change.PROGRESS, lambda change: self._show_progress())
        state.add_listener(self, Change.NOTICE | Change.DISPLAY, lambda change: self._show_message())

    def load_preview(self) -> None:
        raise NotImplementedError

    def submit_form(self) -> None:
        raise NotImplementedError

    def change_options(self, read_options: ReadOptions) -> None:
        self.read_options = read_options
        self._state.show_notice("")
        self._state.jobs.cancel_job("read")  # its result would be stale
        self.load_preview()

    def change_format(self, read_options: ReadOptions) -> None:
        self.change_options(read_options)

    def show_preview(self, table_preview: Preview, notes: Iterable[str]) -> None:
        self.preview, self._notes = table_preview, list(notes)
        for form in self.forms:
            form.refresh_fields()
        if len(table_preview.sheets) > 1:
            self._sheet_menu.configure(
                text=f"Sheet: {(table_preview.detected_options.sheet or table_preview.sheets[0])[:24]}"
            )
            self._sheet_menu.pack(side="left", after=self.format_button, padx=(0, self._gap))
        defines_classes = self.read_options.cut or self.read_options.class_name
        if table_preview.error and not (isinstance(self.source, Dataset) or defines_classes):
            self.format_frame.grid()
        self._show_message()
        self._show_progress()

    def show_columns(self, columns: Sequence[PreviewColumn]) -> None:
        """Show `columns` or, if parsing failed, the raw text from a few lines above the error."""
        self.table.show_columns(columns)
        if columns or not self.preview.lines:
            self.text.grid_remove()
            return
        error_line = int(match[1]) if (match := re.search(r"line (\d+)", self.preview.error or "")) else 0
        first = max(error_line - 5, 0) * (error_line <= len(self.preview.lines))
        lines = (
            f"{'▶' if number == error_line else ' '}{number:>5}  {line[:200].expandtabs()}"
            for number, line in enumerate(self.preview.lines[first : first + 40], first + 1)
        )
        self.text.configure(text="\n".join(lines))
        self.text.grid(row=1, column=0, sticky="nsew", pady=(self._gap, 0))

    def toggle_format(self, show: bool = False) -> None:
        (self.format_frame.grid if show or not self.format_frame.winfo_manager() else self.format_frame.grid_remove)()

    def build_sheet_menu(self) -> list[MenuEntry]:
        current = self.preview.detected_options.sheet
        return [
            MenuEntry(name, partial(self.change_format, replace(self.read_options, sheet=name)), "", name == current)
            for name in self.preview.sheets
        ]

    def cancel_or_close(self) -> None:
        """Cancel this dialog's jobs, and close it unless a slow job was running."""
        was_busy = self._state.jobs.slow_job is not None
        for slot in ("look", "read", "open"):
            self._state.jobs.cancel_job(slot)
        self._state.notify_listeners(Change.PROGRESS)
        if not was_busy:
            self.close()

    def close_unless(self, is_current: Callable[[], bool]) -> None:
        """Close the dialog when a change of run in the main window makes `is_current` false."""
        self._state.add_listener(self, Change.RUN, lambda change: None if is_current() else self.close())

    def close(self) -> None:
        if self.winfo_exists():
            if self._state.is_error:
                self._state.show_notice("")
            super().close()

    def destroy(self) -> None:
        for slot in ("look", "read"):
            self._state.jobs.cancel_job(slot)
        super().destroy()

    def _position_dialog(self) -> int:
        """Centre the dialog on the main window, within the screen, and return its width."""
        root, em = self.master, self._state.style.em
        width = round(min(DIALOG_SIZE[0] * em, 0.96 * root.winfo_screenwidth()))
        height = round(min(DIALOG_SIZE[1] * em, 0.86 * root.winfo_screenheight()))
        root.update_idletasks()
        left = root.winfo_rootx() + (root.winfo_width() - width) // 2
        top = root.winfo_rooty() + (root.winfo_height() - height) // 3
        self.geometry(f"{width}x{height}+{max(left, 0)}+{max(top, 0)}")
        return width

    def _create_message_box(self, frame: ttk.Frame) -> tk.Text:
        box = tk.Text(frame, height=1, wrap="word", relief="flat", highlightthickness=0, takefocus=False)
        self._note_scrollbar = ttk.Scrollbar(frame, command=box.yview)
        box.configure(yscrollcommand=self._note_scrollbar.set, cursor="")
        box.pack(side="left", fill="both", expand=True)
        return box

    def _create_format_forms(self) -> list[OptionsForm]:
        """Create a form for each format option, showing its detected value until it is set, and a hint
        line for the focused field.
        """

        def get_options() -> ReadOptions:
            return self.preview.detected_options

        def set_option(option: OptionSpec, new: ReadOptions) -> None:
            if (value := getattr(new, option.name)) != getattr(self.read_options, option.name):
                self.change_format(replace(self.read_options, **{option.name: value}))

        def show_hint(option: OptionSpec, event: object) -> None:
            hint.configure(text=f"{option.help}. {default_hint}")

        column_count = 3 if self._is_narrow else 4
        default_hint = "Empty a field to have it detected."
        hint, forms = ttk.Label(self.format_frame, text=default_hint, style="Muted.TLabel"), []
        for index, option in enumerate(one for one in FORMAT_OPTIONS if one.name != "sheet"):
            form = OptionsForm(
                self.format_frame, self._state, [replace(option, help="")], get_options, partial(set_option, option)
            )
            form.configure(padding=0)
            form.columnconfigure(0, minsize=round(8 * self._state.style.em))
            form.columnconfigure(1, weight=1)
            form.grid(row=index // column_count, column=index % column_count, sticky="ew")
            self.format_frame.columnconfigure(index % column_count, weight=1, uniform="format")
            for event in ("<Enter>", "<FocusIn>"):
                form.fields[option.name].bind(event, partial(show_hint, option), "+")
            forms.append(form)
        hint.grid(columnspan=column_count, sticky="w")
        return forms

    def _show_message(self) -> None:
        state, box, style = self._state, self.message, self._state.style
        error = state.notice if state.is_error else replace_flag_names(self.preview.error or "")
        notes = ["• " + replace_flag_names(note).replace(" in Columns", "") for note in self._notes]
        box.configure(state="normal", background=style.theme.window_background, foreground=style.theme.foreground)
        box.configure(font=state.fonts.get_font(style.get_font_size()))
        box.tag_configure("error", foreground=style.theme.error)
        box.delete("1.0", "end")
        box.insert("end", error, "error", "\n" * bool(error and notes) + "\n".join(notes), ())
        available_width = self._width - 4 * style.em
        max_lines = 2 if self._is_narrow else MAX_NOTE_LINES
        line_count = sum(
            len(style.wrap_text(text, available_width, style.get_font_size())) for text in [error, *notes[:20]] if text
        )
        box.configure(state="disabled", height=min(line_count, max_lines))
        if line_count > max_lines:
            self._note_scrollbar.pack(side="right", fill="y", before=box)
        else:
            self._note_scrollbar.pack_forget()

    def _show_progress(self) -> None:
        if job := self._state.jobs.slow_job:
            self.status.configure(text=f"{job.title}… {job.progress:.0%}")
            self._progress.configure(value=job.progress)
            self._progress.pack(side="right", padx=self._gap)
            return
        table_preview, style = self.preview, self._state.style
        rows = (
            f"{table_preview.row_count:,} rows"
            if table_preview.is_complete
            else f"the first {table_preview.row_count:,} rows"
        )
        size = f" · {rows} · {len(table_preview.columns):,} columns" if table_preview.columns else ""
        self.status.configure(text=style.elide_text(self.name, 12 * style.em, style.get_font_size(0.92)) + size + "  ")
        self._progress.pack_forget()

"""The Export dialog: the content, the file format, the options that apply to them, and a preview."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from tkinter import ttk
from typing import TYPE_CHECKING, Any, NamedTuple

from PIL import Image

from dtlearn.export.export_options import DIAGRAM_FORMATS, IMAGE_FORMATS, PANE_NAMES, ExportRequest
from dtlearn.export.rules.formats import FORMATS, export_rules
from dtlearn.files.disk import write_atomically
from dtlearn.gui.dialogs import prompts
from dtlearn.gui.keyboard import PLATFORM
from dtlearn.gui.pane_layout import PaneLayout
from dtlearn.gui.panes.accuracy import AccuracyPane
from dtlearn.gui.panes.basic import PlotPane
from dtlearn.gui.panes.comparison import ComparePane
from dtlearn.gui.panes.rules import RulesPane
from dtlearn.gui.state import Change, State
from dtlearn.gui.widgets.basic import Dialog, MenuButton, MenuEntry, create_button
from dtlearn.gui.widgets.export_preview import ExportPreview, PreviewTask
from dtlearn.gui.widgets.form import OptionsForm
from dtlearn.model.option_spec import get_option_specs
from dtlearn.model.progress import ProgressCallback
from dtlearn.model.steps.rules import SimplificationStep
from dtlearn.teach.timeline import Timeline, locate_last

if TYPE_CHECKING:
    from dtlearn.api.exporting import Exporter

RANGE_OPTIONS = "first_step", "last_step", "most_steps"
TEXT_FORMATS = "svg", *DIAGRAM_FORMATS, *FORMATS
CAN_COPY_PNG = PLATFORM == "x11"  # elsewhere Tk's clipboard holds only text

type ExportSource = Callable[[ProgressCallback], Exporter | str]  # a str is rules; must hold no Tk object


class ExportKind(NamedTuple):
    name: str  # part of the default file name
    formats: tuple[str, ...]
    options: tuple[str, ...] = ("black_and_white", "width")
    fixed_options: tuple[tuple[str, Any], ...] = ()  # request fields that this kind sets


RULES = ExportKind("rules", tuple(FORMATS), ())
EXPORT_KINDS = {
    "The tree, as it is now": ExportKind("tree", IMAGE_FORMATS + DIAGRAM_FORMATS, fixed_options=(("pane", "tree"),)),
    "This step": ExportKind("step", IMAGE_FORMATS),
    **{f"The {name} pane": ExportKind(name, IMAGE_FORMATS, fixed_options=(("pane", name),)) for name in PANE_NAMES[1:]},
    "The run, animated": ExportKind("run", ("gif",), ("black_and_white", "width", "seconds", *RANGE_OPTIONS)),
    "The run, as slides": ExportKind("slides", ("pdf",), ("black_and_white", *RANGE_OPTIONS), (("slides", True),)),
    "A handout": ExportKind("handout", ("pdf",), ("black_and_white", "paper", "most_steps"), (("handout", True),)),
    "The finished rules": RULES,
}
TITLES = {"dot": "Graphviz DOT", "tex": "LaTeX forest"} | {name: one.title for name, one in FORMATS.items()}


class ExportController:
    """Runs exports, and keeps the last settings as defaults for the next."""

    def __init__(self, state: State, panes: PaneLayout) -> None:
        self._state, self._panes = state, panes
        self.label, self.format, self.request = next(iter(EXPORT_KINDS)), IMAGE_FORMATS[0], ExportRequest()
        self._output_directory = Path()

    def open_dialog(self) -> ExportDialog:
        self._state.run_config.validate_not_blank()
        return ExportDialog(self._state, self)

    def select_export(self, label: str, format: str) -> None:
        formats = EXPORT_KINDS[label].formats
        self.label, self.format = label, format if format in formats else formats[0]

    def save_export(self, dialog: Dialog) -> None:
        state, kind = self._state, EXPORT_KINDS[self.label]
        extension = FORMATS[self.format].extension if kind is RULES else f".{self.format}"
        name = re.sub(r'[\\/:*?"<>|]', "-", f"{state.view_model.data.name}-{kind.name}")
        name += f"-{state.cursor + 1}" * (kind.name == "step") + extension
        if not (filename := prompts.ask_save_path(state, "Export", str(self._output_directory / name), dialog)):
            return
        path = Path(filename)
        self._output_directory = path.parent
        dialog.close()
        state.jobs.start_job(
            f"export {path}",
            "Exporting",
            partial(_write_export, self._build_source(), path),
            lambda notices: state.show_notice(" ".join([f"Saved {path.name}.", *notices])),
            writes_output=True,
        )

    @property
    def can_copy(self) -> bool:
        return self.format in TEXT_FORMATS or (self.format == "png" and CAN_COPY_PNG)

    def copy_export(self, dialog: Dialog) -> None:
        state, format = self._state, self.format

        def fill_clipboard(result: tuple[bytes, list[str]]) -> None:
            (content, notices), root = result, state.fonts.root
            root.clipboard_clear()
            if format == "png":
                root.tk.call("clipboard", "append", "-type", "image/png", "--", content)
            else:
                root.clipboard_append(content.decode())
            state.show_notice(" ".join([f"Copied to the clipboard as {_get_format_title(format)}.", *notices]))

        dialog.close()
        state.jobs.start_job("copy", "Copying", partial(_render_export, self._build_source(), format), fill_clipboard)

    def build_preview_task(self, max_size: tuple[int, int]) -> PreviewTask:
        return partial(_render_preview, self._build_source(), self.format, max_size)

    def _build_source(self) -> ExportSource:
        state, tab, kind = self._state, self._panes.tab, EXPORT_KINDS[self.label]
        if kind is RULES:
            by_class = isinstance(tab, RulesPane) and tab.canvas.by_class
            return partial(_format_rules, state.timeline, self.format, by_class)
        values = {name: getattr(self.request, name) for name in kind.options} | dict(kind.fixed_options)
        return partial(
            _create_exporter,
            timeline=state.timeline,
            request=ExportRequest(**values, step=state.cursor + 1 if kind.name == "step" else None),
            display_options=state.display_options,
            displayed_view_model=replace(state.view_model, selection=state.view_model.pinned),
            folded=self._panes.tree.folded,
            pane_options=_get_view_options(tab) if self._panes.tab_name.lower() == kind.name else {},
        )


class ExportDialog(Dialog):
    def __init__(self, state: State, exporter: ExportController) -> None:
        super().__init__(state.fonts.root, state, "Export")
        self._state, self._exporter, em = state, exporter, round(state.style.em)
        self.preview = ExportPreview(self.body, state)
        self.preview.pack(side="right", anchor="n", padx=(em, 0))
        menus = ttk.Frame(self.body)
        menus.pack(fill="x")
        self.kind_menu = MenuButton(menus, state, self._build_kind_menu)
        self.format_menu = MenuButton(menus, state, self._build_format_menu)
        for title, menu in (("What", self.kind_menu), ("Format", self.format_menu)):
            ttk.Label(menus, text=title, style="Muted.TLabel").pack(side="left", padx=(0, em // 2))
            menu.pack(side="left", padx=(0, em))
        self._message = ttk.Label(self.body, style="Error.TLabel", wraplength=30 * em)
        self._message.pack(fill="x")
        buttons = ttk.Frame(self.body)
        buttons.pack(side="bottom", fill="x")
        self._copy_hint = ttk.Label(self.body, style="Muted.TLabel", wraplength=30 * em)
        self._copy_hint.pack(side="bottom", anchor="e", pady=em // 2)
        ttk.Frame(self.body, width=32 * em).pack()  # keeps the width constant as the options change
        cancel_button = create_button(buttons, "Cancel", self.close)
        self.copy_button = create_button(buttons, "Copy", partial(self._submit_form, exporter.copy_export))
        self.save_button = create_button(
            buttons, "Save as…", partial(self._submit_form, exporter.save_export), "Accent.TButton"
        )
        for button in (self.save_button, self.copy_button, cancel_button):
            button.pack(side="right", padx=(em // 2, 0))
        self.form: OptionsForm | None = None
        self._update_form(exporter.label, exporter.format)
        state.show_notice("")
        state.add_listener(self, Change.NOTICE, self._show_error)
        state.add_listener(self, Change.STEP | Change.DISPLAY, lambda change: self._update_preview())
        self.after_idle(self.save_button.focus_force)

    def _build_kind_menu(self) -> list[MenuEntry]:
        exporter = self._exporter
        return [
            MenuEntry(label, partial(self._update_form, label, exporter.format), "", label == exporter.label)
            for label in EXPORT_KINDS
        ]

    def _build_format_menu(self) -> list[MenuEntry]:
        exporter = self._exporter
        return [
            MenuEntry(
                _get_format_title(format),
                partial(self._update_form, exporter.label, format),
                "",
                format == exporter.format,
            )
            for format in EXPORT_KINDS[exporter.label].formats
        ]

    def _update_form(self, label: str, format: str) -> None:
        exporter = self._exporter
        exporter.select_export(label, format)
        self.kind_menu.configure(text=label)
        self.format_menu.configure(text=_get_format_title(exporter.format))
        names = () if exporter.format in DIAGRAM_FORMATS else EXPORT_KINDS[label].options
        options = [option for option in get_option_specs(ExportRequest) if option.name in names]
        if self.form:
            self.form.destroy()
        self.form = OptionsForm(
            self.body, self._state, options, lambda: exporter.request, self._set_request, help_width=14
        )
        self.form.pack(fill="x", before=self._message)
        self.form.lower(self._message)  # sets its position in the Tab order
        self.copy_button.configure(state="normal" if exporter.can_copy else "disabled")
        hint = f"A {exporter.format.upper()} cannot be copied to the clipboard. Save it as a file."
        self._copy_hint.configure(text="" if exporter.can_copy else hint)
        self._update_preview()

    def _set_request(self, request: ExportRequest) -> None:
        self._exporter.request = request
        self._update_preview()

    def _update_preview(self) -> None:
        self.preview.start_rendering(self._exporter.build_preview_task(self.preview.max_size))

    def _show_error(self, change: Change) -> None:
        self._message.configure(text=self._state.notice * self._state.is_error)

    def _submit_form(self, action: Callable[[Dialog], None]) -> None:
        assert self.form
        self.form.commit_fields()
        action(self)


def _get_view_options(tab: object) -> dict[str, Any]:
    """Return the user's settings in `tab`, as keyword arguments for its draw function."""
    match tab:
        case PlotPane() if tab.pinned_axes != [None, None]:
            return {"columns": tab.axes}
        case RulesPane():
            return {"by_class": tab.canvas.by_class}
        case AccuracyPane() if not isinstance(tab.canvas.result, str):
            return {"result": tab.canvas.result, "note": tab.canvas.caption}
        case ComparePane() if tab.pinned:
            return {"pinned": tab.pinned, "name": tab.name}
    return {}


def _get_format_title(format: str) -> str:
    return TITLES.get(format, format.upper())


def _create_exporter(progress: ProgressCallback, **arguments: Any) -> Exporter:
    from dtlearn.api.exporting import Exporter  # here, so that the window does not wait for matplotlib

    return Exporter(on_progress=progress, **arguments)


def _format_rules(timeline: Timeline, format: str, by_class: bool, progress: ProgressCallback) -> str:
    end = timeline.steps[timeline.advance_to(locate_last, progress)]
    text = export_rules(end.rules if isinstance(end, SimplificationStep) else end.tree, format, by_class)
    progress(1)  # the last chance to cancel
    return text + "\n"


def _write_export(source: ExportSource, path: Path, progress: ProgressCallback) -> list[str]:
    """Write the export to `path`, and return its notices."""
    if isinstance(export := source(progress), str):
        write_atomically(path, export)
        return []
    return export.write_file(path)


def _render_export(source: ExportSource, format: str, progress: ProgressCallback) -> tuple[bytes, list[str]]:
    """Return the export's content and notices."""
    export = source(progress)
    return (export.encode(), []) if isinstance(export, str) else (export.render_bytes(format), export.notices)


def _render_preview(
    source: ExportSource, format: str, max_size: tuple[int, int], progress: ProgressCallback
) -> Image.Image | str:
    if isinstance(export := source(progress), str):
        return export
    return (
        export.render_bytes(format).decode() if format in DIAGRAM_FORMATS else export.render_preview(format, max_size)
    )

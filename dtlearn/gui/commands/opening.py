"""Opens data, a saved tree or a saved session in the window. Dialogs are imported lazily."""

import tkinter as tk
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from dtlearn.engine.config.applicability import find_inactive_options
from dtlearn.engine.config.options import Options
from dtlearn.engine.config.resolution import resolve_config
from dtlearn.engine.problem_setup import build_problem
from dtlearn.files.builtin import load_catalogue
from dtlearn.files.file_kinds import detect_file_kind
from dtlearn.files.inference.column_roles import change_target
from dtlearn.files.loading import load_dataset
from dtlearn.files.readers.read_options import DEFAULT_READ_OPTIONS, ReadOptions
from dtlearn.files.settings import Settings
from dtlearn.files.sources import PastedText, Source
from dtlearn.gui.commands.saving import confirm_discard
from dtlearn.gui.dialogs import prompts
from dtlearn.gui.state import State
from dtlearn.gui.widgets.basic import MenuEntry
from dtlearn.model.dataset import Dataset
from dtlearn.model.errors import UserError
from dtlearn.model.option_spec import describe_ignored
from dtlearn.model.predictor import Predictor
from dtlearn.teach.editing import get_overrides_key, replace_table, require_table
from dtlearn.teach.run_config import RunConfig
from dtlearn.teach.timeline import locate_equivalent, locate_index

if TYPE_CHECKING:
    from dtlearn.gui.dialogs.open_table import OpenDialog

Callback = Callable[[], None]


def ask_for_file(state: State) -> None:
    if path := prompts.ask_open_path(state, "Open a table, a tree or a session"):
        open_file(state, path)


def build_dataset_menu(state: State) -> list[MenuEntry]:
    return [
        MenuEntry(
            name,
            partial(open_source, state, name),
            is_checked=name == state.view_model.data.name,
            description=f"{entry.about} ({entry.rows:,} rows)",
        )
        for name, entry in load_catalogue().items()
    ]


def build_recent_menu(state: State) -> list[MenuEntry]:
    def create_entry(path: Path) -> MenuEntry:
        shorten = partial(state.style.elide_text, max_width=14 * state.style.em, size=state.style.get_font_size())
        action = partial(open_file, state, str(path))
        return MenuEntry(shorten(path.name), action, description=shorten(path.parent.name))

    return [create_entry(Path(path)) for path in Settings().get_recent_files()]


def open_file(state: State, path: str) -> None:
    if detect_file_kind(path) == "data":
        preview_source(state, path)
        return
    from dtlearn.teach.session import load_run_config

    def handle_loaded(result: tuple[RunConfig, int]) -> None:
        open_run_config(state, *result, on_done=partial(Settings().add_recent_file, path))

    state.jobs.start_job("read", "Reading", lambda progress: load_run_config(path, Options()), handle_loaded)


def paste_table(state: State) -> None:
    try:
        text = state.fonts.root.clipboard_get()
    except tk.TclError:
        text = ""
    if not text.strip():
        raise UserError("The clipboard holds no text. Copy some cells in a spreadsheet first.")
    preview_source(state, PastedText(text))


def preview_source(
    state: State, source: Source, read_options: ReadOptions = DEFAULT_READ_OPTIONS, options: Options | None = None
) -> OpenDialog:
    """Show the Open dialog for `source`. With command-line `options`, submit it immediately."""
    from dtlearn.gui.dialogs.open_table import OpenDialog

    def handle_loaded(
        data: Dataset, read_options: ReadOptions, shown_notes: Collection[str], close_dialog: Callback
    ) -> None:
        def handle_opened() -> None:
            close_dialog()
            if run_config.path:
                Settings().add_recent_file(run_config.path)

        run_config = RunConfig(data, options or _inherit_options(state, data), origin=(source, read_options))
        open_run_config(state, run_config, on_done=handle_opened, shown_notes=() if options else shown_notes)

    dialog = OpenDialog(state, source, read_options, handle_loaded)
    if options:
        dialog.submit_form()
    return dialog


def edit_format(state: State) -> None:
    """Reopen the current table's source in the Open dialog, with the format options shown."""
    origin = state.run_config.origin
    if not (origin and (state.run_config.path or isinstance(origin[0], PastedText))):
        raise UserError("This table was not read from a file of yours. Columns… changes its columns.")
    preview_source(state, *origin).toggle_format(True)


def edit_columns(state: State) -> None:
    from dtlearn.gui.dialogs.open_table import OpenDialog

    old = require_table(state.run_config)
    if state.run_config.tree:
        raise UserError("A saved tree fixes its columns. To choose others, open the data on its own.")

    def handle_loaded(
        data: Dataset, read_options: ReadOptions, shown_notes: Collection[str], close_dialog: Callback
    ) -> None:
        if read_options == DEFAULT_READ_OPTIONS:
            close_dialog()
        else:
            _apply_columns(state, replace(data, name=old.name), close_dialog, shown_notes)

    OpenDialog(state, old, DEFAULT_READ_OPTIONS, handle_loaded).close_unless(lambda: state.run_config.data is old)


def attach_data(state: State) -> None:
    from dtlearn.gui.dialogs.apply_tree import AttachDialog

    if (tree := state.run_config.tree) is None:
        raise UserError("This tree grows from the data that is open. Open a saved tree first.")
    if path := prompts.ask_open_path(state, "Data for the saved tree"):
        AttachDialog(state, tree, path).close_unless(lambda: state.run_config.tree is tree)


def apply_to_file(state: State) -> None:
    from dtlearn.gui.dialogs.apply_tree import ApplyDialog
    from dtlearn.teach.session import compute_final_tree

    def show_dialog(tree: Predictor) -> None:
        ApplyDialog(state, tree, path)

    state.run_config.validate_not_blank()
    if path := prompts.ask_open_path(state, "Apply the finished tree to"):
        state.jobs.start_job("read", "Growing", partial(compute_final_tree, state.timeline), show_dialog)


def select_target(state: State, name: str, task: str | None = None) -> None:
    old = require_table(state.latest_config)
    data = change_target(old, name, task)
    if not len(data.select_samples()) and len(data):
        raise UserError(f'No row has a value of "{name}". Predict another column.')
    _apply_columns(state, data, shown_notes=old.notes)


def open_source(state: State, source: str, read_options: ReadOptions = DEFAULT_READ_OPTIONS) -> None:
    """Load `source` without a preview, as for a built-in dataset."""

    def handle_loaded(data: Dataset) -> None:
        open_run_config(state, RunConfig(data, _inherit_options(state, data), origin=(source, read_options)))

    state.jobs.start_job(
        "read", "Reading", lambda progress: load_dataset(source, read_options, progress), handle_loaded
    )


def open_run_config(
    state: State,
    run_config: RunConfig,
    step: int = 0,
    on_done: Callback = lambda: None,
    shown_notes: Collection[str] = (),
) -> None:
    """Open `run_config` at `step`, after confirming that unsaved changes may be discarded."""

    def handle_opened() -> None:
        on_done()
        initialize_opened_run(state, shown_notes)

    confirm_discard(state, partial(state.replace_setup, run_config, locate_index(step), handle_opened))


def initialize_opened_run(state: State, shown_notes: Collection[str] = ()) -> None:
    """Mark a newly opened run as saved, and show its notes that are not in `shown_notes`."""
    run_config = state.run_config
    state.saved_keys.add(get_overrides_key(run_config))
    state.set_editing(run_config.is_blank)
    reading_notes = run_config.data.notes if run_config.origin and run_config.data is not None else ()
    problem = state.view_model.problem
    ignored = describe_ignored(run_config.options, find_inactive_options(problem))
    state.show_notes(note for note in (*reading_notes, *problem.notes, *ignored) if note not in shown_notes)


def _inherit_options(state: State, data: Dataset) -> Options:
    """Return the current options adapted to `data`, without the test fraction and label noise."""
    return adapt_options(replace(state.run_config.options, noise=0.0, test_share=0.0), data)


def adapt_options(options: Options, data: Dataset) -> Options:
    """Return `options` with those that do not apply to `data` reset."""
    if options.prefer not in [column.name for column in data.used_columns]:
        options = replace(options, prefer=None)
    if options.prefer_class not in data.target.labels:
        options = replace(options, prefer_class=None)
    if options.ensemble:
        try:
            build_problem(data, options := replace(options, member=None))
        except UserError:
            options = options.without_ensemble()
    for candidate in (options, replace(options, measure=None), Options(method=options.method)):
        try:
            resolve_config(candidate, data.task)
        except UserError:
            continue
        return candidate
    return Options()


def _apply_columns(
    state: State, data: Dataset, on_done: Callback = lambda: None, shown_notes: Collection[str] = ()
) -> None:
    """Switch to `data`, the same rows with other column roles. A new target restarts at step 0."""

    def handle_opened() -> None:
        on_done()
        state.show_notes([note for note in (*data.notes, *state.view_model.problem.notes) if note not in shown_notes])

    old = state.latest_config
    run_config = replace(replace_table(old, data), options=adapt_options(old.options, data))
    is_same_target = data.target_name == require_table(old).target_name
    state.open_run(
        run_config, locate_equivalent(state.view_model.step) if is_same_target else locate_index(0), handle_opened
    )

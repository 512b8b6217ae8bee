"""Opens the main window, or raises a `UserError` that explains why it cannot open."""

import gc
import os
from typing import TYPE_CHECKING

from dtlearn.engine.config.options import Options
from dtlearn.files.builtin import load_catalogue
from dtlearn.files.file_kinds import detect_file_kind
from dtlearn.files.loading import load_dataset
from dtlearn.files.readers.read_options import DEFAULT_READ_OPTIONS, ReadOptions
from dtlearn.files.settings import Settings
from dtlearn.model.dataset import Dataset
from dtlearn.model.errors import UserError
from dtlearn.model.predictor import Predictor
from dtlearn.teach.run_config import RunConfig
from dtlearn.teach.timeline import locate_index
from dtlearn.view.display_options import parse_display_options

if TYPE_CHECKING:
    from dtlearn.gui.window import Window
    from dtlearn.teach.lessons.model import Lesson

DEFAULT_DATASET = "play-tennis"
LARGE_FILE_BYTES = 500_000  # a larger file loads after the window opens, with progress and Cancel


def launch_gui(
    source: str | Dataset | Predictor | None, options: Options, read_options: ReadOptions = DEFAULT_READ_OPTIONS
) -> None:
    """Show the window until it is closed."""
    open_window(source, options, read_options).root.mainloop()
    gc.collect()  # now: Tk aborts the process if another thread collects its objects


def show_startup_error(message: str) -> None:
    from tkinter import messagebox

    messagebox.showerror("dtlearn", message)


def launch_lesson(lesson: Lesson) -> None:
    window = _create_window(lesson.pages[0].run_config)
    window.lessons.start_lesson(lesson)
    window.root.after(0, window.recovery.offer_orphan)
    window.root.mainloop()
    del window
    gc.collect()


def open_window(source: str | Dataset | Predictor | None, options: Options, read_options: ReadOptions) -> Window:
    source = DEFAULT_DATASET if source is None else source
    path = source if isinstance(source, str) and source not in load_catalogue() and os.path.isfile(source) else None
    is_large = path is not None and os.path.getsize(path) > LARGE_FILE_BYTES and detect_file_kind(path) == "data"
    run_config, step = (
        _resolve_source(DEFAULT_DATASET, Options(), DEFAULT_READ_OPTIONS)
        if is_large
        else _resolve_source(source, options, read_options)
    )
    window = _create_window(run_config)

    from dtlearn.gui.commands import opening

    if path and is_large:
        window.root.update()
        opening.preview_source(window.state, path, read_options, options)
    else:
        window.state.go_to(locate_index(step), lambda: opening.initialize_opened_run(window.state))
        if path:
            Settings().add_recent_file(path)
    window.root.after(0, window.recovery.offer_orphan)
    return window


def _resolve_source(
    source: str | Dataset | Predictor, options: Options, read_options: ReadOptions
) -> tuple[RunConfig, int]:
    if isinstance(source, Predictor):
        from dtlearn.teach.session import create_saved_tree_config

        return create_saved_tree_config(source, options), 0
    if isinstance(source, Dataset):
        return RunConfig(source, options, origin=(source, DEFAULT_READ_OPTIONS)), 0
    if source in load_catalogue() or detect_file_kind(source) == "data":
        return RunConfig(load_dataset(source, read_options), options, origin=(source, read_options)), 0
    from dtlearn.teach.session import get_changed_flags, load_run_config

    if flags := get_changed_flags(read_options):
        raise UserError(
            f"{os.path.basename(source)} is a saved {detect_file_kind(source)}, which fixes its target and columns, "
            f"so {', '.join(flags)} would be ignored. Leave that out, or open a data file."
        )
    return load_run_config(source, options)


def _create_window(run_config: RunConfig) -> Window:
    try:
        import tkinter as tk
    except ImportError:
        raise UserError(
            "The window needs tkinter. Install it with: sudo apt install python3-tk (Debian, Ubuntu), "
            "sudo dnf install python3-tkinter (Fedora), or brew install python-tk (Homebrew)."
        ) from None
    from dtlearn.gui.platforms import declare_dpi_awareness
    from dtlearn.gui.window import Window

    declare_dpi_awareness()
    try:
        root = tk.Tk(className="dtlearn")
    except tk.TclError as error:
        raise UserError(f'The window cannot open: {error}. Without a display, use "dtlearn steps DATA".') from None
    try:
        return Window(root, run_config, parse_display_options(Settings().get("looks", {})))
    except UserError:
        root.destroy()
        raise

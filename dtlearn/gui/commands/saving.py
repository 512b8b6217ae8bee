"""Saves the table, the tree or the session, and confirms before unsaved changes are discarded."""

import os
from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path

from dtlearn.files.settings import Settings
from dtlearn.files.tables.csv_writer import save_csv
from dtlearn.files.types_file import get_types_path
from dtlearn.gui.dialogs import prompts
from dtlearn.gui.state import Change, State
from dtlearn.gui.widgets.cell_editor import CellEditor
from dtlearn.model.progress import ProgressCallback
from dtlearn.model.steps.base import Phase
from dtlearn.teach.editing import discards_overrides, get_overrides_key, require_table
from dtlearn.teach.run_config import RunConfig

Callback = Callable[[], object]


def ask_save_table(state: State, on_done: Callback = lambda: None) -> None:
    if not commit_cell(state):
        return
    run_config = state.latest_config
    data = require_table(run_config)
    is_changed_copy = run_config.edit_token and run_config.origin and not data.name.endswith("-edited")
    if not (path := _ask_path(state, "Save the table as CSV", "-edited.csv" if is_changed_copy else ".csv")):
        return

    def write_file(progress: ProgressCallback) -> str:
        types = save_csv(data, path, progress)
        return f" Its column types are in {types.name}: keep the two together." if types else ""

    start = partial(_start_save, state, path, write_file, {run_config.edit_token}, on_done)
    if get_types_path(path).exists() and not os.path.exists(path):  # it belongs to another table
        text = f"This would also replace {get_types_path(path).name}, which holds the types of another table."
        answers = {"Choose another name…": partial(ask_save_table, state, on_done), "Replace it": start}
        prompts.QuestionDialog(state, "Replace", text, answers)
    else:
        start()


def ask_save_tree(state: State, on_done: Callback = lambda: None) -> None:
    from dtlearn.files.serialization import trees
    from dtlearn.teach.session import compute_final_tree

    timeline = state.timeline
    timeline.run_config.validate_not_blank()
    is_unfinished = not any(step.phase is Phase.DONE for step in timeline.steps[: state.cursor + 1])

    def write_file(progress: ProgressCallback) -> str:
        trees.save_tree(tree := compute_final_tree(timeline, progress), path)
        size = f"{tree.n_leaves:,} {'leaf' if tree.n_leaves == 1 else 'leaves'}"
        return f" It is the finished tree, with {size}." + " To keep this step, save the session." * is_unfinished

    if path := _ask_path(state, "Save the finished tree", "-tree.json"):
        _start_save(state, path, write_file, {get_overrides_key(timeline.run_config)}, on_done)


def ask_save_session(state: State, on_done: Callback = lambda: None) -> None:
    from dtlearn.teach.session import save_run_config

    if not commit_cell(state):
        return
    run_config, step = state.latest_config, state.cursor

    def write_file(progress: ProgressCallback) -> str:
        save_run_config(run_config, step, path)
        return " It holds the data, the options, your choices and this step."

    if path := _ask_path(state, "Save the session", "-session.json"):
        _start_save(state, path, write_file, {run_config.edit_token, get_overrides_key(run_config)}, on_done)


def confirm_discard(state: State, on_confirm: Callback, replacement: RunConfig | None = None) -> None:
    """Call `on_confirm` now if nothing is unsaved, or else after the user saves or discards it.

    `on_confirm` derives `replacement` from the current run config. With None, it drops everything.
    """
    if replacement is None and not commit_cell(state):
        return
    run_config = state.latest_config
    has_edits, has_overrides = (
        run_config.edit_token not in state.saved_keys,
        get_overrides_key(run_config) not in state.saved_keys,
    )
    if replacement:
        has_edits &= replacement.edit_token is None
        has_overrides &= discards_overrides(run_config, replacement)
    if not (has_edits or has_overrides):
        on_confirm()
        return

    def retry() -> None:
        if state.latest_config is run_config:  # a change during the save makes `go_on` stale
            confirm_discard(state, on_confirm, replacement)

    unsaved = ["your edits to the table"] * has_edits + ["the choices you made by hand"] * has_overrides
    answers = {"Save the table…": partial(ask_save_table, state, retry)} if not has_overrides else {}
    answers["Save the session…"] = partial(ask_save_session, state, retry)
    text = f"This would discard {' and '.join(unsaved)}, which you have not saved."
    question = prompts.QuestionDialog(state, "Unsaved work", text, {**answers, "Do not save": on_confirm})
    state.add_listener(
        question, Change.RUN, lambda change: None if state.latest_config is run_config else question.close()
    )


def close_safely(state: State, destroy: Callback) -> None:
    """Call `destroy` once no file is being written and no unsaved work is left, or the user accepts that."""

    def close_after_job() -> None:
        if not prompts.is_question_open(state):  # a job may end by asking where its output goes
            close_safely(state, destroy)

    def cancel_jobs() -> None:
        state.jobs.cancel_job()
        close_safely(state, destroy)

    def destroy_if_idle() -> None:
        close_safely(state, destroy) if state.jobs.find_output_job() else destroy()

    if job := state.jobs.find_output_job():
        answers: dict[str, Callback] = {
            "Close when it is finished": partial(state.jobs.call_after, job, close_after_job),
            "Stop it and close": cancel_jobs,
        }
        prompts.QuestionDialog(state, "Unfinished file", "A file is still being written.", answers)
    else:
        confirm_discard(state, destroy_if_idle)


def commit_cell(state: State) -> bool:
    """Apply the text of a cell that is being typed in. Returns False if it could not be applied."""
    field = state.fonts.root.focus_lastfor()
    return not isinstance(field, CellEditor) or field.commit_edit()


def _ask_path(state: State, title: str, suffix: str) -> str:
    """Ask for a path. The default is the dataset's name plus `suffix`, in the dataset's directory."""
    directory = os.path.dirname(state.run_config.path or "")
    return prompts.ask_save_path(state, title, os.path.join(directory, state.view_model.data.name + suffix))


def _start_save(
    state: State,
    path: str,
    write_file: Callable[[ProgressCallback], str],
    change_keys: set[Hashable],
    on_done: Callback,
) -> None:
    def handle_saved(details: str) -> None:
        state.saved_keys |= change_keys
        Settings().add_recent_file(path)
        state.show_notice(f"Saved {Path(path).name}.{details}")
        on_done()

    state.jobs.start_job(f"save {path}", "Saving", write_file, handle_saved, writes_output=True)

"""Autosaving unsaved work, and offering it at the next start if the window was not closed normally."""

import time
from dataclasses import replace
from functools import partial

from dtlearn.files.recovery import RecoveryStore
from dtlearn.gui.commands.saving import confirm_discard
from dtlearn.gui.dialogs.prompts import QuestionDialog
from dtlearn.gui.state import Change, State
from dtlearn.model.errors import UserError
from dtlearn.model.progress import ProgressCallback
from dtlearn.teach.editing import get_overrides_key
from dtlearn.teach.run_config import RunConfig
from dtlearn.teach.timeline import locate_index


class Recovery:
    """The session is written after each change, so SIGTERM and SIGKILL need no handler."""

    def __init__(self, state: State) -> None:
        self._state, self._store = state, RecoveryStore()
        self._orphan: RecoveryStore | None = None  # locked from the offer until it is recovered or discarded
        self._written: tuple[RunConfig, RunConfig] | None = None  # `latest` and `setup` at the last autosave
        self._has_reported_error = False
        state.add_listener(state.fonts.root, Change.RUN | Change.PROGRESS, lambda change: self._autosave())

    def offer_orphan(self) -> None:
        self._orphan = orphan = RecoveryStore.acquire_orphan()
        if orphan:
            name = orphan.metadata.get("name", "")[:80]
            timestamp = time.strftime("%Y-%m-%d %H:%M", time.localtime(orphan.metadata.get("time", 0.0)))
            text = f'dtlearn did not close normally. Recover the unsaved work on "{name}" ({timestamp})?'
            answers = {"Recover": partial(self._recover, orphan), "Discard": partial(self._discard, orphan)}
            self._state.fonts.root.update_idletasks()  # the question is centred on the window's layout
            QuestionDialog(self._state, "Recovery", text, answers, cancel_label="Ask at the next start")

    def close(self) -> None:
        self._store.close(delete=True)
        if self._orphan:
            self._orphan.close()

    def _autosave(self) -> None:
        """One write runs at a time. Its end is a PROGRESS change, which starts the next if one is due."""
        state, setup, store = self._state, self._state.latest_config, self._store
        has_edits = setup.edit_token not in state.saved_keys
        current = (setup, state.run_config) if has_edits or get_overrides_key(setup) not in state.saved_keys else None
        if current == self._written or state.jobs.is_running("autosave"):
            return
        self._written = current
        if current is None:
            store.delete()
            return
        from dtlearn.teach.session import save_run_config

        name = "a saved tree" if setup.data is None else setup.data.name
        metadata = {"name": name, "time": time.time(), "has_edits": has_edits}
        save_session = partial(save_run_config, setup, state.cursor)

        def write(progress: ProgressCallback) -> str:
            try:
                store.write(save_session, metadata)
            except (UserError, OSError) as error:
                return str(error)
            return ""

        state.jobs.start_job("autosave", "", write, self._report_error)

    def _report_error(self, message: str) -> None:
        if message and not self._has_reported_error:
            self._has_reported_error = True
            self._state.show_notice(f"Autosave failed, so a crash would lose your unsaved work. {message}", True)

    def _recover(self, orphan: RecoveryStore) -> None:
        from dtlearn.engine.config.options import Options
        from dtlearn.teach.session import load_run_config

        def adopt_orphan() -> None:
            """The recovered work is still unsaved, so its store becomes this window's."""
            self._store.close(delete=True)
            self._store, self._orphan = orphan, None
            state.show_notice("The work is recovered. It is not saved yet.")

        def open_session(loaded: tuple[RunConfig, int]) -> None:
            setup, step = loaded
            setup = replace(setup, edit_token=object() if orphan.metadata.get("has_edits", True) else None)
            confirm_discard(state, partial(state.replace_setup, setup, locate_index(step), adopt_orphan))

        state, path = self._state, orphan.session_path
        state.jobs.start_job("recover", "Reading", lambda progress: load_run_config(path, Options()), open_session)

    def _discard(self, orphan: RecoveryStore) -> None:
        orphan.close(delete=True)
        self.offer_orphan()

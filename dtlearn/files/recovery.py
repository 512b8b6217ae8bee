"""Recovery sessions: one directory for each window, locked for as long as its process lives."""

import json
import secrets
import shutil
import sqlite3
from collections.abc import Callable
from pathlib import Path
from threading import Lock
from typing import Self

from dtlearn.files.disk import write_atomically
from dtlearn.files.settings import Settings

SESSION_NAME, METADATA_NAME = "session.json", "metadata.json"


class RecoveryStore:
    """One window's directory. By default it is a new one, which the first `write` creates."""

    def __init__(self, directory: Path | None = None) -> None:
        self.directory = directory or _get_root_directory() / secrets.token_hex(8)
        self.session_path = self.directory / SESSION_NAME
        self.metadata = Settings(self.directory / METADATA_NAME)
        self._file_lock: sqlite3.Connection | None = None
        self._thread_lock, self._is_closed = Lock(), False

    @classmethod
    def acquire_orphan(cls) -> Self | None:
        """Lock and return the newest store that no running window holds."""
        stores = [cls(path.parent) for path in _get_root_directory().glob(f"*/{SESSION_NAME}")]
        for store in sorted(stores, key=lambda store: store.metadata.get("time", 0.0), reverse=True):
            try:
                store._acquire_file_lock()
            except OSError:
                continue
            if store.session_path.exists():  # its owner may have deleted it since the glob
                return store
            store.close()
        return None

    def write(self, save_session: Callable[[Path], None], metadata: dict[str, object]) -> None:
        """Call `save_session` with `session_path`. Thread-safe; does nothing after `close`."""
        with self._thread_lock:
            if self._is_closed:
                return
            if not self._file_lock:
                self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._acquire_file_lock()
            write_atomically(self.metadata.path, json.dumps(metadata))
            save_session(self.session_path)

    def delete(self) -> None:
        """Delete the directory if this store holds its lock. A later `write` creates it again."""
        with self._thread_lock:
            if self._file_lock:
                self.session_path.unlink(missing_ok=True)  # under the lock, so that no window acquires it
                self._release_file_lock()
                shutil.rmtree(self.directory, ignore_errors=True)

    def close(self, delete: bool = False) -> None:
        """Release the lock. Without `delete`, the session is an orphan from then on."""
        self._is_closed = True
        if delete:
            self.delete()
        with self._thread_lock:
            self._release_file_lock()

    def _acquire_file_lock(self) -> None:
        """An exclusive SQLite transaction is a portable file lock, and the OS releases it after a crash."""
        try:
            self._file_lock = sqlite3.connect(self.directory / "lock", timeout=0, check_same_thread=False)
            self._file_lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            self._release_file_lock()
            raise OSError(f'Cannot lock "{self.directory}": {error}.') from None

    def _release_file_lock(self) -> None:
        if self._file_lock:
            self._file_lock.close()
            self._file_lock = None


def _get_root_directory() -> Path:
    return Settings().path.with_name("recovery")

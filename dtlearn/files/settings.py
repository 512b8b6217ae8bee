"""The user's preferences and recent files. Read and write failures are ignored."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from dtlearn.files.disk import FilePath, write_atomically
from dtlearn.model.errors import UserError

MAX_RECENT_FILES = 10


class Settings:
    """A key-value store in a JSON file, read on every access because other windows write it too."""

    def __init__(self, path: FilePath | None = None) -> None:
        if path is None:
            from platformdirs import user_config_path

            path = user_config_path("dtlearn", appauthor=False) / "settings.json"
        self.path = Path(path)

    def get[T](self, name: str, default: T) -> T:
        """The stored value, if it is of the default's type."""
        value = self._read_all().get(name)
        is_whole_float = type(default) is float and type(value) is int
        return value if type(value) is type(default) or is_whole_float else default  # type: ignore[return-value]

    def set(self, name: str, value: Any) -> None:
        with suppress(OSError, UserError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self.path, json.dumps(self._read_all() | {name: value}, indent=1))

    def merge(self, name: str, changes: dict[str, Any]) -> None:
        """Set the keys of `changes` in the dictionary `name`, and keep the other keys as stored."""
        self.set(name, self.get(name, dict[str, Any]()) | changes)

    def get_recent_files(self) -> list[str]:
        """Return the recent files that still exist, newest first."""
        return [path for path in self.get("recent", list[str]()) if isinstance(path, str) and os.path.isfile(path)]

    def add_recent_file(self, path: FilePath) -> None:
        self.set("recent", list(dict.fromkeys([os.path.abspath(path), *self.get_recent_files()]))[:MAX_RECENT_FILES])

    def _read_all(self) -> dict[str, Any]:
        try:
            stored = json.loads(self.path.read_bytes())
        except OSError, ValueError:
            return {}
        return stored if isinstance(stored, dict) else {}

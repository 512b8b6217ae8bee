"""Read and write whole files, converting OSError to UserError."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

from dtlearn.files import limits
from dtlearn.model.errors import UserError

FilePath = str | os.PathLike[str]
_input_paths = ContextVar[set[FilePath]]("input_paths")  # set only within `protect_inputs`


def protect_inputs() -> AbstractContextManager[object]:
    """Within this context, `open_atomic` refuses to replace a file that `read_bytes` has read."""
    return _input_paths.set(set())


def read_bytes(path: FilePath, max_bytes: int | None = None) -> bytes:
    """Return the file's content, or its first `max_bytes` bytes."""
    if os.path.isdir(path):
        raise UserError(f'"{path}" is a folder. Name a file in it.')
    try:
        limits.BYTES.validate(os.path.getsize(path), Path(path).name)
        with open(path, "rb") as file:
            content = file.read(max_bytes or limits.BYTES.maximum + 1)  # a pipe has no size
    except OSError as error:
        raise UserError(f'Cannot open "{path}": {error.strerror}. Check the name and folder.') from None
    _input_paths.get(set()).add(path)
    limits.BYTES.validate(len(content), Path(path).name)
    return content


@contextmanager
def open_atomic(path: FilePath) -> Iterator[BinaryIO]:
    """Open a temporary file that replaces `path` when the block succeeds."""
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device cannot be replaced
            with open(path, "wb") as file:
                yield file
        elif os.path.exists(path) and any(os.path.samefile(path, read) for read in _input_paths.get(())):
            raise UserError(f'The output would overwrite the input "{path}". Give another name after -o.')
        else:
            with _open_replacement(Path(os.path.realpath(path))) as file:
                yield file
    except OSError as error:
        raise UserError(f'Cannot write "{path}": {error.strerror}. Choose another name or folder.') from None


def write_atomically(path: FilePath, content: str | bytes) -> None:
    """Write a whole file, text as UTF-8. After a failure, the old file is as it was."""
    with open_atomic(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


@contextmanager
def _open_replacement(path: Path) -> Iterator[BinaryIO]:
    temporary_path = path.parent / f".dtlearn-{secrets.token_hex(6)}.part"
    if path.exists():
        open(path, "ab").close()  # os.replace would ignore write protection
    try:
        with open(temporary_path, "xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        with suppress(OSError):
            shutil.copymode(path, temporary_path)
        os.replace(temporary_path, path)
    finally:
        temporary_path.unlink(missing_ok=True)

"""Distinguish tree and session files from data files by content."""

import os
import re
from typing import Literal

from dtlearn.files.disk import FilePath, read_bytes

TREE_FORMAT, SESSION_FORMAT = "dtlearn-tree", "dtlearn-session"
ENSEMBLE_FORMAT = "dtlearn-ensemble"  # accepted wherever a tree file is
FileKind = Literal["tree", "session", "data"]


def detect_file_kind(path: FilePath) -> FileKind:
    """Return the file's kind. Any other JSON object is "tree", so that loading reports its error."""
    if not os.path.isfile(path):
        return "data"
    start = read_bytes(path, max_bytes=4096).removeprefix(b"\xef\xbb\xbf")
    if not re.match(rb'\s*\{\s*("|\}|$)', start):
        return "data"
    return "session" if SESSION_FORMAT.encode() in start else "tree"


def is_ensemble_file(path: FilePath) -> bool:
    return re.search(rb'"format"\s*:\s*"%b"' % ENSEMBLE_FORMAT.encode(), read_bytes(path, max_bytes=200)) is not None

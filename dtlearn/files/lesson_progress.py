"""Locate lesson files, and store the user's progress in each."""

import os
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from dtlearn.files import builtin
from dtlearn.files.settings import Settings
from dtlearn.model.errors import make_unknown_name_error

LESSONS_DIRECTORY = builtin.DATASETS_DIRECTORY.with_name("lessons")


class LessonProgress(NamedTuple):
    page: int = 0  # counted from 0
    is_finished: bool = False  # at any time so far


@cache
def list_builtin_lessons() -> dict[str, Path]:
    """The built-in lessons in order. The file 04-id3.md holds the lesson id3."""
    return {re.sub(r"^\d+-", "", path.stem): path for path in sorted(LESSONS_DIRECTORY.glob("[0-9]*.md"))}


def resolve_lesson_path(name: str) -> Path:
    """`name` is a built-in lesson's name or number, or a file."""
    numbered = {str(number): path for number, path in enumerate(list_builtin_lessons().values(), 1)}
    if path := list_builtin_lessons().get(name) or numbered.get(name.lstrip("0")):
        return path
    if not os.path.isfile(name):
        raise make_unknown_name_error("lesson or file", name, list_builtin_lessons())
    return Path(name).resolve()


def read_lesson_title(path: Path) -> str:
    """Return the title from the first line of `path`, without parsing the lesson."""
    with path.open(encoding="utf-8") as file:
        return file.readline().removeprefix("#").strip()


def load_lesson_progress(path: Path) -> LessonProgress:
    match Settings().get("lessons", dict[str, object]()).get(_get_progress_key(path)):
        case [int(page), bool(is_finished)] if page >= 0:
            return LessonProgress(page, is_finished)
    return LessonProgress()


def save_lesson_progress(path: Path, page: int, page_count: int) -> None:
    """Store `page` as the current page. After the last page, store the first."""
    is_last, settings = page == page_count - 1, Settings()
    progress = LessonProgress(0 if is_last else page, is_last or load_lesson_progress(path).is_finished)
    settings.set("lessons", settings.get("lessons", dict[str, object]()) | {_get_progress_key(path): progress})


def format_lesson_progress(path: Path) -> str:
    progress = load_lesson_progress(path)
    return "done" if progress.is_finished else f"at page {progress.page + 1}" if progress.page else ""


def _get_progress_key(path: Path) -> str:
    """Return the settings key: a built-in lesson's name, which survives reinstallation, or the path."""
    return next((name for name, other in list_builtin_lessons().items() if other == path), str(path))

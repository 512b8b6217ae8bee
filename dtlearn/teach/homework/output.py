"""Writes homework files to the output directory, and removes the stale files of an earlier run."""

import os
import re
from collections.abc import Mapping
from itertools import count
from pathlib import Path

from dtlearn.files.disk import write_atomically
from dtlearn.model.errors import UserError
from dtlearn.teach.homework.domain_templates import DOMAINS
from dtlearn.teach.homework.topics import HomeworkRequest
from dtlearn.view.text.numbers import format_count, format_list

Files = Mapping[str, bytes]  # by path, relative to the output directory
STUDENTS, INSTRUCTOR = "students", "instructor"
PDF_CREATOR = "dtlearn exercises"
MIN_SECRET_SEED = 10**12  # a smaller seed counts as guessable

_COLUMNS = "|".join(factor.name for domain in DOMAINS for factor in domain.attributes)
_TARGETS = "|".join(name for domain in DOMAINS for name in (domain.class_name, domain.numeric_target.name))
_TITLES = "|".join(re.escape(domain.title) for domain in DOMAINS)
# A file counts as generated only if both its name and its content match.
SIGNATURES = {
    r"\d{2,}(-pruning)?\.csv": rf"\A(({_COLUMNS}),){{2,4}}({_TARGETS})\r?\n",
    r"\d{2,}(-key)?\.(md|tex)": rf"(# |\\section\*\{{)(Sheet|Key to sheet) \d+: ({_TITLES})",
    r"\d{2,}(-key)?\.pdf": rf"/Creator \({PDF_CREATOR}\)|/FontName/DTLEAR\+",  # the second: version 0.1.0
    r"key\.csv": r"\Asheet,root,root_score,threshold,scores,leaves,prediction,rules,command\r?\n",
    r"seed\.txt": r"(?m)^dtlearn exercises ",
}


def find_conflicts(directory: Path, files: Files) -> list[str]:
    """The paths that writing `files` would change or delete. An identical file is no conflict."""
    if directory.exists() and not directory.is_dir():
        raise UserError(f'"{directory}" is a file. Name a folder for the sheets.')
    changed = [
        name
        for name, content in files.items()
        if (path := directory / name).exists() and not (path.is_file() and path.read_bytes() == content)
    ]
    return changed + _find_leftovers(directory, files, generated=True)


def describe_conflicts(directory: Path, names: list[str]) -> str:
    return f'The new sheets would replace or delete {format_list(names)} in "{directory}".'


def find_unused_directory(directory: Path) -> Path:
    """The first sibling that does not exist: homework-2, homework-3…"""
    return next(other for n in count(2) if not (other := Path(f"{directory.resolve()}-{n}")).exists())


def write_files(directory: Path, files: Files) -> None:
    """Conflicts are deleted first, so that a failed write cannot leave an old sheet beside a new key."""
    conflicts = [directory / name for name in find_conflicts(directory, files)]
    if blocked := [path for path in conflicts if not (path.is_file() and os.access(path, os.W_OK))]:
        raise UserError(f'Cannot replace "{blocked[0]}": it is not a writable file. Choose another folder.')
    try:
        for name in (STUDENTS, INSTRUCTOR):
            (directory / name).mkdir(parents=True, exist_ok=True)
        for path in conflicts:
            path.unlink()
    except OSError as error:
        raise UserError(f'Cannot write "{error.filename}": {error.strerror}. Choose another folder.') from None
    for name, content in files.items():
        write_atomically(directory / name, content)


def describe_output(directory: Path, files: Files, order: HomeworkRequest) -> str:
    """The message after `write_files`. It omits the seed, since the screen may be projected."""
    message = (
        f'Saved {format_count(order.count, "sheet")} in "{directory}". '
        f"Hand out only {STUDENTS}/; the keys and the seed are in {INSTRUCTOR}/."
    )
    if order.seed is not None and order.seed < MIN_SECRET_SEED:
        message += " A student who guesses this short seed gets every key: for graded work, give no seed."
    if kept := _find_leftovers(directory, files, generated=False):
        message += f" Not written by dtlearn, so kept, but possibly out of date: {format_list(kept)}."
    return message


def _find_leftovers(directory: Path, files: Files, generated: bool) -> list[str]:
    """Files outside `files` that are named like homework: those that dtlearn `generated`, or the others."""
    return [
        name
        for subdirectory in (".", STUDENTS, INSTRUCTOR)
        for path in sorted((directory / subdirectory).glob("*"))
        if (name := path.relative_to(directory).as_posix()) not in files and path.is_file()
        for name_pattern, content_pattern in SIGNATURES.items()
        if re.fullmatch(name_pattern, path.name)
        and generated == bool(re.search(content_pattern.encode(), path.read_bytes()))
    ]

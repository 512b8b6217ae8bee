"""The exception type whose message is shown to users."""

import os
import warnings
from collections.abc import Iterable
from difflib import get_close_matches

PACKAGE_DIRECTORY = os.path.dirname(os.path.dirname(__file__)) + os.sep


class UserError(ValueError):
    """An error that the user can correct. The message states the cause and the remedy."""


class DtlearnWarning(UserWarning):
    """A guess, an ignored option or an unreliable result: what the command line prints as a note."""


def emit_warning(message: str) -> None:
    """Issue a `DtlearnWarning`, attributed to the first stack frame outside this package."""
    warnings.warn(message, DtlearnWarning, skip_file_prefixes=(PACKAGE_DIRECTORY,))


def make_unknown_name_error(kind: str, name: str, valid_names: Iterable[str]) -> UserError:
    """Return the error for a `name` that is not in `valid_names`, suggesting the closest match."""
    names = list(valid_names)
    if matches := get_close_matches(name, names, n=1):
        return UserError(f'There is no {kind} "{name}". Did you mean "{matches[0]}"?')
    choices = ", ".join(names[:20]) + (", …" if len(names) > 20 else "")
    return UserError(f'There is no {kind} "{name}". Choose from: {choices}.')

"""The terminal: results on standard output, notices and progress on standard error."""

import codecs
import io
import json
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

PROGRESS_DELAY_SECONDS = 1.0  # before the progress bar appears
ASCII_FALLBACKS = {
    **{
        "≤": "<=",
        "≥": ">=",
        "≠": "!=",
        "≈": "~",
        "−": "-",
        "–": "-",
        "·": "*",
        "×": "x",
        "│": "|",
        "…": "...",
    },
    **{
        "₂": "2",
        "²": "^2",
        "√": "sqrt",
        "Σ": "sum",
        "χ": "chi",
        "α": "alpha",
        "’": "'",
        "→": "->",
        "±": "+-",
    },
}


def prepare_streams() -> None:
    """Make stdout and stderr write an ASCII fallback for characters that they cannot encode."""
    codecs.register_error("dtlearn", _encode_as_ascii)
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # pythonw, which runs dtlearn-gui on Windows, has no console
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="dtlearn")


def _encode_as_ascii(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    unencodable = error.object[error.start : error.end]
    return "".join(ASCII_FALLBACKS.get(character) or ascii(character)[1:-1] for character in unencodable), error.end


def print_notice(text: str) -> None:
    print(text, file=sys.stderr)


def print_json(value: Any) -> None:
    print(json.dumps(value, allow_nan=False))


def print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


@contextmanager
def show_progress(title: str) -> Iterator[Callable[[float], None]]:
    """Show a progress bar on a terminal. Yields a callback that takes the completed fraction."""
    fractions, finished = [0.0], threading.Event()
    thread = threading.Thread(target=_run_progress_bar, args=(title, fractions, finished), daemon=True)
    if sys.stderr.isatty():
        thread.start()
    try:
        yield lambda fraction: fractions.__setitem__(0, fraction)
    finally:
        finished.set()
        if thread.is_alive():
            thread.join()


def _run_progress_bar(title: str, fractions: list[float], finished: threading.Event) -> None:
    if finished.wait(PROGRESS_DELAY_SECONDS):
        return
    from tqdm import tqdm

    with tqdm(total=1.0, desc=title, leave=False, bar_format="{desc}: {elapsed}") as bar:
        bar.start_t -= PROGRESS_DELAY_SECONDS
        while not finished.wait(0.2):
            if fractions[0]:
                bar.n, bar.bar_format = min(fractions[0], 1.0), "{l_bar}{bar}| {elapsed}"
            bar.refresh()

"""Progress reporting for long tasks."""

from collections.abc import Callable

ProgressCallback = Callable[[float], None]  # receives the completed fraction; may raise to cancel the task


def ignore_progress(fraction: float) -> None:
    """Discard the progress report."""


def scale_progress(progress: ProgressCallback, start: float, end: float) -> ProgressCallback:
    """Return a callback that maps 0..1 to `start`..`end` of `progress`."""
    return lambda fraction: progress(start + (end - start) * min(fraction, 1.0))

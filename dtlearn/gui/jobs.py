"""Runs long tasks in threads, which hold no Tk object. The main thread polls them."""

import gc
import time
import tkinter as tk
from collections.abc import Callable
from threading import Thread
from typing import Any

from dtlearn.model.progress import ProgressCallback

JOIN_TIMEOUT_SECONDS = 0.04  # a job that ends within this time appears synchronous
POLL_INTERVAL_MS = 20  # milliseconds
GC_THRESHOLD = 10_000  # allocations between collections; above one step's, so few steps trigger one

_workers: list[Thread] = []  # of every window, the cancelled ones too


def _collect_garbage() -> None:
    """Tk aborts the process if another thread collects one of its objects.

    So automatic collection is disabled while any worker runs, and the main thread calls this.
    """
    _workers[:] = filter(Thread.is_alive, _workers)
    allocation_count, _, collection_count = gc.get_count()
    if not _workers:
        gc.enable()
    elif allocation_count > GC_THRESHOLD:
        gc.collect(1 if collection_count < 100 else 2)


class JobCancelledError(Exception):
    pass


class Job:
    def __init__(self, title: str, task: Callable[[ProgressCallback], Any], writes_output: bool) -> None:
        self.title, self.progress, self.start_time = title, 0.0, time.monotonic()
        self.writes_output, self.is_cancelled = writes_output, False
        self.paused_until = 0.0
        self.result: Any = None
        self.error: Exception | None = None
        self.on_success: Callable[[], object] | None = None
        self.thread = Thread(target=self._run_task, args=[task], daemon=True)
        gc.disable()
        _workers.append(self.thread)
        self.thread.start()

    def cancel(self) -> None:
        self.is_cancelled = True

    def _run_task(self, task: Callable[[ProgressCallback], Any]) -> None:
        try:
            self.result = task(self._report_progress)
        except Exception as error:
            self.error = error

    def _report_progress(self, fraction: float) -> None:
        self.progress = fraction
        while time.monotonic() < self.paused_until and not self.is_cancelled:
            time.sleep(0.01)
        if self.is_cancelled:
            raise JobCancelledError


class JobRunner:
    """A job with a title shows its progress and can be cancelled. One without is a background job."""

    def __init__(self, root: tk.Misc, on_error: Callable[[Exception], None], on_tick: Callable[[], None]) -> None:
        self._root, self.on_error, self._on_tick = root, on_error, on_tick
        self._running: dict[str, tuple[Job, Callable[[Any], None]]] = {}
        self._timer: str | None = None
        self.is_closed = False
        gc.set_threshold(GC_THRESHOLD)

    def start_job[T](
        self,
        slot: str,
        title: str,
        task: Callable[[ProgressCallback], T],
        on_done: Callable[[T], None],
        *,
        writes_output: bool = False,
    ) -> None:
        """Run `task`, replacing any job in `slot`. `on_done` receives the result on the main thread.

        `writes_output` marks a job that writes the user's files, which quitting must not cancel silently.
        """
        self.cancel_job(slot)
        job = Job(title, task, writes_output)
        self._running[slot] = job, on_done
        job.thread.join(JOIN_TIMEOUT_SECONDS if title else 0)
        self._poll_jobs()

    def cancel_job(self, slot: str | None = None) -> None:
        """Cancel the job in `slot` or, if it is None, every job that has a title."""
        for name, (job, _) in list(self._running.items()):
            if name == slot or (slot is None and job.title):
                self._running.pop(name)[0].cancel()

    def close(self) -> None:
        self.is_closed = True
        for slot in list(self._running):
            self.cancel_job(slot)
        while _workers:
            _workers.pop().join(1)
        _collect_garbage()

    def is_running(self, slot: str | None = None) -> bool:
        return slot in self._running if slot else bool(self._running)

    def has_callback(self, on_done: object) -> bool:
        return any(on_done is callback for _, callback in self._running.values())

    def find_output_job(self) -> Job | None:
        return next((job for job, _ in self._running.values() if job.writes_output), None)

    def call_after(self, job: Job, callback: Callable[[], object]) -> None:
        """Call `callback` once `job` has delivered its result, and never if it fails or is cancelled."""
        if any(job is running for running, _ in self._running.values()):
            job.on_success = callback
        elif not (job.error or job.is_cancelled):
            callback()

    @property
    def slow_job(self) -> Job | None:
        """The first job with a title that has run for over 0.25 seconds, if any."""
        jobs = (job for job, _ in self._running.values())
        return next((job for job in jobs if job.title and time.monotonic() - job.start_time > 0.25), None)

    def pause_background_jobs(self, seconds: float) -> None:
        """Pause background jobs for `seconds`, so that they do not take the GIL during a frame."""
        for job, _ in self._running.values():
            if not job.title:
                job.paused_until = time.monotonic() + seconds

    def _poll_jobs(self) -> None:
        if self._timer:
            self._root.after_cancel(self._timer)
        _collect_garbage()
        self._timer = self._root.after(POLL_INTERVAL_MS, self._poll_jobs) if self._running or _workers else None
        for slot, (job, on_done) in list(self._running.items()):
            if not job.thread.is_alive() and self._running.get(slot) == (job, on_done):
                del self._running[slot]
                if job.error:
                    self.on_error(job.error)
                else:
                    on_done(job.result)
                    if job.on_success and not self.is_closed:
                        job.on_success()
        self._on_tick()

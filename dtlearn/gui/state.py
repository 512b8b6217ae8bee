"""The observable state of the window. Panes listen to it and request changes, independently."""

import tkinter as tk
import traceback
from collections.abc import Callable, Hashable, Iterable
from dataclasses import asdict, replace
from enum import Flag, auto
from functools import partial
from typing import Any

from dtlearn.files.settings import Settings
from dtlearn.gui.jobs import JobRunner
from dtlearn.gui.widgets.fonts import FontCache
from dtlearn.model.errors import UserError
from dtlearn.model.progress import ProgressCallback
from dtlearn.model.steps.base import Step
from dtlearn.teach.editing import require_table
from dtlearn.teach.error_messages import format_notes, replace_flag_names
from dtlearn.teach.run_config import RunConfig
from dtlearn.teach.timeline import StepLocator, Timeline, locate_equivalent, locate_index
from dtlearn.view.display_options import DisplayOptions
from dtlearn.view.graphics.style import Style
from dtlearn.view.graphics.theme import THEMES, assign_class_colours
from dtlearn.view.selection import CaseSelection, Selection
from dtlearn.view.stages import list_stages
from dtlearn.view.view_model import StepViewModel

MAX_UNDO_DEPTH = 100


class Change(Flag):
    RUN = auto()
    STEP = auto()
    SELECTION = auto()
    DISPLAY = auto()
    PROGRESS = auto()  # of a job, or of step generation
    NOTICE = auto()
    EDITING = auto()  # begun or ended
    SCENE = RUN | STEP | SELECTION | DISPLAY | EDITING


class State:
    def __init__(self, root: tk.Tk, run_config: RunConfig, display_options: DisplayOptions) -> None:
        self._listeners: list[tuple[Change, Callable[[Change], object]]] = []
        self.jobs = JobRunner(root, self.report_error, lambda: self.notify_listeners(Change.PROGRESS))
        self.display_options, self.fonts, self._em = (
            display_options,
            FontCache(root, display_options.font, display_options.font_style),
            14.0,
        )
        self.notice, self.is_error = "", False
        self.timeline = Timeline(run_config)
        self.cursor = self.timeline.advance_to(locate_index(0))
        self.stage_offset = 0  # 0 at the step itself, -1 at the stage before it, and so on
        self.view_model = StepViewModel(self.timeline.problem, self.timeline.steps[0])
        self.wrap_view_model: Callable[[StepViewModel], StepViewModel] = lambda view_model: (
            view_model
        )  # set by Classroom
        self.is_editing = False
        self.saved_keys: set[Hashable] = {None}  # keys of the saved edits and overrides
        self.confirm_discard: Callable[[Callable[[], object], RunConfig], object] = lambda action, _: action()
        self._pending: tuple[RunConfig, object] = run_config, None  # with its job's callback
        self._undo_stack: list[tuple[RunConfig, int]] = []
        self._redo_stack: list[tuple[RunConfig, int]] = []

    @property
    def run_config(self) -> RunConfig:
        return self.timeline.run_config

    @property
    def latest_config(self) -> RunConfig:
        """The configuration being opened, if any, or else the current one, so that rapid edits accumulate."""
        return self._pending[0] if self.jobs.has_callback(self._pending[1]) else self.run_config

    @property
    def can_undo(self) -> bool:
        return bool(self._undo_stack)

    @property
    def can_redo(self) -> bool:
        return bool(self._redo_stack)

    @property
    def style(self) -> Style:
        theme = assign_class_colours(THEMES[self.display_options.theme], self.timeline.problem.data.target.labels)
        return Style(theme, self._em * self.display_options.text_size, self.fonts.measure)

    def add_listener(self, widget: tk.Misc, changes: Change, listener: Callable[[Change], object]) -> None:
        """Call `listener` after any of `changes`, until `widget` is destroyed."""
        entry = changes, listener
        self._listeners.append(entry)
        widget.bind("<Destroy>", lambda event: self._listeners.remove(entry) if event.widget is widget else None, "+")

    def notify_listeners(self, change: Change) -> None:
        for changes, listener in list(self._listeners):
            if changes & change and (changes, listener) in self._listeners:  # one may destroy another
                listener(change)

    # Navigation and selection

    def go_to(
        self, locator: StepLocator, on_done: Callable[[], None] = lambda: None, from_first_stage: bool = False
    ) -> None:
        timeline = self.timeline

        def handle_result(index: int) -> None:
            is_staged = from_first_stage and timeline is self.timeline
            self._show_step(timeline, index, -len(self._list_stages(index)) if is_staged else 0)
            on_done()

        if (index := locator(timeline)) is not None:
            self.jobs.cancel_job("go")
            handle_result(index)
        else:
            self.jobs.start_job("go", "Growing", lambda progress: timeline.advance_to(locator, progress), handle_result)

    def step_by(self, delta: int) -> None:
        """Show the next stage or step if `delta` is 1, or the previous one if it is -1."""
        if -len(self._list_stages(self.cursor)) <= self.stage_offset + delta <= 0:
            self.jobs.cancel_job("go")
            self._show_step(self.timeline, self.cursor, self.stage_offset + delta)
        elif self.cursor + delta >= 0:
            self.go_to(locate_index(self.cursor + delta), from_first_stage=delta > 0)

    def set_hover(self, selection: Selection | None) -> None:
        pinned = self.view_model.pinned
        self._set_selection(pinned if isinstance(pinned, CaseSelection) else selection or pinned, pinned)

    def pin_selection(self, selection: Selection | None) -> None:
        """Keep `selection` selected until the next step."""
        self._set_selection(selection, selection)

    # Run configuration

    def open_run(
        self, run_config: RunConfig, locator: StepLocator | None = None, on_done: Callable[[], None] = lambda: None
    ) -> None:
        """Open `run_config` at `locator`, by default step 0. On an error, the current run stays."""
        self.confirm_discard(partial(self.replace_setup, run_config, locator, on_done), run_config)

    def replace_setup(
        self, setup: RunConfig, goal: StepLocator | None = None, then: Callable[[], None] = lambda: None
    ) -> None:
        """Go to another run, by default to its first step. If it is refused, the present one stays."""

        def remember() -> None:
            self._undo_stack, self._redo_stack = (
                [*self._undo_stack[-MAX_UNDO_DEPTH:], (self.run_config, self.cursor)],
                [],
            )

        self._start_run(setup, goal or locate_index(0), remember, then)

    def change_run(self, locator: StepLocator | None = None, **changes: Any) -> None:
        """Replace the configuration fields in `changes`, and go to `locator` or the equivalent step."""
        old = self.latest_config
        options = changes.get("options", old.options)
        keeps_tree = changes.keys() == {"options"} and replace(options, simplify=old.options.simplify) == old.options
        new = replace(old, **{"cuts": old.cuts if keeps_tree else (), **changes})
        self.open_run(new, locator or locate_equivalent(self.view_model.step))

    def change_options(self, locator: StepLocator | None = None, **changes: Any) -> None:
        self.change_run(locator, options=replace(self.run_config.options, **changes))

    def undo(self) -> None:
        self._restore_history(self._undo_stack, self._redo_stack)

    def redo(self) -> None:
        self._restore_history(self._redo_stack, self._undo_stack)

    # Display options, notices and editing

    def set_display_options(self, display_options: DisplayOptions, em: float | None = None) -> None:
        if (display_options.font, display_options.font_style) != (
            self.display_options.font,
            self.display_options.font_style,
        ):
            self.fonts = FontCache(self.fonts.root, display_options.font, display_options.font_style)
        previous = asdict(self.display_options)
        if changes := {name: value for name, value in asdict(display_options).items() if value != previous[name]}:
            Settings().merge("looks", changes)  # another window may have changed the other fields
        self.display_options, self._em = display_options, em or self._em
        self.notify_listeners(Change.DISPLAY)

    def show_notice(self, notice: str, is_error: bool = False) -> None:
        if notice or self.notice:
            self.notice, self.is_error = notice, is_error
            self.notify_listeners(Change.NOTICE)

    def show_notes(self, notes: Iterable[str]) -> None:
        self.show_notice(format_notes(list(notes)))

    def set_editing(self, enabled: bool) -> None:
        if enabled != self.is_editing:
            if enabled:
                require_table(self.run_config)  # raises for a tree without data
            self.is_editing = enabled
            self.notify_listeners(Change.EDITING)

    def report_error(self, error: BaseException) -> None:
        """Show `error` as a notice. Print a traceback unless it is a `UserError` or `OSError`."""
        if isinstance(error, UserError | OSError):
            self.show_notice(replace_flag_names(str(error)), is_error=True)
        else:
            traceback.print_exception(error)
            self.show_notice(f"That did not work, through a fault in dtlearn: {error!r}", is_error=True)

    def prefetch_steps(self) -> None:
        """Generate steps in the background: all of a small run, so that the scrubber knows its length."""
        timeline, data = self.timeline, self.view_model.data
        locator = locate_index(self.cursor + (20_000 if len(data) * len(data.used_columns) < 200_000 else 100))
        if locator(timeline) is None and not self.jobs.is_running("ahead"):
            self.jobs.start_job(
                "ahead", "", lambda progress: timeline.advance_to(locator, progress), lambda index: None
            )

    def _restore_history(self, source: list[tuple[RunConfig, int]], destination: list[tuple[RunConfig, int]]) -> None:
        def move_entry() -> None:
            source.pop()
            destination.append((self.run_config, self.cursor))

        if source:
            self._start_run(source[-1][0], locate_index(source[-1][1]), move_entry, lambda: None)

    def _start_run(
        self,
        run_config: RunConfig,
        locator: StepLocator,
        before_show: Callable[[], None],
        after_show: Callable[[], None],
    ) -> None:
        def build_timeline(progress: ProgressCallback) -> tuple[Timeline, int]:
            timeline = Timeline(run_config, self.timeline)
            return timeline, timeline.advance_to(locator, progress)

        def handle_result(result: tuple[Timeline, int]) -> None:
            self.jobs.cancel_job("go")
            self.jobs.cancel_job("ahead")
            before_show()
            self._show_step(*result)
            after_show()

        self._pending = run_config, handle_result
        self.jobs.start_job("open", "Growing", build_timeline, handle_result)

    def _list_stages(self, index: int) -> list[Step]:
        """Return the stages before step `index`. A quiz has none, because they would reveal its answer."""
        problem, steps = self.timeline.problem, self.timeline.steps
        stages = list_stages(problem, steps[index], steps[index - 1] if index else None)
        return [] if stages and self.wrap_view_model(StepViewModel(problem, steps[index])).hides_scores else stages

    def _show_step(self, timeline: Timeline, index: int, stage_offset: int = 0) -> None:
        change = Change.STEP if timeline is self.timeline else Change.RUN | Change.STEP
        if change == Change.STEP and (index, stage_offset) == (self.cursor, self.stage_offset):
            return
        new_notes = [note for note in timeline.problem.notes if note not in self.timeline.problem.notes]
        self.timeline, self.cursor, self.stage_offset = timeline, index, stage_offset
        if timeline.run_config.data is None:
            self.set_editing(False)
        step = self._list_stages(index)[stage_offset] if stage_offset else timeline.steps[index]
        self.view_model = self.wrap_view_model(StepViewModel(timeline.problem, step))
        self.show_notes(new_notes)
        self.notify_listeners(change)
        self.prefetch_steps()

    def _set_selection(self, selection: Selection | None, pinned: Selection | None) -> None:
        if (selection, pinned) != (self.view_model.selection, self.view_model.pinned):
            self.view_model = replace(self.view_model, selection=selection, pinned=pinned)
            self.notify_listeners(Change.SELECTION)

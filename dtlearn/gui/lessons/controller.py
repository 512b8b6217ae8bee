"""Plays a lesson in the window: its menu, its shortcuts, and the panes of each page."""

import tkinter as tk
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from tkinter import ttk
from typing import TYPE_CHECKING

from dtlearn.files.lesson_progress import (
    format_lesson_progress,
    list_builtin_lessons,
    load_lesson_progress,
    read_lesson_title,
    save_lesson_progress,
)
from dtlearn.gui.commands.command import Command
from dtlearn.gui.commands.saving import confirm_discard
from dtlearn.gui.dialogs import prompts
from dtlearn.gui.pane_layout import TABS, PaneLayout
from dtlearn.gui.platforms import CONTROL
from dtlearn.gui.state import Change, State
from dtlearn.gui.widgets.basic import MenuEntry, show_popup
from dtlearn.model.progress import ProgressCallback
from dtlearn.teach.lessons.model import MAX_ANSWERS, SIDE_PANES, Lesson, ResolvedPage
from dtlearn.teach.timeline import locate_index
from dtlearn.view.panes.calculation import BAND_HEIGHT

if TYPE_CHECKING:
    from dtlearn.gui.lessons.pane import LessonPane

PANE_WIDTH, MAX_WIDTH_FRACTION = 27, 0.33  # of the pane: in ems, and of the window
MARGIN, GAP = 10, 8  # pixels
LESSON_BAND_HEIGHT = 15  # ems; beside a lesson the calculation pane is narrower, and needs more rows


class LessonPlayer:
    def __init__(
        self, root: tk.Tk, state: State, panes: PaneLayout, are_keys_reserved: Callable[[], bool] = lambda: False
    ) -> None:
        """`are_keys_reserved` returns whether another mode currently handles Enter and Backspace."""
        self._are_keys_reserved = are_keys_reserved
        self._root, self._state, self._panes = root, state, panes
        self.lesson: Lesson | None = None
        self.page_index = 0  # of the page
        self.pane: LessonPane | None = None
        self.figure: tk.Widget | None = None
        state.add_listener(root, Change.DISPLAY, lambda change: self._restore_layout())

    def build_commands(self) -> list[Command]:
        answers = (
            Command(f"Answer {n}", f"{CONTROL}-{n}", partial(self.select_answer, n - 1))
            for n in range(1, MAX_ANSWERS + 1)
        )
        return [
            Command(
                "Lessons…",
                f"{CONTROL}-l",
                lambda: show_popup(self._panes, self.build_menu(), 20, 20),
                "Teach/lessons",
                get_submenu=self.build_menu,
            ),
            Command("Next page", "Return", partial(self._handle_page_key, 1)),
            Command("Previous page", "BackSpace", partial(self._handle_page_key, -1)),
            *answers,
        ]

    def build_menu(self) -> list[MenuEntry]:
        lesson, entries = self.lesson, list[MenuEntry]()
        for number, path in enumerate(list_builtin_lessons().values(), 1):
            is_open = lesson is not None and lesson.path == path
            entries.append(
                MenuEntry(
                    f"{number}. {read_lesson_title(path)}",
                    partial(self.open_file, path),
                    is_checked=is_open,
                    description=format_lesson_progress(path),
                )
            )
        entries += [MenuEntry(), MenuEntry("Open a lesson file…", self._ask_for_file)]
        if lesson and self.pane:
            entries += [
                MenuEntry("Start this lesson again", partial(self.open_file, lesson.path, 0))
                if lesson.path in list_builtin_lessons().values()
                else MenuEntry("Read the file again", partial(self.open_file, lesson.path, self.page_index)),
                MenuEntry("Teacher's note", self.show_note if lesson.teachers_note else None),
                MenuEntry("Copy this page's code", self.pane.copy_code if self.pane.code else None),
                MenuEntry("Close the lesson", self.close),
            ]
        return entries

    def open_file(self, path: Path, index: int | None = None) -> None:
        """Open the lesson at `path` on page `index`, by default the last page visited."""
        from dtlearn.teach.lessons.resolver import open_lesson

        def load_lesson(progress: ProgressCallback) -> Lesson:
            return open_lesson(path, progress)

        def handle_loaded(lesson: Lesson) -> None:
            confirm_discard(self._state, partial(self.start_lesson, lesson, index))

        self._state.jobs.start_job("read", "Preparing the lesson", load_lesson, handle_loaded)

    def start_lesson(self, lesson: Lesson, index: int | None = None) -> None:
        from dtlearn.gui.lessons.pane import LessonPane

        self.lesson = lesson
        if self.pane is None:
            self.pane = LessonPane(self._root, self._state, self._turn_page_without_remote, self.close)
            self._place_pane()
        self._show_page(min(load_lesson_progress(lesson.path).page if index is None else index, len(lesson.pages) - 1))

    def turn_page(self, delta: int) -> None:
        if not (self.lesson and self.pane) or (delta > 0 and self.pane.body.scroll_page()):
            return
        index = self.page_index if self.pane.page is self.lesson.teachers_note else max(self.page_index + delta, 0)
        if index < len(self.lesson.pages):
            self.show_page(index)
        elif next_path := self._find_next_lesson():
            self.open_file(next_path)
        else:
            self.close()

    def step_forward(self) -> None:
        """Do the first that applies: scroll the page, reveal the answer, show the next step or page."""
        assert self.lesson and self.pane
        self.pane.set_keyboard_hints(False)
        state, resolved = self._state, self.lesson.pages[self.page_index]
        if state.jobs.is_running("open") or self.pane.body.scroll_page() or self.pane.reveal_answer():
            return
        if self._is_page_current and resolved.step <= state.cursor < resolved.last_step + bool(state.stage_offset):
            state.step_by(1)
        elif resolved is self.lesson.pages[-1] and self.pane.page is resolved.page:
            state.show_notice("This is the end of the lesson.")  # an extra key press must not close it
        else:
            self.turn_page(1)

    def step_back(self) -> None:
        """Reverse one call of `step_forward`."""
        assert self.lesson and self.pane
        self.pane.set_keyboard_hints(False)
        state, resolved = self._state, self.lesson.pages[self.page_index]
        if state.jobs.is_running("open"):
            return
        if self._is_page_current and resolved.step < state.cursor <= resolved.last_step:
            state.step_by(-1)
        elif self.pane.answer_index >= 0 or self.pane.page is not resolved.page or self.page_index == 0:
            self.show_page(self.page_index)
        else:
            self.show_page(self.page_index - 1, at_end=True)

    def show_page(self, index: int, at_end: bool = False) -> None:
        """A page replaces the setup, so it waits for the user's confirmation if that drops unsaved work."""
        lesson = self.lesson

        def show_if_still_open() -> None:
            if self.lesson is lesson:
                self._show_page(index, at_end)

        confirm_discard(self._state, show_if_still_open)

    def _show_page(self, number: int, at_its_end: bool = False) -> None:
        assert self.lesson and self.pane
        state, stage, n_pages = self._state, self.lesson.pages[number], len(self.lesson.pages)
        self.page_index = number
        onward = "Next (Enter)" if number + 1 < n_pages else "Next lesson" if self._find_next_lesson() else "Finish"
        self.pane.show_page(stage.page, f"{number + 1} of {n_pages}", onward)
        if at_its_end:
            self.pane.reveal_answer()
        step = stage.last_step if at_its_end else stage.step
        save_lesson_progress(self.lesson.path, number, n_pages)

        def arrived() -> None:
            state.show_notice("")  # a notice would hide the step's sentence
            state.pin_selection(stage.selection if step == stage.step else None)

        self._arrange_panes(stage)
        state.set_editing(False)
        if state.run_config is stage.run_config:
            state.jobs.cancel_job("open")
            state.go_to(locate_index(step), arrived)
        else:
            state.replace_setup(stage.run_config, locate_index(step), arrived)

    def show_note(self) -> None:
        if self.lesson and self.lesson.teachers_note and self.pane:
            self.pane.show_page(self.lesson.teachers_note, "", "Return (Enter)")

    def select_answer(self, index: int) -> None:
        if self.pane:
            self.pane.select_answer(index)

    def close(self) -> None:
        """Close the lesson pane, and keep the current run."""
        if self.pane:
            self.pane.destroy()
            self.lesson = self.pane = None
            self._show_figure(None)
            panes = self._panes
            panes.shows_calculation, panes.band_height = True, BAND_HEIGHT
            panes.reset_layout()
            panes.grid_configure(padx=MARGIN)
            self._root.focus_set()

    @property
    def _is_page_current(self) -> bool:
        """Whether the current page and its run configuration are still displayed."""
        assert self.lesson and self.pane
        resolved = self.lesson.pages[self.page_index]
        return self.pane.page is resolved.page and self._state.run_config is resolved.run_config

    def _handle_page_key(self, delta: int) -> None:
        """Turn the page, unless a focused button, the table editor or another mode handles the key."""
        focus = str(self._root.tk.call("focus"))
        is_on_button = focus and self._root.tk.call("winfo", "class", focus) == "TButton"
        if not (self._state.is_editing or self._are_keys_reserved() or (is_on_button and delta > 0)):
            self._turn_page_without_remote(delta)

    def _turn_page_without_remote(self, delta: int) -> None:
        self.turn_page(delta)
        if self.pane:
            self.pane.set_keyboard_hints(True)

    def _ask_for_file(self) -> None:
        if path := prompts.ask_open_path(self._state, "Open a lesson, a Markdown file"):
            self.open_file(Path(path).resolve())

    def _find_next_lesson(self) -> Path | None:
        paths = list(list_builtin_lessons().values())
        return dict(pairwise(paths)).get(self.lesson.path) if self.lesson else None

    def _restore_layout(self) -> None:
        """Reapply the page's layout, which toggling projector mode resets."""
        if self.lesson:
            self._place_pane()
            self._arrange_panes(self.lesson.pages[self.page_index])

    def _place_pane(self) -> None:
        assert self.pane
        self._root.update_idletasks()
        width = round(min(PANE_WIDTH * self._state.style.em, MAX_WIDTH_FRACTION * self._root.winfo_width()))
        self._panes.grid_configure(padx=(MARGIN + width + GAP, MARGIN))
        self.pane.place(in_=self._panes, x=-GAP, anchor="ne", width=width, relheight=1)
        self._root.update_idletasks()

    def _arrange_panes(self, resolved: ResolvedPage) -> None:
        """Show exactly the panes that the page names."""
        panes = self._panes
        tab = next((name for name in TABS if name.lower() in resolved.panes), None)
        if tab:
            panes.show_tab(tab)
        has_side = any(pane in SIDE_PANES for pane in resolved.panes)
        is_shown = {"tree": "tree" in resolved.panes or not (tab or has_side), "tabs": tab, "evidence": has_side}
        panes.requested, panes.maximized = tuple(name for name in is_shown if is_shown[name]), None
        panes.shows_calculation = "evidence" in resolved.panes and not resolved.listing
        panes.band_height = LESSON_BAND_HEIGHT
        panes.update_layout()
        self._show_figure(resolved)

    def _show_figure(self, resolved: ResolvedPage | None) -> None:
        from dtlearn.gui.lessons.figures import CurvesPane
        from dtlearn.gui.panes.code import CodePane

        if self.figure:
            self.figure.destroy()
        frame: ttk.Frame = self._panes.frames["evidence"]
        self.figure = None
        if resolved and resolved.listing:
            self.figure = CodePane(frame, self._state, resolved.listing)
        elif resolved and "curves" in resolved.panes:
            self.figure = CurvesPane(frame, self._state)
        if self.figure:
            self.figure.place(relwidth=1, relheight=1)

"""The buttons that cover the playback bar in classroom mode, and the practice answer field."""

import tkinter as tk
from collections.abc import Callable
from functools import partial
from tkinter import ttk

from dtlearn.gui.classroom.controller import Classroom
from dtlearn.gui.commands.keyboard_selection import move_threshold
from dtlearn.gui.state import Change, State
from dtlearn.gui.widgets.basic import MenuButton, MenuEntry, create_button
from dtlearn.gui.widgets.playback_bar import PlaybackBar
from dtlearn.model.steps.base import Phase
from dtlearn.model.steps.pruning import CompareCostsStep
from dtlearn.view.quiz.candidate_tests import get_left_codes, get_present_codes, toggle_subset_value
from dtlearn.view.quiz.view_models import SplitQuizViewModel
from dtlearn.view.selection import SplitTestSelection

MAX_MENU_VALUES = 96  # in the menu
GAP = 6  # pixels
OPTIONAL_WIDGETS = "Your answer", "◀ Back", "Step ▶", "Practise", "Make a leaf", "Undo", "Show me"  # in drop order


class ClassroomBar(ttk.Frame):
    def __init__(self, playback: PlaybackBar, state: State, classroom: Classroom) -> None:
        super().__init__(playback.master)
        self._playback, self._state, self._classroom = playback, state, classroom
        self.open_button = create_button(playback, "Let the class choose", classroom.toggle_active)
        playback.bind("<Configure>", lambda event: self._update_open_button(), "+")
        self.bind("<Configure>", lambda event: self._update_bar(Change.PROGRESS))

        commands: dict[str, Callable[[], object]] = {
            "◀ Back": partial(playback.step_by, -1),
            "Step ▶": partial(playback.step_by, 1),
            "Take it": classroom.accept_choice,
            "Next question": classroom.accept_choice,
            "Make a leaf": classroom.make_leaf,
            "Keep": partial(classroom.override_pruning, False),
            "Prune": partial(classroom.override_pruning, True),
            "Check": self._check_answer,
            "Show me": partial(classroom.submit_answer, "?"),
            "Reveal": classroom.reveal_scores,
            "Practise": classroom.toggle_practice,
            "Stop practising": classroom.toggle_practice,
            "Undo": state.undo,
            "Let the algorithm finish": classroom.finish_tree,
            "Close": classroom.toggle_active,
        }
        primary = "Take it", "Next question"
        self.widgets: dict[str, tk.Widget] = {
            text: create_button(self, text, action, "Accent.TButton" if text in primary else "TButton")
            for text, action in commands.items()
        }
        self.subset_menu = self.widgets["Subset"] = MenuButton(self, state, self._build_subset_menu, "Subset")
        self.subset_menu.configure(direction="above")
        self.widgets["Your answer"] = ttk.Label(self, text="Your answer", padding=(12, 0, 0, 0))
        self.field = self.widgets["field"] = ttk.Entry(self, width=9)
        self.field.bind("<Return>", lambda event: self._check_answer())
        self.field.bind("<KP_Enter>", lambda event: self._check_answer())
        self.field.bind("<Escape>", lambda event: classroom.toggle_practice())
        for keys, move in (
            ("Up Down", self._select_adjacent),
            ("bracketleft bracketright", partial(move_threshold, state)),
        ):
            for key, delta in zip(keys.split(), (-1, 1), strict=True):
                self.field.bind(f"<{key}>", partial(self._change_question, move, delta))
        self._shown: tuple[list[str], list[str]] = [], []
        state.add_listener(self, Change.STEP | Change.SELECTION | Change.PROGRESS, self._update_bar)

    def _update_open_button(self) -> None:
        """Show the open button only if it fits in the playback bar. The Teach menu has it too."""
        others = [widget for widget in self._playback.pack_slaves() if widget is not self.open_button]
        if _measure_widgets([*others, self.open_button]) <= self._playback.winfo_width():
            self.open_button.pack(side="right", before=others[0], padx=(GAP, 0), fill="y")
        else:
            self.open_button.pack_forget()

    def _update_bar(self, change: Change) -> None:
        """Update the bar. Hide it during a slow job, to expose the progress bar and Cancel."""
        if not self._classroom.is_active or self._state.jobs.slow_job:
            self.place_forget()
        elif not self.place_info():
            self.place(in_=self._playback, relwidth=1, relheight=1)
        if Change.STEP in change and self._classroom.is_active:
            self.field.delete(0, "end")
        if (names := self._fit_widgets(*self._select_widgets())) != self._shown:
            self._pack_widgets(*names)
        if Change.PROGRESS not in change and "field" in names[0]:
            self.field.focus_set()

    def _select_widgets(self) -> tuple[list[str], list[str]]:
        """Return the names of the left and the right widgets for the current step."""
        classroom, view_model = self._classroom, self._state.view_model
        left, right = ["◀ Back", "Step ▶"], ["Undo", "Let the algorithm finish", "Close"]
        if not classroom.is_active:
            return [], []
        if view_model.step.phase is Phase.DONE:
            return left, ["Undo", "Close"]
        if not classroom.is_asking:
            return [*left, "Next question"], right
        if isinstance(view_model.step, CompareCostsStep):
            return [*left, "Keep", "Prune", *["Reveal"] * view_model.hides_scores], right
        if isinstance(view_model, SplitQuizViewModel) and view_model.is_practice:
            return [*left, "Your answer", "field", "Check", "Show me", "Take it"], ["Stop practising"]
        has_values = any(not attribute.is_numeric for attribute in view_model.data.attributes)
        hidden = ["Reveal", "Practise"] * view_model.hides_scores
        return [*left, "Take it", *["Subset"] * has_values, "Make a leaf", *hidden], right

    def _fit_widgets(self, left: list[str], right: list[str]) -> tuple[list[str], list[str]]:
        """Drop `OPTIONAL_WIDGETS` from `left` and `right` until they fit. Each has a shortcut."""
        for name in OPTIONAL_WIDGETS:
            if _measure_widgets([self.widgets[other] for other in left + right]) > self._playback.winfo_width():
                left, right = ([other for other in side if other != name] for side in (left, right))
        return left, right

    def _pack_widgets(self, left: list[str], right: list[str]) -> None:
        self._shown = left, right
        for name, widget in self.widgets.items():
            widget.pack_forget()
            if name not in left + right and str(self.tk.call("focus")) == str(widget):
                self.winfo_toplevel().focus_set()
        for name in reversed(right):
            self.widgets[name].pack(side="right", padx=(GAP, 0), fill="y")
        for name in left:
            self.widgets[name].pack(side="left", padx=(0, GAP), fill="y")
        for name in left + right:
            self.widgets[name].lift()  # Tab follows the stacking order

    def _check_answer(self) -> None:
        """Grade the typed answer or, if the field is empty, accept the selected test."""
        if not self.field.get().strip() and self._state.view_model.test:
            self._classroom.accept_choice()
        elif self._classroom.submit_answer(self.field.get()):
            self.field.delete(0, "end")
        else:
            self.field.select_range(0, "end")

    def _change_question(self, move: Callable[[int], None], delta: int, event: object) -> str:
        self.field.delete(0, "end")
        move(delta)
        return "break"

    def _select_adjacent(self, delta: int) -> None:
        if isinstance(quiz := self._state.view_model, SplitQuizViewModel):
            self._state.pin_selection(quiz.get_adjacent_choice(delta))

    def _build_subset_menu(self) -> list[MenuEntry]:
        """Return a menu entry for each nominal value. Checked values go to the first branch."""
        state, view_model = self._state, self._state.view_model
        if (test := view_model.test) is None or test.attribute.is_numeric:
            return [MenuEntry("First choose a categorical attribute")]
        problem, samples = view_model.problem, view_model.step.samples
        return [
            MenuEntry(
                test.attribute.labels[code],
                partial(state.pin_selection, SplitTestSelection(toggle_subset_value(problem, samples, test, code))),
                is_checked=code in get_left_codes(test),
            )
            for code in get_present_codes(problem, samples, test.column)[:MAX_MENU_VALUES]
        ]


def _measure_widgets(widgets: list[tk.Widget]) -> int:
    return sum(widget.winfo_reqwidth() + GAP for widget in widgets)

"""The Accuracy tab. While visible, it re-evaluates the run after each change."""

import tkinter as tk
from collections.abc import Callable
from functools import partial
from tkinter import ttk

from dtlearn.engine.evaluation.validation import DEFAULT_FOLD_COUNT, Evaluation
from dtlearn.gui.commands.pruning import ask_for_dataset
from dtlearn.gui.panes.basic import DESCRIPTION_EVENT
from dtlearn.gui.panes.overfitting import toggle_holdout
from dtlearn.gui.state import Change, State
from dtlearn.gui.widgets.basic import MenuButton, MenuEntry, create_button, show_popup
from dtlearn.gui.widgets.canvas import SceneCanvas
from dtlearn.model.dataset import Dataset
from dtlearn.teach.evaluation_modes import SCHEMES, TREE_SCHEMES, ScoringRequest, list_available_schemes
from dtlearn.teach.timeline import locate_last
from dtlearn.view.evaluation.accuracy import draw_accuracy, draw_message
from dtlearn.view.evaluation.confusion_matrix import find_nonzero_cells, select_cell_rows
from dtlearn.view.evaluation.descriptions import describe_evaluation
from dtlearn.view.graphics.scene import Scene

FOLD_CHOICES = (*range(2, 11), 15, 20, 50)


class AccuracyCanvas(SceneCanvas):
    is_animated = False
    result: Evaluation | str = ""  # or an error message
    caption = ""

    def draw_scene(self, scene: Scene) -> None:
        if isinstance(self.result, str):
            draw_message(scene, scene.area, self.result)
        else:
            draw_accuracy(scene, self.state.view_model, self.result, self.caption, self.first_row)


class AccuracyPane(ttk.Frame):
    def __init__(self, parent: tk.Misc, state: State) -> None:
        super().__init__(parent, style="Paper.TFrame")
        self._state, self._selected_scheme, self._fold_count = state, "", DEFAULT_FOLD_COUNT
        self._test: Dataset | None = None
        self._columns = state.view_model.data.attributes, state.view_model.data.target  # expected in the test file
        self._request: ScoringRequest | None = None
        self._is_waiting = False
        bar = ttk.Frame(self, style="Paper.TFrame", padding=(8, 2))
        bar.pack(side="bottom", fill="x")
        self.canvas = AccuracyCanvas(self, state)
        self.canvas.pack(fill="both", expand=True)
        self.scheme_menu, self.fold_menu = (
            MenuButton(bar, state, self._build_scheme_menu),
            MenuButton(bar, state, self._build_fold_menu),
        )
        for menu in (self.scheme_menu, self.fold_menu):
            menu.configure(style="Small.TMenubutton", direction="above")
        self.scheme_menu.pack(side="left")
        self._restart_button = create_button(
            bar, "Start again", lambda: self._select_scheme(self._selected_scheme), "Small.TButton"
        )
        state.add_listener(self, Change.STEP, lambda change: self._update_scores())
        state.add_listener(self, Change.PROGRESS, lambda change: self._handle_cancellation())
        self.bind("<Expose>", lambda event: self._update_scores())

    @property
    def description(self) -> str:
        result = self.canvas.result
        return result if isinstance(result, str) else describe_evaluation(result)

    def show_scheme_menu(self) -> None:
        show_popup(self, self._build_scheme_menu(), 20, 0)

    def select_next_cell(self) -> None:
        view_model, result = self._state.view_model, self.canvas.result
        if isinstance(result, Evaluation) and not result.target.is_numeric:
            groups = [select_cell_rows(view_model, result, *cell) for cell in find_nonzero_cells(result)]
            index = groups.index(view_model.pinned) + 1 if view_model.pinned in groups else 0
            self._state.pin_selection(groups[index % len(groups)])

    @property
    def _available_schemes(self) -> list[str]:
        return list_available_schemes(self._state.view_model.problem, self._test)

    @property
    def _scheme(self) -> str:
        return (
            self._selected_scheme
            if self._selected_scheme in self._available_schemes
            else next(iter(self._available_schemes), "")
        )

    def _build_scheme_menu(self) -> list[MenuEntry]:
        state = self._state
        actions: dict[str, Callable[[], None]] = {
            scheme: partial(self._select_scheme, scheme) for scheme in self._available_schemes
        }
        actions["test file"] = partial(ask_for_dataset, state, "A test set", self._use_test_file)
        if not state.view_model.problem.saved_tree:
            actions.setdefault("hold-out", self._use_holdout)
        return [
            MenuEntry(label + "…" * (scheme == "test file"), actions[scheme], "", scheme == self._scheme)
            for scheme, label in SCHEMES.items()
            if scheme in actions
        ]

    def _build_fold_menu(self) -> list[MenuEntry]:
        def set_fold_count(fold_count: int) -> None:
            self._fold_count = fold_count
            self._select_scheme("cross-validation")

        return [MenuEntry(f"{n} folds", partial(set_fold_count, n), "", n == self._fold_count) for n in FOLD_CHOICES]

    def _use_holdout(self) -> None:
        self._selected_scheme = "hold-out"
        toggle_holdout(self._state)

    def _use_test_file(self, test: Dataset) -> None:
        self._test = test
        self._select_scheme("test file")
        self._state.show_notes(test.notes)

    def _select_scheme(self, scheme: str) -> None:
        """Select `scheme`. If it scores the displayed tree and that is one leaf, go to the last step."""
        self._selected_scheme, self._request = scheme, None
        self._state.pin_selection(None)
        if scheme in TREE_SCHEMES and self._state.view_model.displayed_tree.root.is_leaf:
            self._state.go_to(locate_last)
        self._update_scores()

    def _update_scores(self) -> None:
        state, view_model = self._state, self._state.view_model
        if self._columns != (columns := (view_model.data.attributes, view_model.data.target)):
            self._columns, self._test = columns, None
        scheme = self._scheme
        tree = view_model.step.predictor if scheme in TREE_SCHEMES else None
        request = ScoringRequest(state.run_config, view_model.problem, scheme, tree, self._fold_count, self._test)
        if request == self._request:
            return
        self._request, self._is_waiting = None, False
        state.jobs.cancel_job("score")
        if not self.winfo_viewable():
            self._show_result("")
            return
        self._request, self.canvas.caption = request, request.caption
        self.scheme_menu.configure(text=SCHEMES.get(scheme, "Score on"))
        self.fold_menu.configure(text=f"{self._fold_count} folds")
        if scheme == "cross-validation":
            self.fold_menu.pack(side="left", padx=6)
        else:
            self.fold_menu.pack_forget()
        self._show_result("Scoring…" if scheme else "There are no rows to score this tree on. Choose a test file.")
        if scheme:
            state.jobs.start_job("score", "Scoring", request.compute_scores, self._show_result)
            self._is_waiting = state.jobs.is_running("score")

    def _handle_cancellation(self) -> None:
        if self._is_waiting and not self._state.jobs.is_running("score"):
            self._show_result("Scoring was stopped.")
            self._restart_button.pack(side="right")

    def _show_result(self, result: Evaluation | str) -> None:
        self._is_waiting, self.canvas.result = False, result
        self._restart_button.pack_forget()
        self.canvas.schedule_redraw()
        self.event_generate(DESCRIPTION_EVENT)

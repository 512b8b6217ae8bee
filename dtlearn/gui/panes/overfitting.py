"""The Overfitting tab: the run's error curve, the holdout button and the label noise slider."""

import tkinter as tk
from functools import partial
from tkinter import ttk
from typing import Any

from dtlearn.engine.evaluation.error_curve import ErrorCurvePoint, compute_error_curve, validate_error_curve
from dtlearn.engine.evaluation.validation import DEFAULT_TEST_FRACTION
from dtlearn.gui.panes.basic import DESCRIPTION_EVENT
from dtlearn.gui.state import Change, State
from dtlearn.gui.widgets.basic import create_button
from dtlearn.gui.widgets.canvas import SceneCanvas
from dtlearn.model.errors import UserError
from dtlearn.model.progress import ProgressCallback
from dtlearn.teach.timeline import Timeline, locate_index, locate_last
from dtlearn.view.evaluation.accuracy import draw_message
from dtlearn.view.evaluation.descriptions import describe_error_curve
from dtlearn.view.evaluation.error_curve import StepButton, draw_error_curve
from dtlearn.view.graphics.scene import Area, Scene
from dtlearn.view.text.numbers import format_percent, format_trimmed
from dtlearn.view.widgets.slider import draw_slider

NOISE_STEP, MAX_NOISE = 0.05, 0.5


def toggle_holdout(state: State) -> None:
    """Turn the held-out test set on or off, and go to the last step to show the whole curve."""
    _validate_no_saved_tree(state)
    state.change_options(locate_last, test_share=0.0 if state.run_config.options.test_share else DEFAULT_TEST_FRACTION)


def _validate_no_saved_tree(state: State) -> None:
    if state.run_config.tree:
        raise UserError("A saved tree is grown already. Open a data set to use a test set or add noise.")


def _compute_curve(timeline: Timeline, progress: ProgressCallback) -> list[ErrorCurvePoint]:
    timeline.advance_to(locate_last, progress)
    return compute_error_curve(timeline.problem, timeline.steps)


class CurveCanvas(SceneCanvas):
    """Shows the previous curve dimmed until the new one is ready, so that the slider causes no flicker."""

    observed_changes, is_animated = Change.STEP | Change.DISPLAY | Change.PROGRESS, False

    def __init__(self, parent: tk.Misc, state: State) -> None:
        super().__init__(parent, state)
        self.points: list[ErrorCurvePoint] = []
        self._requested: Timeline | None = None
        self._shown: Timeline | None = None

    def handle_change(self, change: Change) -> None:
        if change != Change.PROGRESS or self._shown is not self.state.timeline:
            super().handle_change(change)

    def draw_scene(self, scene: Scene) -> None:
        state, timeline = self.state, self.state.timeline
        if not len(timeline.problem.training_samples):
            draw_message(scene, scene.area, "The curve needs the training set.")
            return
        validate_error_curve(timeline.problem)
        if self._requested is not timeline:
            self._requested = timeline
            state.jobs.start_job(
                "curve", "Scoring", partial(_compute_curve, timeline), partial(self._set_points, timeline)
            )
        is_current = self._shown is timeline
        if not is_current and not state.jobs.is_running("curve"):
            draw_message(scene, scene.area, "Scoring was stopped. Click here to start again.")
        elif self._shown:
            is_numeric = self._shown.problem.data.target.is_numeric
            draw_error_curve(scene, self.points, state.cursor if is_current else None, is_numeric)
        else:
            draw_message(scene, scene.area, "Scoring every tree of the run…")

    def handle_click(self, target: Any, event: tk.Event[Any]) -> None:
        self.resume_scoring()
        self.handle_drag(event)

    def handle_drag(self, event: tk.Event[Any]) -> None:
        if isinstance(target := self.find_target(event), StepButton):
            self.state.go_to(locate_index(target.step))

    @property
    def description(self) -> str:
        if self._shown is not self.state.timeline:
            return ""
        return describe_error_curve(self.points, self.state.cursor, self.state.view_model.data.target.is_numeric)

    def resume_scoring(self) -> None:
        if self._shown is not self._requested and not self.state.jobs.is_running("curve"):
            self._requested = None
            self.schedule_redraw()

    def _set_points(self, timeline: Timeline, points: list[ErrorCurvePoint]) -> None:
        self._shown, self.points = timeline, points
        self.schedule_redraw()
        self.event_generate(DESCRIPTION_EVENT)


class NoiseSlider(SceneCanvas):
    """The knob moves immediately, and the run is recomputed asynchronously."""

    observed_changes, is_animated = Change.RUN | Change.DISPLAY | Change.PROGRESS, False

    def __init__(self, parent: tk.Misc, state: State) -> None:
        super().__init__(parent, state)
        self.track, self._pending_noise = Area(0, 0, 1, 1), 0.0

    @property
    def noise(self) -> float:
        return self._pending_noise if self.state.jobs.is_running("open") else self.state.run_config.options.noise

    def handle_change(self, change: Change) -> None:
        self._pending_noise = self.noise
        super().handle_change(change)

    def draw_scene(self, scene: Scene) -> None:
        style, noise = scene.style, self.noise
        amount = (
            f"{format_trimmed(noise, 2)} SD" if self.state.view_model.data.target.is_numeric else format_percent(noise)
        )
        label, track = scene.area.inset(0.8 * style.em).split_left(9.5 * style.em)
        self.track = track.split_left(min(track.width, 22 * style.em))[0]
        scene.add_text(
            ("noise", "name"),
            f"Label noise: {amount}",
            label.inset(0.4 * style.em),
            style.get_font_size(0.9),
            style.theme.foreground,
        )
        draw_slider(scene, "noise", self.track, self.track.slice_width(0, min(noise / MAX_NOISE, 1)).right)

    def handle_click(self, target: Any, event: tk.Event[Any]) -> None:
        if self.track.inset(-self.state.style.em).contains_point(event.x, event.y):
            self.handle_drag(event)

    def handle_drag(self, event: tk.Event[Any]) -> None:
        self._set_noise(MAX_NOISE * (event.x - self.track.left) / self.track.width)

    def step_noise(self, delta: int) -> None:
        self._set_noise(self.noise + delta * NOISE_STEP)

    def _set_noise(self, noise: float) -> None:
        _validate_no_saved_tree(self.state)
        noise = round(NOISE_STEP * round(min(max(noise, 0), MAX_NOISE) / NOISE_STEP), 2)
        if noise != self.noise:
            self._pending_noise = noise
            self.state.change_options(locate_last, noise=noise)


class OverfittingPane(ttk.Frame):
    def __init__(self, parent: tk.Misc, state: State) -> None:
        super().__init__(parent, style="Paper.TFrame")
        self._state = state
        bar = ttk.Frame(self, style="Paper.TFrame", padding=(8, 2))
        bar.pack(side="bottom", fill="x")
        self.canvas = CurveCanvas(self, state)
        self.canvas.pack(fill="both", expand=True)
        self.holdout_button = create_button(bar, "", partial(toggle_holdout, state), "Small.TButton")
        self.holdout_button.pack(side="left")
        self.slider = NoiseSlider(bar, state)
        self.slider.pack(fill="both", expand=True)
        state.add_listener(self, Change.RUN, lambda change: self._update_button())
        self.bind("<Map>", lambda event: self.canvas.resume_scoring())
        self._update_button()

    @property
    def description(self) -> str:
        return self.canvas.description

    def _update_button(self) -> None:
        test_row_count = len(self._state.view_model.problem.test_samples)
        text = f"Train on the {test_row_count:,} test rows too" if test_row_count else "Hold out a third as a test set"
        self.holdout_button.configure(text=text)

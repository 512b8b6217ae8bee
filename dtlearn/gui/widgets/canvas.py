"""A canvas that renders a scene, animates transitions, and reports the item under the mouse."""

import time
import tkinter as tk
from typing import Any

from dtlearn.gui.platforms import bind_wheel
from dtlearn.gui.state import Change, State
from dtlearn.gui.widgets.painter import Painter
from dtlearn.model.errors import UserError
from dtlearn.view.evaluation.accuracy import draw_message
from dtlearn.view.graphics.animation import Transition
from dtlearn.view.graphics.scene import Area, Scene
from dtlearn.view.selection import Button, CaseSelection, Selection

STEP_DURATION, HOVER_DURATION, MARK_DURATION = 0.3, 0.14, 0.8  # seconds
MIN_STEP_INTERVAL = 0.12  # steps that follow each other faster than this are not animated
MAX_ANIMATED_ITEMS = 1500  # items
FRAME_INTERVAL_MS = 8  # milliseconds between frames


class SceneCanvas(tk.Canvas):
    observed_changes = Change.SCENE
    is_animated = True
    needs_rows = True  # otherwise it is drawn for an empty table too
    uses_window_background = False  # instead of the pane background

    def __init__(self, parent: tk.Misc, state: State) -> None:
        super().__init__(parent, highlightthickness=0, width=50, height=20)
        self.state = state
        self.scene: Scene | None = None
        self.first_row: int | None = None  # the first row of a list, where the user has scrolled it
        self.painter: Painter | None = None
        self._pending, self._timer = Change(0), ""
        self._last_step_time, self._is_scrolling = 0.0, False
        state.add_listener(self, self.observed_changes, self.handle_change)
        for event in ("<Configure>", "<Map>"):
            self.bind(event, lambda event: self.schedule_redraw())
        self.bind("<Motion>", self._handle_motion)
        self.bind("<Leave>", lambda event: state.set_hover(None))
        self.bind("<Button-1>", self._handle_press)
        self.bind("<B1-Motion>", self._dispatch_drag)
        bind_wheel(self, self.handle_wheel)

    def draw_scene(self, scene: Scene) -> None:
        raise NotImplementedError

    def handle_change(self, change: Change) -> None:
        if Change.STEP in change:
            self.first_row = None
        if Change.DISPLAY in change:
            self.painter = None
        self.schedule_redraw(change)

    def schedule_redraw(self, change: Change = Change.DISPLAY) -> None:
        """Redraw after pending events are handled, and stop any running animation."""
        if not self._pending:
            self._cancel_timer()
            self._timer = self.after_idle(self._render_scene)
        self._pending |= change

    @property
    def is_idle(self) -> bool:
        return not self._timer

    def find_target(self, event: tk.Event[Any]) -> Any:
        return self.scene.hit_test(event.x, event.y) if self.scene else None

    def handle_click(self, target: Any, event: tk.Event[Any]) -> None:
        """Pin `target` as the selection, or unpin it if it is already pinned."""
        selection = target if isinstance(target, Selection) else None
        self.state.pin_selection(None if selection == self.state.view_model.pinned else selection)
        self.state.set_hover(selection)

    def handle_drag(self, event: tk.Event[Any]) -> None:
        if isinstance(target := self.find_target(event), Selection):
            self.state.pin_selection(target)

    def handle_wheel(self, notches: float, event: tk.Event[Any]) -> None:
        self.scroll_by(-round(notches))

    def scroll_by(self, rows: int) -> None:
        if self.scene and self.scene.scroll and rows:
            self.first_row = self.scene.scroll.first + rows
            self.schedule_redraw()

    def destroy(self) -> None:
        self._cancel_timer()
        super().destroy()

    def _handle_motion(self, event: tk.Event[Any]) -> None:
        target = self.find_target(event)
        if self.scene and self.scene.scroll and self.first_row is None:  # freeze the scroll position while hovering
            self.first_row = self.scene.scroll.first
        self.configure(cursor="hand2" if isinstance(target, Button) else "")
        self.state.set_hover(target if isinstance(target, Selection) else None)

    def _handle_press(self, event: tk.Event[Any]) -> None:
        self.winfo_toplevel().focus_set()
        self._is_scrolling = bool(
            self.scene and self.scene.scroll and self.scene.scroll.track.contains_point(event.x, event.y)
        )
        if self._is_scrolling:
            self._dispatch_drag(event)
        else:
            self.handle_click(self.find_target(event), event)

    def _dispatch_drag(self, event: tk.Event[Any]) -> None:
        if self._is_scrolling and self.scene and (scroll := self.scene.scroll):
            self.first_row = round(
                (event.y - scroll.track.top) / scroll.track.height * scroll.total - scroll.visible_count / 2
            )
            self.schedule_redraw()
        else:
            self.handle_drag(event)

    def _cancel_timer(self) -> None:
        if self._timer:
            self.after_cancel(self._timer)
        self._timer = ""

    def _render_scene(self) -> None:
        change, self._pending, self._timer = self._pending, Change(0), ""
        old, self.scene, style = self.scene, None, self.state.style
        if not self.winfo_viewable() or min(self.winfo_width() / 8, self.winfo_height()) < style.em:
            return
        if change != Change.PROGRESS:
            self.state.jobs.pause_background_jobs(0.05)
        if self.painter is None:
            self.painter = Painter(
                self,
                self.state.fonts,
                style.theme.window_background if self.uses_window_background else style.theme.background,
            )
        scene = Scene(style, Area(0, 0, self.winfo_width(), self.winfo_height()))
        if self.state.run_config.is_blank and self.needs_rows and not self.uses_window_background:
            muted = style.theme.muted
            scene.add_text(("blank",), "No rows yet.", scene.area, style.get_font_size(), muted, anchor="center")
        else:
            try:
                self.draw_scene(scene)
            except UserError as error:  # this pane does not apply to this run
                draw_message(scene := Scene(style, scene.area), scene.area, str(error))
        self.scene, now = scene, time.monotonic()
        is_step = Change.STEP in change
        is_rapid = is_step and now - self._last_step_time < MIN_STEP_INTERVAL
        self._last_step_time = now if is_step else self._last_step_time
        should_animate = self.is_animated and self.state.display_options.motion and not is_rapid
        can_animate = not change & (Change.DISPLAY | Change.RUN) and len(scene.items) < MAX_ANIMATED_ITEMS
        if old and should_animate and can_animate:
            is_step_motion = is_step or isinstance(self.state.view_model.selection, CaseSelection)
            if not is_step:
                scene.moving_marks.clear()
            self._animate_frame(
                Transition(old, scene),
                now - FRAME_INTERVAL_MS / 1000,
                STEP_DURATION if is_step_motion else HOVER_DURATION,
            )
        else:
            self.painter.paint_items(scene.items)

    def _animate_frame(self, transition: Transition, start: float, duration: float) -> None:
        assert self.painter
        elapsed = time.monotonic() - start
        if elapsed >= (MARK_DURATION if transition.new.moving_marks else duration * transition.has_changes):
            self._timer = ""
            self.painter.paint_items(transition.new.items)
        else:
            self.state.jobs.pause_background_jobs(0.03)
            self.painter.paint_items(transition.compute_frame(elapsed / duration, elapsed / MARK_DURATION))
            self._timer = self.after(FRAME_INTERVAL_MS, self._animate_frame, transition, start, duration)

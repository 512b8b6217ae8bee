"""Handles a presenter's remote: Page Down, Page Up, and B or a full stop to blank the screen."""

import tkinter as tk
from collections.abc import Callable

from dtlearn.gui.classroom.controller import Classroom
from dtlearn.gui.lessons.controller import LessonPlayer
from dtlearn.gui.pane_layout import PaneLayout
from dtlearn.gui.widgets.playback_bar import PlaybackBar


class PresenterRemote:
    def __init__(self, panes: PaneLayout, playback: PlaybackBar, lessons: LessonPlayer, classroom: Classroom) -> None:
        self._panes, self._playback, self._lessons, self._classroom = panes, playback, lessons, classroom
        self.can_blank = False  # true in projector mode
        self.overlay = tk.Frame(panes.winfo_toplevel(), background="black", cursor="none")
        for event in ("<Key>", "<Button>"):
            self.overlay.bind(event, lambda event: self._unblank_screen())

    def handle_page_key(self, delta: int) -> None:
        """Move through the open lesson or, without one or in classroom mode, by `delta` steps."""
        if self._lessons.lesson and not self._classroom.is_active:
            self._playback.pause()
            self._lessons.step_forward() if delta > 0 else self._lessons.step_back()
        else:
            self._playback.step_by(delta)

    def blank_screen_or(self, default_action: Callable[[], object], tab: str = "") -> None:
        """Blank the screen in projector mode. Otherwise, or if `tab` is visible, call `default_action`."""
        if not self.can_blank or (self._panes.tab_name == tab and self._panes.tab.winfo_viewable()):
            default_action()
            return
        self._playback.pause()
        self.overlay.place(relwidth=1, relheight=1)
        self.overlay.lift()
        self.overlay.focus_set()

    def _unblank_screen(self) -> str:
        self.overlay.place_forget()
        self.overlay.master.focus_set()
        return "break"  # consume the event that unblanks the screen

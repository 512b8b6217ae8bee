"""The main window: the menu bar, the toolbar, the panes, the step description and the playback bar."""

import tkinter as tk
from dataclasses import replace
from functools import partial
from tkinter import ttk

from dtlearn.engine.config.applicability import find_inapplicable_options
from dtlearn.engine.config.effective_options import resolve_effective_options
from dtlearn.engine.config.options import Options
from dtlearn.gui.classroom.controller import Classroom
from dtlearn.gui.classroom.toolbar import ClassroomBar
from dtlearn.gui.commands.presenter_remote import PresenterRemote
from dtlearn.gui.commands.registry import bind_keys, build_commands
from dtlearn.gui.commands.saving import close_safely, confirm_discard
from dtlearn.gui.dialogs.export import ExportController
from dtlearn.gui.lessons.controller import LessonPlayer
from dtlearn.gui.pane_layout import PaneLayout
from dtlearn.gui.panes.basic import SentencePane
from dtlearn.gui.platforms import get_pixel_scale
from dtlearn.gui.recovery import Recovery
from dtlearn.gui.state import Change, State
from dtlearn.gui.widgets.basic import create_button
from dtlearn.gui.widgets.form import open_form
from dtlearn.gui.widgets.menu_bar import MenuBar
from dtlearn.gui.widgets.playback_bar import PlaybackBar
from dtlearn.gui.widgets.setting_chips import SettingChips
from dtlearn.gui.widgets.theme import apply_ttk_theme
from dtlearn.gui.widgets.toolbar import Toolbar
from dtlearn.teach.run_config import RunConfig
from dtlearn.view.display_options import DisplayOptions

DEFAULT_SIZE, DEFAULT_EM = (1280, 720), 14  # text grows with the window
RESERVED_SIZE = 16, 116  # pixels at 100% scaling, for the borders, the title bar, the menu bar and the taskbar
PROJECTOR_ZOOM = 1.2


class Window:
    def __init__(
        self, root: tk.Tk, run_config: RunConfig, display_options: DisplayOptions, size: tuple[int, int] | None = None
    ) -> None:
        self.root, self.is_projecting = root, False
        self.state = state = State(root, run_config, display_options)
        root.report_callback_exception = lambda kind, error, trace: state.report_error(error)
        state.confirm_discard = partial(confirm_discard, state)
        self.recovery = Recovery(state)
        self._size, self._em = size or self._compute_initial_size(), 0.0
        root.geometry("{}x{}".format(*self._size))
        if not size and root.tk.call("tk", "windowingsystem") == "win32":
            root.geometry("+0+0")  # Windows would cascade the window down, under the taskbar
        root.minsize(800, 500)
        state.add_listener(root, Change.DISPLAY, lambda change: apply_ttk_theme(root, state))
        self._scale_text()

        self.toolbar = Toolbar(root, state)
        self.chips = SettingChips(root, state, self.toolbar, row=1)
        self.panes = PaneLayout(root, state)
        self.sentence = SentencePane(root, state, self.panes.get_description)
        self.playback = PlaybackBar(root, state)
        self.classroom = Classroom(state, self.panes)
        self.classroom_bar = ClassroomBar(self.playback, state, self.classroom)
        self.notice = ttk.Label(root)
        self.notice.bind("<Button-1>", lambda event: state.show_notice(""))
        self.exporter = ExportController(state, self.panes)
        self.lessons = LessonPlayer(root, state, self.panes, lambda: self.classroom.is_active)
        self.remote = PresenterRemote(self.panes, self.playback, self.lessons, self.classroom)
        self.commands = build_commands(self)
        commands = [command for group in self.commands.values() for command in group]
        self.menu_bar = MenuBar(root, state, commands)
        bind_keys(root, commands)
        create_button(self.toolbar.right, "Options…", self.edit_options).pack(side="left")

        root.columnconfigure(0, weight=1)
        root.rowconfigure(2, weight=1)
        for row, widget in {0: self.toolbar, 2: self.panes, 3: self.sentence, 4: self.playback}.items():
            widget.grid(row=row, column=0, sticky="nsew", padx=10, pady={0: (7, 7), 4: (0, 7)}.get(row, 0))
        state.add_listener(root, Change.RUN | Change.DISPLAY | Change.NOTICE, lambda change: self._update_widgets())
        self._update_widgets()
        root.bind("<Configure>", self._handle_resize, "+")
        root.protocol("WM_DELETE_WINDOW", self.close)
        root.tk.call("interp", "alias", "", "::tk::mac::Quit", "", root.register(self.close))
        root.focus_force()
        root.after_idle(state.prefetch_steps)

    def edit_options(self) -> None:
        state = self.state

        def get_inactive_options() -> set[str]:
            return find_inapplicable_options(state.view_model.problem)

        def set_options(options: Options) -> None:
            if options.ensemble != state.run_config.options.ensemble:
                options = replace(options.without_ensemble(), ensemble=options.ensemble)
            state.change_run(options=options)

        names = {"prefer": [attribute.name for attribute in state.view_model.data.attributes[:120]]}
        names["prefer_class"] = list(state.view_model.data.target.labels)
        open_form(
            self.root,
            state,
            "Options",
            lambda: state.run_config.options,
            set_options,
            names,
            get_inactive_options,
            get_effective=lambda: resolve_effective_options(state.view_model.problem),
        )

    def set_projector(self, enabled: bool) -> None:
        """Set projector mode: full screen and large text, with only the panes and the sentence."""
        self.is_projecting = self.remote.can_blank = enabled
        self.menu_bar.set_visible(not enabled)
        self.root.attributes("-fullscreen", enabled)
        for bar in (self.toolbar, self.playback):
            (bar.grid_remove if enabled else bar.grid)()
        self.chips.update_chips()
        self.panes.grid(pady=(10 * enabled, 0))
        self.panes.maximized = None
        self.panes.show_controls(not enabled)
        self.panes.update_layout()
        self._scale_text()

    def handle_escape(self) -> None:
        """Do the first that applies: cancel a job, leave a mode, clear the notice and selection, or
        restore a maximized pane.
        """
        state = self.state
        self.root.focus_set()
        if state.jobs.slow_job:
            self.playback.cancel_jobs()
        elif self.is_projecting:
            self.set_projector(False)
        elif state.is_editing and not state.notice:
            state.set_editing(False)
        elif state.notice or state.view_model.pinned:
            state.show_notice("")
            state.pin_selection(None)
        elif self.panes.maximized:
            self.panes.toggle_maximized(self.panes.maximized)

    def close(self) -> None:
        close_safely(self.state, self.destroy)

    def destroy(self) -> None:
        self.state.jobs.close()
        self.recovery.close()
        for timer in self.root.tk.splitlist(self.root.tk.call("after", "info")):
            self.root.tk.call("after", "cancel", timer)
        self.root.destroy()

    def _update_widgets(self) -> None:
        state = self.state
        self.root.title(f"{state.view_model.data.name} – dtlearn")
        self.sentence.configure(height=round(3.3 * state.style.em))
        style = "Error.Notice.TLabel" if state.is_error else "Notice.TLabel"
        self.notice.configure(text=state.notice[:900], style=style, wraplength=self._size[0] - 4 * state.style.em)
        if state.notice:
            self.notice.place(in_=self.sentence, rely=1, y=-3, relwidth=1, anchor="sw")
        else:
            self.notice.place_forget()

    def _compute_initial_size(self) -> tuple[int, int]:
        screen = self.root.winfo_screenwidth(), self.root.winfo_screenheight()
        scale = max(get_pixel_scale(self.root), 0.8 * min(screen[0] / DEFAULT_SIZE[0], screen[1] / DEFAULT_SIZE[1]))
        width, height = (
            round(min(usual * scale, available - reserved * get_pixel_scale(self.root)))
            for usual, available, reserved in zip(DEFAULT_SIZE, screen, RESERVED_SIZE, strict=True)
        )
        return width, height

    def _handle_resize(self, event: tk.Event[tk.Misc]) -> None:
        if event.widget is self.root and (event.width, event.height) != self._size:
            self._size = event.width, event.height
            self._scale_text()

    def _scale_text(self) -> None:
        scale = min(actual / default for actual, default in zip(self._size, DEFAULT_SIZE, strict=True))
        em = max(DEFAULT_EM * scale * (PROJECTOR_ZOOM if self.is_projecting else 1), 11)
        if abs(em - self._em) > 0.6:  # hysteresis: the em sets the menu bar's height, which changes `scale`
            self._em = round(em)
            self.state.set_display_options(self.state.display_options, self._em)

"""The resizable panes of the main window. Any one can be maximized."""

import tkinter as tk
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from tkinter import ttk

from dtlearn.gui.panes.accuracy import AccuracyPane
from dtlearn.gui.panes.basic import DESCRIPTION_EVENT, AlgorithmPane, CalculationPane, EvidencePane
from dtlearn.gui.panes.comparison import ComparePane
from dtlearn.gui.panes.ensemble import EnsemblePane
from dtlearn.gui.panes.overfitting import OverfittingPane
from dtlearn.gui.panes.plot import PointsPane
from dtlearn.gui.panes.prediction import CasePane
from dtlearn.gui.panes.rows import RowsPane
from dtlearn.gui.panes.rules import RulesPane
from dtlearn.gui.panes.tree import TreePane
from dtlearn.gui.state import Change, State
from dtlearn.gui.widgets.basic import create_button
from dtlearn.gui.widgets.tab_bar import TabBar
from dtlearn.view import pane_selection
from dtlearn.view.panes.calculation import BAND_HEIGHT
from dtlearn.view.selection import CaseSelection
from dtlearn.view.view_model import StepViewModel

GAP, MIN_FRACTION = 8, 0.12  # between panes, in pixels; of the area, for one pane
STACKED_TREE_FRACTION = 0.58  # of the height
TABS: dict[str, Callable[[tk.Misc, State], tk.Widget]] = {
    "Plot": PointsPane,
    "Rows": RowsPane,
    "Rules": RulesPane,
    "Algorithm": AlgorithmPane,
    "Accuracy": AccuracyPane,
    "Try a case": CasePane,
    "Overfitting": OverfittingPane,
    "Compare": ComparePane,
}


class PaneLayout(ttk.Frame):
    """Places the panes by fractions of the frame, so that resizing keeps their proportions."""

    def __init__(self, parent: tk.Misc, state: State) -> None:
        super().__init__(parent)
        self._state = state
        self.maximized: str | None = None
        self.band_height = BAND_HEIGHT  # in ems, of the calculation pane, which spans the bottom
        self.requested: tuple[str, ...] | None = None  # by a lesson page; None lets the panes follow the step
        self.shows_calculation = True  # while the evidence is visible
        self.visible: tuple[str, ...] = ()
        self.is_user_tab = False  # otherwise the tab follows the data
        self._data_tab = pane_selection.choose_data_tab(state.view_model.data)
        self._is_stacked = False
        self._boundaries: list[float] = []  # between the current panes, as fractions
        self._saved_boundaries: dict[object, list[float]] = {}  # for each arrangement, so that a drag persists
        self._geometries: dict[tk.Widget, tuple[float, ...]] = {}
        names = "tree", "tabs", "evidence", "calculation"
        self.frames = {name: ttk.Frame(self, style="Card.TFrame", padding=1) for name in names}
        self._upper = ttk.Frame(self)  # the area above the calculation pane
        self._upper.lower()
        self._toolbars: list[ttk.Frame] = []
        self._sashes = [self._create_sash(index) for index in (0, 1, None)]

        self.tree, self.evidence = (
            TreePane(self.frames["tree"], state),
            EvidencePane(self.frames["evidence"], state),
        )
        self.calculation = CalculationPane(self.frames["calculation"], state)
        for pane in (self.tree, self.evidence, self.calculation):
            pane.pack(fill="both", expand=True)
        self._add_toolbar(
            "tree",
            {"−": partial(self.tree.zoom_view, -1), "+": partial(self.tree.zoom_view, 1), "Fit": self.tree.fit_view},
        )
        self._add_toolbar("evidence", {})
        self._add_toolbar("calculation", {})
        self.ensemble = EnsemblePane(self.frames["tree"], state, partial(self.toggle_maximized, "tree"))

        self._tab_bar = TabBar(self.frames["tabs"], state, TABS, self.show_tab)
        self._tab_bar.pack(fill="x")
        self._tabs: dict[str, tk.Widget] = {}
        self._add_toolbar("tabs", {})
        self.tab_name = self._data_tab
        self._select_tab(self.tab_name)
        self.update_layout()
        state.add_listener(self, Change.DISPLAY | Change.STEP | Change.EDITING, self._handle_change)
        state.add_listener(self, Change.SELECTION, self._handle_selection)
        self.bind("<Configure>", lambda event: self.update_layout())

    @property
    def tab(self) -> tk.Widget:
        return self._tabs[self.tab_name]

    def show_tab(self, name: str) -> tk.Widget:
        """Show and return tab `name`."""
        self._select_tab(name)
        self.maximized, self.is_user_tab = self.maximized and "tabs", True
        if self.requested and "tabs" not in self.requested:
            self.requested = "tree", "tabs"
        self.update_layout()
        return self.tab

    def reset_layout(self) -> None:
        """Let the panes follow the data and the step again."""
        self.requested, self.maximized, self.is_user_tab = None, None, False
        self._select_tab(self._data_tab)
        self.update_layout()

    def get_description(self) -> str:
        """Return the visible tab's own description if it has one, or else the step's."""
        view_model = self._state.view_model
        # Classroom mode uses subclasses of the view model, whose questions and verdicts must stay visible.
        has_priority = type(view_model) is not StepViewModel or isinstance(view_model.selection, CaseSelection)
        if "tabs" in self.visible and not has_priority and (text := getattr(self.tab, "description", "")):
            return str(text)
        return view_model.description

    def show_controls(self, visible: bool) -> None:
        """Show or hide the tab bar and the panes' corner buttons. Each also has a shortcut."""
        self._tab_bar.pack(fill="x", before=self.tab) if visible else self._tab_bar.pack_forget()
        for bar in self._toolbars:
            bar.place(relx=1, x=-2, y=2, anchor="ne") if visible else bar.place_forget()
        self.tree.has_tools = visible
        self.tree.schedule_redraw()

    def toggle_maximized(self, name: str) -> None:
        self.maximized = None if self.maximized == name else name
        self.update_layout()

    def update_layout(self) -> None:
        state, tab = self._state, self.tab_name
        width = self.winfo_width() / state.style.em
        is_narrow = width < pane_selection.MIN_THREE_PANE_WIDTH
        if self.maximized:
            self.visible = (self.maximized,)
        elif state.is_editing:
            self.visible = "tree", "tabs"
        else:
            self.visible = self.requested or pane_selection.choose_panes(state.view_model, tab, self.is_user_tab, width)
        if "evidence" in self.visible:
            has_band = self.shows_calculation and self.visible != ("evidence", "tabs")
        else:
            is_step_tab = tab not in pane_selection.EVALUATION_TABS and not state.is_editing
            has_band = is_step_tab and not (self.maximized or self.requested or is_narrow)
        self._is_stacked = is_narrow and self.visible == ("tree", "tabs") and tab not in ("Plot", "Rows")
        defaults = pane_selection.get_default_boundaries(self.visible, tab, is_narrow)
        self._boundaries = self._saved_boundaries.setdefault(
            (self.visible, self._is_stacked, *defaults), [STACKED_TREE_FRACTION] if self._is_stacked else defaults
        )
        self._place_panes(round(self.band_height * state.style.em) * has_band)
        self.event_generate(DESCRIPTION_EVENT)

    def _place_panes(self, band_height: int) -> None:
        # Left, top, width and height: as fractions, then in pixels.
        geometries: dict[tk.Widget, tuple[float, ...]] = {}
        for index, (start, end) in enumerate(pairwise([0, *self._boundaries, 1])):
            gap = GAP * (index > 0)
            geometries[self.frames[self.visible[index]]] = start, 0, end - start, 1, gap, 0, -gap, 0
            if index:
                geometries[self._sashes[index - 1]] = start, 0, 0, 1, 0, 0, GAP, 0
        if self._is_stacked:  # swap each x with its y
            geometries = {widget: tuple(row[i ^ 1] for i in range(8)) for widget, row in geometries.items()}
        if band_height:
            geometries[self.frames["calculation"]] = 0, 1, 1, 0, 0, GAP, 0, band_height
            geometries[self._sashes[-1]] = 0, 1, 1, 0, 0, 0, 0, GAP
        if geometries == self._geometries:
            return
        self._geometries = geometries
        self._sashes[0].configure(cursor="sb_v_double_arrow" if self._is_stacked else "sb_h_double_arrow")
        self._upper.place_configure(relwidth=1, relheight=1, height=-(band_height + GAP) if band_height else 0)
        names = "relx", "rely", "relwidth", "relheight", "x", "y", "width", "height"
        for widget in (*self.frames.values(), *self._sashes):
            if widget in geometries:
                widget.place_configure(dict(zip(names, geometries[widget], strict=True)), in_=self._upper)
            else:
                widget.place_forget()

    def _handle_change(self, change: Change) -> None:
        if Change.RUN in change:
            previous, self._data_tab = self._data_tab, pane_selection.choose_data_tab(self._state.view_model.data)
            is_fixed = self.requested or self._state.is_editing
            if self.tab_name == previous != self._data_tab and not is_fixed:
                self._select_tab(self._data_tab)
                self.is_user_tab = False
        self.update_layout()

    def _handle_selection(self, change: Change) -> None:
        if self.tab_name == "Accuracy":
            self.update_layout()

    def _select_tab(self, name: str) -> None:
        """Make `name` the current tab, creating it on first use."""
        if name not in self._tabs:
            self._tabs[name] = TABS[name](self.frames["tabs"], self._state)
        self.tab.pack_forget()
        self.tab_name = name
        self.tab.pack(fill="both", expand=True)
        self._tab_bar.select_tab(name)

    def _create_sash(self, index: int | None) -> ttk.Frame:
        """Create the sash that moves boundary `index` or, if it is None, the top of the calculation pane."""

        def handle_drag(event: tk.Event[ttk.Frame]) -> None:
            x, y, height = event.x_root - self.winfo_rootx(), event.y_root - self.winfo_rooty(), self.winfo_height()
            if index is None:
                self.band_height = min(max(height - y, 0.1 * height), 0.7 * height) / self._state.style.em
            else:
                fraction = y / self._upper.winfo_height() if self._is_stacked else x / self.winfo_width()
                low, _, high = [0, *self._boundaries, 1][index : index + 3]
                self._boundaries[index] = min(max(fraction, low + MIN_FRACTION), high - MIN_FRACTION)
            self.update_layout()

        sash = ttk.Frame(self, cursor="sb_v_double_arrow" if index is None else "sb_h_double_arrow")
        sash.bind("<B1-Motion>", handle_drag)
        return sash

    def _add_toolbar(self, name: str, tools: dict[str, Callable[[], None]]) -> None:
        bar = ttk.Frame(self.frames[name], style="Paper.TFrame")
        bar.place(relx=1, x=-2, y=2, anchor="ne")
        tools["⤢"] = partial(self.toggle_maximized, name)
        for text, action in tools.items():
            create_button(bar, text, action, "Tool.TButton").pack(side="left")
        self._toolbars.append(bar)

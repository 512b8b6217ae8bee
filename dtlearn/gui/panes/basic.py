"""Panes that are thin wrappers around one scene."""

import tkinter as tk
from collections.abc import Callable
from functools import partial
from tkinter import ttk
from typing import Any

from dtlearn.gui.commands.pruning import set_alpha, validate_alpha
from dtlearn.gui.panes.code import CodePane
from dtlearn.gui.state import Change, State
from dtlearn.gui.widgets.basic import MenuEntry, show_popup
from dtlearn.gui.widgets.canvas import SceneCanvas
from dtlearn.teach.lessons.source_listing import load_step_listing
from dtlearn.view.graphics.scene import Scene
from dtlearn.view.panes.algorithm import draw_algorithm
from dtlearn.view.panes.calculation import draw_step_calculation
from dtlearn.view.panes.plot import AXIS_BUTTONS, TARGET_COLUMN, choose_plot_axes, draw_plot
from dtlearn.view.panes.sentence import draw_description
from dtlearn.view.panes.step_details import draw_evidence
from dtlearn.view.pruning.alpha_chart import VALIDATE_BUTTON
from dtlearn.view.selection import AlphaSelection

DESCRIPTION_EVENT = "<<DescriptionChanged>>"  # generated when the visible pane or its `description` changes


class EvidencePane(SceneCanvas):
    def __init__(self, parent: tk.Misc, state: State) -> None:
        super().__init__(parent, state)
        self.bind("<ButtonRelease-1>", self._handle_release)

    def handle_click(self, target: Any, event: tk.Event[Any]) -> None:
        if target == VALIDATE_BUTTON:
            validate_alpha(self.state)
        elif isinstance(target, AlphaSelection):
            self.state.pin_selection(target)
        else:
            super().handle_click(target, event)

    def _handle_release(self, event: tk.Event[Any]) -> None:
        """Apply the alpha that was previewed while dragging the slider."""
        if (
            isinstance(pinned := self.state.view_model.pinned, AlphaSelection)
            and self.find_target(event) != VALIDATE_BUTTON
        ):
            set_alpha(self.state, pinned.index)

    def draw_scene(self, scene: Scene) -> None:
        draw_evidence(scene, self.state.view_model, self.first_row, toolbar_width=1.3 * scene.style.em)


class CalculationPane(SceneCanvas):
    is_animated = False

    def draw_scene(self, scene: Scene) -> None:
        draw_step_calculation(scene, self.state.view_model)


class AlgorithmPane(SceneCanvas):
    """The pseudocode or, on request, the Python code that the current step runs."""

    observed_changes = Change.STEP | Change.DISPLAY

    def __init__(self, parent: tk.Misc, state: State) -> None:
        super().__init__(parent, state)
        self.code: CodePane | None = None
        self.code_button = ttk.Button(self, text="Python", command=self.toggle_code, takefocus=False)
        self.code_button.place(relx=1, x=-state.style.em, rely=1, y=-2, anchor="se")

    def toggle_code(self) -> None:
        if self.code:
            self.code.destroy()
            self.code = None
        else:
            self.code = CodePane(self, self.state, *load_step_listing(self.state.view_model.step))
            self.code.place(relwidth=1, relheight=1)
        self.code_button.configure(text="Pseudocode" if self.code else "Python")
        self.code_button.lift()

    def draw_scene(self, scene: Scene) -> None:
        if self.code:
            self.code.show_listing(*load_step_listing(self.state.view_model.step))
        draw_algorithm(scene, self.state.view_model, self.first_row)


class SentencePane(SceneCanvas):
    observed_changes = Change.SCENE | Change.NOTICE
    is_animated, uses_window_background = False, True

    def __init__(self, parent: tk.Misc, state: State, get_description: Callable[[], str]) -> None:
        super().__init__(parent, state)
        self._get_description = get_description
        self.winfo_toplevel().bind(DESCRIPTION_EVENT, lambda event: self.schedule_redraw(Change.NOTICE))

    def draw_scene(self, scene: Scene) -> None:
        text = "" if self.state.notice else self._get_description()
        draw_description(scene, scene.area.inset(0.3 * scene.style.em), text)


class PlotPane(SceneCanvas):
    """The scatter plot. Its axes follow the current step's attributes unless the user pins them."""

    def __init__(self, parent: tk.Misc, state: State) -> None:
        super().__init__(parent, state)
        self.pinned_axes: list[int | None] = [None, None]
        self._attributes = state.view_model.data.attributes

    @property
    def fills_window(self) -> bool:
        return bool(self.master.winfo_width() == self.nametowidget(self.master.winfo_parent()).winfo_width())

    @property
    def axes(self) -> tuple[int, int]:
        return choose_plot_axes(self.state.view_model, (self.pinned_axes[0], self.pinned_axes[1]))

    def handle_change(self, change: Change) -> None:
        if Change.RUN in change and self._attributes != self.state.view_model.data.attributes:
            self.pinned_axes, self._attributes = [None, None], self.state.view_model.data.attributes
        super().handle_change(change)

    def draw_scene(self, scene: Scene) -> None:
        if len(self.state.view_model.data) and self._attributes:
            draw_plot(scene, self.state.view_model, self.axes, has_legend=self.fills_window)
        else:
            note = "There is nothing to plot."
            scene.add_text(
                ("plot", "none"),
                note,
                scene.area,
                scene.style.get_font_size(),
                scene.style.theme.muted,
                anchor="center",
            )

    def handle_click(self, target: Any, event: tk.Event[Any]) -> None:
        if target in AXIS_BUTTONS:
            self.show_axis_menu(AXIS_BUTTONS.index(target), event.x, event.y)
        else:
            super().handle_click(target, event)

    def show_axis_menu(self, axis: int, x: float = 0, y: float = 0) -> None:
        def pin_axis(column: int | None) -> None:
            if self.pinned_axes[1 - axis] == column:
                self.pinned_axes[1 - axis] = None
            self.pinned_axes[axis] = column
            self.schedule_redraw(Change.SELECTION)

        data = self.state.view_model.data
        names: dict[int | None, str] = {None: "Follow the tree"}
        names |= {column: attribute.name for column, attribute in enumerate(data.attributes[:120])}
        names |= {TARGET_COLUMN: data.target_name} if axis == 1 else {}
        show_popup(
            self,
            [MenuEntry(name, partial(pin_axis, c), "", c == self.pinned_axes[axis]) for c, name in names.items()],
            x,
            y,
        )

"""The lesson figure of the impurity curves, which covers the evidence pane."""

import tkinter as tk
from typing import Any

from dtlearn.gui.state import Change, State
from dtlearn.gui.widgets.canvas import SceneCanvas
from dtlearn.view.graphics.scene import Scene
from dtlearn.view.growing.impurity_chart import ProportionSelection, draw_impurities


class CurvesPane(SceneCanvas):
    """The impurity curves, with a marker at the selected node's proportion or at the mouse."""

    def __init__(self, parent: tk.Misc, state: State) -> None:
        super().__init__(parent, state)
        self.hovered: ProportionSelection | None = None
        self.bind("<Motion>", lambda event: self._set_hovered(self.find_target(event)))
        self.bind("<Leave>", lambda event: self._set_hovered(None))

    def handle_change(self, change: Change) -> None:
        self.hovered = None
        super().handle_change(change)

    def draw_scene(self, scene: Scene) -> None:
        draw_impurities(scene, self.state.view_model, self.hovered)

    def _set_hovered(self, target: Any) -> None:
        self.hovered = target
        self.schedule_redraw(Change.RUN)  # skips the animation, which would lag behind the mouse

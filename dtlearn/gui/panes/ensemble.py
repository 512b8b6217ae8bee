"""Shows an ensemble's trees over the tree pane. A click opens one member, and a button returns."""

import tkinter as tk
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from dtlearn.gui.state import Change, State
from dtlearn.gui.widgets.basic import create_button
from dtlearn.gui.widgets.canvas import SceneCanvas
from dtlearn.model.steps.ensembles import AddTreeStep, EnsembleStep, LimitDepthStep
from dtlearn.teach.run_config import RunConfig
from dtlearn.teach.timeline import locate_first, locate_index
from dtlearn.view.ensembles.drawing import draw_ensemble_trees
from dtlearn.view.graphics.scene import Scene
from dtlearn.view.selection import Button, MemberSelection


class EnsemblePane(SceneCanvas):
    def __init__(self, parent: tk.Misc, state: State, toggle_maximized: Callable[[], None]) -> None:
        super().__init__(parent, state)
        create_button(self, "⤢", toggle_maximized, "Tool.TButton").place(relx=1, x=-2, y=2, anchor="ne")
        self.back_button = create_button(parent, "◀ All the trees", self.close_member, "Small.TButton")
        state.add_listener(self, Change.RUN, lambda change: self._update_visibility())
        self._update_visibility()

    def draw_scene(self, scene: Scene) -> None:
        if isinstance(step := self.state.view_model.step, EnsembleStep):
            draw_ensemble_trees(scene, self.state.view_model, step, self.first_row, toolbar_width=1.6 * scene.style.em)

    def handle_click(self, target: Any, event: tk.Event[Any]) -> None:
        if isinstance(target, MemberSelection):
            self.state.open_run(_select_member(self.state.run_config, target.number))
        self.handle_drag(event)

    def handle_drag(self, event: tk.Event[Any]) -> None:
        if isinstance(target := self.find_target(event), Button):  # on the slider: each depth is a step
            self.state.go_to(locate_index(int(target.name)))

    def close_member(self) -> None:
        number = self.state.run_config.options.member

        def adds_member(step: object) -> bool:
            return isinstance(step, LimitDepthStep) or (
                isinstance(step, AddTreeStep) and len(step.ensemble.trees) == number
            )

        self.state.open_run(_select_member(self.state.run_config, None), locate_first(adds_member))

    def _update_visibility(self) -> None:
        problem = self.state.view_model.problem
        if isinstance(self.state.view_model.step, EnsembleStep):
            self.place(relwidth=1, relheight=1)
        else:
            self.place_forget()
        if problem.options.member:
            self.back_button.place(rely=1, x=4, y=-4, anchor="sw")
        else:
            self.back_button.place_forget()


def _select_member(run_config: RunConfig, number: int | None) -> RunConfig:
    """Select member `number`, and discard the overrides, which refer to another tree."""
    options = replace(run_config.options, member=number, simplify=False)
    return replace(run_config, options=options, overrides={}, cuts=())

"""The Compare tab: a pinned tree beside the current tree."""

import tkinter as tk
from functools import partial
from tkinter import ttk
from typing import Any

from dtlearn.engine.evaluation.tree_diff import TreeDifference
from dtlearn.engine.measures import MEASURES
from dtlearn.gui.panes.basic import DESCRIPTION_EVENT
from dtlearn.gui.state import Change, State
from dtlearn.gui.widgets.basic import MenuButton, MenuEntry, create_button, show_popup
from dtlearn.gui.widgets.canvas import SceneCanvas
from dtlearn.model.ensemble import raise_single_tree_required
from dtlearn.teach.evaluation_modes import get_unpruned_tree
from dtlearn.teach.timeline import locate_last
from dtlearn.view.evaluation.accuracy import draw_message
from dtlearn.view.evaluation.descriptions import describe_comparison
from dtlearn.view.evaluation.tree_comparison import (
    ComparedTree,
    DifferenceButton,
    describe_differences,
    draw_compared_regions,
    draw_compared_tree,
    get_cached_differences,
)
from dtlearn.view.graphics.scene import Scene

TOTAL_GRID_WEIGHT = 20


class SideCanvas(SceneCanvas):
    observed_changes = Change.STEP | Change.DISPLAY

    def __init__(self, pane: ComparePane, state: State, is_pinned: bool) -> None:
        super().__init__(pane, state)
        self._pane, self._is_pinned = pane, is_pinned

    def draw_scene(self, scene: Scene) -> None:
        pane = self._pane
        if self._is_pinned and not pane.pinned:
            draw_message(scene, scene.area, "Pin the tree here. Then step on, or change anything, and compare.")
            return
        if self.state.view_model.problem.is_ensemble:
            raise_single_tree_required()
        pinned = pane.pinned or pane.current
        own, other = (pinned, pane.current) if self._is_pinned else (pane.current, pinned)
        title = ": ".join(
            filter(None, [pane.name if self._is_pinned else pane.current_name, own.format_differing_settings(other)])
        )
        if pane.shows_regions:
            draw_compared_regions(scene, own, title, pinned)
            return
        differing_nodes = [
            difference.first if self._is_pinned else difference.second for difference in pane.differences
        ]
        draw_compared_tree(scene, own, title, differing_nodes, pane.difference_index, self.state.display_options)

    def handle_click(self, target: Any, event: tk.Event[Any]) -> None:
        is_new = isinstance(target, DifferenceButton) and target.number != self._pane.difference_index
        self._pane.select_difference(target.number if is_new else None)


class ComparePane(ttk.Frame):
    def __init__(self, parent: tk.Misc, state: State) -> None:
        super().__init__(parent, style="Paper.TFrame")
        self._state, self.name, self.current_name = state, "Pinned", "Now"
        self.pinned: ComparedTree | None = None
        self.current = ComparedTree(state.view_model.problem, state.view_model.tree)
        self.difference_index: int | None = None  # the difference that both sides zoom to
        self.shows_regions = False
        self.sides = SideCanvas(self, state, True), SideCanvas(self, state, False)
        self.sides[0].grid(row=0, column=0, sticky="nsew")
        ttk.Frame(self, width=2).grid(row=0, column=1, sticky="ns")
        self.sides[1].grid(row=0, column=2, sticky="nsew")
        self.columnconfigure((0, 2), weight=TOTAL_GRID_WEIGHT // 2, uniform="sides")
        self.rowconfigure(0, weight=1)
        bar = ttk.Frame(self, style="Paper.TFrame", padding=(8, 2))
        bar.grid(columnspan=3, sticky="ew")
        create_button(bar, "Pin the present tree", self.pin_tree, "Small.TButton").pack(side="left")
        self.comparison_menu = MenuButton(bar, state, self._build_comparison_menu, "Compare")
        self.comparison_menu.configure(style="Small.TMenubutton", direction="above")
        self.comparison_menu.pack(side="left", padx=6)
        self._mode_button = create_button(
            bar, "Regions", lambda: self.set_mode(not self.shows_regions), "Small.TButton"
        )
        self._mode_button.pack(side="left")
        self.summary_label = ttk.Label(bar, style="Paper.TLabel", width=1)
        self.summary_label.pack(fill="x", padx=6, expand=True)
        state.add_listener(self, Change.STEP, lambda change: self._update_current())
        self.summary_label.bind("<Configure>", lambda event: self._update_current())
        self.bind("<Expose>", lambda event: self._update_current())

    @property
    def differences(self) -> list[TreeDifference]:
        return get_cached_differences(self.pinned.tree, self.current.tree) if self.pinned else []

    @property
    def description(self) -> str:
        if not self.pinned or self._state.view_model.problem.is_ensemble:
            return ""
        return describe_comparison(self.pinned, self.current)

    def pin_tree(self, side: ComparedTree | None = None, name: str = "Pinned", current_name: str = "Now") -> None:
        if self._state.view_model.problem.is_ensemble:
            raise_single_tree_required()
        self.pinned, self.name = side or ComparedTree(self._state.view_model.problem, self._state.view_model.tree), name
        self.current_name = current_name
        self._divide_width(0.5)
        self.select_difference(None)

    def fit_to_trees(self) -> None:
        """Divide the width in proportion to the leaf counts. Use only when both trees are final."""
        if self.pinned:
            pinned_leaf_count = self.pinned.tree.n_leaves
            self._divide_width(pinned_leaf_count / (pinned_leaf_count + self.current.tree.n_leaves))

    def unpin_tree(self) -> None:
        self.pinned, self.current_name = None, "Now"
        self.summary_label.configure(text="")
        self._divide_width(0.5)
        self.select_difference(None)

    def set_mode(self, regions: bool) -> None:
        """Show the decision regions if `regions` is true, and otherwise the trees."""
        self.shows_regions = regions
        self._mode_button.configure(text="Trees" if regions else "Regions")
        self.select_difference(None)

    def show_comparison_menu(self) -> None:
        show_popup(self, self._build_comparison_menu(), 20, 0)

    def select_difference(self, index: int | None) -> None:
        self.difference_index = index
        self._update_current()
        for side in self.sides:
            side.schedule_redraw(Change.SELECTION)

    def select_next_difference(self) -> None:
        """Zoom to the next difference or, after the last, show the whole trees."""
        index = 0 if self.difference_index is None else self.difference_index + 1
        self.select_difference(index if index < len(self.differences) else None)

    def _divide_width(self, pinned_fraction: float) -> None:
        weight = round(TOTAL_GRID_WEIGHT * min(max(pinned_fraction, 0.35), 0.65))
        self.columnconfigure(0, weight=weight)
        self.columnconfigure(2, weight=TOTAL_GRID_WEIGHT - weight)

    def _update_current(self) -> None:
        view_model, style = self._state.view_model, self._state.style
        if self.current != (current := ComparedTree(view_model.problem, view_model.tree)):
            self.current, self.difference_index = current, None
        if self.pinned and self.winfo_viewable():
            text = (
                ""
                if view_model.problem.is_ensemble
                else describe_differences(self.differences, self.difference_index, style)
            )
            self.event_generate(DESCRIPTION_EVENT)
            self.summary_label.configure(
                text=style.elide_text(text, self.summary_label.winfo_width(), style.get_font_size())
            )

    def _build_comparison_menu(self) -> list[MenuEntry]:
        state, problem = self._state, self._state.view_model.problem
        others = [m for m in MEASURES.values() if m.task == problem.data.task and m != problem.config.measure]
        return [
            MenuEntry("Before and after pruning", partial(state.go_to, locate_last, self._compare_unpruned)),
            *(
                MenuEntry(
                    f"With {measure.title}",
                    partial(state.go_to, locate_last, partial(self._compare_measure, measure.name)),
                )
                for measure in others
                if not problem.saved_tree and problem.config.scores_splits
            ),
            *[MenuEntry("Staircase and planes", partial(state.go_to, locate_last, self._compare_oblique))]
            * (not problem.saved_tree),
            MenuEntry(),
            MenuEntry("Show the regions", lambda: self.set_mode(not self.shows_regions), "", self.shows_regions),
        ]

    def _compare_unpruned(self) -> None:
        timeline = self._state.timeline
        self.pin_tree(ComparedTree(timeline.problem, get_unpruned_tree(timeline)), "Before pruning")

    def _compare_measure(self, measure: str) -> None:
        self.pin_tree()
        self._state.change_options(locate_last, measure=measure)

    def _compare_oblique(self) -> None:
        """Pin the tree, and compare it with CART's if it is oblique, or else with OC1's."""
        method = "cart" if self._state.view_model.problem.config.is_oblique else "oc1"
        self.pin_tree()
        self.set_mode(regions=True)
        self._state.change_options(locate_last, method=method, measure=None, nominal_test=None, thresholds=None)

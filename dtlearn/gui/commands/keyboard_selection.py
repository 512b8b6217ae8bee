"""Keyboard selection."""

import numpy as np

from dtlearn.gui.commands.pruning import move_alpha
from dtlearn.gui.pane_layout import PaneLayout
from dtlearn.gui.panes.basic import PlotPane
from dtlearn.gui.panes.rows import RowsPane
from dtlearn.gui.panes.tree import TreePane
from dtlearn.gui.state import State
from dtlearn.gui.widgets.canvas import SceneCanvas
from dtlearn.model.split_tests import ThresholdTest
from dtlearn.view.growing.threshold_chart import select_threshold
from dtlearn.view.quiz.candidate_tests import cycle_subset_test
from dtlearn.view.quiz.view_models import QuizViewModel
from dtlearn.view.selection import CandidateSelection, NodeSelection, SplitTestSelection


def select_next_item(state: State, tree: TreePane, delta: int) -> None:
    """Move the selection by `delta` among the step's candidates or, if it has none, among the nodes."""
    view_model = state.view_model
    if isinstance(view_model, QuizViewModel):
        state.pin_selection(view_model.get_adjacent_choice(delta))
    elif columns := [candidate.column for candidate in view_model.ranking if view_model.is_revealed(candidate)]:
        state.pin_selection(
            CandidateSelection(
                _get_adjacent(columns, view_model.candidate.column if view_model.candidate else None, delta)
            )
        )
    else:
        layout = tree.renderer.layout
        nodes = [node.index for node, _ in tree.renderer.tree.root.iterate_preorder() if layout.is_visible(node.index)]
        node = _get_adjacent(nodes, view_model.selected_node.index if view_model.selected_node else None, delta)
        state.pin_selection(NodeSelection(node))
        tree.scroll_to_node(node)


def move_threshold(state: State, delta: int) -> None:
    test, curve = state.view_model.test, state.view_model.curve
    if isinstance(test, ThresholdTest) and curve:
        state.pin_selection(
            select_threshold(test, curve, int(np.abs(curve.thresholds - test.threshold).argmin()) + delta)
        )
    elif test and not test.attribute.is_numeric:
        state.pin_selection(
            SplitTestSelection(cycle_subset_test(state.view_model.problem, state.view_model.step.samples, test, delta))
        )
    else:
        move_alpha(state, delta)


def scroll_tab(panes: PaneLayout, rows: int) -> None:
    for widget in (panes.tab, *panes.tab.winfo_children()):
        if isinstance(widget, SceneCanvas):
            widget.scroll_by(rows)


def handle_axis_key(panes: PaneLayout, axis: int) -> None:
    if isinstance(panes.tab, PlotPane):
        panes.tab.show_axis_menu(axis)
    elif isinstance(panes.tab, RowsPane):
        panes.tab.scroll_columns(-1 if axis else 1)


def _get_adjacent(items: list[int], current: int | None, delta: int) -> int:
    return items[(items.index(current) + delta) % len(items)] if current in items else items[0]

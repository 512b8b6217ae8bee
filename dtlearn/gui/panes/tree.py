"""The tree pane. It follows the active node until the user zooms or pans; a click folds a node."""

import tkinter as tk
from collections.abc import Callable
from functools import partial
from typing import Any

from dtlearn.gui.commands.pruning import prune_selected_node
from dtlearn.gui.platforms import bind_context_menu
from dtlearn.gui.state import Change, State
from dtlearn.gui.widgets.basic import MenuEntry, show_popup
from dtlearn.gui.widgets.canvas import SceneCanvas
from dtlearn.model.tree import Node
from dtlearn.teach.timeline import locate_decision
from dtlearn.view.graphics.camera import Camera
from dtlearn.view.graphics.scene import Area, Scene
from dtlearn.view.panes.tree import TreeRenderer
from dtlearn.view.panes.tree_overlay import (
    HEADER_HEIGHT,
    create_renderer,
    draw_details,
    draw_tree,
    fit_camera_to_step,
    format_node_details,
    get_tree_viewport,
    hide_pruned_if_crowded,
)
from dtlearn.view.selection import NodeSelection

TOOLBAR_WIDTH = 9  # ems at the top right, for the buttons that lie over the canvas
ZOOM_STEP = 1.25


class TreePane(SceneCanvas):
    def __init__(self, parent: tk.Misc, state: State) -> None:
        super().__init__(parent, state)
        self.folded: frozenset[int] = frozenset()
        self.camera = Camera(0, 0, 1, 1)
        self.has_tools, self._follows_step = True, True
        self._drag_position: tuple[int, int] | None = None  # where the mouse was, during a drag
        self._clicked: tuple[Node | None, frozenset[int]] = None, self.folded
        self._has_dragged = False
        self.bind("<ButtonRelease-1>", self._handle_release)
        self.bind("<Double-Button-1>", self._handle_double_click)
        bind_context_menu(self, self._handle_context_menu)

    @property
    def renderer(self) -> TreeRenderer:
        state, viewport = (
            self.state,
            Area(0, HEADER_HEIGHT * self.state.style.em, self.winfo_width(), self.winfo_height()),
        )
        renderer = create_renderer(state.view_model, state.style, state.display_options, self.folded)
        return hide_pruned_if_crowded(state.view_model, renderer, viewport)

    def draw_scene(self, scene: Scene) -> None:
        view_model, renderer = self.state.view_model, self.renderer
        if self._follows_step:
            self.camera = fit_camera_to_step(view_model, renderer, get_tree_viewport(scene, renderer, view_model.step))
        draw_tree(scene, view_model, renderer, self.camera, self.has_tools * TOOLBAR_WIDTH * scene.style.em)
        if (node := view_model.selected_node) and renderer.layout.is_visible(node.index):
            draw_details(scene, format_node_details(node), renderer.get_node_area(node.index, self.camera))

    def handle_change(self, change: Change) -> None:
        if Change.STEP in change:
            ancestors = {node.index for node in self.state.view_model.node.path_nodes}
            self.folded = frozenset() if Change.RUN in change else self.folded - ancestors
            self._follows_step = True
        super().handle_change(change)

    def zoom_view(self, notches: float, anchor: tuple[float, float] | None = None) -> None:
        x, y = anchor or (self.winfo_width() / 2, self.winfo_height() / 2)
        self._set_camera(self.camera.zoom_at(ZOOM_STEP**notches, x, y))

    def pan_view(self, dx: float, dy: float) -> None:
        self._set_camera(self.camera.pan_by(dx, dy))

    def fit_view(self) -> None:
        if self.scene:
            self._set_camera(
                self.renderer.fit_camera(get_tree_viewport(self.scene, self.renderer, self.state.view_model.step)),
                Change.SELECTION,
            )

    def scroll_to_node(self, node: int) -> None:
        """Pan to `node` if it is outside the viewport."""
        if self.scene and self.renderer.layout.is_visible(node):
            area, viewport = (
                self.renderer.get_node_area(node, self.camera),
                get_tree_viewport(self.scene, self.renderer, self.state.view_model.step),
            )
            if not (viewport.contains_point(area.left, area.top) and viewport.contains_point(area.right, area.bottom)):
                self._set_camera(self.camera.pan_by(viewport.x - area.x, viewport.y - area.y), Change.SELECTION)

    def set_folded(self, folded: frozenset[int]) -> None:
        self.folded = folded
        self.schedule_redraw(Change.SELECTION)

    def fold_to_depth(self, depth: int | None) -> None:
        levels = self.state.view_model.tree.levels
        self._follows_step = True
        self.set_folded(
            frozenset() if depth is None else frozenset(n for level in levels[depth:] for n in level.tolist())
        )

    def build_node_menu(self, node: Node) -> list[MenuEntry]:
        subtree = frozenset(inner.index for inner, _ in node.iterate_preorder() if not inner.is_leaf)
        is_real = node.index < len(self.state.view_model.tree.nodes)
        actions: dict[str, Callable[[], None]] = {
            "Unfold" if node.index in self.folded else "Fold": lambda: self.set_folded(self.folded ^ {node.index}),
            "Fold the whole subtree": lambda: self.set_folded(self.folded | subtree),
            "Unfold the whole subtree": lambda: self.set_folded(self.folded - subtree),
            "Prune to a leaf": partial(prune_selected_node, self.state, node.index),
        }
        return [
            MenuEntry(
                "Go to this node's decision", partial(self._go_to_decision, node) if is_real else None, "double-click"
            ),
            MenuEntry(),
            *(MenuEntry(label, action if subtree and is_real else None) for label, action in actions.items()),
        ]

    def show_node_menu(self) -> None:
        """Show the context menu of the selected node, or else of the step's node."""
        node = self.state.view_model.selected_node or self.state.view_model.node
        area = self.renderer.get_node_area(node.index, self.camera)
        show_popup(self, self.build_node_menu(node), area.x, area.y)

    def handle_wheel(self, notches: float, event: tk.Event[Any]) -> None:
        self.zoom_view(notches, (event.x, event.y))

    def handle_click(self, target: Any, event: tk.Event[Any]) -> None:
        self._drag_position, self._has_dragged = (event.x, event.y), False
        self._clicked = self._find_node(event), self.folded

    def handle_drag(self, event: tk.Event[Any]) -> None:
        if self._drag_position:
            dx, dy = event.x - self._drag_position[0], event.y - self._drag_position[1]
            if self._has_dragged or abs(dx) + abs(dy) > 4:
                self._drag_position, self._has_dragged = (event.x, event.y), True
                self.pan_view(dx, dy)

    def _handle_release(self, event: tk.Event[Any]) -> None:
        node, drag_position, self._drag_position = self._clicked[0], self._drag_position, None
        if drag_position and not self._has_dragged:
            if node and not node.is_leaf:
                self.set_folded(self.folded ^ {node.index})
            else:
                super().handle_click(self.find_target(event), event)

    def _handle_double_click(self, event: tk.Event[Any]) -> None:
        """Undo the fold made by the first click, which may have moved the node, and go to its decision."""
        node, folded = self._clicked
        self.set_folded(folded)
        if node and node.index < len(self.state.view_model.tree.nodes):
            self._go_to_decision(node)

    def _handle_context_menu(self, event: tk.Event[Any]) -> None:
        if node := self._find_node(event):
            show_popup(self, self.build_node_menu(node), event.x, event.y)

    def _find_node(self, event: tk.Event[Any]) -> Node | None:
        target = self.find_target(event)
        return Node(self.renderer.tree, target.node) if isinstance(target, NodeSelection) else None

    def _go_to_decision(self, node: Node) -> None:
        self.state.go_to(locate_decision(node.path))

    def _set_camera(self, camera: Camera, change: Change = Change.DISPLAY) -> None:
        self.camera, self._follows_step = camera, False
        self.schedule_redraw(change)

"""How a class of steps appears in the details pane and on the tree. `view/drawings.py` collects these."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from typing import Any

from dtlearn.model.dataset import Samples
from dtlearn.model.steps.base import Step
from dtlearn.model.tree import Node, Tree
from dtlearn.view.graphics.camera import Camera
from dtlearn.view.graphics.scene import Area, Scene
from dtlearn.view.panes.tree import TreeRenderer
from dtlearn.view.view_model import StepViewModel
from dtlearn.view.widgets.bars import Bar

type BarChart = tuple[str, str, list[Bar], object]  # title, unit, bars, focused key
type StepDrawings = dict[type[Step], StepDrawing[Any]]


@dataclass(frozen=True)
class StepDrawing[S: Step]:
    """By default the details pane has the candidates or the classes as bars, the test, and the calculation."""

    # The details pane. `draw_pane` replaces all of it; its last arguments are the first row and the toolbar width.
    draw_pane: Callable[[Scene, Area, StepViewModel, S, int | None, float], None] | None = None
    build_bars: Callable[[StepViewModel, S], BarChart] | None = None
    draw_diagram: Callable[[Scene, Area, StepViewModel, S], bool] | None = None  # returns whether it drew
    shows_node_rows: bool = False  # whether the default diagram, without a test, shows the node's rows

    # The tree pane.
    shows_whole_tree: Callable[[S], bool] = lambda step: False
    get_viewport: Callable[[Area, S, float], Area] = lambda area, step, em: area  # the part that holds the tree
    highlights_subtree: bool = False
    get_focus_nodes: Callable[[S, TreeRenderer], list[Node]] = lambda step, renderer: []  # besides the children
    get_badges: Callable[[S], dict[int, str]] = lambda step: {}  # by node index
    route_samples: Callable[[StepViewModel, Tree, Samples], dict[int, Samples]] | None = None  # to animate rows
    draw_overlay: Callable[[Scene, StepViewModel, S, TreeRenderer, Camera], None] | None = None


def get_first_descendants(step: Step, renderer: TreeRenderer) -> list[Node]:
    return [node for node, _ in islice(Node(renderer.tree, step.node).iterate_preorder(), 12)]

"""What the node styles share: a node's role, its frame, and the interface that `TreeRenderer` calls."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import Enum, auto
from typing import ClassVar, NamedTuple

from dtlearn.engine.measures import Measure
from dtlearn.engine.problem import Problem
from dtlearn.model.dataset import Samples
from dtlearn.model.tree import Node
from dtlearn.view.display_options import DisplayOptions
from dtlearn.view.graphics.scene import Area, Box, Scene
from dtlearn.view.graphics.style import Style
from dtlearn.view.graphics.theme import Theme, compute_contrast
from dtlearn.view.nodes.labels import is_undecided
from dtlearn.view.widgets.parts import get_target_colour

LEAF_OPACITY, MIN_LINE_CONTRAST = 0.16, 1.5
MIN_BAR_NODE_WIDTH = 14  # pixels; a narrower node is one colour


def select_line_colour(theme: Theme, colour: str) -> str:
    """Return `colour`, or grey if a line of it would be invisible, as white is in a black-and-white export."""
    return colour if compute_contrast(colour, theme.background) >= MIN_LINE_CONTRAST else theme.muted


class NodeRole(Enum):
    PLAIN = auto()
    HIGHLIGHTED = auto()  # on the path to the selection
    ACTIVE = auto()
    TESTING = auto()  # active, with a previewed test
    PREVIEW = auto()  # a child of the previewed test
    PRUNED = auto()


class NodeSize(NamedTuple):
    """In multiples of the font size."""

    width: float
    height: float
    title_width: float  # the width without the counts


class PlacedNode(NamedTuple):
    node: Node
    area: Area
    font_size: int  # 0 if the node has no space for text
    role: NodeRole
    is_collapsed: bool

    @property
    def key(self) -> int:
        """The group key of the node's items. A pruned copy has its own, so it animates separately."""
        return ~self.node.index if self.role == NodeRole.PRUNED else self.node.index

    def get_text_colour(self, theme: Theme) -> str:
        if self.role in (NodeRole.ACTIVE, NodeRole.TESTING, NodeRole.PREVIEW):
            return theme.accent
        return theme.muted if self.role == NodeRole.PRUNED or is_undecided(self.node) else theme.foreground


@dataclass(frozen=True)
class NodeStyle(ABC):
    """Measures and draws nodes. Lengths are in multiples of the font size."""

    style: Style
    display_options: DisplayOptions
    problem: Problem | None = None
    samples: Samples | None = None  # at the root
    hides_scores: bool = False

    level_gap: ClassVar[float]
    reduced_heights: ClassVar[tuple[float, ...]]  # descending; each omits more of the node's content
    edge_shape: ClassVar[str]
    has_edge_labels: ClassVar[bool]
    key_text: ClassVar[str] = ""  # explains what the legend does not

    @property
    def measure(self) -> Measure | None:
        return self.problem.config.measure if self.problem else None

    @abstractmethod
    def measure_node(self, node: Node) -> NodeSize: ...

    @abstractmethod
    def draw_content(self, scene: Scene, placed: PlacedNode) -> None: ...

    def draw_node(self, scene: Scene, placed: PlacedNode) -> None:
        theme, key, (node, area, font_size, role, is_collapsed) = self.style.theme, placed.key, placed
        colour = get_target_colour(theme, node.tree, node.prediction) if node.is_leaf else theme.grey
        if not font_size and area.width < MIN_BAR_NODE_WIDTH:
            colour = {NodeRole.PLAIN: colour, NodeRole.PRUNED: theme.border}.get(role, theme.accent)
            scene[key, "box"] = Box(Area.from_centre(area.x, area.y, max(area.width, 3), max(area.height, 3)), colour)
            return

        is_prediction, is_dashed = node.is_leaf and not is_undecided(node), role in (NodeRole.PREVIEW, NodeRole.PRUNED)
        radius = min((0.85 if is_prediction else 0.3) * (font_size or 6), 0.3 * area.height, area.width / 4)
        fill, outline, width = theme.background, theme.grey if is_undecided(node) else theme.muted, 1.0
        if is_prediction and self.has_edge_labels and role != NodeRole.PRUNED:
            fill, outline = theme.fade_colour(colour, LEAF_OPACITY), select_line_colour(theme, colour)
        if role in (NodeRole.ACTIVE, NodeRole.TESTING):
            fill, width = theme.highlight if fill == theme.background else fill, max(2, self.style.em / 5)
        elif role == NodeRole.HIGHLIGHTED:
            width = 2
        outline = {NodeRole.PLAIN: outline, NodeRole.PRUNED: theme.grey}.get(role, theme.accent)
        if is_collapsed:
            offset = 0.3 * (font_size or 6)
            scene[key, "behind"] = Box(tuple(edge + offset for edge in area), theme.background, theme.muted, 1, radius)
        elif (offset := self.display_options.shadow * font_size) and not is_dashed:
            scene[key, "behind"] = Box(tuple(edge + offset for edge in area), theme.border, "", 1, radius)
        scene[key, "box"] = Box(area, fill, outline, width, radius, is_dashed)
        self.draw_content(scene, placed)

"""One of two compared trees, with the nodes at which they differ highlighted."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from dtlearn.engine.evaluation.tree_diff import TreeDifference, find_tree_differences
from dtlearn.engine.evaluation.validation import score_tree
from dtlearn.engine.problem import Problem
from dtlearn.model.option_spec import get_option_specs
from dtlearn.model.split_tests import HyperplaneTest
from dtlearn.model.steps.base import DoneStep
from dtlearn.model.tree import Node, Tree
from dtlearn.view.display_options import DisplayOptions
from dtlearn.view.graphics.camera import Camera
from dtlearn.view.graphics.scene import Box, Scene
from dtlearn.view.graphics.style import Style
from dtlearn.view.nodes.base import NodeRole
from dtlearn.view.oblique.text import format_branch, format_plane_equation
from dtlearn.view.panes.plot import choose_plot_axes, draw_plot
from dtlearn.view.panes.tree import TreeRenderer
from dtlearn.view.selection import Button
from dtlearn.view.text.numbers import choose_precision, format_fixed, format_leaf_count, format_percent, truncate_text
from dtlearn.view.text.titles import get_measure_title
from dtlearn.view.text.tree_text import format_prediction
from dtlearn.view.view_model import StepViewModel

HEADER_HEIGHT = 3  # ems
MIN_LEGIBLE_SIZE = 0.6  # ems; below this, subtrees with no difference are collapsed


@dataclass(frozen=True)
class DifferenceButton(Button):
    number: int


@dataclass(frozen=True)
class ComparedTree:
    problem: Problem
    tree: Tree

    @cached_property
    def view_model(self) -> StepViewModel:
        return StepViewModel(self.problem, DoneStep(lambda: self.tree, 0, (), self.problem.training_samples))

    @cached_property
    def metrics_text(self) -> str:
        """The leaf count, and the score on each of the run's training, validation and test sets."""
        parts = [format_leaf_count(self.tree.n_leaves)]
        for name, scheme, samples in (
            ("training", "training", self.problem.training_samples),
            ("pruning", "pruning", self.problem.validation_samples),
            ("test", "hold-out", self.problem.test_samples),
        ):
            if len(samples):
                result = score_tree(self.problem, self.tree, scheme)
                if self.tree.target.is_numeric:
                    parts.append(f"{name} RMSE {format_fixed(result.rmse, choose_precision([result.rmse]))}")
                else:
                    parts.append(f"{name} accuracy {format_percent(result.accuracy)}")
        return " · ".join(parts)

    @property
    def settings(self) -> dict[str, object]:
        problem = self.problem
        chosen = {
            option.name: getattr(problem.options, option.name) for option in get_option_specs(type(problem.options))
        }
        resolved = {"measure": get_measure_title(problem), "prune": problem.config.prune}
        return {"data": problem.data.name, "target": problem.data.target_name, **chosen, **resolved}

    def format_differing_settings(self, other: ComparedTree) -> str:
        """Format the settings whose values differ from those of `other`."""
        other_settings = other.settings
        differing = {name: value for name, value in self.settings.items() if value != other_settings[name]}
        return ", ".join(f"{name.replace('_', ' ')} {_format_setting(value)}" for name, value in differing.items())


def _format_setting(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return "default" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)


@lru_cache(2)
def get_cached_differences(first: Tree, second: Tree) -> list[TreeDifference]:
    return list(find_tree_differences(first, second))


def describe_differences(found: list[TreeDifference], focus: int | None, style: Style) -> str:
    if not found:
        return "The trees are the same."
    if focus is None and len(found) > 1:
        return f"The trees differ at {len(found)} nodes." + style.format_hint(" Click one, or press J, to look closer.")
    difference = found[focus or 0]
    conditions = [format_branch(node.condition) for node in difference.first.path_nodes if node.condition]
    location = f"Under {conditions[-1]}" if conditions else "At the root"
    number = "" if focus is None else f"{focus + 1} of {len(found)}. "
    return f"{number}{location}: {_describe_node(difference.first)}, against {_describe_node(difference.second)}."


def _describe_node(node: Node) -> str:
    if isinstance(node.test, HyperplaneTest):
        return f"the plane {format_plane_equation(node.test)}"
    return truncate_text(node.test.question if node.test else f"a leaf that predicts {format_prediction(node)}", 40)


def draw_compared_tree(
    scene: Scene,
    side: ComparedTree,
    title: str,
    differing: list[Node],
    focus: int | None,
    display_options: DisplayOptions,
) -> None:
    """Draw `side` with its `differing` nodes highlighted, zoomed to index `focus` if given."""
    style, em = scene.style, scene.style.em
    viewport = scene.area.split_top(HEADER_HEIGHT * em)[1]
    renderer = TreeRenderer(side.tree, style, replace(display_options, ghosts=False), problem=side.problem)
    marked = differing if focus is None else [differing[focus]]
    roles = {node.index: NodeRole.HIGHLIGHTED for root in marked for node, _ in root.iterate_preorder()}
    roles |= {root.index: NodeRole.ACTIVE for root in marked}
    focused = [] if focus is None else [marked[0], marked[0].parent or marked[0], *marked[0].children[:4]]
    if (
        differing
        and focus is None
        and renderer.compute_font_size(renderer.fit_camera(viewport)) < MIN_LEGIBLE_SIZE * em
    ):
        ancestors = {node.index for root in differing for node in root.path_nodes}
        renderer = replace(renderer, collapsed=frozenset(side.tree.internal_nodes.tolist()) - ancestors)
    camera = renderer.fit_camera(viewport, [node.index for node in focused])
    renderer.draw_nodes(scene, camera, roles)
    _draw_collapsed_counts(scene, renderer, camera)
    scene.hotspots = [
        (
            renderer.get_node_area(root.index, camera).inset(-0.3 * em, -0.3 * em),
            DifferenceButton("look closer", number),
        )
        for number, root in enumerate(differing)
    ]
    _draw_header(scene, side, title)


def _draw_collapsed_counts(scene: Scene, renderer: TreeRenderer, camera: Camera) -> None:
    """Label each collapsed node with its leaf count, so it is not mistaken for a leaf."""
    for index in renderer.collapsed:
        if (index, "box") in scene.items and (size := renderer.get_node_font_size(index, camera)):
            leaf_count = sum(node.is_leaf for node, _ in Node(renderer.tree, index).iterate_preorder())
            area = renderer.get_node_area(index, camera)
            below = area._replace(top=area.bottom + 0.4 * size, bottom=area.bottom + 1.8 * size)
            accent = scene.style.theme.accent
            scene.add_text((index, "folded"), format_leaf_count(leaf_count), below, size, accent, True, "center")


def draw_compared_regions(scene: Scene, side: ComparedTree, title: str, reference: ComparedTree) -> None:
    """Draw the decision regions of `side`, on the axes of `reference` if attributes match."""
    attributes = side.problem.data.attributes
    if len(side.problem.data) and attributes:
        columns = choose_plot_axes((reference if reference.problem.data.attributes == attributes else side).view_model)
        viewport = scene.area.split_top(HEADER_HEIGHT * scene.style.em)[1]
        draw_plot(Scene(replace(scene.style, is_interactive=False), viewport, scene.items), side.view_model, columns)
    _draw_header(scene, side, title)


def _draw_header(scene: Scene, side: ComparedTree, title: str) -> None:
    style, theme, em = scene.style, scene.style.theme, scene.style.em
    header = scene.area.split_top(HEADER_HEIGHT * em)[0]
    scene["header", "band"] = Box(header, theme.background)
    first, second = header.inset(0.9 * em).split_top(1.6 * em)
    scene.add_text(("header", "title"), title, first, style.get_font_size(1.1), theme.foreground, True, "center")
    scene.add_text(
        ("header", "figures"), side.metrics_text, second, style.get_font_size(), theme.foreground, anchor="center"
    )

"""The trees before and after pruning, side by side in the tree pane."""

from dataclasses import replace

from dtlearn.engine.evaluation.tree_diff import find_tree_differences
from dtlearn.model.steps.pruning import PruningDoneStep
from dtlearn.view.graphics.camera import Camera
from dtlearn.view.graphics.scene import Area, Box, Scene, Stroke
from dtlearn.view.nodes.base import NodeRole
from dtlearn.view.panes.tree import TreeRenderer
from dtlearn.view.pruning.summary import compute_scores
from dtlearn.view.text.numbers import format_leaf_count
from dtlearn.view.view_model import StepViewModel

CAPTION_HEIGHT = 2.9  # ems
MAX_BEFORE_FRACTION = 0.58  # of the pane's width


def split_viewport(viewport: Area, step: PruningDoneStep) -> tuple[Area, Area]:
    """Return the areas of the grown tree and of the pruned tree. The larger tree has the wider area."""
    before, after = step.grown_tree.n_leaves, step.tree.n_leaves
    return viewport.split_left(min(before / (before + after), MAX_BEFORE_FRACTION) * viewport.width)


def get_after_viewport(viewport: Area, step: PruningDoneStep, em: float) -> Area:
    if step.grown_tree.n_leaves == step.tree.n_leaves:
        return viewport
    return split_viewport(viewport, step)[1]._replace(bottom=viewport.bottom - CAPTION_HEIGHT * em)


def draw_before_and_after(
    scene: Scene, view_model: StepViewModel, step: PruningDoneStep, renderer: TreeRenderer, camera: Camera
) -> None:
    """Draw the grown tree beside the pruned tree of `renderer`, with the changed subtrees highlighted."""
    if step.grown_tree.n_leaves == step.tree.n_leaves:
        return
    style, theme, em = scene.style, scene.style.theme, scene.style.em
    viewport = scene.area.split_top(1.7 * em)[1]
    key_height = 1.4 * em * bool(renderer.node_style.key_text)
    left, right = split_viewport(viewport._replace(bottom=viewport.bottom - key_height), step)
    scene["before", "background"] = Box(left, theme.background)  # covers the pruned tree when it is panned
    scene.hotspots.append((left, None))
    changed = [difference.first for difference in find_tree_differences(step.grown_tree, step.tree)]
    roles = {node.index: NodeRole.HIGHLIGHTED for root in changed for node, _ in root.iterate_preorder()}
    grown = replace(renderer, tree=step.grown_tree, collapsed=frozenset())
    part = Scene(style, left._replace(bottom=left.bottom - CAPTION_HEIGHT * em))
    grown.draw_nodes(part, grown.fit_camera(part.area), roles)
    scene.items |= {("before", *key): item for key, item in part.items.items()}

    score = compute_scores(view_model.problem, step)[0]
    sides = zip(("Before", "After"), (left, right), (step.grown_tree, step.tree), score.format_values(), strict=True)
    for name, area, tree, value in sides:
        caption = area._replace(top=area.bottom - CAPTION_HEIGHT * em)
        scene["caption", name] = Box(caption, theme.background)
        first, second = caption.inset(0.4 * em, 0.1 * em).split_top(1.35 * em)
        title, size = f"{name} pruning: {format_leaf_count(tree.n_leaves)}", style.get_font_size()
        scene.add_text(("caption", name, "size"), title, first, size, theme.foreground, True, "center")
        scene.add_text(("caption", name, "score"), f"{score.name} {value}", second, size, theme.accent, True, "center")
    scene["before", "divider"] = Stroke((left.right, left.top + em, left.right, left.bottom - 0.5 * em), theme.border)

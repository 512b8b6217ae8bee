"""For image data: the mean image at a node, with the tested pixels highlighted."""

import math

import numpy as np

from dtlearn.model.node_array import NO_TEST
from dtlearn.model.steps.base import Phase
from dtlearn.model.tree import Tree
from dtlearn.view.graphics.scene import Area, Box, Scene
from dtlearn.view.view_model import StepViewModel


def is_image(tree: Tree) -> bool:
    """Whether the attributes are named r1c1, r1c2, … row by row over a square."""
    side = math.isqrt(len(tree.attributes))
    names = (f"r{row + 1}c{column + 1}" for row in range(side) for column in range(side))
    return 1 < side <= 32 and [attribute.name for attribute in tree.attributes] == list(names)


def draw_pixels(scene: Scene, area: Area, view_model: StepViewModel) -> None:
    theme, side = scene.style.theme, math.isqrt(len(view_model.tree.attributes))
    rows = (
        view_model.samples.rows
        if view_model.row is None or (view_model.search_result and not view_model.decision_path)
        else [view_model.row]
    )
    image = np.nan_to_num(view_model.data.x[:, rows]).sum(axis=1)
    shades = ((image - image.min()) / (np.ptp(image) or 1)).round(1).tolist()
    pitch = min(area.width, area.height) // side
    left, top = area.x - pitch * side / 2, area.y - pitch * side / 2

    def get_pixel_area(column: int) -> Area:
        return Area.from_centre(
            left + pitch * (column % side + 0.5), top + pitch * (column // side + 0.5), pitch, pitch
        )

    for column, shade in enumerate(shades):
        scene["pixel", column] = Box(get_pixel_area(column), theme.fade_colour(theme.foreground, 0.06 + 0.7 * shade))
    for column in _find_tested_pixels(view_model):
        scene["pixel", column, "tested"] = Box(get_pixel_area(column).inset(1, 1), "", theme.get_class_colour(1), 2)
    if view_model.test:
        scene["pixel", "focus"] = Box(get_pixel_area(view_model.test.column), "", theme.accent, 3)


def _find_tested_pixels(view_model: StepViewModel) -> list[int]:
    """Return the pixels tested on the path to the focused node, or by a complete tree."""
    tree, nodes = view_model.displayed_tree, sorted(view_model.highlighted_nodes)
    if not nodes:
        on_path = [node.index for node in view_model.node.path_nodes[:-1]]
        nodes = tree.reachable_nodes.tolist() if view_model.step.phase is Phase.DONE else on_path
    records = tree.nodes[nodes]
    records = records[records["n_children"] > 0]
    tests = [tree.tests[index] for index in np.unique(records["test"]).tolist() if index != NO_TEST]
    return sorted({*records["column"].tolist(), *(column for test in tests for column in test.columns)})

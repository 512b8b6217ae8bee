"""The drawings of the growing steps."""

from dtlearn.engine.partitioning import partition_samples
from dtlearn.model.dataset import Samples
from dtlearn.model.steps.growing import CheckStoppingStep, MakeLeafStep, SplitNodeStep, VisitNodeStep
from dtlearn.model.tree import Tree
from dtlearn.view.step_drawing import StepDrawing, StepDrawings
from dtlearn.view.view_model import StepViewModel


def _group_samples_by_child(view_model: StepViewModel, tree: Tree, samples: Samples) -> dict[int, Samples]:
    node = view_model.node
    assert node.test
    parts = partition_samples(view_model.problem, node.test, samples)
    return {child.index: part for child, part in zip(node.children, parts, strict=True)}


DRAWINGS: StepDrawings = {
    **dict.fromkeys((VisitNodeStep, CheckStoppingStep, MakeLeafStep), StepDrawing(shows_node_rows=True)),
    SplitNodeStep: StepDrawing(route_samples=_group_samples_by_child),
}

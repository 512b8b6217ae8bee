"""A subtree's rows grouped by leaf, beside the same rows in one leaf, with the errors marked."""

from collections import defaultdict

import numpy as np

from dtlearn.engine.evaluation.losses import compute_losses
from dtlearn.engine.partitioning import descend_tree
from dtlearn.model.arrays import group_indices_by_key
from dtlearn.model.dataset import Samples
from dtlearn.model.steps.pruning import RaiseSubtreeStep, RouteValidationStep
from dtlearn.model.tree import Node, Tree
from dtlearn.view.graphics.scene import Area, Box, Scene
from dtlearn.view.pruning.base import DecisionStep, format_cost_term, get_compared_subtree
from dtlearn.view.pruning.presenter import create_pruner_presenter
from dtlearn.view.text.numbers import choose_precision, format_leaf_count, format_trimmed
from dtlearn.view.text.tree_text import format_prediction
from dtlearn.view.view_model import StepViewModel
from dtlearn.view.widgets.tokens import Bin, draw_bins

BIN_WIDTH = 6.4  # ems


def group_samples_by_leaf(view_model: StepViewModel, tree: Tree, samples: Samples) -> dict[int, Samples]:
    """Group `samples` by terminal node. A row whose value has no branch stops at that test."""
    return {
        node: active[is_final][indices]
        for nodes, active, is_final in descend_tree(view_model.data.x, tree, samples, view_model.step.node)
        for node, indices in group_indices_by_key(nodes[is_final])
    }


def draw_leaf_rows(
    scene: Scene, area: Area, view_model: StepViewModel, step: RouteValidationStep | DecisionStep
) -> None:
    em, root = scene.style.em, get_compared_subtree(step)
    presenter = None if isinstance(step, RouteValidationStep) else create_pruner_presenter(view_model.problem, step)
    set_name = "training" if presenter and not presenter.uses_validation_set else "validation"
    subtitle = "errors circled" if view_model.problem.class_count else "a line is a leaf's prediction"
    subtitle += ", fractions small" * bool(view_model.problem.class_count and (step.samples.weights < 1).any())
    title = "The new leaves" if isinstance(step, RaiseSubtreeStep) else f"The {set_name} rows"
    area = scene.add_heading("picture", area, title, "" if view_model.hides_scores else subtitle)

    leaf_bins = (
        []
        if isinstance(step, RouteValidationStep | RaiseSubtreeStep)
        else [_build_bin(view_model, step, [root], {root.index: step.samples})]
    )
    width = BIN_WIDTH * (1.5 if presenter and presenter.comparison.leaf_penalty else 1)  # for a caption that is a sum
    max_bins = max(int(area.width / (width * em)) - len(leaf_bins), 2)
    leaf_samples = group_samples_by_leaf(view_model, root.tree, step.samples)
    terminals = [node for node, _ in root.iterate_preorder() if node.is_leaf or node.index in leaf_samples]
    groups = [] if presenter and not presenter.compares_subtree else _group_leaves(terminals, max_bins)
    subtree_bins = [_build_bin(view_model, step, group, leaf_samples) for group in groups]
    if not (subtree_bins and leaf_bins):
        draw_bins(scene, area, view_model, subtree_bins + leaf_bins)
        return
    strip, area = area.split_top(1.5 * em)
    is_by_leaf = all(len(group) == 1 and group[0].parent == root for group in groups)
    names, area = area.split_top(1.3 * em * (is_by_leaf and area.height > 8 * em))
    draw_bins(scene, area, view_model, subtree_bins + leaf_bins)
    boxes = [Area(*item.points) for key, item in scene.items.items() if key[0] == "bins" and key[-1] == "box"]
    *others, last = sorted(boxes)
    for number, (box, (leaf, *_)) in enumerate(zip(others, groups, strict=False)):
        if names.height and leaf.condition:  # label each bin with its leaf's branch
            span, label = names._replace(left=box.left, right=box.right), leaf.condition.format_label(brief=True)
            size, foreground = scene.style.get_font_size(0.95), scene.style.theme.foreground
            scene.add_text(("side", number), label, span, size, foreground, anchor="center")
    for name, left, right in (("keep", others[0].left, others[-1].right), ("replace", last.left, last.right)):
        span = strip._replace(left=left, right=right)
        scene.add_text(
            ("side", name), name, span, scene.style.get_font_size(0.95), scene.style.theme.muted, anchor="center"
        )
        scene["side", name, "rule"] = Box(span._replace(top=span.bottom - 2), scene.style.theme.grey)


def _group_leaves(terminals: list[Node], max_bins: int) -> list[list[Node]]:
    """Group `terminals` into at most `max_bins`: by leaf, else by class, merging the rest."""
    groups = [[node] for node in terminals]
    if len(groups) > max_bins and not terminals[0].tree.target.is_numeric:
        by_prediction = defaultdict(list)
        for node in terminals:
            by_prediction[node.prediction].append(node)
        groups = list(by_prediction.values())
    if len(groups) > max_bins:
        groups[max_bins - 1 :] = [[node for group in groups[max_bins - 1 :] for node in group]]
    return groups


def _build_bin(
    view_model: StepViewModel,
    step: RouteValidationStep | DecisionStep,
    group: list[Node],
    leaf_samples: dict[int, Samples],
) -> Bin:
    data, first = view_model.data, group[0]
    parts = [leaf_samples.get(node.index, Samples.create_empty()) for node in group]
    errors = sum(
        float(part.weights @ compute_losses(data.target, data.y[part.rows], np.array(node.prediction)))
        for node, part in zip(group, parts, strict=True)
    )
    if isinstance(step, RouteValidationStep | RaiseSubtreeStep):
        caption = format_trimmed(errors, choose_precision([errors]))
    else:
        caption = format_cost_term(step.comparison, errors)
    if not isinstance(step, RouteValidationStep) and step.comparison.leaf_penalty:
        caption += f" + {format_cost_term(step.comparison, len(group) * step.comparison.leaf_penalty)}"
    elif view_model.problem.class_count:
        caption += " error" if caption == "1" else " errors"
    caption = "" if view_model.hides_scores else caption  # in a quiz the user counts the errors
    if any(node.prediction != first.prediction for node in group):
        return Bin(format_leaf_count(len(group)), Samples.concatenate(parts), None, caption)
    prefix = f"{len(group)} leaves predict " if len(group) > 1 else "predicts " * bool(view_model.problem.class_count)
    return Bin(prefix + format_prediction(first), Samples.concatenate(parts), first.prediction, caption)

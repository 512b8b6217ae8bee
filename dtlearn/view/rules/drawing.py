"""The current rules: one for each leaf, one for each class, or the list being simplified."""

import re
from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import NamedTuple

import numpy as np

from dtlearn.engine.rules.extraction import build_path_rule, group_rules_by_class
from dtlearn.model.ensemble import raise_single_tree_required
from dtlearn.model.node_array import StopReason
from dtlearn.model.rule_list import Rule, RuleList
from dtlearn.model.steps.base import Phase
from dtlearn.model.steps.rules import RuleSelectionStep, SimplificationStep
from dtlearn.model.tree import Node, Tree
from dtlearn.view.graphics.scene import Area, Scene, Text
from dtlearn.view.oblique.text import abbreviate_sums, is_oblique
from dtlearn.view.panes.calculation import NO_BREAK
from dtlearn.view.rules.text import format_list_rule, format_rule_metrics
from dtlearn.view.selection import NodeSelection, RowGroupSelection, Selection
from dtlearn.view.view_model import StepViewModel
from dtlearn.view.widgets.parts import make_target_mark

LINE_HEIGHT = 1.4  # ems
INDENT = "     "
SIGN_PATTERN = re.compile(" ([+−]) ")  # a short sum stays on one line
UNBREAKABLE_EQUALS = NO_BREAK + "= "  # a name stays on one line with its value


class LazyRuleList(NamedTuple):
    """Rules built on demand, because a large tree has too many to build at every step."""

    nodes: list[int]  # each rule's leaf, or 0
    get_rule: Callable[[int], Rule]
    rule_list: RuleList  # empty for leaf rules


def get_current_rules(view_model: StepViewModel, by_class: bool = False) -> RuleList:
    lazy_rules = _build_lazy_list(view_model, by_class)
    return lazy_rules.rule_list or RuleList(
        view_model.tree, tuple(map(lazy_rules.get_rule, range(len(lazy_rules.nodes))))
    )


def draw_rules(
    scene: Scene, view_model: StepViewModel, first: int | None = None, area: Area | None = None, by_class: bool = False
) -> None:
    style, theme, em = scene.style, scene.style.theme, scene.style.em
    area = area or scene.area.inset(0.9 * em, 0.2 * em)
    if view_model.problem.is_ensemble:
        raise_single_tree_required()
    lazy_rules, size, small = (
        _build_lazy_list(view_model, by_class),
        style.get_font_size(0.95),
        style.get_font_size(0.82),
    )
    if not lazy_rules.nodes:
        note = "No rules yet. Each leaf will give one."
        scene.add_text(("rules", "none"), note, area.split_top(2 * em)[0], size, theme.muted)
        return
    highlighted = _find_highlighted_rules(view_model, lazy_rules, by_class)
    max_width, max_lines = area.width - 1.8 * em, max(int(area.height / (LINE_HEIGHT * em)), 1)

    @cache
    def wrap_rule(index: int) -> tuple[list[str], str]:
        """Return the rule's wrapped lines and its metrics, which fit on the last line."""
        rule = lazy_rules.get_rule(index)
        text = abbreviate_sums(view_model.tree, format_list_rule(lazy_rules.rule_list, rule, brief=True)).replace(
            " = ", UNBREAKABLE_EQUALS
        )
        if isinstance(view_model.step, SimplificationStep) and not by_class:  # the sentences refer to rules by number
            text = f"{index + 1}. {text}"
        text = SIGN_PATTERN.sub(NO_BREAK + r"\1 ", text) if is_oblique(view_model.tree) else text
        lines = [line.replace(NO_BREAK, " ") for line in style.wrap_text(text, max_width, size, indent=INDENT)]
        metrics = format_rule_metrics(view_model.tree, rule)
        lines += [""] * (style.measure_text(lines[-1], size) + style.measure_text(metrics, small) + em > max_width)
        if len(lines) > max(max_lines, 3):
            lines = [lines[0], INDENT + "…", *lines[len(lines) - max(max_lines, 3) + 2 :]]
        return lines, metrics

    def count_fitting(indices: range) -> int:
        """Return how many of the rules at `indices` fit, in that order."""
        used = 0
        for number, index in enumerate(indices):
            if (used := used + len(wrap_rule(index)[0])) > max_lines:
                return max(number, 1)
        return len(indices)

    total = len(lazy_rules.nodes)
    if first is None:
        newest = total - 1 if view_model.step.phase in (Phase.GROWING, Phase.REVISING) else 0
        focus = highlighted[0] if highlighted else newest
        first = focus + 1 - count_fitting(range(focus, -1, -1))
    first = min(max(first, 0), total - count_fitting(range(total - 1, -1, -1)))
    for index in scene.add_scroll_bar(area, total, count_fitting(range(first, total)), first):
        rule, (lines, metrics), key = lazy_rules.get_rule(index), wrap_rule(index), ("rule", index)
        strip, area = area.split_top(len(lines) * LINE_HEIGHT * em)
        if index in highlighted:
            scene.add_highlight((*key, "lit"), strip)
        y = strip.top + LINE_HEIGHT * em / 2
        scene[key] = make_target_mark(theme, view_model.tree, rule.prediction, strip.left + 0.5 * em, y, size)
        for number, line in enumerate(lines):
            scene[*key, number] = Text(
                (strip.left + 1.4 * em, y + number * LINE_HEIGHT * em), theme.foreground, line, size
            )
        last_line = strip._replace(top=strip.bottom - LINE_HEIGHT * em).inset(0.3 * em)
        scene.add_text((*key, "figures"), metrics, last_line, small, theme.muted, anchor="e")
        scene.hotspots.append(
            (
                strip,
                partial(_select_covered_rows, view_model, lazy_rules, index)
                if lazy_rules.rule_list
                else NodeSelection(rule.node),
            )
        )


def _build_lazy_list(view_model: StepViewModel, by_class: bool) -> LazyRuleList:
    if by_class and not view_model.tree.target.is_numeric:
        rule_list = group_rules_by_class(get_current_rules(view_model))
    elif isinstance(view_model.step, SimplificationStep):
        rule_list = view_model.step.rules
    else:
        return _list_leaf_rules(view_model.tree)
    return LazyRuleList([rule.node for rule in rule_list], rule_list.__getitem__, rule_list)


@lru_cache(2)
def _list_leaf_rules(tree: Tree) -> LazyRuleList:
    first_child, child_counts, stop = (tree.nodes[name].tolist() for name in ("first_child", "n_children", "stop"))
    leaves, stack = [], [0]
    while stack:
        node = stack.pop()
        stack += reversed(range(first_child[node], first_child[node] + child_counts[node]))
        if not child_counts[node] and stop[node] != StopReason.NONE:
            leaves.append(node)

    def get_rule(index: int) -> Rule:
        leaf = Node(tree, leaves[index])
        return Rule((build_path_rule(leaf).conditions,), leaf.prediction, leaf.statistics, leaf.index)

    return LazyRuleList(leaves, get_rule, RuleList(tree, ()))


def _find_highlighted_rules(view_model: StepViewModel, lazy_rules: LazyRuleList, by_class: bool) -> list[int]:
    if group := view_model.selected_rows:
        return [index for index in range(len(lazy_rules.rule_list)) if group.title == _format_group_title(index)]
    if isinstance(view_model.step, SimplificationStep) and not by_class and not view_model.highlighted_nodes:
        if isinstance(view_model.step, RuleSelectionStep):
            return list(view_model.step.indices)
        return [] if view_model.step.rule_index is None else [view_model.step.rule_index]
    nodes = (view_model.highlighted_nodes or {view_model.step.node}) - {0}
    return np.flatnonzero(np.isin(lazy_rules.nodes, list(nodes))).tolist()


def _select_covered_rows(
    view_model: StepViewModel, lazy_rules: LazyRuleList, index: int, x: float, y: float
) -> Selection:
    """Select the rows that rule `index` covers: a merged or simplified rule has no tree path."""
    covered = lazy_rules.rule_list.evaluate_rule(lazy_rules.get_rule(index), view_model.data.x)
    return RowGroupSelection(tuple(np.flatnonzero(covered).tolist()), _format_group_title(index))


def _format_group_title(index: int) -> str:
    return f"Covered by rule {index + 1}"

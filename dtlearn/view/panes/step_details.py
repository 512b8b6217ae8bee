"""The evidence pane of a step, in two parts: a bar chart and a diagram."""

import numpy as np

from dtlearn.engine.growing import MAX_STEPPED_ATTRIBUTES
from dtlearn.model.node_array import MEAN, VARIANCE
from dtlearn.model.split_tests import MISSING, HyperplaneTest, Test, ThresholdTest
from dtlearn.model.steps.base import Candidate
from dtlearn.model.steps.growing import ScoreAttributeStep
from dtlearn.view.drawings import get_drawing
from dtlearn.view.graphics.scene import Area, Scene
from dtlearn.view.graphics.theme import get_class_shape
from dtlearn.view.growing.pixel_image import draw_pixels, is_image
from dtlearn.view.growing.split_calculation import describe_rejection, format_score, format_scores, get_score_title
from dtlearn.view.growing.threshold_chart import draw_thresholds
from dtlearn.view.oblique.projection import draw_projection
from dtlearn.view.panes.calculation import draw_calculation
from dtlearn.view.panes.row_group import draw_row_group
from dtlearn.view.quiz.drawing import build_quiz_bars, prepend_user_bar
from dtlearn.view.quiz.view_models import QuizViewModel
from dtlearn.view.selection import CandidateSelection, CaseSelection
from dtlearn.view.step_drawing import BarChart
from dtlearn.view.text.numbers import format_count, format_weight
from dtlearn.view.text.tree_text import format_target, format_target_quantity
from dtlearn.view.view_model import StepViewModel
from dtlearn.view.widgets.bars import Bar, compute_bars_height, draw_bars
from dtlearn.view.widgets.tokens import Bin, draw_bins

MAX_DIAGRAM_HEIGHT = 20  # ems


def draw_evidence(scene: Scene, view_model: StepViewModel, first: int | None = None, toolbar_width: float = 0) -> None:
    """Draw the pane, scrolled to bar `first`, leaving `toolbar_width` free at top right."""
    em = scene.style.em
    area = scene.area.inset(0.9 * em, 0.2 * em)
    drawing = get_drawing(view_model.step)
    if isinstance(view_model.selection, CaseSelection) and view_model.decision_path:
        draw_calculation(scene, area, view_model.calculation, "The case's decision path")
        return
    if view_model.selected_rows:
        draw_row_group(scene, area, view_model, view_model.selected_rows, first)
        return
    if drawing.draw_pane:
        drawing.draw_pane(scene, area, view_model, view_model.step, first, toolbar_width)
        return
    title, subtitle, bars, focus = _build_bar_chart(scene, view_model)
    is_wide = area.width > 1.6 * area.height
    top, rest = area.split_left(0.42 * area.width) if is_wide else (area, area)
    heading_area = top._replace(right=top.right - toolbar_width * (not is_wide))
    if scene.style.measure_text(title, scene.style.get_font_size(), True) > heading_area.width:
        title = title.partition(" for th")[0]  # omit the row count
    below = scene.add_heading("bars", heading_area, title, subtitle)
    diagram_height = (11 if len(bars) <= MAX_STEPPED_ATTRIBUTES else 16) * em  # a long list scrolls anyway
    max_height = min(max(area.height - diagram_height, 5 * em), 0.5 * area.height)
    bar_area, below = below._replace(right=top.right).split_top(
        compute_bars_height(len(bars), em, below.height if is_wide else max_height)
    )
    draw_bars(scene, bar_area, bars, focus, first)

    rest = rest.split_left(2 * em)[1] if is_wide else below.split_top(0.3 * em)[1]
    diagram = rest if is_wide else rest.split_top(min(rest.height, MAX_DIAGRAM_HEIGHT * em))[0]
    if diagram.height >= 5 * em:
        _draw_diagram(scene, diagram.inset(0, 0.1 * em), view_model)


def _build_bar_chart(scene: Scene, view_model: StepViewModel) -> BarChart:
    step, count_text = view_model.step, format_count(view_model.step.samples.weight)
    subject = "this row" if count_text == "1 row" else f"these {count_text}"
    if isinstance(view_model, QuizViewModel):
        return build_quiz_bars(view_model)
    if build_bars := get_drawing(step).build_bars:
        return build_bars(view_model, step)
    if view_model.search_result:
        focus = view_model.candidate.column if view_model.candidate else None
        bars, key = prepend_user_bar(view_model, _build_candidate_bars(view_model), focus)
        return f"Candidate splits for {subject}", get_score_title(view_model.problem), bars, key
    return f"{view_model.tree.target.name} in {subject}", "", _build_target_bars(scene, view_model), None


def _build_candidate_bars(view_model: StepViewModel) -> list[Bar]:
    search_result = view_model.search_result
    assert search_result
    texts, best = format_scores(search_result), max((c.score for c in search_result.candidates), default=0)
    is_ranked = not isinstance(view_model.step, ScoreAttributeStep)
    tied = (search_result.best_candidate, *search_result.tied_candidates) if search_result.tied_candidates else ()

    def build_bar(candidate: Candidate) -> Bar:
        column, name = candidate.column, view_model.data.attributes[candidate.column].name
        if not view_model.is_revealed(candidate):
            return Bar(column, name, None)
        if candidate.test is None:
            return Bar(column, name, None, note=describe_rejection(candidate), target=CandidateSelection(column))
        label, target = candidate.test.question, CandidateSelection(column)
        if candidate.rejection and is_ranked:
            return Bar(column, label, None, texts[column], describe_rejection(candidate), target=target)
        fraction = max(candidate.score, 0) / best if best > 0 else 0
        return Bar(column, label, fraction, texts[column], "tie" * (is_ranked and candidate in tied), target=target)

    return [build_bar(candidate) for candidate in view_model.ranking]


def _build_target_bars(scene: Scene, view_model: StepViewModel) -> list[Bar]:
    tree, samples = view_model.tree, view_model.step.samples
    statistics = view_model.problem.compute_statistics(samples) if len(samples) else view_model.node.statistics
    if tree.target.is_numeric:
        if not statistics[0]:
            return [Bar("mean", "no rows", None)]
        return [
            Bar("mean", "mean", None, format_target(tree, statistics[MEAN])),
            Bar("sd", "standard deviation", None, format_target_quantity(tree, np.sqrt(statistics[VARIANCE]))),
        ]
    colour, total = scene.style.theme.get_class_colour, statistics.sum() or 1
    return [
        Bar(("class", code), label, weight / total, format_weight(weight), "", colour(code), get_class_shape(code))
        for code, (label, weight) in enumerate(zip(tree.target.labels, statistics.tolist(), strict=True))
        if weight or len(statistics) <= 10
    ]


def _draw_diagram(scene: Scene, area: Area, view_model: StepViewModel) -> None:
    step, test, curve = view_model.step, view_model.test, view_model.curve
    if isinstance(test, HyperplaneTest):
        draw_projection(scene, area, view_model, test)
        return
    drawing = get_drawing(step)
    if drawing.draw_diagram:
        drawing.draw_diagram(scene, area, view_model, step)
        return
    if is_image(view_model.tree):
        area, side = area.split_left(area.width - min(area.height, 0.28 * area.width))
        draw_pixels(scene, side.inset(0.4 * scene.style.em), view_model)
    if isinstance(test, ThresholdTest) and curve:
        title = f"Every threshold of {test.attribute.name}" + ", by gain" * view_model.problem.config.average_gain_guard
        title = f"The rows, along {test.attribute.name}" if view_model.hides_scores else title
        hint = "point to try one" * (view_model.hides_scores or bool(view_model.search_result))
        area = scene.add_heading(
            "picture", area, _format_threshold_score(view_model) or title, scene.style.format_hint(hint)
        )
        draw_thresholds(scene, area, view_model, test, curve)
    elif test:
        area = scene.add_heading("picture", area, f"The rows, sorted by {test.attribute.name}")
        draw_bins(scene, area, view_model, _build_branch_bins(view_model, test))
    elif drawing.shows_node_rows and len(step.samples):
        draw_bins(
            scene, scene.add_heading("picture", area, "The rows at this node"), view_model, [Bin("", step.samples)]
        )


def _format_threshold_score(view_model: StepViewModel) -> str:
    """Format the focused threshold's score; "" if it is the best, which has a bar."""
    candidate, search_result = view_model.candidate, view_model.search_result
    if view_model.hides_scores or not (
        search_result and candidate and isinstance(test := candidate.test, ThresholdTest)
    ):
        return ""
    is_best = test == search_result.candidates[test.column].test
    return "" if is_best else f"{test.question} scores {format_score(candidate, search_result)}"


def _build_branch_bins(view_model: StepViewModel, test: Test) -> list[Bin]:
    samples = view_model.step.samples
    branches = test.route_rows(view_model.data.x, samples.rows)
    visible = range(test.branch_count) if test.branch_count <= 8 else np.unique(branches[branches >= 0]).tolist()
    bins = [Bin(test.get_condition(branch).format_label(), samples[branches == branch]) for branch in visible]
    return bins + [Bin("missing", samples[branches == MISSING])] * bool((branches == MISSING).any())

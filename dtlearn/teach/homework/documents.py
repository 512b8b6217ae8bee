"""A question sheet and its answer key, which reuses the calculations of the handout and the window."""

from collections.abc import Sequence
from dataclasses import replace

from dtlearn.engine.problem import Problem
from dtlearn.engine.rules.extraction import build_rule_list
from dtlearn.export.backends.render_context import RenderContext
from dtlearn.export.documents.handout import Handout
from dtlearn.export.documents.markup import MarkupWriter
from dtlearn.export.documents.page_layout import PageWriter, Paragraph
from dtlearn.export.figures.tree import build_tree_renderer, build_tree_scene
from dtlearn.model.dataset import Dataset
from dtlearn.model.steps.base import Phase, Step
from dtlearn.model.steps.growing import ScoreAttributeStep, SelectSplitStep, VisitNodeStep
from dtlearn.model.steps.rules import SimplificationStep
from dtlearn.model.tree import Tree
from dtlearn.teach.homework.answers import build_short_answers
from dtlearn.teach.homework.exercises import Exercise, score_all_tests
from dtlearn.view.graphics.scene import Scene
from dtlearn.view.growing.split_calculation import format_candidate_calculation
from dtlearn.view.presenter import describe_step, format_calculation
from dtlearn.view.rules.text import format_rule_table
from dtlearn.view.text.line import Line
from dtlearn.view.text.numbers import format_list

FIGURE_EM, FIGURE_HEIGHT = 12, 0.32  # pixels; fraction of the page, so that a sheet fits on one


class HomeworkDocument(Handout):
    """Single use: call either `write_questions` or `write_key`."""

    def __init__(self, context: RenderContext, pages: PageWriter, exercise: Exercise) -> None:
        super().__init__(context, exercise.problem, "a4", lambda fraction: None)
        self._pages, self._exercise = pages, exercise

    def write_questions(self, name: str) -> None:
        exercise, domain, topic = self._exercise, self._exercise.domain, self._exercise.topic
        self._pages.add_heading(f"Sheet {name}: {domain.title}", level=0)
        self._add_note(f"Homework on {topic.title}, about 20 minutes.   Name: {'.' * 60}")
        introduction = domain.introduction.format(topic.row_count + topic.validation_row_count)
        target_text = domain.numeric_description if topic.is_regression else domain.class_description
        self._add_text(f"{introduction}, and wants to predict {target_text} (the column {exercise.data.target_name}).")
        self._pages.add_table(_build_table_rows(exercise.data, exercise.validation_data))
        if topic.gives_tree:
            self._add_text(f"ID3 has grown this tree{' from the training set' * bool(topic.validation_row_count)}.")
            self._add_tree(exercise.unpruned_tree)
        self._add_text("Show your working, and give scores to three decimals.")
        root = exercise.root_split.contest.candidates[exercise.root_split.chosen.column].test
        assert root
        for number, question in enumerate(topic.questions, 1):
            text = question.format(target=exercise.data.target_name, root=root.attribute.name, case=self._case_text)
            self._pages.add_paragraphs(Paragraph(f"{number}. {text}", space=0.4))

    def write_key(self, name: str, command: str) -> None:
        exercise, steps = self._exercise, self._exercise.steps
        self._pages.add_heading(f"Key to sheet {name}: {exercise.domain.title}", level=0)
        self._add_note(f"To step through it: {command}")
        self._pages.add_heading("Answers")
        for number, answer in enumerate(build_short_answers(exercise), 1):
            self._pages.add_paragraphs(Paragraph(f"{number}. {answer}", space=0.4))
        self._node_numbers = {s.node: n for n, s in enumerate((s for s in steps if isinstance(s, VisitNodeStep)), 1)}
        growing = [step for step in steps if step.phase is Phase.GROWING]
        if exercise.topic.gives_tree:
            growing = growing[: next(n for n, step in enumerate(steps, 1) if isinstance(step, SelectSplitStep))]
        self._add_section("The root" if exercise.topic.gives_tree else "Growing the tree")
        self._add_steps(growing, len(steps), "growing")
        if pruning := [step for step in steps if step.phase is Phase.PRUNING]:
            self._add_section("Pruning")
            self._add_steps(pruning, len(steps), "pruning")
        if simplifying := [step for step in steps if isinstance(step, SimplificationStep)]:
            self._add_simplification(simplifying)
        else:
            self._add_section("The pruned tree" if pruning else "The tree", self._build_figure(exercise.tree))
            if isinstance(self._pages, MarkupWriter):
                self._pages.add_outline(exercise.tree)

    @property
    def _case_text(self) -> str:
        return format_list([f"{name} = {value}" for name, value in self._exercise.case.items()])

    def _add_simplification(self, steps: Sequence[SimplificationStep]) -> None:
        self._add_section("The rules")
        self._add_rules(build_rule_list(self._exercise.tree))
        self._add_section("The simplified rules")
        self._add_text("U(errors, covered) is a rule's error rate on the rows that it covers.")
        for step in steps[1:]:
            lines = [line for line in format_calculation(self._problem, step) if line.role != "note"]
            self._add_text(describe_step(self._problem, step), lines)
        self._add_text("These rules are left.")
        self._pages.add_table(format_rule_table(steps[-1].rules))

    def _add_section(self, title: str, figure: Scene | None = None, introduction: str = "") -> None:
        """Add an unnumbered section, because a number would be mistaken for a question number."""
        self._pages.add_heading(title, keep=figure.area.height / self._pages.style.em + 4 if figure else 10)
        if figure:
            self._pages.add_figure(figure)

    def _build_figure(self, tree: Tree) -> Scene:
        body, renderer = self._pages.body, build_tree_renderer(self._context, tree)
        renderer = replace(
            renderer,
            display_options=replace(renderer.display_options, ghosts=False),
            style=replace(renderer.style, em=FIGURE_EM),
        )
        return build_tree_scene(self._context, renderer, (body.width, FIGURE_HEIGHT * body.height), min_zoom=0.1)

    def _add_tree(self, tree: Tree) -> None:
        if isinstance(self._pages, MarkupWriter):
            self._pages.add_outline(tree)
        else:
            self._pages.add_figure(self._build_figure(tree))

    def _select_lines(self, step: Step) -> list[Line]:
        """Add the calculations for all other thresholds, which the window shows only on hover."""
        lines = super()._select_lines(step)
        return lines + _format_other_thresholds(self._problem, step) if isinstance(step, ScoreAttributeStep) else lines


def _format_other_thresholds(problem: Problem, step: ScoreAttributeStep) -> list[Line]:
    best, lines = step.contest.candidates[step.scored_columns[-1]], []
    for other in score_all_tests(problem, step, best):
        if other.test and other.test != best.test:
            _, *calculations = format_candidate_calculation(problem, other)  # the first line is the node's own
            lines += [Line(f"{other.test.question}:", "note"), *(line._replace(role="work") for line in calculations)]
    return lines


def _build_table_rows(data: Dataset, validation_data: Dataset | None) -> list[list[str]]:
    def format_cells(table: Dataset, use: str) -> list[list[str]]:
        formatted = ([c.attribute.format_value(c.encoded[row]) for c in table.columns] for row in range(len(table)))
        return [[use] * bool(validation_data) + row for row in formatted]

    body = format_cells(data, "training") + (format_cells(validation_data, "validation") if validation_data else [])
    heading = ["Row", *["Set"] * bool(validation_data), *(column.name for column in data.columns)]
    return [heading, *([str(number), *row] for number, row in enumerate(body, 1))]

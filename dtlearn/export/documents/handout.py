"""A printable worked example: the table, each node's calculation, the pruning, the tree and the rules."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dtlearn.engine.problem import Problem
from dtlearn.engine.registry import METHODS
from dtlearn.engine.rules.extraction import build_path_rule, build_rule_list
from dtlearn.export.backends.display_list import DisplayList
from dtlearn.export.backends.render_context import RenderContext
from dtlearn.export.documents.page_layout import PageWriter, Paragraph
from dtlearn.export.figures.tree import build_tree_renderer, build_tree_scene, fold_to_fit
from dtlearn.model.ensemble import raise_single_tree_required
from dtlearn.model.progress import ProgressCallback
from dtlearn.model.rule_list import RuleList
from dtlearn.model.split_tests import HyperplaneTest
from dtlearn.model.steps.base import Phase, Step
from dtlearn.model.steps.growing import CheckStoppingStep, MakeLeafStep, SelectSplitStep, SplitNodeStep, VisitNodeStep
from dtlearn.model.steps.pruning import PruningDoneStep
from dtlearn.model.steps.rules import EncodeRulesStep, RuleSelectionStep, SimplificationDoneStep
from dtlearn.model.tree import Node, Tree
from dtlearn.view.graphics.scene import Scene
from dtlearn.view.growing.split_calculation import describe_rejection, format_scores, get_score_title
from dtlearn.view.growing.split_descriptions import format_split_notes
from dtlearn.view.oblique.text import abbreviate_sums
from dtlearn.view.presenter import describe_step, format_calculation
from dtlearn.view.rules.selection import MAX_LISTED_RULES
from dtlearn.view.rules.text import format_rule_table
from dtlearn.view.stages import GrownTreeStage
from dtlearn.view.text.expression import Expression
from dtlearn.view.text.line import Line, list_definitions, make_definition_note
from dtlearn.view.text.numbers import format_count, format_weight, truncate_text
from dtlearn.view.text.titles import get_display_number, get_measure_title
from dtlearn.view.text.tree_text import format_conditions
from dtlearn.view.view_model import StepViewModel

MAX_ROWS, MAX_CANDIDATES, MAX_BRANCHES, MAX_RULES = 40, 10, 6, 60
MAX_CELL_LENGTH, MAX_HEADING_LENGTH, MAX_RULE_LENGTH = 80, 200, 600  # characters
FIGURE_EM, MIN_ZOOM = 14, 0.64  # pixels; the smallest text is then about 7 points


class Handout:
    def __init__(self, context: RenderContext, problem: Problem, paper: str, progress: ProgressCallback) -> None:
        self._context, self._problem, self._progress = context, problem, progress
        self._title = f"A {'regression' if problem.data.target.is_numeric else 'decision'} tree for "
        self._title += problem.data.target_name
        self._pages, self._section_count = PageWriter(context, paper, self._title), 0
        self._definitions: set[Expression] = set()

    def build_pages(self, steps: Sequence[Step], max_steps: int) -> list[DisplayList]:
        """Return the pages, with about `max_steps` steps each of growing and of pruning."""
        if self._problem.is_ensemble:
            raise_single_tree_required()
        end = next(index for index, step in enumerate(steps) if step.phase is Phase.DONE)
        growth_end = max((index + 1 for index in range(end) if steps[index].phase is not Phase.PRUNING), default=0)
        visits = [step for step in steps if isinstance(step, VisitNodeStep)]
        self._node_numbers = {
            step.node: get_display_number(self._problem, step.path, n) for n, step in enumerate(visits, 1)
        }
        self._pages.add_heading(self._title, level=0)
        self._add_note(self._describe_method())
        if len(self._problem.data):
            self._add_data_table()
        if growth_end:
            self._add_section("Growing the tree")
            self._add_steps(steps[:growth_end], max_steps, "growing")
        if growth_end < end:
            tree = steps[growth_end - 1].tree if growth_end else self._problem.saved_tree or steps[0].tree
            grown = GrownTreeStage(lambda: tree, 0, (), self._problem.training_samples)
            self._add_section("Pruning", self._build_figure(tree), describe_step(self._problem, grown))
            self._add_steps(steps[growth_end:end], max_steps, "pruning")
        self._add_section("The tree", self._build_figure(steps[end].tree), describe_step(self._problem, steps[end]))
        if isinstance(steps[end], PruningDoneStep):
            self._add_text("The trees before and after pruning:", format_calculation(self._problem, steps[end]))
        self._add_section("The rules")
        self._add_rules(steps[end].tree)
        if isinstance(last := steps[-1], SimplificationDoneStep):
            self._write_rule_selection([step for step in steps if isinstance(step, RuleSelectionStep)])
            self._add_section("The rules, simplified")
            self._add_text(describe_step(self._problem, last))
            self._add_rules(last.rules)
        return self._pages.build_pages()

    def _describe_method(self) -> str:
        problem, config = self._problem, self._problem.config
        parts = [f"Data: {problem.data.name}"] * bool(len(problem.data))
        if not problem.saved_tree:
            parts.append(f"Method: {METHODS[problem.options.method].title}")
            parts += [f"Measure: {get_measure_title(problem)}"] * (not config.selects_first_attribute)
        parts += [f"Pruning: {config.prune}"] * (config.prune != "none")
        return "  ·  ".join(parts) or "A saved tree"

    def _add_data_table(self) -> None:
        problem, data = self._problem, self._problem.data
        shown = range(len(data) if len(data) <= MAX_ROWS else MAX_ROWS // 2)
        first = [[data.row_names or "Row", *map(data.get_row_name, shown)]]
        *middle, target = (
            [
                truncate_text(column.name, MAX_CELL_LENGTH),
                *(truncate_text(column.attribute.format_value(column.encoded[n]), MAX_CELL_LENGTH) for n in shown),
            ]
            for column in (*data.used_columns[:40], data.get_column(data.target_name))
        )
        last = [target]
        if data.weights is not None:
            last.append(["Weight", *(format_weight(data.weights[row]) for row in shown)])
        if len(problem.training_samples) not in (0, len(data)):
            uses = np.full(len(data), "–", dtype=object)
            for use in ("test", "validation", "training"):
                uses[getattr(problem, f"{use}_samples").rows] = use
            last.append(["Set", *uses[: len(shown)]])

        def build_rows() -> list[tuple[str, ...]]:
            return list(zip(*first, *middle, *last, strict=True))

        # Headings can wrap, so only their longest words count.
        def measure_width() -> float:
            words = [max(name.split() or [""], key=len) for name in build_rows()[0]]
            return sum(self._pages.measure_columns([words, *build_rows()[1:]]))

        while len(middle) > 1 and measure_width() > self._pages.body.width:
            middle.pop()
        self._add_section("The data")
        self._add_text(
            f"The table has {format_count(len(data))} and {format_count(len(data.used_columns), 'attribute')}."
        )
        self._pages.add_table(build_rows())
        if len(shown) < len(data) or len(middle) < len(data.used_columns):
            part = f"the first {format_count(len(shown))}" if len(shown) < len(data) else "the rows"
            part += f" and the first {format_count(len(middle), 'attribute')}" * (len(middle) < len(data.used_columns))
            self._report_omission("table", f"The table shows only {part}.")

    def _add_steps(self, steps: Sequence[Step], max_steps: int, phase: str) -> None:
        """Add the calculations of `steps`, omitting lines already written for the same decision."""
        seen: set[str] = set()
        for index, step in enumerate(steps):
            self._progress(min(index / min(len(steps), max_steps), 1))
            if step.starts_section:
                if index >= max_steps:
                    rest = f"{len(steps) - index:,} more steps of {phase} are not worked here."
                    self._report_omission(phase, rest, ' The option "most steps" sets the limit.')
                    return
                seen.clear()
                if isinstance(step, VisitNodeStep) or phase == "pruning":
                    self._add_node_heading(step)
            lines = [line for line in self._select_lines(step) if line.text not in seen]
            self._add_text(
                describe_step(self._problem, step),
                lines,
            )
            # Two attributes may have a line in common, as when both have a branch called Yes.
            seen.update(line.text for line in lines if "(node) =" in line.text or step.phase is Phase.PRUNING)
            if isinstance(step, SelectSplitStep):
                self._add_ranking(step)
            elif isinstance(step, SplitNodeStep) and step.node == 0 and len(step.tree.root.children) <= MAX_BRANCHES:
                self._pages.add_figure(self._build_figure(step.tree))

    def _write_rule_selection(self, steps: Sequence[RuleSelectionStep]) -> None:
        """The steps refer to rules by number, so each class's rules are listed first."""
        if steps:
            self._add_section("Selecting rules by description length")
            self._add_text("Each rule has been shortened, and duplicate rules have been dropped.")
        for step in steps:
            if isinstance(step, EncodeRulesStep):
                self._pages.add_heading(f"Class {step.tree.target.format_value(step.class_code)}", level=2, keep=8)
                indices = step.indices[:MAX_LISTED_RULES]
                heading, *table = format_rule_table(replace(step.rules, rules=tuple(step.rules[i] for i in indices)))
                numbered = [[str(i + 1), *row[1:]] for i, row in zip(indices, table, strict=True)]
                self._pages.add_table(
                    [[truncate_text(cell, MAX_RULE_LENGTH) for cell in row] for row in [heading, *numbered]]
                )
            self._add_text(describe_step(self._problem, step), format_calculation(self._problem, step))

    def _add_node_heading(self, step: Step) -> None:
        """Add the heading of the node of `step`. Growing and pruning use the same node numbers."""
        path_text = format_conditions(build_path_rule(Node(step.tree, step.node)).conditions, brief=True) or "the root"
        name = f"Node {self._node_numbers[step.node]}:" if step.node in self._node_numbers else "At"
        self._pages.add_heading(
            f"{name} {truncate_text(abbreviate_sums(step.tree, path_text), MAX_HEADING_LENGTH)}", level=2, keep=8
        )

    def _select_lines(self, step: Step) -> list[Line]:
        """Return the calculation of `step`, omitting what repeats its description or the previous step."""
        if isinstance(step, CheckStoppingStep | SelectSplitStep) or (
            isinstance(step, MakeLeafStep) and not step.contest
        ):
            return []
        if (
            isinstance(step, SplitNodeStep)
            and step.chosen is step.contest.best_candidate
            and not isinstance(step.chosen.test, HyperplaneTest)
        ):
            return format_split_notes(self._problem, step)
        lines = format_calculation(self._problem, step)
        return [line for line in lines if line.role != "note" or not (isinstance(step, VisitNodeStep) and step.node)]

    def _add_ranking(self, step: SelectSplitStep) -> None:
        scores, best_candidate = format_scores(step.contest), step.contest.best_candidate
        ranked = [candidate for candidate in StepViewModel(self._problem, step).ranking if candidate.test]
        table = [
            [c.test.question, scores[c.column], "wins" if c is best_candidate else describe_rejection(c)]
            for c in ranked[:MAX_CANDIDATES]
            if c.test
        ]
        if len(ranked) > MAX_CANDIDATES:
            table.append([f"{len(ranked) - MAX_CANDIDATES} more", "", ""])
        if len(table) > 1:
            bold = [number for number, candidate in enumerate(ranked, 1) if candidate is best_candidate]
            self._pages.add_table([["Test", get_score_title(self._problem), ""], *table], bold)

    def _build_figure(self, tree: Tree) -> Scene:
        """Return a scene of `tree`, laid out horizontally if more of its nodes then fit the page."""
        body, renderer = self._pages.body, build_tree_renderer(self._context, tree, problem=self._problem)
        renderer = replace(renderer, style=replace(renderer.style, em=FIGURE_EM))
        max_size = body.width + 3 * FIGURE_EM, 0.85 * body.height
        choices = [
            replace(renderer, display_options=replace(renderer.display_options, ghosts=False, direction=direction))
            for direction in (renderer.display_options.direction, "horizontal")
        ]
        largest = body.width / MIN_ZOOM, (max_size[1] - 6 * FIGURE_EM) / MIN_ZOOM
        best = max(choices, key=lambda option: len(fold_to_fit(option, largest).layout.visible_nodes))
        return build_tree_scene(self._context, best, max_size, MIN_ZOOM)

    def _add_rules(self, source: Tree | RuleList) -> None:
        rule_list = build_rule_list(source) if isinstance(source, Tree) else source
        table = format_rule_table(replace(rule_list, rules=rule_list.rules[:MAX_RULES]))
        self._pages.add_table([[truncate_text(cell, MAX_RULE_LENGTH) for cell in row] for row in table])
        if len(rule_list) > MAX_RULES:
            self._report_omission("rules", f"Only the first {MAX_RULES} of the {len(rule_list):,} rules are listed.")

    def _add_section(self, title: str, figure: Scene | None = None, introduction: str = "") -> None:
        self._section_count += 1
        keep = figure.area.height / self._pages.style.em + 4 if figure else 10
        self._pages.add_heading(f"{self._section_count}   {title}", keep=keep)
        if figure:
            self._add_text(introduction)
            self._pages.add_figure(figure)

    def _add_text(self, text: str, lines: Sequence[Line] = ()) -> None:
        """Add `text` and its calculation. Each definition is written once, before its first use."""
        new_definitions = [definition for definition in list_definitions(lines) if definition not in self._definitions]
        self._definitions.update(new_definitions)
        calculations = [
            Paragraph(
                line.text,
                0.94,
                line.role == "result",
                2,
                0.15 * (index == 0),
                line.role == "note",
                line.displayed_formula,
            )
            for index, line in enumerate([*map(make_definition_note, new_definitions), *lines])
        ]
        self._pages.add_paragraphs(Paragraph(text, space=0.4), *calculations)

    def _add_note(self, text: str) -> None:
        self._pages.add_paragraphs(Paragraph(text, 0.94, space=0.3, is_muted=True))

    def _report_omission(self, topic: str, note: str, hint: str = "") -> None:
        self._add_note(note)
        self._context.add_notice(topic, note + hint)

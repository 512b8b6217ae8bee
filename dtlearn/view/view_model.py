"""The view model: one step and the user's selection. Every scene is a function of it."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from dtlearn.engine.growing import MAX_STEPPED_ATTRIBUTES
from dtlearn.engine.partitioning import partition_samples
from dtlearn.engine.problem import Problem
from dtlearn.engine.pruning.cost_complexity import CostComplexityPruner, select_round_alpha
from dtlearn.engine.scoring import score_test
from dtlearn.engine.threshold_curve import ThresholdCurve, build_threshold_curve
from dtlearn.model.arrays import Bools
from dtlearn.model.dataset import Dataset, Samples
from dtlearn.model.split_tests import HyperplaneTest, Test, ThresholdTest
from dtlearn.model.steps.base import Candidate, Phase, SplitSearchResult, Step
from dtlearn.model.steps.ensembles import EnsembleDoneStep, EnsembleStep, VoteStep
from dtlearn.model.steps.growing import ScoreAttributeStep
from dtlearn.model.steps.iti import InsertRowStep, RevisionStep
from dtlearn.model.steps.oblique import SolveProgramStep
from dtlearn.model.steps.pruning import SelectAlphaStep
from dtlearn.model.tree import Node, Tree
from dtlearn.model.tree_builder import TreeBuilder
from dtlearn.view import presenter
from dtlearn.view.ensembles.member_predictions import MemberPredictions
from dtlearn.view.growing.split_calculation import format_candidate_calculation
from dtlearn.view.oblique.calculation import format_plane_solution
from dtlearn.view.panes.decision_path import DecisionPath
from dtlearn.view.selection import (
    AlphaSelection,
    CandidateSelection,
    CaseSelection,
    NodeSelection,
    RowGroupSelection,
    RowSelection,
    Selection,
    SplitTestSelection,
)
from dtlearn.view.text.line import Line


@dataclass(frozen=True, eq=False)
class StepViewModel:
    problem: Problem
    step: Step
    selection: Selection | None = None
    pinned: Selection | None = None  # the clicked object: stays focused while another is hovered

    @property
    def hides_scores(self) -> bool:
        """Whether scores are hidden, as they are during a quiz."""
        return False

    @property
    def data(self) -> Dataset:
        return self.problem.data

    @cached_property
    def tree(self) -> Tree:
        """The step's tree. For an ensemble it is one leaf, which supplies the attributes and the target."""
        return self.step.ensemble.base_tree if isinstance(self.step, EnsembleStep) else self.step.tree

    @property
    def node(self) -> Node:
        return Node(self.tree, self.step.node)

    @property
    def search_result(self) -> SplitSearchResult | None:
        """The step's split search result; None if a hyperplane test was selected."""
        result = self.step.search_result
        best_test = result.best_candidate.test if result and result.best_candidate else None
        return None if isinstance(best_test, HyperplaneTest) else result

    @cached_property
    def ranking(self) -> list[Candidate]:
        """The candidates: in column order while they are being scored, then best first."""
        if not (search_result := self.search_result):
            return []
        if isinstance(self.step, ScoreAttributeStep) and len(search_result.candidates) > MAX_STEPPED_ATTRIBUTES:
            tried = self.step.scored_columns
            return sorted(search_result.candidates, key=lambda c: (c.column not in tried, c.test is None))
        if isinstance(self.step, ScoreAttributeStep) or self.problem.config.selects_first_attribute:
            return list(search_result.candidates)
        tied_columns = {c.column for c in (search_result.best_candidate, *search_result.tied_candidates) if c}
        return sorted(
            search_result.candidates,
            key=lambda c: (c.column not in tied_columns, c.test is None, bool(c.rejection), -float(f"{c.score:.9g}")),
        )

    def is_revealed(self, candidate: Candidate) -> bool:
        return (
            not isinstance(self.step, ScoreAttributeStep)
            or candidate.column in self.step.scored_columns
            or not candidate.test
        )

    @cached_property
    def step_candidate(self) -> Candidate | None:
        """The step's candidate, regardless of the selection."""
        if isinstance(self.step, SolveProgramStep) and self.step.plane:  # the solver does not score its plane
            return score_test(self.problem, self.step.plane, self.step.samples)
        return self.step.candidate

    @cached_property
    def candidate(self) -> Candidate | None:
        """The focused candidate: the selected one, or else `step_candidate`."""
        selection = (
            self.selection if isinstance(self.selection, CandidateSelection | SplitTestSelection) else self.pinned
        )
        if self.search_result and isinstance(selection, CandidateSelection):
            return self.search_result.candidates[selection.column]
        if self.search_result and isinstance(selection, SplitTestSelection):
            best = self.search_result.candidates[selection.test.column]
            if best.test == selection.test:
                return best
            return score_test(self.problem, selection.test, self.step.samples, best.penalty)
        return self.step_candidate

    @property
    def test(self) -> Test | None:
        return self.candidate.test if self.candidate else None

    @property
    def is_preview(self) -> bool:
        """Whether the focused test is absent from the tree."""
        return self.test is not None and self.test != self.node.test and self.step.phase is not Phase.REVISING

    @cached_property
    def alpha_preview(self) -> SelectAlphaStep | None:
        """A copy of this step that uses the selected alpha, or None."""
        step, selection = self.step, self.selection if isinstance(self.selection, AlphaSelection) else self.pinned
        if not (isinstance(step, SelectAlphaStep) and isinstance(selection, AlphaSelection)):
            return None
        if selection.index == step.sequence.selected_index:
            return step
        alpha = select_round_alpha(step.sequence.alphas, selection.index)
        return replace(
            step, sequence=replace(step.sequence, selected_index=selection.index, alpha=alpha, is_user_alpha=True)
        )

    @cached_property
    def displayed_tree(self) -> Tree:
        """The tree, with the focused test inserted, or pruned with the focused alpha."""
        if self.alpha_preview:
            return self.tree.prune_nodes(
                _get_cached_pruner(self.problem, self.tree).links.get_pruned_nodes(self.alpha_preview.sequence.alpha)
            )
        if self.test and self.is_preview:
            return _build_preview_tree(self.problem, self.step, self.test)
        return self.tree

    @property
    def curve(self) -> ThresholdCurve | None:
        """The score of each threshold of the focused attribute, if it is numeric."""
        if self.test and self.test.has_missing:  # the curve splits rows fractionally; ITI does not
            return None
        if isinstance(self.test, ThresholdTest):
            return _get_cached_curve(self.problem, self.step.samples, self.test.column)
        return None

    @property
    def seen_samples(self) -> Samples:
        """The training samples processed so far."""
        return self.step.update.seen_samples if isinstance(self.step, RevisionStep) else self.problem.training_samples

    @property
    def row(self) -> int | None:
        """The focused row: the selected one, or else the one just inserted or voted on."""
        if isinstance(self.selection, RowSelection | CaseSelection):
            return self.selection.row if isinstance(self.selection, RowSelection) else None
        return self.step.focused_row

    @cached_property
    def member_predictions(self) -> MemberPredictions | None:
        """The predictions of a complete ensemble's trees for the focused row or case."""
        step, selection = self.step, self.selection
        if not isinstance(step, VoteStep | EnsembleDoneStep):
            return None
        if isinstance(selection, CaseSelection):
            return MemberPredictions(self.problem, step.ensemble, np.array(selection.values))
        flipped = step.flipped_bits if isinstance(step, VoteStep) and step.row == self.row else ()
        return None if self.row is None else MemberPredictions.from_row(self.problem, step.ensemble, self.row, flipped)

    @cached_property
    def decision_path(self) -> DecisionPath | None:
        """The decision path of the selected row or case."""
        if isinstance(self.step, EnsembleStep):
            return None
        if isinstance(self.selection, CaseSelection):
            return DecisionPath(self.tree, np.array(self.selection.values), self.selection.depth)
        if isinstance(self.selection, RowSelection):
            return DecisionPath(self.displayed_tree, self.data.x[:, self.selection.row])
        return None

    @cached_property
    def selected_node(self) -> Node | None:
        selection = self.pinned if isinstance(self.selection, RowSelection) else self.selection
        if isinstance(selection, NodeSelection) and selection.node < len(self.displayed_tree.nodes):
            return Node(self.displayed_tree, selection.node)
        return None

    @property
    def selected_rows(self) -> RowGroupSelection | None:
        selection = self.pinned if isinstance(self.selection, RowSelection) else self.selection
        return selection if isinstance(selection, RowGroupSelection) else None

    @cached_property
    def highlighted_nodes(self) -> frozenset[int]:
        """The indices of the nodes on the path from the root to the selection."""
        if self.decision_path:
            return frozenset(node.index for level in self.decision_path.levels for node, _ in level)
        if isinstance(self.step, InsertRowStep) and not self.selected_node:
            return frozenset(node.index for node in self.node.path_nodes)
        return frozenset(node.index for node in self.selected_node.path_nodes) if self.selected_node else frozenset()

    @cached_property
    def samples(self) -> Samples:
        """The focused samples: the selected ones, or else the step's."""
        if (group := self.selected_rows) and group.table is None:
            return Samples(np.array(group.rows, dtype=np.intp), np.ones(len(group.rows)))
        if self.selected_node is None:
            return self.step.samples
        samples = self.seen_samples
        for node in self.selected_node.path_nodes[1:]:
            if node.parent and (test := node.parent.test):
                samples = partition_samples(self.problem, test, samples)[node.branch]
        return samples

    @cached_property
    def highlighted_rows(self) -> Bools:
        mask = np.zeros(len(self.data), dtype=bool)
        mask[self.samples.rows] = True
        return mask

    @property
    def description(self) -> str:
        if self.member_predictions:
            return self.member_predictions.describe_prediction()
        if isinstance(self.selection, CaseSelection) and self.decision_path:
            return self.decision_path.describe_path()
        return _get_cached_description(self.problem, self.alpha_preview or self.step)

    @property
    def calculation(self) -> list[Line]:
        if self.member_predictions:
            return self.member_predictions.format_calculation()
        if isinstance(self.selection, CaseSelection) and self.decision_path:
            return self.decision_path.format_calculation()
        if isinstance(self.selection, RowSelection) and isinstance(self.step, SolveProgramStep) and self.step.plane:
            for index in np.flatnonzero(self.step.samples.rows == self.selection.row).tolist():
                return format_plane_solution(self.problem, self.step, index)
        if self.candidate and self.candidate is not self.step_candidate:
            return format_candidate_calculation(self.problem, self.candidate, self.search_result)
        return self.step_calculation

    @property
    def calculation_title(self) -> str:
        return "Summary" if self.step.kind in ("grown", "done") else "Calculation"

    @property
    def step_calculation(self) -> list[Line]:
        return _get_cached_calculation(self.problem, self.alpha_preview or self.step)


@lru_cache(4)
def _build_preview_tree(problem: Problem, step: Step, test: Test) -> Tree:
    """Return the step's tree split by `test`, with the node indices a real split assigns."""
    builder = TreeBuilder(step.tree)
    statistics = [problem.compute_statistics(part) for part in partition_samples(problem, test, step.samples)]
    builder.split_node(step.node, test, np.array(statistics))
    return builder.take_snapshot()()


_get_cached_curve = lru_cache(4)(build_threshold_curve)
_get_cached_pruner = lru_cache(1)(CostComplexityPruner)
_get_cached_calculation = lru_cache(2)(presenter.format_displayed_calculation)
_get_cached_description = lru_cache(2)(presenter.describe_step)

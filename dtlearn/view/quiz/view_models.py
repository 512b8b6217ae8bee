"""View models for quizzes, in which the user chooses a split or a pruning decision.

A split quiz uses the step before any attribute is scored, so no pane can reveal the best test.
"""

from dataclasses import dataclass, fields, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from dtlearn.engine.overrides import score_user_test
from dtlearn.model.split_tests import Test
from dtlearn.model.steps.base import Candidate
from dtlearn.model.steps.growing import CheckStoppingStep, SelectSplitStep, SplitNodeStep, VisitNodeStep
from dtlearn.model.steps.pruning import CompareCostsStep
from dtlearn.model.tree import Tree
from dtlearn.view.growing.measure_calculation import get_measure_labels
from dtlearn.view.growing.node_calculation import format_node_calculation
from dtlearn.view.growing.split_calculation import describe_rejection, format_candidate_calculation, format_score
from dtlearn.view.quiz.candidate_tests import find_splittable_columns, propose_initial_test
from dtlearn.view.selection import CandidateSelection, CaseSelection, Selection, SplitTestSelection
from dtlearn.view.text.line import Line
from dtlearn.view.text.numbers import format_count, truncate_text
from dtlearn.view.text.tree_text import format_prediction
from dtlearn.view.view_model import StepViewModel


@dataclass(frozen=True)
class ChoiceSelection(Selection):
    name: str


LEAF, KEEP, PRUNE = ChoiceSelection("leaf"), ChoiceSelection("keep"), ChoiceSelection("replace")


def make_quiz_view_model(view_model: StepViewModel) -> StepViewModel:
    """Convert `view_model` to the quiz variant for its step type."""
    model_types = {
        VisitNodeStep: VisitViewModel,
        CheckStoppingStep: SplitQuizViewModel,
        SelectSplitStep: AnswerViewModel,
        SplitNodeStep: AnswerViewModel,
        CompareCostsStep: PruningQuizViewModel,
    }
    return convert_view_model(view_model, model_types.get(type(view_model.step), type(view_model)))


def convert_view_model[M: StepViewModel](view_model: StepViewModel, model_type: type[M], **extra_fields: Any) -> M:
    return model_type(
        **{field.name: getattr(view_model, field.name) for field in fields(StepViewModel)}, **extra_fields
    )


class VisitViewModel(StepViewModel):
    """Hides the node's impurity, so that the user can calculate it."""

    @property
    def step_calculation(self) -> list[Line]:
        return []


@dataclass(frozen=True, eq=False)
class QuizViewModel(StepViewModel):
    @property
    def hides_scores(self) -> bool:
        return True

    @property
    def choices(self) -> list[Selection]:
        raise NotImplementedError

    @property
    def choice(self) -> Selection | None:
        """The hovered or pinned choice."""
        kinds = ChoiceSelection | CandidateSelection | SplitTestSelection
        return next((item for item in (self.selection, self.pinned) if isinstance(item, kinds)), None)

    def get_adjacent_choice(self, offset: int) -> Selection:
        choices, choice = self.choices, self.choice
        choice = CandidateSelection(choice.test.column) if isinstance(choice, SplitTestSelection) else choice
        index = choices.index(choice) + offset if choice in choices else min(offset, 0)
        return choices[index % len(choices)]

    @property
    def description(self) -> str:
        is_asked = self.hides_scores and not isinstance(self.selection, CaseSelection)
        return self.question if is_asked else super().description

    @property
    def calculation_title(self) -> str:
        return "Keys" if all(line.role == "note" for line in self.calculation) else super().calculation_title

    @property
    def question(self) -> str:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class SplitQuizViewModel(QuizViewModel):
    is_practice: bool = False
    solved: frozenset[Test | None] = frozenset()  # the scores that may be shown; None is the node's impurity
    feedback: tuple[Test | None, str] | None = None  # (test, message) for the last answer

    @property
    def choices(self) -> list[Selection]:
        """The splittable columns, and `LEAF`, which in practice mode means the impurity."""
        return [*map(CandidateSelection, _get_cached_columns(self.problem, self.step.samples)), LEAF]

    @cached_property
    def candidate(self) -> Candidate | None:
        choice, pinned = self.choice, self.pinned
        if isinstance(choice, CandidateSelection) and isinstance(pinned, SplitTestSelection):
            choice = pinned if pinned.test.column == choice.column else choice
        test = choice.test if isinstance(choice, SplitTestSelection) else None
        if isinstance(choice, CandidateSelection):
            test = _get_cached_proposal(self.problem, self.step.samples, choice.column)
        return self.score_test(test) if test else None

    def score_test(self, test: Test) -> Candidate:
        return _get_cached_candidate(self.problem, test, self.step.samples)

    @property
    def requested_quantity(self) -> str:
        """The name of the quantity that the user must enter."""
        labels = get_measure_labels(self.problem)
        if self.test is None:
            return f"the {labels.impurity} of this node"
        return f"the {labels.title.partition(',')[0]} of {truncate_text(self.test.question, 45)}"

    @property
    def question(self) -> str:
        if self.feedback and self.feedback[0] == self.test:
            return self.feedback[1]
        if self.is_practice:
            return f"Calculate {self.requested_quantity}, and type it in."
        if self.test:
            return f"Is {truncate_text(self.test.question, 50)} the best test for these rows?"
        if self.choice == LEAF:
            return f"Should we stop here, with a leaf that predicts {truncate_text(format_prediction(self.node))}?"
        return f"Which test would you choose for these {format_count(self.step.samples.weight)}?"

    @property
    def calculation(self) -> list[Line]:
        if isinstance(self.selection, CaseSelection):
            return super().calculation
        if self.test not in self.solved:
            return self.step_calculation
        if self.candidate:
            return format_candidate_calculation(self.problem, self.candidate)
        return format_node_calculation(self.problem, self.step)

    @property
    def step_calculation(self) -> list[Line]:
        if self.is_practice:
            return _make_hint_lines(
                "↑ and ↓: choose what to calculate", "Enter: check the answer", "? and Enter: show the calculation"
            )
        return _make_hint_lines(
            "↑ and ↓: choose a test",
            "[ and ]: another threshold or subset",
            "Enter: use it",
            _REVEAL_HINT,
        )


@dataclass(frozen=True, eq=False)
class PruningQuizViewModel(QuizViewModel):
    shows_costs: bool = False

    @property
    def hides_scores(self) -> bool:
        return not self.shows_costs

    @property
    def choices(self) -> list[Selection]:
        return [KEEP, PRUNE]

    @cached_property
    def displayed_tree(self) -> Tree:
        return self.tree.prune_nodes(np.array([self.step.node])) if self.choice == PRUNE else self.tree

    @property
    def question(self) -> str:
        name = truncate_text(self.node.test.attribute.name if self.node.test else "")
        return f"Keep the test on {name}, or prune it to a leaf that predicts {format_prediction(self.node)}?"

    @property
    def step_calculation(self) -> list[Line]:
        return (
            super().step_calculation
            if self.shows_costs
            else _make_hint_lines("↑ and ↓: keep or prune", "Enter: confirm", _REVEAL_HINT)
        )


class AnswerViewModel(StepViewModel):
    """Compares the user's test with the algorithm's."""

    @property
    def user_candidate(self) -> Candidate | None:
        """The user's candidate, if it is not its attribute's best and so is not in `ranking`."""
        chosen = (
            self.step.chosen if isinstance(self.step, SplitNodeStep) else replace(self, selection=self.pinned).candidate
        )
        ranked_tests = [candidate.test for candidate in self.ranking]
        return chosen if chosen and ranked_tests and chosen.test not in ranked_tests else None

    @property
    def description(self) -> str:
        search_result, chosen = (
            self.search_result,
            self.step.chosen if isinstance(self.step, SplitNodeStep) else self.candidate,
        )
        best = search_result.best_candidate if search_result else None
        if (
            isinstance(self.selection, CaseSelection)
            or chosen is best
            or not (chosen and chosen.test and best and best.test)
        ):
            return super().description
        phrase = get_measure_labels(self.problem).phrase
        text = f"{truncate_text(chosen.test.question, 40)} {phrase.format(format_score(chosen, search_result))}"
        if chosen.test == best.test:
            return f"The algorithm agrees: {text}."
        verb = "would choose" if isinstance(self.step, SplitNodeStep) else "chooses"
        alternative = f"the algorithm {verb} {truncate_text(best.test.question, 40)}"
        rejection = f", but is rejected ({describe_rejection(chosen)})" if chosen.rejection else ""
        if abs(chosen.score - best.score) <= 1e-9 * abs(best.score):
            return f"Your choice: {text}{rejection}. It is a tie, and {alternative}."
        return f"Your choice: {text}{rejection}; {alternative}, with {format_score(best, search_result)}."


@dataclass(frozen=True, eq=False)
class MessageViewModel(StepViewModel):
    text: str = ""

    @property
    def description(self) -> str:
        return super().description if isinstance(self.selection, CaseSelection) else self.text


_REVEAL_HINT = "R: reveal the scores"


def _make_hint_lines(*texts: str) -> list[Line]:
    return [Line(text, "note") for text in texts]


_get_cached_columns, _get_cached_proposal, _get_cached_candidate = (
    lru_cache(1)(find_splittable_columns),
    lru_cache(16)(propose_initial_test),
    lru_cache(64)(score_user_test),
)

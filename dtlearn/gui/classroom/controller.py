"""Classroom mode: hides the scores at each decision until the user has chosen."""

from dataclasses import replace

from dtlearn.engine import training
from dtlearn.gui.pane_layout import PaneLayout
from dtlearn.gui.panes.comparison import ComparePane
from dtlearn.gui.state import Change, State
from dtlearn.model.errors import UserError
from dtlearn.model.split_tests import Test
from dtlearn.model.steps.base import Phase
from dtlearn.model.steps.growing import CheckStoppingStep, MakeLeafStep, SelectSplitStep, SplitNodeStep
from dtlearn.model.steps.pruning import CompareCostsStep
from dtlearn.model.tree import Tree
from dtlearn.teach.classroom import (
    add_pruning_override,
    add_test_override,
    describe_tree_comparison,
    locate_current_question,
    locate_first_after,
    locate_next_question,
)
from dtlearn.teach.practice import grade_answer
from dtlearn.teach.timeline import locate_first, locate_index
from dtlearn.view.evaluation.tree_comparison import ComparedTree
from dtlearn.view.quiz.view_models import (
    KEEP,
    LEAF,
    PRUNE,
    MessageViewModel,
    PruningQuizViewModel,
    QuizViewModel,
    SplitQuizViewModel,
    convert_view_model,
    make_quiz_view_model,
)
from dtlearn.view.selection import SplitTestSelection
from dtlearn.view.view_model import StepViewModel


class Classroom:
    def __init__(self, state: State, panes: PaneLayout) -> None:
        self._state, self._panes = state, panes
        self.is_active, self.is_practice = False, False
        self._saved_layout: tuple[str, str | None, bool] | None = None  # while the two trees are shown
        state.wrap_view_model = self._wrap_view_model
        state.add_listener(panes, Change.STEP, lambda change: self._update_comparison())

    @property
    def is_asking(self) -> bool:
        """Whether the current step is waiting for the user's decision."""
        return self.is_active and isinstance(
            self._state.view_model.step, CheckStoppingStep | SelectSplitStep | CompareCostsStep
        )

    def toggle_active(self) -> None:
        self._set_mode(not self.is_active, is_practice=False)

    def toggle_practice(self) -> None:
        self._set_mode(True, not self.is_practice)

    def accept_choice(self) -> None:
        """Apply the selected choice or, if this step asks nothing, go to the next question."""
        state, view_model = self._state, self._state.view_model
        choice = view_model.choice if isinstance(view_model, QuizViewModel) else None
        if not self.is_asking:
            if self.is_active:
                state.go_to(locate_next_question(state.cursor))
        elif view_model.test or (choice == LEAF and not self.is_practice):
            self._override_test(view_model.test)
        elif choice in (KEEP, PRUNE):
            self.override_pruning(prunes=choice == PRUNE)
        else:
            state.show_notice("Pick a choice first: click it, or press Down.")

    def make_leaf(self) -> None:
        if isinstance(self._state.view_model.step, CompareCostsStep):
            self.override_pruning(prunes=True)
        elif self.is_asking:
            self._override_test(None)

    def override_pruning(self, prunes: bool) -> None:
        state, step = self._state, self._state.view_model.step
        if self.is_active and isinstance(step, CompareCostsStep):
            state.open_run(add_pruning_override(state.run_config, step, prunes), locate_index(state.cursor + 1))

    def reveal_scores(self) -> None:
        """Show the scores, keeping the user's test selected."""
        state, view_model = self._state, self._state.view_model

        def pin_user_test() -> None:
            if view_model.test and isinstance(state.view_model.step, SelectSplitStep):
                state.pin_selection(SplitTestSelection(view_model.test))

        if isinstance(view_model, PruningQuizViewModel):
            self._set_view_model(replace(view_model, shows_costs=True))
        elif isinstance(view_model, SplitQuizViewModel):
            state.go_to(
                locate_first_after(
                    state.cursor, lambda step: isinstance(step, SelectSplitStep | SplitNodeStep | MakeLeafStep)
                ),
                pin_user_test,
            )

    def finish_tree(self) -> None:
        """Let the algorithm make the remaining decisions, then compare with the greedy tree."""
        self._validate_single_tree()
        self.is_active = True
        self._state.go_to(locate_first(lambda step: step.phase is Phase.DONE), self._refresh_view_model)

    def clear_overrides(self) -> None:
        """Discard all of the user's split and pruning overrides."""
        setup = replace(self._state.latest_config, overrides={}, cuts=())
        self._state.replace_setup(setup, locate_next_question(-1) if self.is_active else locate_index(0))

    def submit_answer(self, text: str) -> bool:
        """Grade `text`, and return whether the question is solved. "?" reveals the answer."""
        quiz = self._state.view_model
        if not isinstance(quiz, SplitQuizViewModel):
            return False
        is_solved, feedback = (
            (True, f"Here is {quiz.requested_quantity}.") if text.strip() == "?" else grade_answer(quiz, text)
        )
        solved = quiz.solved | {quiz.test} if is_solved else quiz.solved
        self._set_view_model(
            replace(quiz, solved=solved, feedback=(quiz.test, feedback + " Press Down for more." * is_solved))
        )
        return is_solved

    def _set_mode(self, is_active: bool, is_practice: bool) -> None:
        state = self._state
        if is_active:
            self._validate_single_tree()
        self.is_active, self.is_practice = is_active, is_practice
        state.go_to(
            locate_current_question(state.timeline, state.cursor) if is_active else locate_index(state.cursor),
            self._refresh_view_model,
        )

    def _validate_single_tree(self) -> None:
        if self._state.view_model.problem.is_ensemble:
            raise UserError("An ensemble has no split to choose: its trees arrive whole. Grow a single tree.")

    def _override_test(self, test: Test | None) -> None:
        state, path = self._state, self._state.view_model.step.path
        locator = locate_first(lambda step: step.path == path and step.is_decision and step.phase is Phase.GROWING)
        state.open_run(add_test_override(state.run_config, path, test), locator)

    def _wrap_view_model(self, view_model: StepViewModel) -> StepViewModel:
        view_model = make_quiz_view_model(view_model) if self.is_active else view_model
        return (
            replace(view_model, is_practice=self.is_practice)
            if isinstance(view_model, SplitQuizViewModel)
            else view_model
        )

    def _refresh_view_model(self) -> None:
        state = self._state
        was_active, self.is_active = self.is_active, self.is_active and self._has_questions
        state.view_model = self._wrap_view_model(convert_view_model(state.view_model, StepViewModel))
        state.pin_selection(None)
        state.notify_listeners(Change.STEP)
        if was_active and not self.is_active:
            state.show_notice("This run has no split to choose and nothing to prune. Try another method, or more rows.")

    @property
    def _has_questions(self) -> bool:
        return any(isinstance(step, CheckStoppingStep | CompareCostsStep) for step in self._state.timeline.steps)

    def _set_view_model(self, view_model: StepViewModel) -> None:
        self._state.view_model = view_model
        self._state.show_notice("")
        self._state.notify_listeners(Change.SELECTION)

    def _update_comparison(self) -> None:
        """Show the greedy tree beside the user's at the final step only, as it reveals the answers."""
        state, panes = self._state, self._panes
        if self.is_active and state.view_model.step.phase is Phase.DONE and self._has_questions:
            problem = state.view_model.problem
            state.jobs.start_job(
                "greedy", "Growing", lambda progress: training.fit_tree(problem), self._show_comparison
            )
            return
        state.jobs.cancel_job("greedy")
        if self._saved_layout:
            (tab, maximized, is_user_tab), self._saved_layout = self._saved_layout, None
            self._show_compare_pane().unpin_tree()
            panes.show_tab(tab)
            panes.maximized, panes.is_user_tab = maximized, is_user_tab
            panes.update_layout()

    def _show_comparison(self, greedy: Tree) -> None:
        panes, view_model = self._panes, self._state.view_model
        self._saved_layout = self._saved_layout or (panes.tab_name, panes.maximized, panes.is_user_tab)
        panes.maximized = "tabs"
        self._show_compare_pane().pin_tree(ComparedTree(view_model.problem, greedy), "The greedy tree", "Your tree")
        self._show_compare_pane().fit_to_trees()
        self._set_view_model(
            convert_view_model(
                view_model, MessageViewModel, text=describe_tree_comparison(view_model.problem, view_model.tree, greedy)
            )
        )

    def _show_compare_pane(self) -> ComparePane:
        pane = self._panes.show_tab("Compare")
        assert isinstance(pane, ComparePane)
        return pane

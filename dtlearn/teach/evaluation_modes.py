"""The window's evaluation schemes: cross-validation of the method, or scoring of the displayed tree."""

from dataclasses import dataclass, replace

from dtlearn.engine.config.options import Options
from dtlearn.engine.evaluation.validation import (
    DEFAULT_FOLD_COUNT,
    Evaluation,
    cross_validate,
    score_held_out,
    score_test_file,
    score_tree,
)
from dtlearn.engine.problem import Problem
from dtlearn.engine.problem_setup import build_pruning_problem
from dtlearn.model.dataset import Dataset
from dtlearn.model.errors import UserError
from dtlearn.model.predictor import Predictor
from dtlearn.model.progress import ProgressCallback
from dtlearn.model.steps.base import Phase
from dtlearn.model.tree import Tree
from dtlearn.teach.run_config import RunConfig
from dtlearn.teach.timeline import Timeline
from dtlearn.view.graphics.tree_layout import undo_pruning

METHOD_SCHEMES = {"cross-validation": "Cross-validation", "leave-one-out": "Leave-one-out"}
TREE_SCHEMES = {
    "hold-out": "Test set",
    "test file": "A test file",
    "table": "The open table",
    "pruning": "Validation set",
    "training": "Training set",
}
SCHEMES = METHOD_SCHEMES | TREE_SCHEMES


def list_available_schemes(problem: Problem, test: Dataset | None) -> list[str]:
    """Return the schemes whose rows are available, with the preferred default first."""
    is_saved = problem.saved_tree is not None
    has_rows = {
        "hold-out": len(problem.test_samples) > 0,
        "test file": test is not None,
        "cross-validation": not is_saved,
        "leave-one-out": not is_saved,
        "pruning": problem.uses_validation_set,
        "training": len(problem.training_samples) > 0,
        "table": is_saved and len(problem.validation_samples) > 0 and not problem.uses_validation_set,
    }
    return [scheme for scheme, is_available in has_rows.items() if is_available]


def get_unpruned_tree(timeline: Timeline) -> Tree:
    """Return the tree of a finished `timeline` before pruning."""
    if not any(step.phase is Phase.PRUNING and step.changes_tree for step in timeline.steps):
        raise UserError("Nothing is pruned in this run. Choose a pruner, or prune a node by hand.")
    # Growth ends at the last leaf. Pre-pruning happens during growth, so it is reverted here.
    growth_steps = [step for step in timeline.steps if step.phase in (Phase.GROWING, Phase.REVISING)]
    return timeline.problem.saved_tree or undo_pruning(growth_steps[-1].tree)


@dataclass(frozen=True)
class ScoringRequest:
    """All inputs of an evaluation. Equal requests have equal results, so need not be recomputed."""

    run_config: RunConfig
    problem: Problem
    scheme: str
    tree: Predictor | None = None  # None for a scheme that fits its own trees
    fold_count: int = DEFAULT_FOLD_COUNT
    test: Dataset | None = None

    @property
    def caption(self) -> str:
        """A sentence that says which trees were scored."""
        if self.tree:
            return "The tree at this step."
        has_overrides = self.run_config.cuts or self.run_config.overrides
        return "A new tree for each fold" + (", without your own splits and pruning." if has_overrides else ".")

    def compute_scores(self, progress: ProgressCallback) -> Evaluation | str:
        """Return the evaluation, or the message of the `UserError` that prevented it."""
        try:
            return self._score_tree(self.tree) if self.tree else self._cross_validate(progress)
        except UserError as error:
            return str(error)

    def _cross_validate(self, progress: ProgressCallback) -> Evaluation:
        data, options, validation = self.run_config.data, self.run_config.options, self.run_config.validation
        assert data is not None
        row_count = len(data.select_samples())
        fold_count = row_count if self.scheme == "leave-one-out" else min(self.fold_count, row_count)
        return cross_validate(data, options, fold_count, validation, progress)

    def _score_tree(self, tree: Predictor) -> Evaluation:
        run_config, problem = self.run_config, self.problem
        if self.scheme in ("training", "pruning"):
            return score_tree(problem, tree, self.scheme)
        test = self.test if self.scheme == "test file" else run_config.data
        assert test is not None
        if run_config.tree:  # a saved tree recognises its training set by its node counts
            validation_data = run_config.data if problem.uses_validation_set else None
            result = score_test_file(problem, tree, test, None, validation_data)
            training_row_count = len(build_pruning_problem(run_config.tree, Options(), test).training_samples)
            return replace(result, used_for="growing") if training_row_count else result
        if self.scheme == "hold-out":
            return score_held_out(problem, tree, test, run_config.validation)
        return score_test_file(problem, tree, test, run_config.data, run_config.validation)

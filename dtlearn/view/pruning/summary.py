"""The sizes and scores of the trees before and after pruning, as sentences, lines and JSON."""

from functools import lru_cache
from typing import NamedTuple

from dtlearn.engine.evaluation.losses import compute_subtree_costs
from dtlearn.engine.evaluation.validation import score_tree
from dtlearn.engine.problem import Problem
from dtlearn.engine.pruning.error_based import ErrorBasedPruner
from dtlearn.engine.pruning.mdl import MdlPruner
from dtlearn.engine.pruning.pessimistic import PessimisticPruner
from dtlearn.model.steps.pruning import PruningDoneStep
from dtlearn.model.tree import Tree
from dtlearn.view.stages import GrownTreeStage
from dtlearn.view.step_presenter import JsonObject
from dtlearn.view.text.formula import make_note
from dtlearn.view.text.line import Line
from dtlearn.view.text.numbers import choose_precision, format_fixed, format_leaf_count, format_percent
from dtlearn.view.text.tree_text import compute_training_fit

ESTIMATORS = {pruner.name: pruner for pruner in (ErrorBasedPruner, PessimisticPruner, MdlPruner)}


class Score(NamedTuple):
    name: str
    values: list[float]  # one for each tree
    is_proportion: bool

    def format_values(self) -> list[str]:
        if self.is_proportion:
            return [format_percent(value) for value in self.values]
        return [format_fixed(value, choose_precision([max(self.values)])) for value in self.values]


@lru_cache(2)
def compute_scores(problem: Problem, step: GrownTreeStage | PruningDoneStep) -> list[Score]:
    """Return the scores of the trees of `step`: test, validation or else the pruner's estimate, and then training."""
    trees = [step.grown_tree, step.tree] if isinstance(step, PruningDoneStep) else [step.tree]
    metric, is_accuracy = ("accuracy", True) if problem.class_count else ("RMSE", False)
    scores = []
    for name, subset, samples in (
        ("test", "hold-out", problem.test_samples),
        ("validation", "pruning", problem.validation_samples),
    ):
        if len(samples):
            results = [score_tree(problem, tree, subset) for tree in trees]
            scores.append(
                Score(f"{name} {metric}", [r.accuracy if is_accuracy else r.rmse for r in results], is_accuracy)
            )
    if not scores and isinstance(step, PruningDoneStep):
        scores = _estimate_scores(problem, step, trees)
    return [*scores, Score(f"training {metric}", [compute_training_fit(tree, problem) for tree in trees], is_accuracy)]


def _estimate_scores(problem: Problem, step: PruningDoneStep, trees: list[Tree]) -> list[Score]:
    """Return the pruner's own estimate for both `trees`, if it has one."""
    path = step.sequence
    if pruner_class := ESTIMATORS.get(problem.config.prune):
        costs = [float(compute_subtree_costs(t, *pruner_class(problem, t).compute_node_costs())[0]) for t in trees]
        if pruner_class is MdlPruner:
            return [Score("description length in bits", costs, False)]
        name, errors = "estimated", [cost / step.tree.root.weight for cost in costs]
    elif path and path.errors is not None and path.leaf_counts[path.selected_index] == step.tree.n_leaves:
        name, errors = "cross-validation", path.errors[[0, path.selected_index]].tolist()
    else:
        return []
    if problem.class_count:
        return [Score(f"{name} accuracy", [max(1 - error, 0) for error in errors], True)]
    return [Score(f"{name} RMSE", [error**0.5 for error in errors], False)]


def _has_held_out_rows(problem: Problem) -> bool:
    return bool(len(problem.validation_samples) or len(problem.test_samples))


def describe_grown_tree(problem: Problem, step: GrownTreeStage) -> str:
    *held_out, training = (f"{score.name} is {score.format_values()[0]}" for score in compute_scores(problem, step))
    size, scores = format_leaf_count(step.tree.n_leaves), ", and its ".join([training, *held_out[-1:]])
    return f"The tree before pruning has {size}. Its {scores}."


def format_grown_tree_summary(problem: Problem, step: GrownTreeStage) -> list[Line]:
    lines = [Line(f"{score.name} = {score.format_values()[0]}") for score in compute_scores(problem, step)]
    note = (
        "Training accuracy overestimates accuracy on new data."
        if problem.class_count
        else "Training error underestimates the error on new data."
    )
    return [Line(f"leaves = {step.tree.n_leaves}", "result"), *lines, make_note(note)]


def describe_pruning_result(problem: Problem, step: PruningDoneStep) -> str:
    score, size = compute_scores(problem, step)[0], format_leaf_count(step.grown_tree.n_leaves)
    before, after = score.format_values()
    if step.tree.n_leaves == step.grown_tree.n_leaves:
        opening = f"Pruning removes nothing: the tree has {size}."
    else:
        opening = f"Pruning reduces {size} to {step.tree.n_leaves}."
    verb = "rises" if score.values[1] > score.values[0] else "falls"
    change = f"is still {after}" if before == after else f"{verb} from {before} to {after}"
    subject = "Its" if _has_held_out_rows(problem) else "There is no validation or test set;"
    return f"{opening} {subject} {score.name} {change}."


def format_pruning_summary(problem: Problem, step: PruningDoneStep) -> list[Line]:
    scores = compute_scores(problem, step)
    lines = [Line(f"leaves: {step.grown_tree.n_leaves} before pruning, {step.tree.n_leaves} after")]
    for index, score in enumerate(scores):
        before, after = score.format_values()
        lines.append(Line(f"{score.name}: {before} before, {after} after", "work" if index else "result"))
    if len(problem.test_samples):
        return lines
    if len(problem.validation_samples):
        reason = "The validation set selected this tree, so its score is optimistic."
    elif len(scores) > 1:
        reason = f"The {scores[0].name} is computed by the pruner, from the training set."
    else:
        reason = "This pruner does not estimate the error on new data."
    return [*lines, make_note(f"{reason} An unbiased estimate needs a test set.")]


def serialize_pruning_result(step: PruningDoneStep) -> JsonObject:
    return {"leaves_before": step.grown_tree.n_leaves, "leaves_after": step.tree.n_leaves}

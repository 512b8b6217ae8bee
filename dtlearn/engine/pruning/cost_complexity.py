"""Cost-complexity pruning (Breiman et al. 1984): minimize R(T) + alpha × the number of leaves."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dtlearn.engine.evaluation.losses import compute_held_out_errors, compute_training_errors
from dtlearn.engine.measures import error, gini
from dtlearn.engine.overrides import apply_pruning_override
from dtlearn.engine.problem import Problem
from dtlearn.engine.pruning.base import Pruner, collect_leaf_costs, generate_decision_steps, iterate_internal_nodes
from dtlearn.engine.pruning.top_down import get_preliminary_pruners
from dtlearn.engine.pruning.weakest_link import ALPHA_TIE_FACTOR, WeakestLinks
from dtlearn.engine.registry import PrunerSpec
from dtlearn.engine.statistics.sampling import assign_folds
from dtlearn.engine.training import build_tree
from dtlearn.model.arrays import RELATIVE_TOLERANCE, Floats
from dtlearn.model.dataset import Samples
from dtlearn.model.steps.base import Step
from dtlearn.model.steps.pruning import CostComplexityPath, PruningComparison, SelectAlphaStep
from dtlearn.model.tree import Tree
from dtlearn.model.tree_builder import TreeBuilder


class CostComplexityPruner(Pruner):
    """As alpha rises, the optimal subtree shrinks. At 0.1, it is still the whole tree:

    >>> from dtlearn.engine.doctest_fixtures import build_example
    >>> problem, tree = build_example("aaabaabbb", alpha=0.1)
    >>> sequence = CostComplexityPruner(problem, tree).compute_path()
    >>> sequence.alphas.round(3).tolist(), sequence.leaf_counts.tolist(), sequence.selected_index
    ([0.0, 0.217, 0.558], [4, 2, 1], 0)
    """

    name = "cost-complexity"

    def __init__(self, problem: Problem, tree: Tree) -> None:
        super().__init__(problem, tree)
        self.costs = compute_weighted_impurities(problem, tree)
        self.links = WeakestLinks(tree, self.costs / tree.root.weight)

    def compute_path(self) -> CostComplexityPath:
        """Return the nested subtrees, with one selected by the user's alpha or else by validation."""
        links, alphas, options = self.links, self.links.alphas, self.problem.options
        errors = compute_training_errors(self.tree.nodes["summary"], self.tree.target)
        impurities, training = (links.compute_totals(alphas, c) / self.tree.root.weight for c in (self.costs, errors))
        path_fields = (alphas, links.count_leaves(alphas), impurities, training)
        sequence = CostComplexityPath(*path_fields, None, None, 0, None, 0, 0.0)
        if len(self.problem.training_samples) or len(self.problem.validation_samples):
            # Each subtree is optimal on an interval of alphas, represented by its geometric mean.
            midpoints = np.append(np.sqrt(alphas[:-1]) * np.sqrt(alphas[1:]), np.inf)
            validation_errors, standard_errors, fold_count = self._estimate_errors(midpoints)
            min_index = _find_last_within(validation_errors, validation_errors.min())
            selected = (
                _find_last_within(validation_errors, validation_errors[min_index] + standard_errors[min_index])
                if options.one_se
                else min_index
            )
            sequence = CostComplexityPath(
                *path_fields,
                validation_errors,
                standard_errors,
                fold_count,
                min_index,
                selected,
                select_round_alpha(alphas, selected),
            )
        if options.alpha is None:
            return sequence
        selected = int((path_fields[1] == links.count_leaves(np.array(options.alpha))).argmax())
        return replace(sequence, selected_index=selected, alpha=float(options.alpha), is_user_alpha=True)

    def prune_tree(self) -> Tree:
        alpha = self.problem.options.alpha
        return self.tree.prune_nodes(self.links.get_pruned_nodes(self.compute_path().alpha if alpha is None else alpha))

    def generate_steps(self, builder: TreeBuilder) -> Iterator[Step]:
        sequence = self.compute_path()
        yield SelectAlphaStep(builder.take_snapshot(), 0, (), self.problem.training_samples, sequence)
        leaf_penalty = sequence.alpha * self.tree.root.weight
        costs, pruned_nodes = self.costs + leaf_penalty, set(self.links.get_pruned_nodes(sequence.alpha).tolist())
        contexts = {
            context[0]: context
            for context in iterate_internal_nodes(self.problem, builder, self.problem.training_samples)
        }
        for node in self.links.links.tolist():
            cost_terms = collect_leaf_costs(builder, node, costs)
            subtree_cost, effective_alpha = sum(cost for _, cost in cost_terms), float(self.links.pruning_alphas[node])
            comparison = PruningComparison(
                self.name,
                subtree_cost,
                float(costs[node]),
                cost_terms,
                0.0,
                leaf_penalty,
                effective_alpha=effective_alpha,
            )
            comparison, should_prune = apply_pruning_override(
                self.problem, contexts[node][1], comparison, node in pruned_nodes
            )
            yield from generate_decision_steps(builder, contexts[node], comparison, should_prune)
            if node not in pruned_nodes or not should_prune:  # all remaining links have a higher alpha
                return

    def _estimate_errors(self, alphas: Floats) -> tuple[Floats, Floats, int]:
        """Return the mean validation loss and its standard error for `alphas`, and the fold count."""
        problem = self.problem
        if len(problem.validation_samples):
            fold_count, samples = 0, problem.validation_samples
            sums = _sum_losses(problem, self.links, samples, alphas)
        else:
            samples, fold_count = (
                problem.training_samples,
                min(problem.options.alpha_folds, len(problem.training_samples)),
            )
            fold = assign_folds(problem.data, samples, fold_count, problem.options.seed)
            sums = np.zeros((2, len(alphas)))
            for fold_index in range(fold_count if fold_count > 1 else 0):
                fold_problem = replace(problem, training_samples=samples[fold != fold_index], saved_tree=None)
                tree = build_tree(fold_problem)
                for pruner_class in get_preliminary_pruners(problem):
                    tree = pruner_class(problem, tree).prune_tree()
                sums += _sum_losses(
                    problem, CostComplexityPruner(fold_problem, tree).links, samples[fold == fold_index], alphas
                )
        mean, mean_square = sums / samples.weight
        return mean, np.sqrt(np.maximum(mean_square - mean**2, 0) / samples.weight), fold_count


def get_cost_name(problem: Problem) -> str:
    """Return the name of R: the impurity used in growing, as in scikit-learn, or "error" if requested."""
    if not problem.class_count:
        return "variance"
    if problem.options.alpha_cost == "error":
        return "error"
    return (problem.config.measure.impurity or gini).__name__


def compute_weighted_impurities(problem: Problem, tree: Tree) -> Floats:
    """Return each node's weight times its impurity. Divided by the root's weight, this is R."""
    statistics = tree.nodes["summary"]
    if tree.target.is_numeric:
        return compute_training_errors(statistics, tree.target)
    impurity = error if get_cost_name(problem) == "error" else problem.config.measure.impurity or gini
    return tree.weights * impurity(statistics.T)


def _sum_losses(problem: Problem, links: WeakestLinks, samples: Samples, alphas: Floats) -> Floats:
    """Return the sums of the losses and of their squares, shaped (2, alpha)."""
    sums = (compute_held_out_errors(problem.data, links.tree, samples, power) for power in (1, 2))
    return np.array([links.compute_totals(alphas, errors.leaf_errors, errors.test_errors) for errors in sums])


def select_round_alpha(alphas: Floats, index: int) -> float:
    """Return the geometric mean of subtree `index`'s alpha interval, rounded so that it displays exactly."""
    low, high = np.append(alphas, 4 * alphas[-1])[index : index + 2]
    middle = float(np.sqrt(low) * np.sqrt(high))
    rounded = (float(f"{middle:.{digits}g}") for digits in range(2, 17))
    return next((alpha for alpha in rounded if low <= alpha and alpha * ALPHA_TIE_FACTOR < high), float(low))


def _find_last_within(errors: Floats, limit: float) -> int:
    """Return the index of the smallest subtree whose error is at most `limit`."""
    return int(np.flatnonzero(errors <= limit * (1 + RELATIVE_TOLERANCE))[-1])


def _validates_alpha(problem: Problem, command: str) -> bool:
    """Return whether the subtrees are scored. The steps show the scores even if `alpha` is given."""
    return problem.options.alpha is None or command in ("window", "export", "steps")


def _cross_validates(problem: Problem, command: str) -> bool:
    return _validates_alpha(problem, command) and len(problem.training_samples) > 0 and not problem.uses_validation_set


def _find_inactive_options(problem: Problem, command: str) -> dict[str, str]:
    reasons = {} if problem.options.alpha is None else {"one_se": "--alpha is given"}
    if not _cross_validates(problem, command):
        reasons["alpha_folds"] = (
            "the validation rows select alpha" if _validates_alpha(problem, command) else "--alpha is given"
        )
    if not problem.class_count:
        reasons["alpha_cost"] = "regression always uses the variance"
    return reasons


SPEC = PrunerSpec(
    CostComplexityPruner.name,
    "Cost-complexity pruning",
    lambda problem: [CostComplexityPruner],
    option_names=("alpha", "alpha_cost", "alpha_folds", "one_se"),
    implied_by=("alpha",),
    precedence=1,
    accepts_validation_set=True,
    uses_measure=True,
    configure=lambda config, options: replace(config, uses_validation_set=options.alpha is None or options.pre_prune),
    is_scale_free=lambda options: options.alpha is not None,
    grows_trees=_cross_validates,
    find_inactive_options=_find_inactive_options,
)

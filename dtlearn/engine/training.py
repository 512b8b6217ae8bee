"""The training pipeline: grow, then prune."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from dtlearn.engine.ensembles.attribute_sampling import sample_excluded_attributes
from dtlearn.engine.growing import NO_OVERRIDES, Overrides, generate_growth_steps, grow_tree
from dtlearn.engine.problem import Problem
from dtlearn.engine.pruning.base import Pruner, find_context
from dtlearn.engine.pruning.reduced_error import PrePruner
from dtlearn.engine.pruning.top_down import get_preliminary_pruners, prune_paths
from dtlearn.engine.registry import METHODS, PRUNERS, get_ensemble_spec
from dtlearn.engine.rules.simplification import generate_simplification_steps
from dtlearn.engine.vectorized.column_index import get_column_index
from dtlearn.engine.vectorized.level_builder import grow_by_levels
from dtlearn.model.errors import UserError
from dtlearn.model.overrides import ManualPruning, PruningOverride
from dtlearn.model.predictor import Predictor
from dtlearn.model.steps.base import DoneStep, Step
from dtlearn.model.steps.growing import SplitNodeStep
from dtlearn.model.steps.iti import RevisionStep
from dtlearn.model.steps.pruning import PruningDoneStep, SelectAlphaStep
from dtlearn.model.tree import Tree
from dtlearn.model.tree_builder import TreeBuilder


def generate_steps(
    problem: Problem,
    overrides: Overrides = NO_OVERRIDES,
    prunings: Sequence[ManualPruning] = (),
    cached_steps: Sequence[RevisionStep] = (),
) -> Iterator[Step]:
    """Yield every step. `overrides` are the user's choices in growing, and `prunings` those in pruning.

    An incremental method resumes after `cached_steps`.
    """
    if problem.is_ensemble:
        yield from get_ensemble_spec(problem).generate_steps(problem)
        return
    if user_decisions := tuple(pruning for pruning in prunings if isinstance(pruning, PruningOverride)):
        problem = replace(problem, pruning_overrides=user_decisions)
    builder = TreeBuilder(problem.initial_tree)
    if (generate_own_steps := METHODS[problem.options.method].generate_steps) and not problem.saved_tree:
        builder = TreeBuilder((yield from generate_own_steps(problem, cached_steps)))
    elif not problem.saved_tree:
        yield from _grow_and_pre_prune(problem, builder, overrides)
    elif problem.options.pre_prune:
        yield from PrePruner(problem, problem.saved_tree).generate_steps(builder)
    grown_tree, sequence, has_pruning = builder.take_snapshot()(), None, problem.options.pre_prune and not overrides
    if has_pruning:
        grown_tree = problem.saved_tree or build_tree(problem)
    manual_steps = prune_paths(problem, builder, (pruning for pruning in prunings if isinstance(pruning, tuple)))
    for step in chain(generate_pruning_steps(problem, builder), manual_steps):
        sequence, has_pruning = step.sequence if isinstance(step, SelectAlphaStep) else sequence, True
        yield step
    fields = builder.take_snapshot(), 0, (), problem.training_samples
    yield PruningDoneStep(*fields, grown_tree, sequence) if has_pruning else DoneStep(*fields)
    if problem.options.simplify:
        yield from generate_simplification_steps(problem, builder.take_snapshot()())


def fit_model(problem: Problem) -> Predictor:
    """Return the final tree or ensemble of `generate_steps`, without generating the steps."""
    if problem.is_ensemble:
        return get_ensemble_spec(problem).fit_ensemble(problem)
    return fit_tree(problem)


def fit_tree(problem: Problem) -> Tree:
    """Grow and prune a single tree."""
    tree = problem.saved_tree or build_tree(problem)
    if problem.options.pre_prune:
        tree = PrePruner(problem, tree).prune_tree()
    for pruner_class in get_pruners(problem):
        tree = pruner_class(problem, tree).prune_tree()
    return tree


def build_tree(problem: Problem) -> Tree:
    """Return the unpruned tree, from the method's fast builder if it has one."""
    method = METHODS[problem.options.method]
    if problem.config.samples_attributes:
        return grow_by_levels(
            problem,
            lambda batch: sample_excluded_attributes(
                problem, batch.samples, batch.sizes, get_column_index(problem).has_ties
            ),
        )
    if method.build_tree:
        return method.build_tree(problem)
    return grow_tree(problem, method.find_split)


def generate_pruning_steps(problem: Problem, builder: TreeBuilder) -> Iterator[Step]:
    for pruner_class in get_pruners(problem):
        yield from pruner_class(problem, builder.take_snapshot()()).generate_steps(builder)


def get_pruners(problem: Problem) -> list[type[Pruner]]:
    """Return the pruner classes to apply to the grown tree, in order."""
    return [*get_preliminary_pruners(problem), *PRUNERS[problem.config.prune].get_passes(problem)]


def validate_pruner_given(problem: Problem) -> None:
    """Raise `UserError` if the options select no way to prune a saved tree."""
    if problem.options.prune is None and not (get_pruners(problem) or problem.options.pre_prune):
        names = ", ".join(name for name in PRUNERS if name != "none")
        raise UserError(f'Say how to prune. The option "prune" is one of: {names}.')


def _grow_and_pre_prune(problem: Problem, builder: TreeBuilder, overrides: Overrides) -> Iterator[Step]:
    for step in generate_growth_steps(problem, builder, overrides, METHODS[problem.options.method].find_split):
        yield step
        if problem.options.pre_prune and isinstance(step, SplitNodeStep):
            context = find_context(problem, builder, step.path, problem.validation_samples)
            assert context is not None
            yield from PrePruner(problem, step.tree).generate_node_steps(builder, context)

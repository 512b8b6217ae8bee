"""The public functions."""

__lazy_modules__ = [
    "dtlearn.api.evaluation",
    "dtlearn.api.incremental",
    "dtlearn.api.rules",
    "dtlearn.view.evaluation.report",
]

import os
from collections.abc import Iterable, Iterator
from dataclasses import fields, replace
from typing import Any

from dtlearn.api.evaluation import Evaluation
from dtlearn.api.incremental import IncrementalLearner
from dtlearn.api.notes import describe_unseen_values, emit_notes
from dtlearn.api.rules import Rules
from dtlearn.api.tree import Ensemble, Tree, make_public
from dtlearn.engine import training
from dtlearn.engine.config.applicability import collect_notes
from dtlearn.engine.config.options import TRAINING_ONLY_OPTIONS, Options
from dtlearn.engine.config.textbooks import add_preset_method
from dtlearn.engine.ensembles.bias_variance import compute_bias_variance
from dtlearn.engine.ensembles.out_of_bag import compute_out_of_bag_score
from dtlearn.engine.evaluation import validation as evaluation
from dtlearn.engine.problem import Problem
from dtlearn.engine.problem_setup import build_problem, build_pruning_problem
from dtlearn.engine.registry import get_ensemble_spec
from dtlearn.engine.rules.simplification import simplify_rules
from dtlearn.files.loading import load_dataset as load_data
from dtlearn.files.readers.read_options import ReadOptions
from dtlearn.model.dataset import Dataset
from dtlearn.model.ensemble import require_tree
from dtlearn.model.errors import UserError, make_unknown_name_error
from dtlearn.model.option_spec import get_option_specs
from dtlearn.model.predictor import Predictor
from dtlearn.model.steps.base import Step
from dtlearn.model.steps.ensembles import BiasVarianceDecomposition, EnsembleStep
from dtlearn.view.evaluation.report import format_evaluation_warning


def load(source: str | os.PathLike[str], **options: Any) -> Dataset:
    """Read a built-in data set, by name, or a file. Options: target=, task=, use=, ignore=, ..."""
    data = load_data(source, parse_keywords(ReadOptions, options))
    emit_notes(data.notes)
    return data


def fit(data: Dataset, **options: Any) -> Tree | Ensemble:
    """Grow a tree, and prune it. Options: method=, measure=, prune=, max_depth=, validation=, ..."""
    return make_public(training.fit_model(_build_problem(data, options)))


def steps(data: Dataset, **options: Any) -> Iterator[Step]:
    """Return a lazy iterator over the steps that build the tree of `fit`."""
    return map(_make_step_public, training.generate_steps(_build_problem(data, options, "steps")))


def incremental(data: Dataset, **options: Any) -> IncrementalLearner:
    """Return an ITI learner for `data`, to which rows can be added. Options are those of `fit`."""
    _validate_datasets(data)
    return IncrementalLearner(data, parse_keywords(Options, {"method": "iti"} | options))


def out_of_bag_error(data: Dataset, **options: Any) -> float | None:
    """Return the out-of-bag error rate or RMSE of bagging or a forest; None if no row is out of bag."""
    problem = _build_problem(data, {"ensemble": "bagging"} | options)
    if not problem.is_ensemble or get_ensemble_spec(problem).draw_row_counts is None:
        raise UserError("Only a whole bagging ensemble or forest has an out-of-bag error. Use dtlearn.evaluate.")
    score = compute_out_of_bag_score(problem, get_ensemble_spec(problem).fit_ensemble(problem))
    error = score.ensemble_error if score else None
    return error**0.5 if error and data.target.is_numeric else error


def bias_variance(data: Dataset, **options: Any) -> BiasVarianceDecomposition:
    """Return the `bias`, `variance` and `error` of regression trees at each depth, over many
    resamples.
    """
    problem = _build_problem(data, options | {"ensemble": "bias-variance", "member": None})
    return compute_bias_variance(problem, get_ensemble_spec(problem).fit_ensemble(problem))


def prune(tree: Tree | Ensemble, data: Dataset | None = None, **options: Any) -> Tree:
    """Prune a fitted `tree`. `data` may be its training set or other rows. Options: prune=,
    alpha=, ...
    """
    if not isinstance(tree, Tree | Ensemble):
        raise UserError("What is pruned must be a Tree: use dtlearn.fit(...) or dtlearn.load_tree(...).")
    if unusable := [name for name in options if name in TRAINING_ONLY_OPTIONS]:
        raise UserError(f'The option "{unusable[0]}" cannot change a finished tree. Give it to dtlearn.fit.')
    _validate_datasets(*([] if data is None else [data]))
    requested = parse_keywords(Options, options)
    problem = build_pruning_problem(tree, requested, data)
    training.validate_pruner_given(problem)
    _warn_of_unseen_values(tree, data)
    emit_notes(collect_notes(problem, requested, "prune"))
    return Tree.from_model(require_tree(training.fit_model(problem)))


def evaluate(
    data: Dataset,
    *,
    folds: int | None = None,
    leave_one_out: bool = False,
    test: Dataset | None = None,
    validation: Dataset | None = None,
    **options: Any,
) -> Evaluation:
    """Score the options of `fit` on unseen rows: by folds (ten by default), `test`, or `test_share`."""
    _validate_datasets(data, *(table for table in (test, validation) if table is not None))
    parsed_options = parse_keywords(Options, options)
    _warn_of_unseen_values(data, test, validation)
    result = evaluation.evaluate_method(data, parsed_options, folds, leave_one_out, test, validation)
    emit_notes(filter(None, [*result.notes, format_evaluation_warning(result)]))
    return Evaluation.from_result(result)


def simplify(data: Dataset, **options: Any) -> Rules:
    """Return the rules of the tree of `fit`, simplified and ordered as in C4.5rules, with a default."""
    problem = _build_problem(data, options | {"simplify": True}, "rules")
    tree = Tree.from_model(require_tree(training.fit_model(problem)))
    return Rules(tree, simplify_rules(problem, tree).rules.rules, ordered=True)


def load_tree(path: str | os.PathLike[str]) -> Tree | Ensemble:
    """Open a tree that `Tree.save` wrote."""
    from dtlearn.files.serialization import trees

    return make_public(trees.load_tree(path))


def parse_keywords[Declared: (Options, ReadOptions)](
    options_class: type[Declared], keywords: dict[str, Any]
) -> Declared:
    """Build `options_class` from `keywords`. A repeatable option also accepts a single value."""
    valid_names = [field.name for field in fields(options_class)]
    if unknown_names := [name for name in keywords if name not in valid_names]:
        other_class, function = (ReadOptions, "load") if options_class is Options else (Options, "fit")
        if unknown_names[0] in [field.name for field in fields(other_class)]:
            raise UserError(f'The option "{unknown_names[0]}" belongs to dtlearn.{function}(...). Give it there.')
        raise make_unknown_name_error("option", unknown_names[0], valid_names)
    values = dict(keywords)
    for option in get_option_specs(options_class):
        if option.is_repeatable and (value := values.get(option.name)) is not None:
            values[option.name] = (
                tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)
            )
    return options_class(**add_preset_method({name: value for name, value in values.items() if value is not None}))


def _build_problem(data: Dataset, options: dict[str, Any], command: str = "fit") -> Problem:
    validation = options.pop("validation", None)
    _validate_datasets(data, *([] if validation is None else [validation]))
    requested = parse_keywords(Options, options)
    problem = build_problem(data, requested, validation=validation)
    _warn_of_unseen_values(data, validation)
    emit_notes(collect_notes(problem, requested, command))
    return problem


def _warn_of_unseen_values(reference: Dataset | Predictor, *tables: Dataset | None) -> None:
    attributes = (*reference.attributes, reference.target)
    for table in tables:
        if table is not None:
            table = table.with_cut_column(reference.target)
            emit_notes(describe_unseen_values((table.get_column(a.name) for a in attributes), attributes))


def _validate_datasets(*tables: object) -> None:
    if not all(isinstance(table, Dataset) for table in tables):
        raise UserError("The data must be a Dataset: use dtlearn.load(...) or dtlearn.Dataset.from_arrays(X, y).")


def _make_step_public(step: Step) -> Step:
    """Return `step` with a public tree. In the public API, the `tree` of an ensemble's step is the ensemble."""
    public = replace(step, snapshot=lambda: make_public(step.predictor))
    if isinstance(step, EnsembleStep):
        return type(type(step).__name__, (type(step),), {"tree": Step.predictor})(**vars(public))
    return public

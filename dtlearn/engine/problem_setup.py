"""Construction of a `Problem`: resolve the options, and divide the rows into training, validation and test sets."""

from dataclasses import replace

import numpy as np

from dtlearn.engine.config.method_config import MethodConfig
from dtlearn.engine.config.options import Options
from dtlearn.engine.config.resolution import resolve_config
from dtlearn.engine.config.textbook_presets import apply_textbook_preset, get_textbook_notes, move_preferred_class_first
from dtlearn.engine.evaluation.overlap import count_shared_rows
from dtlearn.engine.measures import MEASURES
from dtlearn.engine.problem import Problem
from dtlearn.engine.registry import ENSEMBLES, PRUNERS, get_ensemble_spec
from dtlearn.engine.statistics.recoding import append_validation_rows, encode_for_tree
from dtlearn.engine.statistics.sampling import add_target_noise, balance_classes, get_mean_weight, split_hold_out
from dtlearn.model.dataset import Dataset, Samples
from dtlearn.model.ensemble import Ensemble, select_member
from dtlearn.model.errors import UserError, make_unknown_name_error
from dtlearn.model.predictor import Predictor

DEFAULT_PRUNE_SHARE = 1 / 3
MAX_CLASSES = 500
MAX_TARGET = 1e150  # so that a square still fits in a float
MIN_MEAN_WEIGHT = 0.5  # weights with a lower mean are proportions, not row counts


def build_problem(
    data: Dataset, options: Options, samples: Samples | None = None, validation: Dataset | None = None
) -> Problem:
    """Build the problem of learning from `samples`, by default every row that has a target.

    The rows of `validation` are used for pruning, and are appended to the problem's `data`.
    """
    options = apply_textbook_preset(options, data, validation is not None)
    data = move_preferred_class_first(data, options)
    config = resolve_config(options, data.task, validation is not None)
    if (
        samples is not None
        and options.ensemble
        and options.member
        and (message := ENSEMBLES[options.ensemble].member_evaluation_error)
    ):
        raise UserError(message)
    is_whole_table, notes = samples is None, get_textbook_notes(options, data)
    samples = data.select_samples() if samples is None else samples
    _validate_target(data, samples)
    if _counts_rows(options, config) and (scaled := _normalize_weights(data)) is not data:
        data, samples = scaled, Samples(samples.rows, samples.weights / get_mean_weight(data))
        notes.append("The weights are scaled to a mean of 1, because these options count them as rows.")
    if options.prefer not in (None, *(names := [column.name for column in data.used_columns])):
        raise make_unknown_name_error("attribute", str(options.prefer), names)
    samples, test_samples = _split_test_set(data, options, samples)
    uses_validation = validation is not None and (
        config.needs_validation_set or PRUNERS[config.prune].accepts_validation_set
    )
    if validation is not None and uses_validation and is_whole_table:
        notes += _describe_overlap(data, samples, validation)
    if options.noise:
        data = add_target_noise(data, samples, options.noise, options.seed)
    if options.balance:
        samples = balance_classes(data, samples)
    validation_samples = samples[:0]
    if validation is not None and uses_validation:
        row_count, data = len(data), append_validation_rows(data, validation)
        validation_samples = data.select_samples()[data.select_samples().rows >= row_count]
        validation_samples = (
            balance_classes(data, validation_samples)
            if options.balance and len(validation_samples)
            else validation_samples
        )
        _validate_non_empty(samples, validation_samples, "Use another validation file")
    elif config.needs_validation_set:
        samples, validation_samples = _split_validation_set(data, options, samples)
    elif validation is not None:
        notes.append("The validation set is not used: reduced-error pruning would use it.")
    problem = Problem(
        data, options, config, samples, validation_samples, test_samples, None, tuple(notes), (), uses_validation
    )
    return _resolve_ensemble_problem(problem) if options.ensemble else problem


def build_pruning_problem(predictor: Predictor, options: Options, data: Dataset | None = None) -> Problem:
    """Build the problem of pruning a saved tree or ensemble member. `data` may be its training set, or other rows."""
    if options.ensemble:
        raise UserError("An ensemble is grown from data, not from a saved tree. Name the data instead.")
    tree = select_member(predictor, options.member)
    options = replace(options, member=None) if isinstance(predictor, Ensemble) else options
    data = encode_for_tree(tree, data)
    options = apply_textbook_preset(options, data)
    config, samples = resolve_config(options, data.task), data.select_samples()
    pruner, notes = PRUNERS[config.prune], []
    if pruner.uses_measure and not options.measure and config.measure.name == "gain":
        config = replace(config, measure=MEASURES["gini"])  # scikit-learn's default
        notes.append("A saved tree does not record how it was grown. Gini is assumed: name any other measure.")
    problem = Problem(data, options, config, samples[:0], samples, saved_tree=tree)
    if (scaled := _normalize_weights(data)) is not data and _is_training_set(problem, scaled.select_samples()):
        problem, samples = replace(problem, data=scaled), scaled.select_samples()
    is_validation = np.zeros(len(samples), dtype=bool) if data.validation is None else data.validation[samples.rows]
    if _is_training_set(problem, samples):
        validation_samples = samples if config.needs_validation_set else samples[:0]
        problem = replace(problem, training_samples=samples, validation_samples=validation_samples)
        if len(validation_samples):
            notes.append("These rows are the training set, so they will prune little. Use a separate validation set.")
    elif _is_training_set(problem, samples[~is_validation]):
        problem = replace(problem, training_samples=samples[~is_validation], validation_samples=samples[is_validation])
    elif note := pruner.describe_missing_training_rows(options):
        notes.append(note)
    elif len(samples) and config.prune != "none" and not config.uses_validation_set:
        notes.append(f"These rows are not used: {config.prune} pruning reads the tree's own counts.")
    if len(samples) == 0 and config.uses_validation_set:
        hint = "data" if config.needs_validation_set else "data or an alpha"
        raise UserError(
            f"This pruning needs rows with a known {tree.target.name}, and a saved tree has none. "
            f"Give it {hint}, or use pessimistic or confidence pruning, which need no rows."
        )
    return replace(problem, notes=tuple(notes))


def _is_training_set(problem: Problem, samples: Samples) -> bool:
    """Return whether `samples` reproduce the statistics of the saved tree's leaves."""
    assert problem.saved_tree is not None
    indices, terminals, fractions = problem.saved_tree.find_terminal_nodes(problem.data.x[:, samples.rows])
    routed = Samples(samples.rows[indices], samples.weights[indices] * fractions)
    statistics = problem.compute_group_statistics(routed, terminals, len(problem.saved_tree.nodes))
    leaf_indices = np.setdiff1d(problem.saved_tree.reachable_nodes, problem.saved_tree.internal_nodes)
    return np.allclose(statistics[leaf_indices], problem.saved_tree.nodes["summary"][leaf_indices], rtol=1e-6, atol=0)


def _validate_target(data: Dataset, samples: Samples) -> None:
    name, class_count = data.target_name, len(data.target.labels)
    if len(samples) == 0:
        raise UserError(f'No row has a value of the target "{name}" to learn from. Choose another target.')
    if class_count > MAX_CLASSES:
        raise UserError(
            f'The target "{name}" has {class_count:,} classes, and the limit is {MAX_CLASSES}. '
            "Choose another target, or regression."
        )
    if np.abs(data.y[samples.rows]).max() > MAX_TARGET:
        raise UserError(f'The target "{name}" has values beyond {MAX_TARGET:g}. Use larger units.')


def _counts_rows(options: Options, config: MethodConfig) -> bool:
    """Whether the tree depends on the scale of the weights. A `min_rows` below 1 implies that scale."""
    if 0 < (config.min_rows or 0) < 1:
        return False
    levels = (options.lopsided, options.significance, options.prune_significance)
    is_scale_free = PRUNERS[config.prune].is_scale_free(options)
    return bool(config.min_rows or config.threshold_penalty or any(levels) or options.simplify or not is_scale_free)


def _normalize_weights(data: Dataset) -> Dataset:
    if data.weights is None or (mean := get_mean_weight(data)) >= MIN_MEAN_WEIGHT:
        return data
    return replace(data, weights=data.weights / mean)


def _describe_overlap(data: Dataset, training: Samples, validation: Dataset) -> list[str]:
    columns = [*data.attributes, data.target]
    count = count_shared_rows(validation.encode_attributes(columns), data.encode_attributes(columns)[:, training.rows])
    note = f"Validation rows that are also training rows: {count:,} of {len(validation):,}."
    return [f"{note} Pruning with them removes too little."] if count else []


def _resolve_ensemble_problem(problem: Problem) -> Problem:
    """Validate the ensemble's problem, and return it, or the problem of the requested member."""
    spec, member = get_ensemble_spec(problem), problem.options.member
    problem = replace(problem, notes=(*problem.notes, *spec.validate_problem(problem)))
    if member and member > spec.get_tree_count(problem):
        raise UserError(f"There is no member {member}. Choose from 1 to {spec.get_tree_count(problem)}.")
    return spec.build_member_problem(problem, member) if member else problem


def _split_test_set(data: Dataset, options: Options, samples: Samples) -> tuple[Samples, Samples]:
    if options.test_share == 0:
        return samples, samples[:0]
    training, test_samples = split_hold_out(data, samples, options.test_share, options.seed)
    if len(training) == 0 or len(test_samples) == 0:
        raise UserError(
            f"A test share of {options.test_share:g} leaves {len(training)} rows in the training set and "
            f"{len(test_samples)} in the test set. Choose a share that leaves neither empty."
        )
    return training, test_samples


def _split_validation_set(data: Dataset, options: Options, samples: Samples) -> tuple[Samples, Samples]:
    if data.validation is not None and options.prune_share is None:
        is_validation = data.validation[samples.rows]
        training_samples, validation_samples = samples[~is_validation], samples[is_validation]
    else:
        fraction = DEFAULT_PRUNE_SHARE if options.prune_share is None else options.prune_share
        training_samples, validation_samples = split_hold_out(data, samples, fraction, options.seed)
    _validate_non_empty(training_samples, validation_samples, "Change the prune share")
    return training_samples, validation_samples


def _validate_non_empty(training_samples: Samples, validation_samples: Samples, hint: str) -> None:
    if len(training_samples) == 0 or len(validation_samples) == 0:
        raise UserError(
            f"This pruning needs a training set and a validation set, but their sizes are {len(training_samples)} "
            f"and {len(validation_samples)}. {hint}, "
            "or use pessimistic or confidence pruning, which need no validation set."
        )

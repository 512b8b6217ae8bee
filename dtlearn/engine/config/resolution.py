"""Validation of the options, and their resolution to a `MethodConfig`."""

from dataclasses import replace

from dtlearn.engine.config.method_config import MethodConfig
from dtlearn.engine.config.options import Options
from dtlearn.engine.measures import MEASURES, Measure
from dtlearn.engine.registry import ENSEMBLES, METHODS, PRUNERS, PrunerSpec, get_selected_specs
from dtlearn.model.ensemble import raise_single_tree_required
from dtlearn.model.errors import UserError

OVERRIDING_OPTIONS = ("nominal_test", "thresholds", "confidence", "bound", "min_points", "min_rows")


def resolve_config(options: Options, task: str, has_validation_file: bool = False) -> MethodConfig:
    """Validate `options` for `task`, and return the method's defaults with the options applied."""
    config = METHODS[options.method].defaults
    default_measure = config.measure if task == "classification" else MEASURES["variance"]
    measure = MEASURES[options.measure] if options.measure else default_measure
    if measure.two_branches_only and config.nominal_test == "each-value":
        config = replace(config, nominal_test="subsets")
    pruner = _select_pruner(options, has_validation_file)
    needs_validation_set = pruner.needs_validation_set or options.pre_prune
    config = replace(
        config,
        measure=measure,
        prune=pruner.name,
        needs_validation_set=needs_validation_set,
        uses_validation_set=needs_validation_set,
        collapses=config.collapses if options.collapse is None else options.collapse,
        **{name: value for name in OVERRIDING_OPTIONS if (value := getattr(options, name)) is not None},
    )
    for spec in get_selected_specs(config, options):
        config = spec.configure(config, options)
    METHODS[options.method].validate_options(config, options, task)
    _validate_ensemble_options(config, options, task)
    _validate_measure_and_task(options, measure, task)
    pruner.validate_options(config, options, task)
    return config


def _select_pruner(options: Options, has_validation_file: bool) -> PrunerSpec:
    """Return the named pruner, or else the one implied by the options, by a validation file or by the method."""
    if options.prune:
        return PRUNERS[options.prune]
    implied = [spec for spec in PRUNERS.values() if any(getattr(options, name) is not None for name in spec.implied_by)]
    if not implied and has_validation_file and not options.pre_prune:
        implied = [spec for spec in PRUNERS.values() if spec.needs_validation_set]
    return max(implied, key=lambda spec: spec.precedence, default=PRUNERS[METHODS[options.method].defaults.prune])


def _validate_measure_and_task(options: Options, measure: Measure, task: str) -> None:
    if measure.task != task:
        valid_names = ", ".join(name for name, other in MEASURES.items() if other.task == task)
        raise UserError(f'The measure "{measure.name}" is for {measure.task}. For {task}, use one of: {valid_names}.')
    if measure.two_branches_only and options.nominal_test == "each-value":
        raise UserError(
            f'The measure "{measure.name}" compares two branches. Use the nominal test subsets or one-value.'
        )
    if options.simplify and options.confidence == 0:
        raise UserError("At confidence 0, every rule has an estimated error of 100%. Simplify at a level such as 0.25.")
    if task == "regression":
        for name in ("balance", "lopsided", "significance", "simplify"):
            if getattr(options, name) != getattr(Options, name):
                raise UserError(
                    f'The option "{name}" needs classes, and the target is numeric. '
                    "Leave it out; purity, min score and max depth work for regression."
                )


def _validate_ensemble_options(config: MethodConfig, options: Options, task: str) -> None:
    for name in ("trees", "member"):
        if getattr(options, name) and not options.ensemble:
            raise UserError(f'The option "{name}" needs an ensemble. Choose one, such as bagging.')
    if options.attributes_drawn and not config.samples_attributes:
        raise UserError("Only a forest samples attributes. Choose that ensemble, or leave the option out.")
    if options.ensemble:
        ENSEMBLES[options.ensemble].validate_options(config, options, task)
    if options.ensemble and options.simplify and not options.member:
        raise_single_tree_required()

"""The values that a run really uses, and which of them differ from the method's defaults."""

from dataclasses import replace
from typing import Any

from dtlearn.engine.config.method_config import MethodConfig
from dtlearn.engine.config.options import Options
from dtlearn.engine.config.resolution import OVERRIDING_OPTIONS, resolve_config
from dtlearn.engine.ensembles.attribute_sampling import get_sampled_attribute_count
from dtlearn.engine.problem import Problem
from dtlearn.engine.problem_setup import DEFAULT_PRUNE_SHARE
from dtlearn.engine.pruning.pessimistic import PessimisticPruner
from dtlearn.engine.registry import get_tree_count
from dtlearn.model.option_spec import get_option_specs


def resolve_effective_options(problem: Problem) -> Options:
    """Return `problem.options` with each None replaced by the value in use, where there is one."""
    options, defaults = problem.options, _get_option_values(problem.config)
    if problem.data.validation is None:
        defaults["prune_share"] = DEFAULT_PRUNE_SHARE
    if problem.config.prune == PessimisticPruner.name:
        defaults["leaf_penalty"] = PessimisticPruner(problem, problem.initial_tree).penalty
    if len(problem.training_samples):
        defaults["min_rows"] = problem.min_rows
    if options.ensemble:
        defaults["trees"] = get_tree_count(problem)
    if problem.config.samples_attributes:
        defaults["attributes_drawn"] = get_sampled_attribute_count(problem)
    return replace(options, **{name: value for name, value in defaults.items() if getattr(options, name) is None})


def find_changed_options(requested: Options, problem: Problem) -> dict[str, Any]:
    """Return the options of `requested` that differ from its method's defaults, by name."""
    defaults = _get_option_values(resolve_config(Options(method=requested.method), "classification"))
    if problem.data.target.is_numeric:
        defaults["measure"] = "variance"
    if requested.book:  # its preset replaces the method's defaults
        defaults = {}
    return {
        spec.name: value
        for spec in get_option_specs(Options)
        if spec.name != "method"
        and (value := getattr(requested, spec.name)) not in (spec.default, defaults.get(spec.name))
    }


def _get_option_values(config: MethodConfig) -> dict[str, Any]:
    values = {name: getattr(config, name) for name in (*OVERRIDING_OPTIONS, "prune")}
    return values | {"measure": config.measure.name, "collapse": config.collapses}

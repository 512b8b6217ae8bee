"""Which options have an effect on a run. The notes and the window's Options dialog share this table."""

from dtlearn.engine.config.options import Options
from dtlearn.engine.problem import Problem
from dtlearn.engine.registry import METHODS, PRUNERS, PrunerSpec, get_all_specs, get_selected_specs
from dtlearn.model.option_spec import describe_ignored

GROWTH_OPTIONS = (
    *("nominal_test", "thresholds", "known_share", "prefer", "move_on", "restarts", "jumps"),
    *("min_rows", "min_score", "purity", "lopsided", "significance"),
)
ALREADY_GROWN = "a saved tree is not grown again"
SAMPLING_OPTIONS = ("prefer_class", "balance", "prune_share", "test_share", "noise", "shuffle")


def find_inactive_options(problem: Problem, command: str = "window") -> dict[str, str]:
    """Map the name of each option that cannot affect this run to the reason.

    `command` is "window", "cross-validate", or the name of a subcommand such as "fit".
    """
    options, config, is_new = problem.options, problem.config, problem.saved_tree is None
    method, pruner, specs = METHODS[options.method], PRUNERS[config.prune], get_selected_specs(config, options)
    regrows = pruner.grows_trees(problem, command)
    is_random = regrows or command in ("window", "export", "cross-validate")
    if is_new:
        is_random |= config.needs_validation_set and (
            problem.data.validation is None or options.prune_share is not None
        )
        is_random |= bool(method.is_random(options) or options.test_share or options.noise or options.ensemble)

    active = {name for spec in specs for name in spec.option_names}
    active |= {"prune_share", "prune_significance"} if options.pre_prune else set()
    active |= {"confidence", "bound"} if options.simplify else set()
    own_options = {name for spec in get_all_specs() for name in spec.option_names}
    # Each row is (option names, whether they are active, the reason if not). The first reason wins.
    table = [
        (GROWTH_OPTIONS, is_new or regrows, ALREADY_GROWN),
        (SAMPLING_OPTIONS, is_new, ALREADY_GROWN),
        (("measure",), is_new or pruner.uses_measure, ALREADY_GROWN),
        (("method",), is_new or pruner.uses_measure or method.defaults.prune != "none", ALREADY_GROWN),
        (("max_depth",), is_new or regrows or options.max_height is None, "--max-height overrides it"),
        (("move_on",), config.selects_first_attribute, "it needs --method hunt, without --measure"),
        *(((name,), False, _describe_required_algorithm(name, pruner.name)) for name in own_options - active),
        *(
            ((name,), False, why)
            for spec in specs
            for name, why in spec.find_inactive_options(problem, command).items()
        ),
        (("prune_share",), not problem.has_validation_file, "the validation file is the validation set"),
        (("trees", "member"), options.ensemble, "it needs --ensemble"),
        (("seed",), is_random, "nothing in this run is random"),
        (("simplify",), command not in ("evaluate", "cross-validate"), "the trees are scored, not their rules"),
        (("simplify",), command != "fit", "it changes the rules, not the tree"),
    ]
    return {name: reason for names, is_active, reason in reversed(table) if not is_active for name in names}


def find_inapplicable_options(problem: Problem) -> set[str]:
    """Return the inactive options of a run in the window, and those that its column types rule out."""
    data = problem.data
    table = [
        (("nominal_test",), not all(attribute.is_numeric for attribute in data.attributes)),
        (("thresholds",), any(attribute.is_numeric for attribute in data.attributes)),
        (("prefer_class", "balance", "lopsided", "significance", "simplify"), not data.target.is_numeric),
    ]
    return {*find_inactive_options(problem), *(name for names, applies in table if not applies for name in names)}


def collect_notes(problem: Problem, requested: Options, command: str) -> list[str]:
    """Return `problem.notes`, and a note for each non-default option of `requested` that has no effect.

    `requested` is what the user gave; `problem.options` also holds a book's preset.
    """
    return [*problem.notes, *describe_ignored(requested, find_inactive_options(problem, command))]


def _describe_required_algorithm(option_name: str, pruner_name: str) -> str:
    specs = [spec for spec in get_all_specs() if option_name in spec.option_names]
    names = " or ".join(spec.name for spec in specs)
    if isinstance(specs[0], PrunerSpec):
        return f'it is for {names} pruning, and the pruner is "{pruner_name}"'
    return f"it needs --{specs[0].selecting_option} {names}"

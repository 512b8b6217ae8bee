"""The registries of methods, pruners and ensembles.

Each algorithm's module defines one spec, and `engine/__init__.py` registers it. Other code reads the spec's
fields, or the `MethodConfig` that results, and never compares names.
"""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import ClassVar

from dtlearn.engine.config.method_config import MethodConfig
from dtlearn.engine.config.options import SPECS_BY_OPTION, Options
from dtlearn.engine.growing import SplitFinder, generate_search_steps
from dtlearn.engine.problem import Problem
from dtlearn.engine.pruning.base import Pruner
from dtlearn.model.arrays import Ints
from dtlearn.model.ensemble import Ensemble
from dtlearn.model.steps.base import Step
from dtlearn.model.steps.iti import RevisionStep
from dtlearn.model.tree import Tree


@dataclass(frozen=True)
class AlgorithmSpec:
    selecting_option: ClassVar[str]  # the field of `Options` that takes `name` as its value

    name: str
    title: str
    _: KW_ONLY
    option_names: tuple[str, ...] = ()  # options that have no effect unless an algorithm that lists them is selected
    # Returns the configuration with this algorithm's changes.
    configure: Callable[[MethodConfig, Options], MethodConfig] = lambda config, options: config
    # Raises `UserError` for options, or a task, that this algorithm does not support.
    validate_options: Callable[[MethodConfig, Options, str], None] = lambda config, options, task: None
    # Maps each option that this algorithm ignores in this run to the reason.
    find_inactive_options: Callable[[Problem, str], dict[str, str]] = lambda problem, command: {}


@dataclass(frozen=True)
class MethodSpec(AlgorithmSpec):
    selecting_option = "method"

    defaults: MethodConfig
    _: KW_ONLY
    find_split: SplitFinder = generate_search_steps
    # Replaces top-down growing. It resumes after the given cached steps, and returns the tree.
    generate_steps: Callable[[Problem, Sequence[RevisionStep]], Generator[Step, None, Tree]] | None = None
    build_tree: Callable[[Problem], Tree] | None = None  # builds the same tree without steps, for speed
    is_random: Callable[[Options], bool] = lambda options: False


@dataclass(frozen=True)
class PrunerSpec(AlgorithmSpec):
    selecting_option = "prune"

    get_passes: Callable[[Problem], Sequence[type[Pruner]]]
    _: KW_ONLY
    implied_by: tuple[str, ...] = ()  # without `prune`, setting one of these options selects this pruner
    precedence: int = 0  # if several pruners are implied, the highest is selected
    needs_validation_set: bool = False
    accepts_validation_set: bool = False  # it uses one if given, but does not need it
    uses_measure: bool = False
    is_scale_free: Callable[[Options], bool] = lambda options: False  # scaling all weights has no effect
    grows_trees: Callable[[Problem, str], bool] = lambda problem, command: False  # as cross-validation does
    # Returns a note, or "", for pruning a saved tree without the rows that it was grown on.
    describe_missing_training_rows: Callable[[Options], str] = lambda options: ""


@dataclass(frozen=True, kw_only=True)
class EnsembleSpec(AlgorithmSpec):
    selecting_option = "ensemble"

    fit_ensemble: Callable[[Problem], Ensemble]
    generate_steps: Callable[[Problem], Iterator[Step]]
    get_tree_count: Callable[[Problem], int]
    build_member_problem: Callable[[Problem, int], Problem]  # for the tree with a 1-based number
    # Raises `UserError` for unsuitable data, and returns any notes.
    validate_problem: Callable[[Problem], Sequence[str]] = lambda problem: ()
    # Returns how often each training row is drawn for a tree. None: no row is out of bag.
    draw_row_counts: Callable[[Problem, int], Ints] | None = None
    member_evaluation_error: str = ""  # why one tree cannot be scored against the target, if it cannot


NO_PRUNING = PrunerSpec("none", "No pruning", lambda problem: [], is_scale_free=lambda options: True)
METHODS: dict[str, MethodSpec] = SPECS_BY_OPTION["method"]
PRUNERS: dict[str, PrunerSpec] = SPECS_BY_OPTION["prune"]
ENSEMBLES: dict[str, EnsembleSpec] = SPECS_BY_OPTION["ensemble"]


def register_specs(*specs: AlgorithmSpec) -> None:
    """Add `specs` to the choices of their options. Help and menus list the choices in this order."""
    for spec in specs:
        if SPECS_BY_OPTION[spec.selecting_option].setdefault(spec.name, spec) is not spec:
            raise ValueError(f'The {spec.selecting_option} name "{spec.name}" is already registered.')


def get_all_specs() -> list[AlgorithmSpec]:
    return [*METHODS.values(), *PRUNERS.values(), *ENSEMBLES.values()]


def get_selected_specs(config: MethodConfig, options: Options) -> list[AlgorithmSpec]:
    """Return the specs of the run's method, its ensemble if any, and its pruner."""
    ensembles = [ENSEMBLES[options.ensemble]] if options.ensemble else []
    return [METHODS[options.method], *ensembles, PRUNERS[config.prune]]


def get_ensemble_spec(problem: Problem) -> EnsembleSpec:
    return ENSEMBLES[str(problem.options.ensemble)]


def get_tree_count(problem: Problem) -> int:
    return get_ensemble_spec(problem).get_tree_count(problem)

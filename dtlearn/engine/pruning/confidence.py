"""Confidence pruning, as in C4.5 (Quinlan 1993): error_based.py, by default with subtree_raising.py.

A lower confidence prunes more, but 0 disables the pruner:

>>> from dtlearn.engine.doctest_fixtures import build_example
>>> from dtlearn.engine.training import fit_model
>>> [fit_model(build_example("aaaaaabaaaaaaaaa", confidence=level)[0]).n_leaves for level in (0.9, 0.25, 0)]
[3, 1, 3]
"""

from dtlearn.engine.config.method_config import MethodConfig
from dtlearn.engine.config.options import Options
from dtlearn.engine.problem import Problem
from dtlearn.engine.pruning.base import Pruner
from dtlearn.engine.pruning.error_based import ErrorBasedPruner
from dtlearn.engine.pruning.subtree_raising import SubtreeRaisingPruner
from dtlearn.engine.registry import PrunerSpec
from dtlearn.model.errors import UserError


def get_passes(problem: Problem) -> list[type[Pruner]]:
    if problem.config.confidence == 0:
        return []
    return [SubtreeRaisingPruner if problem.options.raising and len(problem.training_samples) else ErrorBasedPruner]


def validate_options(config: MethodConfig, options: Options, task: str) -> None:
    if task == "regression" and options.bound is not None:
        raise UserError(
            f'The bound "{options.bound}" is for an error rate, and the target is numeric. '
            "Leave it out: error-based pruning then bounds the squared error."
        )


def find_inactive_options(problem: Problem, command: str) -> dict[str, str]:
    return {} if problem.config.confidence else dict.fromkeys(("bound", "raising"), "the confidence is 0")


def describe_missing_training_rows(options: Options) -> str:
    return "No subtree is raised: that needs the training set." if options.raising else ""


SPEC = PrunerSpec(
    ErrorBasedPruner.name,
    "Confidence pruning",
    get_passes,
    option_names=("confidence", "bound", "raising"),
    implied_by=("confidence", "bound"),
    precedence=2,
    validate_options=validate_options,
    find_inactive_options=find_inactive_options,
    describe_missing_training_rows=describe_missing_training_rows,
)

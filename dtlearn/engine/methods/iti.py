"""ITI (Utgoff, Berkman and Clouse 1997): each new row revises the tree, in iti/learner.py.

The final tree does not depend on the order of the rows:

>>> import dtlearn
>>> data = dtlearn.load("play-tennis")
>>> len({str(list(dtlearn.steps(data, method="iti", shuffle=True, seed=seed))[-1].tree) for seed in (1, 2)})
1
"""

from collections.abc import Generator, Sequence

from dtlearn.engine.config.method_config import MethodConfig
from dtlearn.engine.config.options import Options
from dtlearn.engine.iti.batch_tree import build_batch_tree
from dtlearn.engine.iti.learner import ItiLearner, generate_iti_steps
from dtlearn.engine.measures import MEASURES
from dtlearn.engine.problem import Problem
from dtlearn.engine.registry import MethodSpec
from dtlearn.model.errors import UserError
from dtlearn.model.steps.base import Step
from dtlearn.model.steps.iti import RevisionStep
from dtlearn.model.tree import Tree


def generate_steps(problem: Problem, cached_steps: Sequence[RevisionStep]) -> Generator[Step, None, Tree]:
    learner = ItiLearner(problem)
    yield from generate_iti_steps(learner, cached_steps)
    return learner.tree


def validate_options(config: MethodConfig, options: Options, task: str) -> None:
    if task == "regression":
        raise UserError("ITI keeps counts of classes, and the target is numeric. Use cart for regression.")
    if options.nominal_test not in (None, "one-value") or options.thresholds == "value":
        raise UserError(
            "ITI tests one value against the rest, or a number against a midpoint. "
            'Leave out the options "nominal test" and "thresholds".'
        )
    if options.pre_prune or options.significance is not None:
        name = "pre prune" if options.pre_prune else "significance"
        raise UserError(f'ITI does not take the option "{name}". Prune its finished tree instead.')


SPEC = MethodSpec(
    "iti",
    "ITI",
    MethodConfig(MEASURES["gain"], nominal_test="one-value", is_incremental=True),
    generate_steps=generate_steps,
    build_tree=build_batch_tree,
    option_names=("shuffle",),
    validate_options=validate_options,
    find_inactive_options=lambda problem, command: {"known_share": "with --method iti a missing value fails the test"},
    is_random=lambda options: options.shuffle,
)

"""The immutable inputs of a run. Each change creates a new `RunConfig`, so undo is a list of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from dtlearn.engine import training
from dtlearn.engine.config.options import Options
from dtlearn.engine.config.resolution import resolve_config
from dtlearn.engine.growing import Overrides
from dtlearn.engine.problem import Problem
from dtlearn.engine.problem_setup import build_problem, build_pruning_problem
from dtlearn.files.builtin import load_catalogue
from dtlearn.files.readers.read_options import ReadOptions
from dtlearn.files.sources import Source
from dtlearn.model.attribute import Attribute, Column
from dtlearn.model.dataset import Dataset, Samples
from dtlearn.model.errors import UserError
from dtlearn.model.node_array import create_leaves
from dtlearn.model.overrides import ManualPruning
from dtlearn.model.steps.base import DoneStep, Step
from dtlearn.model.steps.iti import RevisionStep
from dtlearn.model.tree import Tree


@dataclass(frozen=True, eq=False)
class RunConfig:
    data: Dataset | None  # None only if `tree` is set
    options: Options = field(default_factory=Options)
    tree: Tree | None = None  # a saved tree, used instead of growing one
    validation: Dataset | None = None  # a separate validation set for pruning
    overrides: Overrides = field(default_factory=dict)
    cuts: tuple[ManualPruning, ...] = ()  # the user's pruning decisions
    origin: tuple[Source, ReadOptions] | None = None  # kept to reload `data` with other options
    edit_token: object = None  # unique to each table edit, to detect unsaved edits

    @cached_property
    def is_blank(self) -> bool:
        """Whether there is no saved tree and the table has no usable row."""
        return self.tree is None and self.data is not None and not len(self.data.select_samples())

    @property
    def path(self) -> str | None:
        """The user's file that the data came from, if there is one."""
        source = self.origin[0] if self.origin else None
        return source if isinstance(source, str) and source not in load_catalogue() else None

    def validate_not_blank(self) -> None:
        if self.is_blank:
            raise UserError("The table has no rows yet, so there is no tree. Add some first.")

    def build_problem(self) -> Problem:
        if self.tree:
            return build_pruning_problem(self.tree, self.options, self.data)
        assert self.data is not None
        if self.is_blank:
            return _build_blank_problem(self.data, self.options)
        return build_problem(self.data, self.options, validation=self.validation)

    def generate_steps(self, problem: Problem, cached_steps: Sequence[RevisionStep] = ()) -> Iterator[Step]:
        if self.is_blank:
            return iter([DoneStep(lambda: problem.initial_tree, 0, (), problem.training_samples)])
        return training.generate_steps(problem, self.overrides, self.cuts, cached_steps)


def _build_blank_problem(data: Dataset, options: Options) -> Problem:
    """Return a problem with one leaf and no rows, so that every pane can be drawn."""
    if data.target.values == ():  # even an empty leaf needs a class
        columns = [
            Column(Attribute(c.name, ("?",)), c.encoded) if c.name == data.target_name else c for c in data.columns
        ]
        data = replace(data, columns=tuple(columns))
    statistics = np.zeros((1, len(data.target.labels) or 3))
    leaf = Tree(data.attributes, data.target, create_leaves(statistics), (), (0.0, 1.0))
    return Problem(
        data,
        options,
        resolve_config(options, data.task),
        Samples.create_empty(),
        Samples.create_empty(),
        saved_tree=leaf,
    )

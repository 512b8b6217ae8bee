"""The steps by which MSM-T and OC1 find the hyperplane of a node."""

from dataclasses import dataclass, field
from enum import Enum

from dtlearn.model.arrays import Bools, Floats
from dtlearn.model.hyperplane import Term
from dtlearn.model.split_tests import HyperplaneTest
from dtlearn.model.steps.base import Candidate, Step


@dataclass(frozen=True, eq=False)
class HyperplaneStep(Step):
    """Base class of the steps of a hyperplane search."""


@dataclass(frozen=True, eq=False)
class GroupClassesStep(HyperplaneStep):
    """MSM-T groups the rows into two point sets, A and B."""

    kind = "sets"
    in_a: Bools = field(repr=False)  # for each sample
    terms: tuple[Term, ...] = field(repr=False)  # the points' coordinates


@dataclass(frozen=True, eq=False)
class SolveProgramStep(HyperplaneStep):
    """The linear program is solved."""

    kind = "program"
    in_a: Bools = field(repr=False)
    violations: Floats = field(repr=False)  # by how much each sample violates its set's margin
    optimum: float
    plane: HyperplaneTest | None = field(repr=False)  # None for the null solution, w = 0
    is_usable: bool  # whether it gives each branch enough rows


class MoveKind(Enum):
    START = "start"  # the best axis-parallel test, written as a plane
    RESTART = "restart"  # a random plane
    PERTURB = "perturb"  # one weight changes
    SHIFT = "shift"  # θ changes
    JUMP = "jump"  # all change at once, in a random direction
    SEVERAL = "several"  # consecutive moves that are reported as one step


@dataclass(frozen=True, eq=False)
class PerturbHyperplaneStep(HyperplaneStep):
    """OC1 has perturbed its hyperplane."""

    kind = "swing"
    move: MoveKind
    term: Term | None = field(repr=False)  # whose weight was perturbed
    move_count: int  # since the last step
    before: Candidate | None = field(repr=False)
    after: Candidate = field(repr=False)
    alternative: Candidate = field(repr=False)  # the best axis-parallel test

    @property
    def candidate(self) -> Candidate:
        return self.after


@dataclass(frozen=True, eq=False)
class CompareHyperplaneStep(HyperplaneStep):
    """OC1 compares its best hyperplane with the best axis-parallel test."""

    kind = "plane"
    alternative: Candidate = field(repr=False)
    best: Candidate | None = field(repr=False)  # None if there are too few rows for a hyperplane
    climb_count: int
    weight_count: int
    is_selected: bool

    @property
    def candidate(self) -> Candidate | None:
        return self.best if self.is_selected else self.alternative

"""What a feature registers for each of its step classes. `view/presenter.py` collects the registrations."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from dtlearn.engine.problem import Problem
from dtlearn.model.steps.base import Step
from dtlearn.view.text.line import Line

type Pseudocode = list[tuple[str, ...]]  # for each line: its text, then the keys of the steps that execute it
type JsonObject = dict[str, Any]
type StepPresenters = dict[type[Step], StepPresenter[Any]]


@dataclass(frozen=True)
class StepPresenter[S: Step]:
    describe_step: Callable[[Problem, S], str]
    format_calculation: Callable[[Problem, S], list[Line]]
    serialize_step: Callable[[S], JsonObject] = lambda step: {}  # the keys that this class adds to `steps --json`
    get_line_key: Callable[[Problem, S], str] = lambda problem, step: step.kind  # see `Pseudocode`
    format_displayed_calculation: Callable[[Problem, S], list[Line]] | None = None  # if stages show the derivation

"""The description, calculation and JSON of any step, from the presenter that is registered for its class."""

from typing import Any

from dtlearn.engine.problem import Problem
from dtlearn.model.steps.base import Step
from dtlearn.view.ensembles import presenter as ensembles
from dtlearn.view.growing import presenter as growing
from dtlearn.view.iti import presenter as iti
from dtlearn.view.oblique import presenter as oblique
from dtlearn.view.pruning import presenter as pruning
from dtlearn.view.rules import presenter as rules
from dtlearn.view.step_presenter import JsonObject, StepPresenter, StepPresenters
from dtlearn.view.text.line import Line

STEP_PRESENTERS: StepPresenters = {}
for feature in (growing, pruning, oblique, iti, ensembles, rules):
    STEP_PRESENTERS |= feature.PRESENTERS


def get_presenter(step: Step) -> StepPresenter[Any]:
    """Return the presenter of the exact class of `step`. A subclass does not inherit its parent's wording."""
    if type(step) not in STEP_PRESENTERS:
        raise NotImplementedError(f"No presenter is registered for the step class {type(step).__name__}.")
    return STEP_PRESENTERS[type(step)]


def describe_step(problem: Problem, step: Step) -> str:
    return get_presenter(step).describe_step(problem, step)


def format_calculation(problem: Problem, step: Step) -> list[Line]:
    return get_presenter(step).format_calculation(problem, step)


def format_displayed_calculation(problem: Problem, step: Step) -> list[Line]:
    """Return the calculation for a window or slide, without the lines that the stages of `step` show."""
    presenter = get_presenter(step)
    return (presenter.format_displayed_calculation or presenter.format_calculation)(problem, step)


def serialize_step(problem: Problem, step: Step) -> JsonObject:
    return {
        "kind": step.kind,
        "path": list(step.path),
        "text": describe_step(problem, step),
        "working": [line.text for line in format_calculation(problem, step)],
    } | get_presenter(step).serialize_step(step)

"""The drawing that is registered for each class of steps."""

from typing import Any

from dtlearn.model.steps.base import Step
from dtlearn.view.ensembles import drawing as ensembles
from dtlearn.view.growing import drawing as growing
from dtlearn.view.iti import drawing as iti
from dtlearn.view.oblique import projection as oblique
from dtlearn.view.panes import outcome
from dtlearn.view.pruning import drawing as pruning
from dtlearn.view.step_drawing import StepDrawing, StepDrawings

STEP_DRAWINGS: StepDrawings = {Step: StepDrawing()}
for feature in (growing, pruning, oblique, iti, ensembles, outcome):
    STEP_DRAWINGS |= feature.DRAWINGS


def get_drawing(step: Step) -> StepDrawing[Any]:
    """Return the drawing of the nearest registered base class of `step`."""
    return next(STEP_DRAWINGS[base] for base in type(step).__mro__ if base in STEP_DRAWINGS)

"""Chooses which panes a step shows, and their relative widths."""

from dtlearn.model.dataset import Dataset
from dtlearn.model.steps.base import Phase
from dtlearn.model.steps.pruning import PruningDoneStep
from dtlearn.view.quiz.view_models import QuizViewModel
from dtlearn.view.selection import RowGroupSelection
from dtlearn.view.view_model import StepViewModel

MIN_THREE_PANE_WIDTH = 70  # ems
NARROW_TABS = "Plot", "Rows", "Try a case"  # these fit between the tree and the evidence
EVALUATION_TABS = "Accuracy", "Overfitting", "Compare"  # these replace the step's evidence and calculation


def choose_data_tab(data: Dataset) -> str:
    """Return "Plot" if most attributes of `data` are numeric, or else "Rows"."""
    numeric_count = sum(attribute.is_numeric for attribute in data.attributes)
    return "Plot" if 2 * numeric_count > len(data.attributes) else "Rows"


def choose_panes(view_model: StepViewModel, tab: str, is_user_tab: bool, width: float) -> tuple[str, ...]:
    """Return the panes, from left to right, for an area of `width` ems. A tab that the user chose is always shown."""
    phase, is_wide = view_model.step.phase, width >= MIN_THREE_PANE_WIDTH
    if not is_user_tab and isinstance(view_model.step, PruningDoneStep):
        return ("tree",)  # it shows the trees before and after pruning
    if not is_user_tab and (phase in (Phase.PRUNING, Phase.SIMPLIFYING) or not is_wide):
        return "tree", "evidence"
    if tab == "Accuracy" and isinstance(view_model.pinned, RowGroupSelection):
        return "evidence", "tabs"  # the evidence lists the rows of the selected cell of the confusion matrix
    if tab == "Rules" and phase is Phase.SIMPLIFYING:
        return "tabs", "evidence"
    if isinstance(view_model, QuizViewModel) or (tab in NARROW_TABS and is_wide):
        return "tree", "tabs", "evidence"
    return ("tabs",) if tab == "Compare" else ("tree", "tabs")


def get_default_boundaries(panes: tuple[str, ...], tab: str, is_narrow: bool) -> list[float]:
    """Return the boundaries between `panes`, as fractions of the width."""
    if len(panes) == 3:
        return [0.43, 0.72] if tab == "Plot" else [0.41, 0.76]
    if panes == ("tree", "evidence"):
        return [0.6 if is_narrow else 0.56]
    return [0.52 if is_narrow else 0.45] * (len(panes) - 1)

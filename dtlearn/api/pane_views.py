"""Default pane options, for exports that do not come from the window."""

from typing import Any

from dtlearn.engine.evaluation.error_curve import compute_error_curve
from dtlearn.model.errors import UserError
from dtlearn.model.progress import ProgressCallback
from dtlearn.teach.evaluation_modes import TREE_SCHEMES, ScoringRequest, get_unpruned_tree, list_available_schemes
from dtlearn.teach.timeline import Timeline, locate_last
from dtlearn.view.evaluation.tree_comparison import ComparedTree
from dtlearn.view.view_model import StepViewModel

PANES_NEEDING_ROWS = ("plot", "rows", "accuracy", "overfitting")


def build_default_pane_options(
    pane: str, timeline: Timeline, view_model: StepViewModel, on_progress: ProgressCallback
) -> dict[str, Any]:
    """Return the keyword arguments that draw `pane` in its initial state."""
    problem = timeline.problem
    if pane in PANES_NEEDING_ROWS and not (
        len(problem.training_samples) if pane == "overfitting" else len(problem.data)
    ):
        raise UserError(f"The {pane} pane needs the rows that grew the tree. Export from its data instead.")
    if pane == "accuracy":
        scheme = next(iter(list_available_schemes(problem, None)), "table")
        scoring = ScoringRequest(
            timeline.run_config, problem, scheme, view_model.step.predictor if scheme in TREE_SCHEMES else None
        )
        if isinstance(result := scoring.compute_scores(on_progress), str):
            raise UserError(result)
        return {"result": result, "note": scoring.caption}
    if pane == "overfitting":
        end = timeline.advance_to(locate_last, on_progress)
        cursor = timeline.steps.index(view_model.step) if view_model.step in timeline.steps else end
        return {"points": compute_error_curve(problem, timeline.steps), "cursor": cursor}
    if pane == "compare":
        timeline.advance_to(locate_last, on_progress)
        return {"pinned": ComparedTree(problem, get_unpruned_tree(timeline)), "name": "Before pruning"}
    return {}

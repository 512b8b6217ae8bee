"""Display names of a run's method, measure and nodes."""

from dtlearn.engine.problem import Problem
from dtlearn.model.tree import Path
from dtlearn.view.oblique.text import compute_path_number


def get_measure_title(problem: Problem) -> str:
    """Return the name of the criterion that selects tests."""
    if not problem.config.scores_splits:
        return "linear program"
    return "first that divides" if problem.config.selects_first_attribute else problem.config.measure.title


def get_display_number(problem: Problem, path: Path, visit_number: int) -> int:
    """Return a node's number: its heap index in an oblique tree, or else `visit_number`."""
    return compute_path_number(path) if problem.config.is_oblique else visit_number

"""The algorithm's pseudocode, and the line that each step executes."""

from dtlearn.engine.problem import Problem
from dtlearn.model.steps.base import Step
from dtlearn.view.ensembles.presenter import build_ensemble_pseudocode
from dtlearn.view.growing.presenter import build_growth_pseudocode, build_search_pseudocode
from dtlearn.view.iti.presenter import build_iti_pseudocode
from dtlearn.view.oblique.presenter import build_msmt_pseudocode, build_oc1_pseudocode
from dtlearn.view.presenter import get_presenter
from dtlearn.view.pruning.presenter import build_pruning_pseudocode
from dtlearn.view.rules.presenter import build_rule_pseudocode
from dtlearn.view.step_presenter import Pseudocode

METHOD_PSEUDOCODE = {"iti": build_iti_pseudocode}  # for methods that replace top-down growing
SEARCH_PSEUDOCODE = {"msmt": build_msmt_pseudocode, "oc1": build_oc1_pseudocode}  # or only its split search


def build_pseudocode(problem: Problem) -> list[str]:
    return [text for text, *_ in _build_lines(problem)]


def get_pseudocode_index(problem: Problem, step: Step) -> int | None:
    """Return the index of the pseudocode line of `step`, or None if it executes no line."""
    key = get_presenter(step).get_line_key(problem, step)
    return next((index for index, (_, *keys) in enumerate(_build_lines(problem)) if key in keys), None)


def _build_lines(problem: Problem) -> Pseudocode:
    if problem.is_ensemble:
        return build_ensemble_pseudocode(problem)
    if (method := problem.options.method) in METHOD_PSEUDOCODE:
        lines = METHOD_PSEUDOCODE[method](problem)
    else:
        lines = build_growth_pseudocode(problem, SEARCH_PSEUDOCODE.get(method, build_search_pseudocode)(problem))
    return lines + build_pruning_pseudocode(problem) + build_rule_pseudocode(problem)

import dtlearn
from dtlearn.engine import training
from dtlearn.engine.config.options import Options
from dtlearn.engine.problem_setup import build_problem
from dtlearn.view.pseudocode import build_pseudocode, get_pseudocode_index


def get_highlighted_lines(name, **options):
    problem = build_problem(dtlearn.load(name), Options(**options))
    code, highlighted = build_pseudocode(problem), {}
    for step in training.generate_steps(problem):
        line = get_pseudocode_index(problem, step)
        highlighted.setdefault(step.kind, set()).add(None if line is None else code[line].strip())
    return highlighted


def test_each_step_highlights_its_line():
    assert get_highlighted_lines("play-tennis") == {
        "arrive": {"grow(rows):", "for each branch: grow(its rows)"},
        "check": {"if the rows are all one class:"},
        "try": {"score each attribute by information gain"},
        "candidates": {"choose the highest"},
        "split": {"split the rows by that test"},
        "leaf": {"return a leaf with the majority class"},
        "done": {None},
    }


def test_pseudocode_depends_on_method():
    assert get_highlighted_lines("loan-default", method="hunt")["candidates"] == {
        "choose the first that divides the rows"
    }
    assert get_highlighted_lines("golf-hours", min_score=99)["leaf"] == {"if no test is good enough: return a leaf"}


def test_pruning_highlights_pruner_lines():
    growing = {line.strip() for line in build_pseudocode(build_problem(dtlearn.load("watermelon"), Options()))[:8]}
    compared = get_highlighted_lines("watermelon", prune="reduced-error")["compare"]
    assert None not in compared and not compared & growing

"""Print each step of growing and pruning, with its arithmetic."""

import sys
from argparse import Namespace
from contextlib import nullcontext

from dtlearn.cli.console import print_json, show_progress
from dtlearn.cli.flags import Parser, add_json_argument
from dtlearn.cli.sources import add_data_arguments, read_problem
from dtlearn.engine import training
from dtlearn.engine.problem import Problem
from dtlearn.model.steps.base import Phase, SplitSearchResult, Step
from dtlearn.model.steps.ensembles import EnsembleStep
from dtlearn.model.steps.growing import SplitNodeStep
from dtlearn.model.steps.pruning import PruningDoneStep
from dtlearn.view.ensembles.presenter import format_ensemble
from dtlearn.view.graphics.style import replace_control_characters
from dtlearn.view.growing.split_calculation import describe_rejection, format_scores, get_score_title
from dtlearn.view.presenter import describe_step, format_calculation, serialize_step
from dtlearn.view.stages import GrownTreeStage, list_stages
from dtlearn.view.text.expression import Expression
from dtlearn.view.text.line import list_definitions, make_definition_note
from dtlearn.view.text.numbers import truncate_text
from dtlearn.view.text.tree_text import format_tree


def add_arguments(parser: Parser) -> None:
    parser.add_argument("--brief", action="store_true", help="print the sentences without the arithmetic")
    add_json_argument(parser)
    add_data_arguments(parser)


def run(args: Namespace) -> None:
    problem = read_problem(args.data, args, "steps")
    printed_lines: set[str] = set()
    with nullcontext() if sys.stdout.isatty() else show_progress("Stepping"):
        printed_definitions: set[Expression] = set()
        previous: Step | None = None
        for number, step in enumerate(training.generate_steps(problem), 1):
            if args.json:
                print_json({"step": number, **serialize_step(problem, step)})
            else:
                for stage in list_stages(problem, step, previous):
                    if isinstance(stage, GrownTreeStage):
                        print(f"\n     {describe_step(problem, stage)}")
                        for line in [] if args.brief else format_tree(stage.tree).splitlines():
                            print(f"       {line}")
                if step.starts_section and number > 1:
                    printed_lines.clear()
                    print()
                print(f"{number:>3}. {replace_control_characters(describe_step(problem, step))}")
                for line in [] if args.brief else _format_details(problem, step, printed_lines, printed_definitions):
                    print(f"       {replace_control_characters(line)}".rstrip())
            previous = step
            sys.stdout.flush()


def _format_details(
    problem: Problem, step: Step, printed_lines: set[str], printed_definitions: set[Expression]
) -> list[str]:
    """Return the calculation of `step`, omitting the node's lines that are already in `printed_lines`.

    Each definition that is not in `printed_definitions` comes first.
    """
    if step.kind == "candidates" and step.search_result:
        return _format_ranking(problem, step.search_result)
    if isinstance(step, EnsembleStep):
        ensemble_lines = format_ensemble(step.ensemble).splitlines() if step.kind in ("code", "done") else []
        return [*filter(None, ensemble_lines), *(line.text for line in format_calculation(problem, step))]
    if step.phase is Phase.DONE:
        summary = format_calculation(problem, step) if isinstance(step, PruningDoneStep) else []
        return [*format_tree(step.tree).splitlines(), *(line.text for line in summary)]
    may_repeat = isinstance(step, SplitNodeStep) or step.kind in ("prune", "keep")
    calculation = format_calculation(problem, step)
    lines = [line.text for line in calculation]
    new_lines = [line for line in lines if line not in printed_lines or not (may_repeat or "(node) =" in line)]
    printed_lines.update(lines)
    definitions = [make_definition_note(d).text for d in list_definitions(calculation) if d not in printed_definitions]
    printed_definitions.update(list_definitions(calculation))
    return definitions + new_lines


def _format_ranking(problem: Problem, search_result: SplitSearchResult) -> list[str]:
    scores = format_scores(search_result)
    ranked = sorted(
        (c for c in search_result.candidates if c.test),
        key=lambda c: (c is not search_result.best_candidate, bool(c.rejection), -float(f"{c.score:.9g}")),
    )
    names = [truncate_text(c.test.question, 50) for c in ranked if c.test]
    width = max(map(len, names))
    return [f"{'':<{width}}  {get_score_title(problem)}"] + [
        f"{name:<{width}}  {scores[c.column]}  {'wins' if c is search_result.best_candidate else describe_rejection(c)}"
        for name, c in zip(names, ranked, strict=True)
    ]

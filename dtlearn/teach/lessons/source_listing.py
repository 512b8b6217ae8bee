"""Extracts engine source code for a lesson or the Algorithm tab. The source is parsed, not imported."""

import ast
from functools import cache
from itertools import groupby
from pathlib import Path
from textwrap import dedent

from dtlearn import engine
from dtlearn.model.errors import make_unknown_name_error
from dtlearn.model.steps.base import Step
from dtlearn.model.steps.growing import MakeLeafStep, ScoreAttributeStep, SelectSplitStep
from dtlearn.teach.lessons.model import Listing
from dtlearn.view.stages import GrownTreeStage, LeafBoundStage, ObservedErrorsStage

ENGINE_DIRECTORY = Path(engine.__file__).parent
# These steps and stages show the results of code that has already run, so their listing is that code.
FIXED_LISTINGS: dict[type[Step], str] = {
    ScoreAttributeStep: "splitting find_best_test",
    SelectSplitStep: "splitting choose_best_attribute select_best_candidate select_best_column",
    GrownTreeStage: "training generate_steps",
    ObservedErrorsStage: "losses compute_training_errors",
    LeafBoundStage: "error_based compute_upper_bounds",
}


@cache
def load_listing(spec: str) -> Listing:
    """Return the listing for `spec`: an engine module and functions, as in "measures entropy gini"."""
    module, *names = spec.split()
    modules = {path.stem: path for path in _read_sources()}
    if module not in modules:
        raise make_unknown_name_error("module of the engine called", module, modules)
    source = _read_sources()[modules[module]]
    functions = {node.name: node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)}
    lines: list[str] = []
    for name in names or [""]:
        if name not in functions:
            raise make_unknown_name_error(f"function in {module}.py called", name, functions)
        lines += ["", *_get_lines(source, functions[name])]
    return Listing(_format_path(modules[module]), tuple(lines[1:]))


def load_step_listing(step: Step) -> tuple[Listing, tuple[int, ...]]:
    """Return the functions that create `step`, and the line indices of the paragraphs that do so."""
    if type(step) in FIXED_LISTINGS:
        return load_listing(FIXED_LISTINGS[type(step)]), ()
    listing, paragraphs = _find_step_source(type(step).__name__)
    if isinstance(step, MakeLeafStep):  # created either before or after the search
        paragraphs = paragraphs[1:] if step.contest else paragraphs[:1]
    return listing, sum(paragraphs, ())


@cache
def _find_step_source(class_name: str) -> tuple[Listing, list[tuple[int, ...]]]:
    titles, lines = dict[str, None](), list[str]()
    for path, source in _read_sources().items():
        for node in ast.parse(source).body if class_name in source else []:
            for function in node.body if isinstance(node, ast.ClassDef) else [node]:
                if isinstance(function, ast.FunctionDef) and _creates_step(function, class_name):
                    titles[_format_path(path)] = None
                    lines += [*_get_lines(source, function), ""]
    paragraphs = [tuple(indices) for _, indices in groupby(range(len(lines)), key=lambda index: bool(lines[index]))]
    creating = [indices for indices in paragraphs if any(class_name in lines[index] for index in indices)]
    return Listing(", ".join(titles), tuple(lines[:-1])), creating


def _creates_step(function: ast.FunctionDef, class_name: str) -> bool:
    """Return whether `function` calls the class `class_name`, or passes it as the first argument of a call."""
    return any(
        class_name in ast.unparse(operand).replace(".", " ").split()
        for call in ast.walk(function)
        if isinstance(call, ast.Call)
        for operand in [call.func, *call.args[:1]]
    )


@cache
def _read_sources() -> dict[Path, str]:
    return {path: path.read_text(encoding="utf-8") for path in sorted(ENGINE_DIRECTORY.rglob("[a-z]*.py"))}


def _get_lines(source: str, function: ast.FunctionDef) -> list[str]:
    return dedent("\n".join(source.split("\n")[function.lineno - 1 : function.end_lineno])).split("\n")


def _format_path(path: Path) -> str:
    return path.relative_to(ENGINE_DIRECTORY.parents[1]).as_posix()

"""Builds the runs that a lesson's settings specify, and finds steps in them by description."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import count
from pathlib import Path
from typing import Any

from dtlearn.engine import training
from dtlearn.engine.config.options import Options
from dtlearn.engine.config.textbooks import add_preset_method
from dtlearn.engine.evaluation import validation
from dtlearn.files.builtin import load_catalogue
from dtlearn.files.loading import load_dataset
from dtlearn.files.readers.read_options import ReadOptions
from dtlearn.model.errors import UserError, make_unknown_name_error
from dtlearn.model.option_spec import OptionSpec, get_option_specs
from dtlearn.model.predictor import Predictor
from dtlearn.model.steps.base import Step
from dtlearn.model.steps.growing import ScoreAttributeStep
from dtlearn.model.tree import Node
from dtlearn.teach.run_config import RunConfig
from dtlearn.teach.timeline import Timeline, locate_index, locate_last

LEARNING_OPTIONS = {option.flag[2:]: option for option in get_option_specs(Options)}
# A types file is left out: a lesson reads only tables, and only those beside it.
READ_OPTIONS = {option.flag[2:]: option for option in get_option_specs(ReadOptions) if option.name != "types_file"}
OPTIONS = LEARNING_OPTIONS | READ_OPTIONS


@dataclass(frozen=True)
class RunSpec:
    """A lesson's dataset name and option values. Equal specs share one run."""

    data: str
    values: frozenset[tuple[str, Any]] = frozenset()

    def replace_option(self, name: str, text: str) -> RunSpec:
        if name not in OPTIONS:
            raise make_unknown_name_error("option", name, OPTIONS)
        others = frozenset(pair for pair in self.values if pair[0] != name)
        new = set() if text == "default" else {(name, _parse_option_value(OPTIONS[name], text))}
        return replace(self, values=others | new)

    def get_keywords(self, table: dict[str, OptionSpec]) -> dict[str, Any]:
        return {table[name].name: value for name, value in self.values if name in table}


def _parse_option_value(option: OptionSpec, text: str) -> Any:
    value: Any
    try:
        if option.type is bool:
            value = {"yes": True, "no": False}[text.lower()]
        elif option.is_repeatable:
            value = tuple(part.strip() for part in text.split(","))
        else:
            value = text.lower() if text.lower() in option.choices else option.type(text)
    except KeyError, ValueError:
        expected = "yes or no" if option.type is bool else option.expected
        raise UserError(f'The option "{option.flag[2:]}" must be {expected}, not "{text}".') from None
    option.validate_value(value)
    return value


class LessonRun:
    """A run whose steps, tree and cross-validation are computed lazily."""

    def __init__(self, run_config: RunConfig, on_progress: Callable[[], None]) -> None:
        self.run_config, self.timeline, self._on_progress = run_config, Timeline(run_config), on_progress
        self.problem = self.timeline.problem

    @cached_property
    def names(self) -> list[str]:
        return [attribute.name for attribute in self.problem.data.attributes]

    @cached_property
    def tree(self) -> Predictor:
        return training.fit_model(self.problem)

    @cached_property
    def cross_validation(self) -> validation.Evaluation:
        data = self.run_config.data
        assert data is not None
        fold_count = min(validation.DEFAULT_FOLD_COUNT, len(data.select_samples()))
        return validation.cross_validate(
            data, self.run_config.options, fold_count, None, lambda fraction: self._on_progress()
        )

    def iterate_steps(self) -> Iterator[tuple[int, Step]]:
        for index in count():
            if self.timeline.advance_to(locate_index(index), lambda fraction: self._on_progress()) < index:
                return
            yield index, self.timeline.steps[index]

    def find_step_index(self, text: str) -> int:
        """Return the index of a step, such as "first", "last", "12", "candidates at Sunny",
        "try Wind at root" or "insert #5".
        """
        if text == "last":
            return self.timeline.advance_to(locate_last, lambda fraction: self._on_progress())
        if text == "first" or text.isdecimal():
            number = 1 if text == "first" else int(text[:9])
            if self.timeline.advance_to(locate_index(number - 1), lambda fraction: self._on_progress()) != number - 1:
                raise UserError(f"This run has no step {text}. Steps are counted from 1.")
            return number - 1
        description, _, ordinal = text.partition(" #")
        if ordinal and not ordinal.isdecimal():
            raise UserError(f'A number follows #, as in "{description} #2" for the second such step.')
        remaining = int(ordinal[:9] or 1)
        head, node = split_at_keyword(description, "at", self.names)
        kind, _, attribute = head.partition(" ")
        kinds = {}
        for index, step in self.iterate_steps():
            kinds[step.kind] = True
            is_match = step.kind == kind and (not node or is_step_at(step, node))
            if is_match and (not attribute or attribute == self._get_scored_attribute(step)):
                remaining -= 1
                if remaining == 0:
                    return index
        if kind not in kinds:
            raise make_unknown_name_error("step in this run of the kind", kind, ["first", "last", *kinds])
        if attribute and attribute not in self.names:
            raise make_unknown_name_error("attribute", attribute, self.names)
        if node and kind not in (node_kinds := self._list_kinds_at(node)):
            raise UserError(f'This run has no step "{kind}" at {node}, only: {", ".join(node_kinds)}.')
        raise UserError(f'This run has no step "{text}". "dtlearn steps" prints those that it has.')

    def find_step(self, text: str) -> Step:
        return self.timeline.steps[self.find_step_index(text)]

    def _list_kinds_at(self, node: str) -> list[str]:
        if kinds := {step.kind: True for _, step in self.iterate_steps() if is_step_at(step, node)}:
            return list(kinds)
        raise make_unknown_name_error(
            "node", node, dict.fromkeys(_format_node_path(step) for _, step in self.iterate_steps())
        )

    def _get_scored_attribute(self, step: Step) -> str:
        return (
            self.problem.data.attributes[step.scored_columns[-1]].name if isinstance(step, ScoreAttributeStep) else ""
        )


def make_run_loader(directory: Path, on_progress: Callable[[], None]) -> Callable[[RunSpec], LessonRun]:
    """Return a cached function from `RunSpec` to run, with data paths relative to `directory`.
    `on_progress` is called often during long work, and may raise to cancel it.
    """
    load_cached = cache(load_dataset)

    @cache
    def get_run(spec: RunSpec) -> LessonRun:
        source, read_options = _resolve_source(directory, spec.data), ReadOptions(**spec.get_keywords(READ_OPTIONS))
        options = Options(**add_preset_method(spec.get_keywords(LEARNING_OPTIONS)))
        return LessonRun(
            RunConfig(load_cached(source, read_options), options, origin=(source, read_options)), on_progress
        )

    return get_run


def _resolve_source(directory: Path, name: str) -> str:
    if name in load_catalogue():
        return name
    path = (directory / name).resolve()
    if not path.is_relative_to(directory.resolve()):
        raise UserError(f'"{name}" is outside the lesson\'s folder. Keep a lesson and its tables together.')
    if not path.is_file():
        raise make_unknown_name_error("data set, or file beside the lesson,", name, load_catalogue())
    return str(path)


def split_at_keyword(text: str, keyword: str, names: Iterable[str] = ()) -> tuple[str, str]:
    """Split `text` at `keyword`, ignoring occurrences inside `names`, such as "age at onset".

    >>> split_at_keyword("score Wind at Rain", "at"), split_at_keyword("leaves", "at")
    (('score Wind', 'Rain'), ('leaves', ''))
    """
    masked, separator = text, f" {keyword} "
    for name in names:
        masked = masked.replace(name, "_" * len(name)) if separator in name else masked
    index = masked.find(separator)
    return (text, "") if index < 0 else (text[:index], text[index + len(separator) :])


def is_step_at(step: Step, text: str) -> bool:
    """Return whether `step` is at the node named by `text`: "root", "Sunny / High" or "right / left"."""
    parts = [] if text == "root" else [part.strip() for part in text.split("/")]
    if len(parts) != len(step.path):
        return False
    below_root = Node(step.tree, step.node).path_nodes[1:] if parts else []
    return all(part in _generate_branch_names(node) for part, node in zip(parts, below_root, strict=False))


def _format_node_path(step: Step) -> str:
    conditions = (node.condition for node in Node(step.tree, step.node).path_nodes) if step.path else ()
    return " / ".join(condition.format_label() for condition in conditions if condition) or "root"


def _generate_branch_names(node: Node) -> Iterable[str]:
    assert node.parent and node.condition
    yield node.condition.format_label()
    yield node.condition.format_text()
    yield {0: "left", len(node.parent.children) - 1: "right"}.get(node.branch, "middle")

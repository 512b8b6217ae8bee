"""A lazily generated list of steps, and locators that find an index in it."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from threading import Lock

from dtlearn.engine.iti.learner import find_reusable_steps
from dtlearn.engine.registry import get_tree_count
from dtlearn.model.steps.base import DoneStep, Phase, Step
from dtlearn.model.steps.ensembles import EnsembleStep, LimitDepthStep, VoteStep
from dtlearn.model.steps.growing import MakeLeafStep, SelectSplitStep, SplitNodeStep
from dtlearn.model.steps.iti import RevisionStep
from dtlearn.model.steps.oblique import SolveProgramStep
from dtlearn.model.tree import Path
from dtlearn.teach.run_config import RunConfig


class Timeline:
    def __init__(self, run_config: RunConfig, previous: Timeline | None = None) -> None:
        """After a table edit, ITI reuses the steps of `previous` that are still valid."""
        self.run_config, self.problem = run_config, run_config.build_problem()
        self.steps: list[Step] = []
        self.node_ends: list[int] = []  # indices of the steps that complete a node
        self.node_starts: list[int] = []  # indices of the steps that first visit a node
        self.is_finished = False
        cached_steps = []
        if previous and not run_config.is_blank:
            cached_steps = find_reusable_steps(previous.problem, previous.steps, self.problem)
        self._step_iterator, self._lock = run_config.generate_steps(self.problem, cached_steps), Lock()
        self._tree_count = get_tree_count(self.problem) if self.problem.is_ensemble else 1
        self._completed_weight = 0.0  # the weight of the rows that are in leaves

    def generate_step(self) -> None:
        """Append the next step, or set `is_finished`. Thread-safe."""
        with self._lock:
            step = next(self._step_iterator, None)
            if step is None:
                self.is_finished = True
                return
            self.steps.append(step)
            self._completed_weight += step.completed_weight / self._tree_count
            if step.starts_section and step.phase is Phase.GROWING:
                self.node_starts.append(len(self.steps) - 1)
            if step.ends_node:
                self.node_ends.append(len(self.steps) - 1)

    def advance_to(self, locator: StepLocator, progress: Callable[[float], None] = lambda fraction: None) -> int:
        """Generate steps until `locator` finds one, and return its index."""
        while (index := locator(self)) is None:
            progress(self._completed_weight / (self.problem.training_samples.weight or 1))
            self.generate_step()
        return index

    def count_visited_nodes(self, index: int) -> int:
        """Return the number of nodes visited up to step `index`."""
        return bisect_right(self.node_starts, index)


StepLocator = Callable[[Timeline], int | None]  # None until enough steps are known


def locate_last(timeline: Timeline) -> int | None:
    return len(timeline.steps) - 1 if timeline.is_finished else None


def locate_index(index: int) -> StepLocator:
    return lambda timeline: max(index, 0) if max(index, 0) < len(timeline.steps) else locate_last(timeline)


def locate_next_node(index: int) -> StepLocator:
    def locate_step(timeline: Timeline) -> int | None:
        was_finished = timeline.is_finished  # read first: another thread may be adding steps
        position = bisect_right(timeline.node_ends, index)
        if position < len(timeline.node_ends):
            return timeline.node_ends[position]
        return locate_last(timeline) if was_finished else None

    return locate_step


def locate_previous_node(index: int) -> StepLocator:
    return lambda timeline: (
        timeline.node_ends[position - 1] if (position := bisect_left(timeline.node_ends, index)) else 0
    )


def locate_first(predicate: Callable[[Step], bool]) -> StepLocator:
    """Locate the first step that satisfies `predicate`, or else the last. Tests each step once."""
    next_index = 0

    def locate_step(timeline: Timeline) -> int | None:
        nonlocal next_index
        was_finished = timeline.is_finished
        while next_index < len(timeline.steps):
            if predicate(timeline.steps[next_index]):
                return next_index
            next_index += 1
        return locate_last(timeline) if was_finished else None

    return locate_step


def locate_decision(path: Path) -> StepLocator:
    """Locate the step at which the node at `path` selects a split or becomes a leaf."""
    return locate_first(
        lambda step: step.path == path and isinstance(step, SelectSplitStep | SolveProgramStep | MakeLeafStep)
    )


def locate_growth_end() -> StepLocator:
    return locate_first(lambda step: step.phase in (Phase.PRUNING, Phase.DONE))


def locate_insertion(row: int) -> StepLocator:
    """Locate the step at which ITI inserts `row`, or else the first step that is not ITI's."""
    return locate_first(lambda step: step.phase is not Phase.REVISING or step.focused_row == row)


def _get_ensemble_position(step: EnsembleStep) -> tuple[bool, int]:
    count = step.depth if isinstance(step, LimitDepthStep) else len(step.ensemble.trees)
    return isinstance(step, VoteStep | DoneStep), count


def locate_equivalent(old: Step) -> StepLocator:
    """Locate the step of another run that best matches `old`: the same kind at the same node, if any."""
    if old.phase is Phase.PRUNING:
        return locate_growth_end()
    if isinstance(old, RevisionStep):
        return locate_insertion(old.update.row)
    if isinstance(old, EnsembleStep) and old.phase is Phase.ENSEMBLE:
        return locate_first(
            lambda step: (
                not isinstance(step, EnsembleStep) or _get_ensemble_position(step) >= _get_ensemble_position(old)
            )
        )
    if old.phase is not Phase.GROWING:
        return locate_last

    def is_match(step: Step) -> bool:
        if step.phase is not Phase.GROWING or step.path > old.path:
            return True
        is_ancestor = step.path == old.path[: len(step.path)]
        is_same_kind = step.kind == old.kind or isinstance(step, SplitNodeStep)  # a method may lack this kind
        return (step.path == old.path and is_same_kind) or (is_ancestor and isinstance(step, MakeLeafStep))

    return locate_first(is_match)

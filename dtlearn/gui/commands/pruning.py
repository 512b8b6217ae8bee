"""Pruning commands: prune a node manually, set alpha, and load a validation set from a file."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from dtlearn.engine.pruning.cost_complexity import select_round_alpha
from dtlearn.engine.registry import PRUNERS
from dtlearn.files.inference.schema_matching import load_matching
from dtlearn.files.readers.read_options import DEFAULT_READ_OPTIONS
from dtlearn.gui.dialogs import prompts
from dtlearn.gui.state import State
from dtlearn.gui.widgets.basic import MenuEntry
from dtlearn.model.dataset import Dataset
from dtlearn.model.errors import UserError
from dtlearn.model.steps.base import Phase, Step
from dtlearn.model.steps.pruning import PruneSubtreeStep, PruningStep, RouteValidationStep, SelectAlphaStep
from dtlearn.model.tree import Node
from dtlearn.teach.timeline import locate_first, locate_last
from dtlearn.view.selection import AlphaSelection


def prune_selected_node(state: State, node: int) -> None:
    """Prune `node` after the pruner has run. That may move or remove it, so use its final path."""
    if state.view_model.step.phase is Phase.REVISING:
        raise UserError("ITI may still rearrange this node. Press End, and then prune the finished tree.")
    timeline = state.timeline

    def is_manual_prune(step: Step) -> bool:
        return isinstance(step, PruneSubtreeStep) and step.comparison.pruner == "hand" and step.node == node

    def apply_pruning(end: int) -> None:
        tree, run_config = timeline.steps[end].tree, timeline.run_config
        if node in tree.internal_nodes:
            state.open_run(
                replace(run_config, cuts=(*run_config.cuts, Node(tree, node).path)), locate_first(is_manual_prune)
            )
        else:
            state.show_notice("A later step prunes this node already.")

    state.jobs.start_job("open", "Growing", partial(timeline.advance_to, locate_last), apply_pruning)


def set_alpha(state: State, index: int) -> None:
    """Set alpha to that of subtree `index` of the pruning sequence, and keep that subtree selected."""
    step = state.view_model.step
    if isinstance(step, SelectAlphaStep) and index != step.sequence.selected_index:
        _open_with_alpha(state, select_round_alpha(step.sequence.alphas, index))


def move_alpha(state: State, delta: int) -> None:
    """Move alpha by `delta` subtrees. From any other step, go to the alpha selection step first."""
    step, pinned = state.view_model.step, state.view_model.pinned
    if isinstance(step, SelectAlphaStep):
        index = pinned.index if isinstance(pinned, AlphaSelection) else step.sequence.selected_index
        index = min(max(index + delta, 0), len(step.sequence.alphas) - 1)
        state.pin_selection(AlphaSelection(index))
        set_alpha(state, index)
    elif "alpha" in PRUNERS[state.view_model.problem.config.prune].option_names:
        state.go_to(locate_first(lambda step: isinstance(step, SelectAlphaStep)))


def validate_alpha(state: State) -> None:
    """Prune by cost-complexity, with the alpha that validation chooses."""
    _open_with_alpha(state, None)


def _open_with_alpha(state: State, alpha: float | None) -> None:
    def show_tree() -> None:
        if isinstance(step := state.view_model.step, SelectAlphaStep):
            state.pin_selection(AlphaSelection(step.sequence.selected_index))

    options = replace(state.run_config.options, prune="cost-complexity", alpha=alpha)
    locator = locate_first(lambda step: isinstance(step, SelectAlphaStep))
    state.open_run(replace(state.run_config, options=options, cuts=()), locator, show_tree)


def ask_for_dataset(state: State, title: str, on_done: Callable[[Dataset], None]) -> None:
    """Ask for a file with the tree's columns, and pass its dataset to `on_done`."""
    if path := prompts.ask_open_path(state, title):
        data = state.view_model.data
        state.jobs.start_job(
            "open", "Reading", partial(load_matching, path, data.attributes, data.target, DEFAULT_READ_OPTIONS), on_done
        )


def ask_for_pruning_file(state: State) -> None:
    ask_for_dataset(state, "A validation set, for pruning", partial(_set_validation_data, state))


def build_pruning_file_menu(state: State) -> list[MenuEntry]:
    entries = [MenuEntry("Prune with a file…", partial(ask_for_pruning_file, state), "U")]
    if (rows := state.run_config.validation) is not None:
        entries.append(MenuEntry(f"Stop using {rows.name}", partial(state.change_run, validation=None)))
    return entries


def _set_validation_data(state: State, data: Dataset) -> None:
    """Prune with `data`. Switch to reduced-error if the pruner would ignore it; any pruner can use
    the data of a saved tree.
    """
    run_config, config = state.run_config, state.view_model.problem.config
    options = run_config.options
    if PRUNERS[config.prune].accepts_validation_set:
        options = replace(options, alpha=None)
    elif not (options.pre_prune or (run_config.tree and config.prune != "none")):
        options = replace(options, prune="reduced-error")
    run_config = replace(run_config, data=data) if run_config.tree else replace(run_config, validation=data)
    step_type = RouteValidationStep if PRUNERS[options.prune or "none"].needs_validation_set else PruningStep
    state.open_run(
        replace(run_config, options=options, cuts=()),
        locate_first(lambda step: isinstance(step, step_type)),
        lambda: state.show_notes([*data.notes, *state.view_model.problem.notes]),
    )

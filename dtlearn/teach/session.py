"""Saves and loads a `RunConfig` with its step index, and computes the final tree of a run."""

from collections.abc import Collection
from dataclasses import asdict, fields, replace
from pathlib import Path

from dtlearn.engine import training
from dtlearn.engine.config.applicability import ALREADY_GROWN, find_inactive_options
from dtlearn.engine.config.options import TRAINING_ONLY_OPTIONS, Options
from dtlearn.files.disk import FilePath
from dtlearn.files.file_kinds import detect_file_kind
from dtlearn.files.readers.read_options import ReadOptions
from dtlearn.files.serialization.sessions import Session, load_session, save_session
from dtlearn.files.serialization.trees import load_tree
from dtlearn.model.ensemble import select_member
from dtlearn.model.errors import UserError, make_unknown_name_error
from dtlearn.model.option_spec import get_option_specs
from dtlearn.model.predictor import Predictor
from dtlearn.model.progress import ProgressCallback, ignore_progress
from dtlearn.model.steps.base import Phase
from dtlearn.teach.run_config import RunConfig
from dtlearn.teach.timeline import Timeline, locate_first


def save_run_config(run_config: RunConfig, step: int, path: FilePath) -> None:
    options = asdict(run_config.options)  # all of them, so that a later change of defaults changes no lesson
    save_session(
        Session(
            run_config.data,
            options,
            run_config.overrides,
            run_config.cuts,
            step,
            run_config.tree,
            run_config.validation,
        ),
        path,
    )


def load_run_config(path: FilePath, options: Options) -> tuple[RunConfig, int]:
    """Return the configuration and step index in a tree or session file. `options` can prune a tree."""
    if detect_file_kind(path) == "tree":
        return create_saved_tree_config(load_tree(path), options), 0
    if flags := get_changed_flags(options):
        raise UserError(
            f"{Path(path).name} is a session, which brings its own options, so {', '.join(flags)} "
            "would be ignored. Leave that out, and change the options in the window."
        )
    saved = load_session(path)
    known = [field.name for field in fields(Options)]
    try:
        if unknown := [name for name in saved.options if name not in known]:
            raise make_unknown_name_error("option", unknown[0], known)
        options = Options(**saved.options)
        run_config = RunConfig(saved.data, options, saved.tree, saved.validation, saved.overrides, saved.pruned)
        run_config.build_problem()
    except UserError as error:
        raise UserError(f"{Path(path).name} has a setting that cannot be used. {error}") from None
    return run_config, saved.step


def create_saved_tree_config(predictor: Predictor, options: Options) -> RunConfig:
    """Raise UserError for any of `options` that has no effect on a finished tree without data."""
    run_config = RunConfig(None, replace(options, member=None), select_member(predictor, options.member))
    inactive = find_inactive_options(run_config.build_problem())
    ignored = {*TRAINING_ONLY_OPTIONS, *(name for name, reason in inactive.items() if reason == ALREADY_GROWN)}
    if flags := get_changed_flags(options, ignored):
        raise UserError(
            f"A saved tree is already grown, so {', '.join(flags)} would be ignored. "
            "Leave that out, or open the data to grow a new tree."
        )
    return run_config


def get_changed_flags(values: Options | ReadOptions, names: Collection[str] | None = None) -> list[str]:
    """Return the flags of the non-default fields of `values`, restricted to `names` if it is given."""
    return [
        option.flag
        for option in get_option_specs(type(values))
        if (names is None or option.name in names) and getattr(values, option.name) != option.default
    ]


def compute_final_tree(timeline: Timeline, progress: ProgressCallback = ignore_progress) -> Predictor:
    """Return the final tree or ensemble of `timeline`, regardless of the current step."""
    if not (timeline.is_finished or timeline.run_config.overrides or timeline.run_config.cuts):
        return training.fit_model(timeline.problem)  # much faster than generating the steps
    return timeline.steps[timeline.advance_to(locate_first(lambda step: step.phase is Phase.DONE), progress)].predictor

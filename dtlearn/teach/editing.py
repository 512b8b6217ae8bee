"""Edits to the table of a `RunConfig`, and detection of unsaved user changes."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace

import numpy as np

from dtlearn.files.tables import editing
from dtlearn.model.dataset import Dataset
from dtlearn.model.errors import UserError
from dtlearn.model.overrides import PruningOverride
from dtlearn.teach.run_config import RunConfig


def require_table(run_config: RunConfig) -> Dataset:
    """Return the user's table. Unlike `Problem.data`, it has no label noise or appended rows."""
    if run_config.data is None:
        raise UserError('This tree was opened without its data. Choose "Give a saved tree data" in the File menu.')
    return run_config.data


def set_table_cell(run_config: RunConfig, row: int, name: str, text: str) -> RunConfig:
    return _apply_edit(run_config, lambda data: editing.set_cell(data, row, name, text))


def add_table_row(run_config: RunConfig, texts: Mapping[str, str] | None = None) -> RunConfig:
    return _apply_edit(run_config, lambda data: editing.add_row(data, texts))


def delete_table_row(run_config: RunConfig, row: int) -> RunConfig:
    return _apply_edit(run_config, lambda data: editing.delete_rows(data, [row]))


def replace_table(run_config: RunConfig, data: Dataset) -> RunConfig:
    """Replace the table with `data`, and discard the overrides, which refer to the previous tree."""
    return replace(run_config, data=data, overrides={}, cuts=())


def find_edited_row(old: Dataset, new: Dataset) -> int | None:
    """Return the index of the row that `new` adds or changes, or None."""
    if len(new) != len(old):
        return len(old) if len(new) > len(old) else None
    before, after = (np.array([column.encoded for column in data.columns]) for data in (old, new))
    differs = ((before != after) & ~(np.isnan(before) & np.isnan(after))).any(axis=0)
    return int(differs.argmax()) if differs.any() else None


def get_overrides_key(run_config: RunConfig) -> Hashable | None:
    """Return a hashable key for the user's split and pruning overrides, or None if there are none."""
    if not (run_config.overrides or run_config.cuts):
        return None
    name = "" if run_config.data is None else run_config.data.name
    return name, run_config.edit_token, run_config.options, frozenset(run_config.overrides.items()), run_config.cuts


def discards_overrides(old: RunConfig, new: RunConfig) -> bool:
    """Whether an override or a cut of `old` is missing from `new`. One that is replaced is not missing."""

    def get_keys(run_config: RunConfig) -> set[Hashable]:
        cuts = (replace(cut, prunes=True) if isinstance(cut, PruningOverride) else cut for cut in run_config.cuts)
        return {*(("override", path) for path in run_config.overrides), *cuts}

    return not get_keys(old) <= get_keys(new)


def _apply_edit(run_config: RunConfig, change: Callable[[Dataset], Dataset]) -> RunConfig:
    return replace(replace_table(run_config, change(require_table(run_config))), edit_token=object())

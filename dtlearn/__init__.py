"""Teach decision trees one step at a time.

>>> tree = fit(load("play-tennis"))
>>> tree.n_leaves
5
"""

from typing import Any

from dtlearn.api.functions import (
    bias_variance,
    evaluate,
    fit,
    incremental,
    load,
    load_tree,
    out_of_bag_error,
    parse_keywords,
    prune,
    simplify,
    steps,
)
from dtlearn.api.pictures import export_file
from dtlearn.api.tree import Ensemble, Tree
from dtlearn.engine.config.custom_measures import add_measure
from dtlearn.engine.config.options import Options
from dtlearn.files.readers.read_options import ReadOptions
from dtlearn.model.dataset import Dataset
from dtlearn.model.errors import DtlearnWarning, UserError

__all__ = [
    "Dataset",
    "DtlearnWarning",
    "Ensemble",
    "Tree",
    "UserError",
    "add_measure",
    "bias_variance",
    "evaluate",
    "export_file",
    "fit",
    "incremental",
    "load",
    "load_tree",
    "out_of_bag_error",
    "prune",
    "show",
    "simplify",
    "steps",
]


def show(source: Dataset | Tree | Ensemble | str | None = None, **options: Any) -> None:
    """Open the window on data or a tree, until it is closed. Options are those of `fit`."""
    if not isinstance(source, Dataset | Tree | Ensemble | str | None):
        raise UserError("What is shown must be a Dataset or a Tree: use dtlearn.load(...) or dtlearn.fit(...).")
    from dtlearn.gui.launch import launch_gui

    launch_gui(source, parse_keywords(Options, options), ReadOptions())

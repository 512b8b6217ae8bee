"""Dialogs that predict a file's rows with a tree, or attach the file as the tree's data."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from tkinter import ttk

from dtlearn.files.inference.schema_matching import load_matching
from dtlearn.files.preview import MAX_DISPLAYED_ROWS, MAX_READ_ROWS, Preview, build_preview, build_raw_preview
from dtlearn.files.readers.read_options import DEFAULT_READ_OPTIONS, ReadOptions
from dtlearn.files.tables.prediction_table import (
    DEFAULT_PREDICTION_OPTIONS,
    PredictionOptions,
    PredictionTable,
    apply_tree,
)
from dtlearn.files.tables.raw_table import pluralize_count
from dtlearn.gui.dialogs import prompts
from dtlearn.gui.dialogs.read_options import ReadDialog
from dtlearn.gui.state import State
from dtlearn.gui.widgets.form import OptionsForm
from dtlearn.gui.widgets.table_preview import PreviewColumn
from dtlearn.model.dataset import Dataset
from dtlearn.model.errors import UserError
from dtlearn.model.option_spec import get_option_specs
from dtlearn.model.predictor import Predictor
from dtlearn.model.progress import ProgressCallback, scale_progress
from dtlearn.teach.timeline import locate_equivalent


class TreeDialog(ReadDialog):
    """Shows the file's first rows with the tree's predictions."""

    def __init__(self, state: State, title: str, action: str, tree: Predictor, path: str) -> None:
        super().__init__(state, title, action, path, DEFAULT_READ_OPTIONS)
        self._tree, self._path, self.prediction_options = tree, path, DEFAULT_PREDICTION_OPTIONS

    def load_preview(self) -> None:
        write_predictions = partial(
            _preview_predictions, self._tree, self._path, self.read_options, self.prediction_options
        )
        self._state.jobs.start_job("look", "Looking", write_predictions, self._show_predictions)

    def _show_predictions(self, result: tuple[Preview, PredictionTable | None]) -> None:
        table_preview, predictions = result
        self.show_preview(table_preview, predictions.notes if predictions else table_preview.notes)
        names, rows = [column.name for column in table_preview.columns], list(table_preview.rows)
        if predictions:
            rows = predictions.get_rows(0, MAX_DISPLAYED_ROWS)
            names = list(predictions.header or [""] * len(rows[0]))
            self.table.first_column = len(names)  # the new columns come last
        self.show_columns(
            [
                PreviewColumn(name, [row[index] for row in rows], is_highlighted=index >= len(table_preview.columns))
                for index, name in enumerate(names)
            ]
        )


class ApplyDialog(TreeDialog):
    def __init__(self, state: State, tree: Predictor, path: str) -> None:
        super().__init__(state, "Apply the tree", "Save as CSV…", tree, path)
        # An emptied field takes its default, and here it must leave the column out.
        options = [
            replace(option, default="") if option.type is str else option
            for option in get_option_specs(PredictionOptions)
        ]
        self.form = OptionsForm(self.top, state, options, lambda: self.prediction_options, self._change_output)
        self.form.configure(padding=0)
        self.form.pack(anchor="w")
        self.load_preview()

    def submit_form(self) -> None:
        def write_predictions(progress: ProgressCallback) -> int:
            predictions = apply_tree(tree, source, read_options, prediction_options, scale_progress(progress, 0, 0.6))
            predictions.save(path, scale_progress(progress, 0.6, 1))
            return len(predictions)

        def handle_saved(row_count: int) -> None:
            self.close()
            self._state.show_notice(
                f"Saved {Path(path).name}: {pluralize_count(row_count, 'row')} with the tree's predictions."
            )

        self.focus_set()
        self.update()  # a field takes effect when it loses the focus
        if self.preview.error and not self._state.jobs.is_running("look"):
            raise UserError(self.preview.error)
        tree, source, read_options, prediction_options = (
            self._tree,
            self._path,
            self.read_options,
            self.prediction_options,
        )
        name = Path(source).with_name(f"{Path(source).stem}-predictions.csv")
        if path := prompts.ask_save_path(self._state, "Save the predictions", str(name), self):
            self._state.jobs.start_job("read", "Predicting", write_predictions, handle_saved, writes_output=True)

    def _change_output(self, prediction_options: PredictionOptions) -> None:
        self.prediction_options = prediction_options
        self.load_preview()


class AttachDialog(TreeDialog):
    def __init__(self, state: State, tree: Predictor, path: str) -> None:
        super().__init__(state, "Give the tree data", "Use these rows", tree, path)
        self.prediction_options = PredictionOptions(support_name="", confidence_name="")
        text = "The tree does not change. You can use these rows to see its predictions, to test it and to prune it."
        ttk.Label(self.top, text=text).pack(anchor="w")
        self.load_preview()

    def submit_form(self) -> None:
        def handle_loaded(data: Dataset) -> None:
            def handle_opened() -> None:
                self.close()
                state.show_notes([*data.notes, *state.view_model.problem.notes])

            run_config = replace(state.run_config, data=data, origin=None, edit_token=None)
            state.open_run(run_config, locate_equivalent(state.view_model.step), handle_opened)

        state, tree = self._state, self._tree
        task = partial(load_matching, self._path, tree.attributes, tree.target, self.read_options)
        state.jobs.start_job("read", "Reading", task, handle_loaded)


def _preview_predictions(
    tree: Predictor,
    path: str,
    read_options: ReadOptions,
    prediction_options: PredictionOptions,
    progress: ProgressCallback,
) -> tuple[Preview, PredictionTable | None]:
    """Return the preview and predictions of the first rows or, on an error, the raw preview and None."""
    try:
        predictions = apply_tree(tree, path, read_options, prediction_options, progress, MAX_READ_ROWS)
    except UserError as error:
        return replace(build_preview(path, read_options), notes=(), error=str(error)), None
    return build_raw_preview(predictions.table, read_options), predictions

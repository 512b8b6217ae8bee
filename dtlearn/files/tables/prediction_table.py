"""Append a tree's predictions to the raw cells of an input table."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dtlearn.files.disk import FilePath, open_atomic
from dtlearn.files.inference.schema_matching import match_column_names, parse_matching_columns
from dtlearn.files.readers.read_options import DEFAULT_READ_OPTIONS, ReadOptions
from dtlearn.files.sources import Source, read_table
from dtlearn.files.tables.csv_writer import ROWS_PER_CHUNK, format_csv
from dtlearn.files.tables.number_spelling import format_cells
from dtlearn.files.tables.raw_table import RawTable, quote_text
from dtlearn.files.tables.row_cleanup import ReadRequest, make_unique_name
from dtlearn.model.arrays import Floats
from dtlearn.model.attribute import Attribute, Column
from dtlearn.model.ensemble import Ensemble, require_tree
from dtlearn.model.node_array import MEAN, VARIANCE
from dtlearn.model.option_spec import option, validate_options
from dtlearn.model.predictor import Predictor
from dtlearn.model.progress import ProgressCallback, ignore_progress, scale_progress

OUTPUT = "Output"


@dataclass(frozen=True)
class PredictionOptions:
    """The names of the output columns. An empty name omits that column."""

    prediction_name: str = option("prediction", "The column of predictions; empty for none", group=OUTPUT)
    support_name: str = option(
        "support", "The column of the number of training rows at the leaf; empty for none", group=OUTPUT
    )
    confidence_name: str = option(
        "confidence",
        "The column of the class's proportion of those rows, or their standard deviation; empty for none",
        group=OUTPUT,
    )
    write_header: bool = option(True, "Whether the output begins with the names of the columns", group=OUTPUT)

    def __post_init__(self) -> None:
        validate_options(self)


DEFAULT_PREDICTION_OPTIONS = PredictionOptions()


@dataclass(frozen=True, eq=False)
class PredictionTable:
    table: RawTable
    header: tuple[str, ...] | None
    added_columns: tuple[Column, ...]
    notes: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.table)

    def get_rows(self, start: int, stop: int) -> list[tuple[str, ...]]:
        columns = [column[start:stop].tolist() for column in self.table.columns]
        if self.table.is_exact:  # ARFF wrote ? for these
            columns = [[text or "?" for text in column] for column in columns]
        return list(zip(*columns, *(format_cells(column, start, stop) for column in self.added_columns), strict=True))

    def generate_csv(self, progress: ProgressCallback | None = None) -> Iterator[str]:
        """Yield the CSV text in chunks."""
        if self.header:
            yield format_csv([self.header])
        for start in range(0, len(self), ROWS_PER_CHUNK):
            yield format_csv(self.get_rows(start, start + ROWS_PER_CHUNK))
            (progress or ignore_progress)(min(1, (start + ROWS_PER_CHUNK) / len(self)))

    def save(self, path: FilePath, progress: ProgressCallback | None = None) -> None:
        with open_atomic(path) as file:
            file.writelines(chunk.encode() for chunk in self.generate_csv(progress))


def apply_tree(
    tree: Predictor,
    source: Source,
    read_options: ReadOptions = DEFAULT_READ_OPTIONS,
    prediction_options: PredictionOptions = DEFAULT_PREDICTION_OPTIONS,
    progress: ProgressCallback | None = None,
    max_rows: int | None = None,
) -> PredictionTable:
    progress = progress or ignore_progress
    names = [attribute.name for attribute in (*tree.attributes, tree.target)]
    request = ReadRequest(
        read_options, scale_progress(progress, 0, 0.5), max_rows, known_names=names, keep_empty_rows=True
    )
    table = match_column_names(read_table(source, request), names, len(tree.attributes), read_options)
    typed = parse_matching_columns(table, tree.attributes, read_options, scale_progress(progress, 0.5, 1))
    x = np.array([typed.columns[a.name].encode_as(a) for a in tree.attributes]).reshape(-1, len(table))
    notes = [*table.notes, *(note for name in names[:-1] for note in typed.notes[name])]
    if any(len(typed.columns[a.name].attribute.labels) > len(a.labels) for a in tree.attributes):
        notes.append("Where no branch has a row's value, the node that tests it gives the prediction.")
    if tree.target.is_numeric and prediction_options.confidence_name:
        notes.append(
            f"For regression, {quote_text(prediction_options.confidence_name)} is a standard deviation: less is surer."
        )

    header, added = list(table.header or table.names), []
    new_names = (
        prediction_options.prediction_name,
        prediction_options.support_name,
        prediction_options.confidence_name,
    )
    is_amount = tree.target.has_unit and not (tree.target.cell_format and tree.target.cell_format.clock)
    # An amount is written as a plain number, so that other programs can compute with it.
    target = Attribute(tree.target.name) if is_amount else tree.target
    new_attributes = (target, Attribute("support"), Attribute("confidence"))
    for new_name, new_attribute, cells in zip(new_names, new_attributes, predict_with_confidence(tree, x), strict=True):
        if new_name:
            header.append(make_unique_name(new_name, header))
            added.append(Column(new_attribute, cells))
            if header[-1] != new_name:
                notes.append(
                    f"There is a column {quote_text(new_name)} already, so the new one is {quote_text(header[-1])}."
                )
    return PredictionTable(
        table, tuple(header) if prediction_options.write_header else None, tuple(added), tuple(notes)
    )


def predict_with_confidence(predictor: Predictor, x: Floats) -> tuple[Floats, Floats, Floats]:
    """Return each row's prediction, support and confidence. `x` has shape (attribute, row).

    A row with a missing value ends at several leaves, and the rows of them all support its prediction.
    """
    if isinstance(predictor, Ensemble):
        return _predict_ensemble_with_confidence(predictor, x)
    tree = require_tree(predictor)
    row_count, values = x.shape[1], tree.predict_values(x)
    predictions = tree.select_predictions(values)
    rows, nodes, fractions = tree.find_terminal_nodes(x)
    while (empty := (tree.weights[nodes] == 0) & (nodes > 0)).any():  # empty nodes use the parent's value
        nodes = np.where(empty, tree.parents[nodes], nodes)
    support = np.bincount(rows, tree.weights[nodes], row_count).astype(float)
    if tree.target.is_numeric:
        statistics = tree.nodes["summary"][nodes]
        squares = statistics[:, VARIANCE] + (statistics[:, MEAN] - predictions[rows]) ** 2
        confidence = np.sqrt(np.bincount(rows, fractions * squares, row_count))
    else:
        confidence = values.max(axis=1)
    return predictions, _round_significant(support), _round_significant(confidence)


def _predict_ensemble_with_confidence(ensemble: Ensemble, x: Floats) -> tuple[Floats, Floats, Floats]:
    """Support is the mean over trees; confidence is the fraction that agree, or their deviation."""
    predictions_by_tree, support = np.empty((len(ensemble.trees), x.shape[1])), np.zeros(x.shape[1])
    for index, tree in enumerate(ensemble.trees):
        predictions_by_tree[index], tree_support, _ = predict_with_confidence(tree, x)
        support += tree_support / len(predictions_by_tree)
    predictions = ensemble.select_predictions(ensemble.aggregate_predictions(predictions_by_tree))
    expected = predictions if ensemble.code is None else ensemble.code[predictions.astype(np.intp)].T
    confidence = (
        predictions_by_tree.std(axis=0)
        if ensemble.target.is_numeric
        else (predictions_by_tree == expected).mean(axis=0)
    )
    return predictions, _round_significant(support), _round_significant(confidence)


def _round_significant(numbers: Floats) -> Floats:
    """Round to 10 significant digits, so that 13.999999999999998 becomes 14."""
    unique, inverse = np.unique(numbers, return_inverse=True)
    return np.array([float(f"{number:.10g}") for number in unique])[inverse]

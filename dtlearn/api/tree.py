"""The public `Tree` and `Ensemble`, which add text, plots and files to the model's classes."""

__lazy_modules__ = ["dtlearn.view.ensembles.presenter"]

import io
import os
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dtlearn.api.dataframes import normalize_table
from dtlearn.api.notes import describe_unseen_values, emit_notes
from dtlearn.model import ensemble as ensemble_model
from dtlearn.model import tree as model
from dtlearn.model.arrays import Floats
from dtlearn.model.attribute import Column
from dtlearn.model.dataset import Dataset, convert_to_table
from dtlearn.model.errors import UserError
from dtlearn.model.predictor import Predictor
from dtlearn.view.ensembles.presenter import format_ensemble
from dtlearn.view.text.numbers import format_count, format_list
from dtlearn.view.text.tree_text import format_tree, format_tree_size

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class PublicPredictor:
    """The methods that the public `Tree` and `Ensemble` share."""

    def predict(self: Predictor, data: Dataset | ArrayLike) -> NDArray[Any]:
        """Return a class or a number for each row. An array must have the columns of `attributes`,
        in order.
        """
        return self.target.decode_cells(self.predict_encoded(encode_rows(self, data)))

    def predict_proba(self: Predictor, data: Dataset | ArrayLike) -> Floats:
        """Return the class probabilities of each row, in the order of `target.values`."""
        if self.target.is_numeric:
            raise UserError("A regression tree has no class probabilities. Use predict.")
        return self.predict_values(encode_rows(self, data))

    def save(self: Predictor, path: str | os.PathLike[str]) -> None:
        """Write the tree as JSON, for `load_tree`."""
        from dtlearn.files.serialization.trees import save_tree

        save_tree(self, path)


@dataclass(frozen=True, eq=False, repr=False)
class Tree(model.Tree, PublicPredictor):
    """A decision or regression tree."""

    @classmethod
    def from_model(cls, tree: model.Tree) -> Tree:
        return cls(**{entry.name: getattr(tree, entry.name) for entry in fields(tree)})

    def rules(self, format: str = "text", by_class: bool = False) -> str:
        """An if-then rule for each leaf or class, as text, markdown, latex, csv, json, python or sql."""
        from dtlearn.export.rules.formats import export_rules

        return export_rules(self, format, by_class)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the tree on matplotlib axes, or on a new figure."""
        from dtlearn.export.backends.matplotlib_figure import plot_tree

        return plot_tree(self, ax)

    def __str__(self) -> str:
        return format_tree(self)

    def __repr__(self) -> str:
        return f"<Tree for {self.target.name}: {format_tree_size(self)}>"

    def _repr_svg_(self) -> str:
        from dtlearn.export.backends.matplotlib_figure import create_tree_figure

        buffer = io.StringIO()
        create_tree_figure(self).savefig(buffer, format="svg")
        return buffer.getvalue()


@dataclass(frozen=True, eq=False, repr=False)
class Ensemble(ensemble_model.Ensemble, PublicPredictor):
    """Trees that predict and are saved together. For rules and plots, use the members of `trees`."""

    trees: tuple[Tree, ...]

    def __str__(self) -> str:
        return format_ensemble(self)

    def __repr__(self) -> str:
        return f"<Ensemble for {self.target.name}: {self.kind}, {format_count(len(self.trees), 'tree')}>"


def make_public(predictor: Predictor) -> Tree | Ensemble:
    """Return `predictor` as an instance of the public class."""
    if not isinstance(predictor, ensemble_model.Ensemble):
        return Tree.from_model(ensemble_model.require_tree(predictor))
    values = {entry.name: getattr(predictor, entry.name) for entry in fields(predictor)}
    return replace(Ensemble(**values), trees=tuple(map(Tree.from_model, predictor.trees)))


def encode_rows(predictor: Predictor, data: Dataset | ArrayLike) -> Floats:
    if isinstance(data, Dataset):
        _warn_of_unseen_values(predictor, [data.get_column(attribute.name) for attribute in predictor.attributes])
        return data.encode_attributes(predictor.attributes)
    table = convert_to_table(normalize_table(data))
    names = [attribute.name for attribute in predictor.attributes]
    header = [str(name) for name in getattr(data, "columns", ())]
    if header and names != [str(number + 1) for number in range(len(names))]:  # a data frame: match names
        if missing_names := [name for name in names if name not in header]:
            raise UserError(f'The tree needs a column "{missing_names[0]}", which the table lacks.')
        table = table[:, [header.index(name) for name in names]]
    if table.shape[1] != len(names):
        needed = f"{format_count(len(names), 'column')} ({format_list(names, max_items=10)})"
        raise UserError(f"The tree needs {needed}, but the rows have {table.shape[1]}.")
    if table.dtype.kind in "iuf" and all(attribute.is_numeric for attribute in predictor.attributes):
        return table.T.astype(float, copy=False)
    columns = list(map(Column.from_array, names, table.T, strict=True))
    _warn_of_unseen_values(predictor, columns)
    values = list(map(Column.encode_as, columns, predictor.attributes, strict=True))
    return np.array(values).reshape(len(names), len(table))


def _warn_of_unseen_values(predictor: Predictor, columns: list[Column]) -> None:
    consequence = "Where no branch has a row's value, the node that tests it gives the prediction."
    emit_notes(f"{note} {consequence}" for note in describe_unseen_values(columns, predictor.attributes))

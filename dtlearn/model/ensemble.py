"""Ensembles of trees that predict by majority vote, by mean, or by the nearest code word."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from dtlearn.model.arrays import Bools, Floats
from dtlearn.model.attribute import Attribute
from dtlearn.model.errors import UserError
from dtlearn.model.predictor import Predictor
from dtlearn.model.tree import Tree


@dataclass(frozen=True, eq=False, repr=False)
class Ensemble:
    """A `Predictor` that aggregates the predictions of `trees`."""

    base_tree: Tree  # one leaf, with the statistics of all training rows
    kind: str
    trees: tuple[Tree, ...]
    code: Bools | None = None  # (class, tree): the code words of output codes, one bit for each tree

    @property
    def attributes(self) -> tuple[Attribute, ...]:
        return self.base_tree.attributes

    @property
    def target(self) -> Attribute:
        return self.base_tree.target

    @property
    def target_range(self) -> tuple[float, float]:
        return self.base_tree.target_range

    @property
    def options(self) -> Mapping[str, Any]:
        return self.base_tree.options

    @property
    def code_words(self) -> list[str]:
        """Each class's code word, such as "0110"."""
        return [] if self.code is None else ["".join(map(str, word)) for word in self.code.astype(int).tolist()]

    def get_member(self, number: int | None) -> Tree:
        """Return the tree with the 1-based `number`."""
        if number is None or not 1 <= number <= len(self.trees):
            raise UserError(f"This needs one of the ensemble's trees. Give --member, from 1 to {len(self.trees)}.")
        return self.trees[number - 1]

    @property
    def n_nodes(self) -> int:
        return sum(tree.n_nodes for tree in self.trees)

    @property
    def n_leaves(self) -> int:
        return sum(tree.n_leaves for tree in self.trees)

    @property
    def depth(self) -> int:
        return max((tree.depth for tree in self.trees), default=0)

    def predict_members(self, x: Floats) -> Floats:
        """Return each tree's predictions, shaped (tree, row), for `x` shaped (attribute, row)."""
        return np.array([tree.predict_encoded(x) for tree in self.trees]).reshape(len(self.trees), x.shape[1])

    def compute_hamming_distances(self, bits: Floats) -> Floats:
        """Return the Hamming distance from each row's `bits` to each code word, shaped (row, class)."""
        assert self.code is not None
        ones = self.code[:, : len(bits)].T.astype(float)
        return bits.T @ (1 - ones) + (1 - bits.T) @ ones

    def predict_values(self, x: Floats) -> Floats:
        return self.aggregate_predictions(self.predict_members(x))

    def predict_encoded(self, x: Floats) -> Floats:
        return self.select_predictions(self.predict_values(x))

    def select_predictions(self, values: Floats) -> Floats:
        return self.base_tree.select_predictions(values)

    def aggregate_predictions(self, member_predictions: Floats) -> Floats:
        """Return each row's mean prediction, or each class's proportion of votes or of matching bits."""
        if not len(member_predictions):
            raise UserError("The ensemble has no trees yet. Step on first.")
        if self.code is None:
            return np.asarray(sum(map(self.encode_votes, member_predictions))) / len(member_predictions)
        matches = len(member_predictions) - self.compute_hamming_distances(member_predictions)
        return matches / np.maximum(matches.sum(axis=1, keepdims=True), 1)

    def encode_votes(self, predictions: Floats) -> Floats:
        """Encode one tree's `predictions` for summing: one-hot (row, class), or numeric (row, 1)."""
        if self.target.is_numeric:
            return predictions[:, None]
        return (predictions[:, None] == np.arange(len(self.target.labels))).astype(float)


def select_member(predictor: Predictor, number: int | None) -> Tree:
    """Return the tree of an ensemble with the 1-based `number`, or `predictor` itself if it is a tree."""
    return predictor.get_member(number) if isinstance(predictor, Ensemble) else require_tree(predictor)


def require_tree(predictor: Predictor) -> Tree:
    """Return `predictor` if it is a single tree, and raise `UserError` otherwise."""
    return predictor if isinstance(predictor, Tree) else raise_single_tree_required()


def raise_single_tree_required() -> NoReturn:
    raise UserError(
        "This needs one tree, and an ensemble is many. "
        "Click one in the gallery, give --member 1, or take trees[0] in Python."
    )

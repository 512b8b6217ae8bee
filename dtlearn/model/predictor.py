"""The interface that a tree and an ensemble share."""

from typing import Protocol, runtime_checkable

from dtlearn.model.arrays import Floats
from dtlearn.model.attribute import Attribute


@runtime_checkable
class Predictor(Protocol):
    """A fitted model. `x` is shaped (attribute, row). An ensemble's node and leaf counts are totals."""

    @property
    def attributes(self) -> tuple[Attribute, ...]: ...
    @property
    def target(self) -> Attribute: ...
    @property
    def target_range(self) -> tuple[float, float]: ...
    @property
    def n_nodes(self) -> int: ...
    @property
    def n_leaves(self) -> int: ...
    @property
    def depth(self) -> int: ...

    def predict_values(self, x: Floats) -> Floats:
        """Return each row's class probabilities or mean, shaped (row, class) or (row, 1)."""

    def predict_encoded(self, x: Floats) -> Floats:
        """Return each row's class code or number."""

"""The objects that a user can hover over or select. Every pane highlights the same selection."""

from dataclasses import dataclass

from dtlearn.model.dataset import Dataset
from dtlearn.model.split_tests import Test


@dataclass(frozen=True)
class Selection:
    pass


@dataclass(frozen=True)
class NodeSelection(Selection):
    """A node, with its rule and its decision region."""

    node: int


@dataclass(frozen=True)
class CandidateSelection(Selection):
    column: int


@dataclass(frozen=True)
class SplitTestSelection(Selection):
    """A test chosen by the user, such as another threshold."""

    test: Test


@dataclass(frozen=True)
class RowSelection(Selection):
    row: int
    column: str | None = None  # a column name in the table view


@dataclass(frozen=True)
class RowGroupSelection(Selection):
    """A group of rows, such as those in one cell of a confusion matrix."""

    rows: tuple[int, ...]
    title: str
    table: Dataset | None = None  # set if the rows are not from the window's dataset


@dataclass(frozen=True)
class AlphaSelection(Selection):
    """One subtree of the cost-complexity path."""

    index: int


@dataclass(frozen=True)
class MemberSelection(Selection):
    """A tree of an ensemble, numbered from 1."""

    number: int


@dataclass(frozen=True)
class CaseSelection(Selection):
    """A case entered by the user, after `depth` tests of its decision path."""

    values: tuple[float, ...]
    depth: int


@dataclass(frozen=True)
class Button:
    """A clickable hotspot. Its pane maps `name` to an action."""

    name: str

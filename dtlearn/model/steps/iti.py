"""The steps of ITI (Incremental Tree Inducer): a row is inserted, and the tree is revised."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from dtlearn.model.dataset import Samples
from dtlearn.model.node_array import StopReason
from dtlearn.model.split_tests import Test
from dtlearn.model.steps.base import Candidate, Phase, SplitSearchResult, Step
from dtlearn.model.tree_builder import Snapshot


@dataclass(frozen=True)
class OperationCounts:
    rows_counted: int = 0  # a row counts once for each node at which it is read
    tests_scored: int = 0
    transpositions: int = 0

    def __add__(self, other: OperationCounts) -> OperationCounts:
        return OperationCounts(
            self.rows_counted + other.rows_counted,
            self.tests_scored + other.tests_scored,
            self.transpositions + other.transpositions,
        )


@dataclass(frozen=True, eq=False, repr=False)
class IncrementalUpdate:
    """The cost of revising the tree for one row, and the cost of refitting it from scratch."""

    seen_samples: Samples  # in insertion order, ending with this row
    changes_tree: bool
    revision_cost: OperationCounts
    refit_cost: OperationCounts
    total_revision_cost: OperationCounts  # summed over all rows so far
    total_refit_cost: OperationCounts
    previous: IncrementalUpdate | None

    @property
    def row(self) -> int:
        return int(self.seen_samples.rows[-1])


@dataclass(frozen=True, eq=False)
class RevisionStep(Step):
    """Base class of ITI steps. Node indices change between steps; `get_node_ids` gives stable IDs."""

    phase = Phase.REVISING

    get_node_ids: Callable[[], list[int]] = field(repr=False)
    update: IncrementalUpdate = field(repr=False)

    @property
    def focused_row(self) -> int:
        return self.update.row


@dataclass(frozen=True, eq=False)
class InsertRowStep(RevisionStep):
    """A row has been routed to this leaf, and added to the counts of every node on its path."""

    kind = "insert"
    starts_section = ends_node = True

    @property
    def completed_weight(self) -> float:
        return float(self.update.seen_samples.weights[-1])


@dataclass(frozen=True, eq=False)
class CollapseSubtreeStep(RevisionStep):
    """A stopping rule now applies to this node, so its subtree has been replaced by a leaf."""

    kind = "leaf"
    changes_tree = True
    stop: StopReason


@dataclass(frozen=True, eq=False)
class ChangeTestStep(RevisionStep):
    """Base class of steps that select the best test of a split search for a node."""

    search_splits: Callable[[], SplitSearchResult] = field(repr=False)
    previous_candidate: Candidate | None = field(repr=False)  # the node's old test, rescored

    @cached_property
    def contest(self) -> SplitSearchResult:
        """The split search, computed lazily: only a displayed step needs every candidate."""
        return self.search_splits()

    @property
    def candidate(self) -> Candidate:
        assert self.contest.best_candidate
        return self.contest.best_candidate


@dataclass(frozen=True, eq=False)
class ExpandLeafStep(ChangeTestStep):
    """A leaf has been split."""

    kind = "split"
    changes_tree = True


@dataclass(frozen=True, eq=False)
class MoveThresholdStep(ChangeTestStep):
    """The node tests the same numeric attribute at a different threshold."""

    kind = "slide"
    changes_tree = True


@dataclass(frozen=True, eq=False)
class ReselectTestStep(ChangeTestStep):
    """Another test now scores best, but has not yet been installed at the node."""

    kind = "candidates"


@dataclass(frozen=True, eq=False)
class TransposeStep(RevisionStep):
    """The test selected for this node or an ancestor has been pulled up to this node."""

    kind = "transpose"
    changes_tree = True
    before: Snapshot = field(repr=False)
    raised_test: Test
    lowered_test: Test | None  # the node's old test; None if a leaf was split on the raised test
    hidden_change_count: int  # changes in descendants that have no step of their own

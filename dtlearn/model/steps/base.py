"""The base class of steps, the candidates that steps refer to, and the final step."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from typing import ClassVar

from dtlearn.model.arrays import Floats
from dtlearn.model.dataset import Samples
from dtlearn.model.ensemble import require_tree
from dtlearn.model.predictor import Predictor
from dtlearn.model.split_tests import Test
from dtlearn.model.tree import Node, Path, Tree


class RejectionReason(IntEnum):
    """Reasons for rejection, ordered by the stage of the search that detects them."""

    NO = 0
    ONE_VALUE = auto()
    KNOWN_ROWS_AGREE = auto()
    BRANCHES_TOO_SMALL = auto()
    PENALTY_EXCEEDS_GAIN = auto()
    TOO_MANY_VALUES = auto()
    BELOW_AVERAGE_GAIN = auto()
    NOT_DRAWN = -1  # not sampled by a random forest, and so not scored


@dataclass(frozen=True, eq=False)
class Candidate:
    """One attribute's best test at a node. If none is valid, `test` is None and `rejection` says why."""

    column: int
    test: Test | None
    branch_statistics: Floats  # of the rows with a known value, shaped (branch, statistic)
    missing_weight: float  # of the rows with a missing value
    score: float
    gain: float  # the score before gain ratio divides it by the split information
    penalty: float = 0.0  # subtracted from the gain by C4.5, for the choice of threshold
    test_count: int = 1  # how many tests of this attribute were scored
    tie_count: int = 1  # how many of them had this score
    rejection: RejectionReason = RejectionReason.NO


@dataclass(frozen=True, eq=False)
class SplitSearchResult:
    """Every attribute's candidate at one node, in column order, and the selected one."""

    candidates: tuple[Candidate, ...]
    best_candidate: Candidate | None
    tied_candidates: tuple[Candidate, ...] = ()  # the others with the best score
    average_gain: float | None = None  # set if C4.5's average-gain rule applies


class Phase(Enum):
    GROWING = auto()
    REVISING = auto()  # incremental learning
    ENSEMBLE = auto()
    PRUNING = auto()
    DONE = auto()
    SIMPLIFYING = auto()


@dataclass(frozen=True, eq=False)
class Step:
    """Base class of steps. Its members let timelines and views handle a step without knowing its class."""

    kind: ClassVar[str]
    phase: ClassVar[Phase] = Phase.GROWING
    starts_section: ClassVar[bool] = False  # a trace or handout begins a new section here
    ends_node: ClassVar[bool] = False  # "next node" stops here
    is_decision: ClassVar[bool] = False  # a shortened slideshow may keep this step
    changes_tree: ClassVar[bool] = False  # it adds, removes or replaces a test

    snapshot: Callable[[], Predictor] = field(repr=False)
    node: int
    path: Path
    samples: Samples = field(repr=False)  # the rows at the node that this step is about

    @property
    def predictor(self) -> Predictor:
        return self.snapshot()

    @property
    def tree(self) -> Tree:
        """The tree so far. Code that also accepts an ensemble's steps uses `predictor`."""
        return require_tree(self.snapshot())

    @property
    def current_node(self) -> Node:
        return Node(self.tree, self.node)

    @property
    def search_result(self) -> SplitSearchResult | None:
        return getattr(self, "contest", None)

    @property
    def candidate(self) -> Candidate | None:
        """The candidate that this step scores or selects."""
        return None

    @property
    def focused_row(self) -> int | None:
        """The row that this step inserts or predicts."""
        return None

    @property
    def completed_weight(self) -> float:
        """The sample weight whose training this step completes, for one tree. It measures progress."""
        return 0.0


@dataclass(frozen=True, eq=False)
class DoneStep(Step):
    """The tree is finished, and can be read as rules."""

    kind = "done"
    phase = Phase.DONE
    starts_section = ends_node = True

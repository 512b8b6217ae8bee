"""The steps of top-down growing."""

from dataclasses import dataclass, field

from dtlearn.model.node_array import StopReason
from dtlearn.model.steps.base import Candidate, SplitSearchResult, Step


@dataclass(frozen=True, eq=False)
class VisitNodeStep(Step):
    """Rows have reached a node."""

    kind = "arrive"
    starts_section = True


@dataclass(frozen=True, eq=False)
class CheckStoppingStep(Step):
    """No stopping rule applies to the node."""

    kind = "check"


@dataclass(frozen=True, eq=False)
class ScoreAttributeStep(Step):
    """The last of `scored_columns` is being scored."""

    kind = "try"
    contest: SplitSearchResult = field(repr=False)
    scored_columns: tuple[int, ...]

    @property
    def candidate(self) -> Candidate:
        return self.contest.candidates[self.scored_columns[-1]]


@dataclass(frozen=True, eq=False)
class SelectSplitStep(Step):
    """The candidates of all attributes are compared."""

    kind = "candidates"
    contest: SplitSearchResult = field(repr=False)

    @property
    def candidate(self) -> Candidate | None:
        return self.contest.best_candidate


@dataclass(frozen=True, eq=False)
class SplitNodeStep(Step):
    """The node has been split, and its rows are partitioned among its children."""

    kind = "split"
    ends_node = is_decision = changes_tree = True
    contest: SplitSearchResult = field(repr=False)
    chosen: Candidate = field(repr=False)  # the best candidate, unless the user selected another

    @property
    def candidate(self) -> Candidate:
        return self.chosen


@dataclass(frozen=True, eq=False)
class MakeLeafStep(Step):
    """The node becomes a leaf, for the reason `stop`."""

    kind = "leaf"
    ends_node = is_decision = True
    stop: StopReason
    contest: SplitSearchResult | None = field(default=None, repr=False)  # set if a search preceded the stop

    @property
    def completed_weight(self) -> float:
        return self.samples.weight

"""The settings of one run: a method's defaults, with the user's options applied."""

from dataclasses import dataclass

from dtlearn.engine.measures import Measure
from dtlearn.model.arrays import RELATIVE_TOLERANCE


@dataclass(frozen=True)
class MethodConfig:
    measure: Measure
    nominal_test: str = "each-value"
    thresholds: str = "midpoint"
    prune: str = "none"
    min_rows: float | None = None  # None: 1, or the smallest row weight if that is less
    selects_first_attribute: bool = False  # the first that splits the rows, whatever its score
    tolerance: float = RELATIVE_TOLERANCE  # scores closer than this are tied
    is_oblique: bool = False  # the tests are hyperplanes
    is_incremental: bool = False  # each new row revises the tree
    scores_splits: bool = True  # `measure` selects the tests
    samples_attributes: bool = False  # each node searches a random subset of the attributes

    needs_validation_set: bool = False  # without a validation file, rows are held out
    uses_validation_set: bool = False  # if there is one
    confidence: float = 0.25
    bound: str = "j48"
    min_points: float = 2

    # Rules specific to C4.5 (Quinlan 1993 and 1996)
    needs_gain: bool = False  # a split that gains nothing is not made
    average_gain_guard: bool = False  # a gain ratio counts only with at least the average gain
    threshold_penalty: bool = False  # choosing among n thresholds costs log₂ n bits
    scales_min_branch_weight: bool = False  # a threshold's branches need more rows at a large node
    merges_close_values: bool = False  # no threshold between values that nearly coincide
    collapses: bool = False  # remove subtrees that do not reduce training error, even without pruning

    @property
    def ranks_by_ratio(self) -> bool:
        """Whether an attribute's tests are ranked by gain ratio. C4.5 ranks them by gain, then
        takes the ratio.
        """
        return self.measure.is_ratio and not self.average_gain_guard

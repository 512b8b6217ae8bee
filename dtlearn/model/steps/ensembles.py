"""The steps of an ensemble. The `predictor` of each is the ensemble so far."""

from dataclasses import dataclass, field

from dtlearn.model.arrays import Floats, Ints
from dtlearn.model.ensemble import Ensemble
from dtlearn.model.steps.base import DoneStep, Phase, Step


@dataclass(frozen=True)
class OutOfBagScore:
    """Out-of-bag errors: the misclassification rate, or the mean squared error."""

    ensemble_row_count: int  # rows that are out of bag for at least one tree
    ensemble_error: float | None  # of the out-of-bag votes; None without such rows
    tree_row_count: int  # rows that are out of bag for the latest tree
    tree_error: float | None  # of the latest tree on those rows


@dataclass(frozen=True, eq=False, repr=False)
class BiasVarianceDecomposition:
    """Out-of-bag mean squared error as `bias + variance`, indexed by the depth limit of the trees."""

    row_count: int
    bias: Floats  # squared bias plus noise, which cannot be separated without the true function
    variance: Floats

    @property
    def error(self) -> Floats:
        return self.bias + self.variance

    @property
    def best_depth(self) -> int:
        return int(self.error.argmin())


@dataclass(frozen=True, eq=False)
class EnsembleStep(Step):
    phase = Phase.ENSEMBLE
    out_of_bag: tuple[OutOfBagScore, ...] = field(repr=False)  # after each tree so far; empty for ECOC

    @property
    def ensemble(self) -> Ensemble:
        ensemble = self.snapshot()
        assert isinstance(ensemble, Ensemble)
        return ensemble


@dataclass(frozen=True, eq=False)
class BootstrapStep(EnsembleStep):
    """The next tree's bootstrap sample is drawn."""

    kind = "sample"
    draw_counts: Ints = field(repr=False)  # how often each of `samples` was drawn


@dataclass(frozen=True, eq=False)
class AssignCodesStep(EnsembleStep):
    """Each class is assigned a code word."""

    kind = "code"


@dataclass(frozen=True, eq=False)
class AddTreeStep(EnsembleStep):
    """A tree is grown and added to the ensemble."""

    kind = "tree"
    ends_node = True
    draw_counts: Ints | None = field(repr=False)  # None for output codes, which use all rows

    @property
    def completed_weight(self) -> float:
        return self.samples.weight


@dataclass(frozen=True, eq=False)
class VoteStep(EnsembleStep):
    """The trees' predictions for `row` are aggregated."""

    kind = "vote"
    starts_section = ends_node = True
    row: int
    flipped_bits: tuple[int, ...] = ()  # inverted to show error correction, if no tree is wrong

    @property
    def focused_row(self) -> int:
        return self.row


@dataclass(frozen=True, eq=False)
class LimitDepthStep(EnsembleStep):
    """Every tree is truncated to `depth`, and the error is decomposed into bias and variance."""

    kind = "depth"
    ends_node = True
    decomposition: BiasVarianceDecomposition = field(repr=False)
    depth: int


@dataclass(frozen=True, eq=False)
class EnsembleDoneStep(EnsembleStep, DoneStep):
    """The ensemble is finished."""

    kind = "done"
    phase = Phase.DONE

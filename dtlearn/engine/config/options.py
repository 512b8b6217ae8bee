"""The user's options for growing and pruning. None selects the method's default."""

from dataclasses import dataclass, replace
from typing import Any

from dtlearn.engine.config.textbooks import BOOKS
from dtlearn.engine.measures import MEASURES
from dtlearn.model.option_spec import option, validate_options

# The choices of these options: each name's spec. registry.py fills the tables, and gives them their types.
SPECS_BY_OPTION: dict[str, dict[str, Any]] = {"method": {}, "prune": {}, "ensemble": {}}
BOUNDS = ("j48", "quinlan", "exact", "witten")
TRAINING_ONLY_OPTIONS = (
    "ensemble",
    "trees",
    "attributes_drawn",
    "shuffle",
    "prefer",
    "prefer_class",
    "balance",
    "prune_share",
    "test_share",
    "noise",
    "simplify",
)  # these do not apply to a saved tree


@dataclass(frozen=True)
class Options:
    method: str = option("id3", "The algorithm, which sets the other options' defaults.", SPECS_BY_OPTION["method"])
    measure: str | None = option(None, "How a split is scored.", MEASURES.keys())
    prune: str | None = option(None, "How the grown tree is pruned.", SPECS_BY_OPTION["prune"])
    book: str | None = option(None, "Use this textbook's method, tie-breaks and notation.", BOOKS.keys())

    nominal_test: str | None = option(
        None,
        "The test of a categorical attribute: a branch for each value, one value against the rest, or two subsets.",
        ("each-value", "one-value", "subsets"),
        group="Tests",
    )
    thresholds: str | None = option(
        None, "Midway between two values, or at a value of the data.", ("midpoint", "value"), group="Tests"
    )
    known_share: bool = option(True, "Multiply a score by the proportion of rows with a known value.", group="Tests")
    prefer: str | None = option(None, "The attribute to choose in a tie, instead of the first.", group="Tests")
    prefer_class: str | None = option(None, "The class that comes first, and so is chosen in a tie.", group="Tests")
    move_on: bool = option(
        False, "Hunt: try a categorical attribute last if the node lacks some of its values.", group="Tests"
    )
    balance: bool = option(False, "Weight the rows so that every class has the same total weight.", group="Tests")

    restarts: int = option(10, "How many times OC1 restarts from a random plane.", low=0, high=1000, group="Tests")
    jumps: int = option(5, "The random directions that OC1 tries at a local optimum.", low=0, high=1000, group="Tests")

    max_depth: int | None = option(None, "The maximum number of tests on a path.", low=0, group="Stopping")
    min_rows: float | None = option(
        None, "The minimum leaf size: two branches must each get this many rows.", low=0, group="Stopping"
    )
    min_score: float | None = option(None, "The score that a split must exceed.", low=0, group="Stopping")
    purity: float = option(
        0.0,
        "Stop at this error rate or below (regression: this proportion of the root's standard deviation).",
        low=0,
        high=1,
        group="Stopping",
    )
    lopsided: float | None = option(
        None,
        "Stop when the majority class is significant at this level, such as 0.01.",
        low=0,
        high=1,
        group="Stopping",
    )
    significance: float | None = option(
        None,
        "Split only if a chi-square test is significant at this level, such as 0.05.",
        low=0,
        high=1,
        group="Stopping",
    )

    prune_share: float | None = option(
        None,
        "The proportion of rows in the validation set, used for pruning. "
        "Default: the table's validation rows, or a third.",
        low=0,
        high=1,
        group="Pruning",
    )
    prune_significance: float | None = option(
        None,
        "On the validation set, keep a subtree only if a leaf is significantly worse at this level, such as 0.05.",
        low=0,
        high=0.5,
        group="Pruning",
    )
    keep_ties: bool = option(False, "Keep a subtree that costs the same as a leaf.", group="Pruning")
    pre_prune: bool = option(
        False, "While growing, undo a split that does not reduce the error on the validation set.", group="Pruning"
    )
    leaf_penalty: float | None = option(
        None,
        "The errors that pessimistic pruning adds to each leaf. Default: 0.5, or half the target's variance.",
        low=0,
        group="Pruning",
    )
    confidence: float | None = option(
        None,
        "The confidence level of error-based pruning (C4.5). "
        "A lower level prunes more, but 0 turns it off. Default: 0.25.",
        low=0,
        high=1,
        group="Pruning",
    )
    bound: str | None = option(None, "The formula of the error bound. Default: j48.", BOUNDS, group="Pruning")
    raising: bool = option(True, "Let error-based pruning replace a subtree by its largest branch.", group="Pruning")
    alpha: float | None = option(
        None, "The cost of a leaf, as scikit-learn's ccp_alpha. Default: validated.", low=0, group="Pruning"
    )
    alpha_cost: str = option(
        "impurity",
        "The cost to which alpha is added: impurity, as in scikit-learn, or error, as in the CART book.",
        ("impurity", "error"),
        group="Pruning",
    )
    alpha_folds: int = option(10, "The number of cross-validation folds that choose alpha.", low=2, group="Pruning")
    one_se: bool = option(True, "Choose the smallest tree within one standard error of the best.", group="Pruning")
    min_points: float | None = option(
        None, "A node that misclassifies fewer rows becomes a leaf. Default: 2.", low=0, group="Pruning"
    )
    max_height: int | None = option(None, "Prune the grown tree to this depth.", low=0, group="Pruning")
    collapse: bool | None = option(
        None, "Remove subtrees that do not reduce the training error, as C4.5 does.", group="Pruning"
    )

    test_share: float = option(
        0.0,
        "The proportion of rows in the test set, which is not used for growing or pruning.",
        low=0,
        high=1,
        group="Rows",
    )
    noise: float = option(
        0.0,
        "The proportion of training rows given a wrong class (regression: added noise, in standard deviations).",
        low=0,
        high=1,
        group="Rows",
    )
    shuffle: bool = option(False, "Let ITI's rows arrive in a random order, not the table's.", group="Rows")
    seed: int = option(
        1, "The random seed, for the test set, the validation set, noise and sampling.", low=0, group="Rows"
    )

    ensemble: str | None = option(
        None, "Grow many trees that predict together.", SPECS_BY_OPTION["ensemble"], group="Ensemble"
    )
    trees: int | None = option(
        None, "The number of trees. Default: 25, or for ecoc up to 15.", low=1, high=10_000, group="Ensemble"
    )
    attributes_drawn: int | None = option(
        None,
        "The number of attributes that a forest samples at each node. "
        "Default: the square root of their number (regression: a third).",
        low=1,
        group="Ensemble",
    )
    member: int | None = option(None, "Work with only this tree of the ensemble.", low=1, group="Ensemble")

    simplify: bool = option(False, "Simplify the finished tree's rules, as C4.5rules does.", group="Rules")

    def without_ensemble(self) -> Options:
        return replace(self, ensemble=None, trees=None, attributes_drawn=None, member=None)

    def __post_init__(self) -> None:
        validate_options(self)

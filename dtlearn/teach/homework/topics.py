"""The six homework topics: each has a table size, a required tree shape, and questions."""

from dataclasses import dataclass, field
from typing import Any

from dtlearn.engine.config.options import Options
from dtlearn.model.errors import UserError
from dtlearn.model.option_spec import option, validate_options

MAX_COUNT = 300
GAIN_PHRASE = "information gain (logarithms to base 2)"
ENTROPY_QUESTION = "Calculate the entropy of {target} over all the rows."
GROW_QUESTION = "Continue in the same way at each impure node, and draw the finished tree."
PREDICTION_QUESTION = "What does the tree predict for {case}?"
ROOT_QUESTION = f"Show why the root tests {{root}}: calculate the {GAIN_PHRASE} of each attribute there."


@dataclass(frozen=True)
class Topic:
    title: str
    attribute_indices: tuple[int, ...]  # into DomainTemplate.attributes
    row_count: int
    shape: tuple[int, int, int]  # the grown tree's tests, leaves and depth
    questions: tuple[str, ...]
    settings: dict[str, Any] = field(default_factory=dict)
    is_binary: bool = False  # use only each attribute's first and last value
    is_regression: bool = False
    validation_row_count: int = 0
    gives_tree: bool = False
    max_count: int = MAX_COUNT  # of sheets: a small table has few distinct scores

    @property
    def options(self) -> Options:
        return Options(**self.settings)


TOPICS = {
    "id3": Topic(
        "ID3",
        (0, 1, 2),
        12,
        (3, 6, 2),
        (
            ENTROPY_QUESTION,
            f"Calculate the {GAIN_PHRASE} of each attribute. Which one does ID3 test at the root?",
            GROW_QUESTION,
            PREDICTION_QUESTION,
        ),
    ),
    "gini": Topic(
        "the Gini index",
        (0, 1, 2, 3),
        16,
        (2, 3, 2),
        (
            "Calculate the Gini impurity of {target} over all the rows.",
            "Calculate by how much a split on each attribute reduces it. Which one is tested at the root?",
            GROW_QUESTION,
            PREDICTION_QUESTION,
        ),
        {"measure": "gini"},
        is_binary=True,
    ),
    "threshold": Topic(
        "numeric thresholds",
        (4, 5),
        15,
        (2, 3, 2),
        (
            ENTROPY_QUESTION,
            f"For each attribute, calculate the {GAIN_PHRASE} of a threshold midway between each two neighbouring "
            "values. Which test is best at the root?",
            f"{GROW_QUESTION} An attribute may be tested again.",
            PREDICTION_QUESTION,
        ),
        max_count=150,
    ),
    "regression": Topic(
        "a regression tree",
        (0, 2, 3),
        8,
        (3, 4, 2),
        (
            "Calculate the mean and the variance of {target} over all the rows. Divide by n, not by n − 1.",
            "Calculate by how much a split on each attribute reduces the variance. Which one is tested at the root?",
            "Split each of the two branches once more in the same way, and draw the tree. A leaf predicts "
            "the mean of its rows.",
            PREDICTION_QUESTION,
        ),
        {"max_depth": 2},
        is_binary=True,
        is_regression=True,
    ),
    "pruning": Topic(
        "reduced-error pruning",
        (0, 1, 2),
        11,
        (3, 6, 2),
        (
            ROOT_QUESTION + " Use only the training set.",
            "Classify the rows of the validation set with the tree. How many are classified correctly?",
            "At each test, from the bottom up, count the errors that its subtree makes on the validation "
            "set, and those that a leaf would make. That leaf predicts the majority class of the node's "
            "training rows. Prune where the leaf makes fewer errors, and draw the tree that is left.",
            "What does the pruned tree predict for {case}?",
        ),
        {"prune": "reduced-error"},
        validation_row_count=5,
        gives_tree=True,
    ),
    "rules": Topic(
        "the rules of a tree",
        (0, 1, 2),
        12,
        (3, 6, 2),
        (
            ROOT_QUESTION,
            "Write a rule for each leaf, from left to right, and list the rows that it covers.",
            "For each rule, calculate its error rate on the rows that it covers: "
            "with all its conditions, and without each "
            "condition in turn. Drop a condition if the error rate is no higher without it, and try the "
            "shorter rule again. Which rules are left?",
            PREDICTION_QUESTION,
        ),
        {
            "simplify": True,
            "confidence": 1,
            "prune": "none",
        },  # at this level an estimate is the error rate itself
        gives_tree=True,
    ),
}
FORMATS = {"pdf": "pdf", "markdown": "md", "latex": "tex"}
GROUP = "Homework"


@dataclass(frozen=True)
class HomeworkRequest:
    topic: str = option("id3", "What the sheets practise.", TOPICS.keys(), group=GROUP)
    count: int = option(
        30,
        f"How many different sheets: at most {MAX_COUNT}, or {TOPICS['threshold'].max_count} on threshold.",
        low=1,
        high=MAX_COUNT,
        group=GROUP,
    )
    seed: int | None = option(
        None, "Regenerates the sheets and their keys, so keep it secret. Default: random.", low=0, group=GROUP
    )
    format: str = option("pdf", "The file format of the sheets and their keys.", FORMATS.keys(), group=GROUP)
    paper: str = option("a4", "The paper size, for PDF and LaTeX.", ("a4", "letter"), group=GROUP)

    def __post_init__(self) -> None:
        validate_options(self)
        if self.count > (max_count := TOPICS[self.topic].max_count):
            raise UserError(f'The option "count" must be at most {max_count} for {self.topic}, not {self.count}.')

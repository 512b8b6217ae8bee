"""An ITI tree that users add rows to."""

from collections.abc import Mapping
from dataclasses import dataclass

from dtlearn.api.notes import emit_notes
from dtlearn.api.tree import Tree
from dtlearn.engine import training
from dtlearn.engine.config.applicability import collect_notes
from dtlearn.engine.config.options import Options
from dtlearn.engine.iti.learner import ItiLearner
from dtlearn.engine.problem_setup import build_problem
from dtlearn.engine.registry import METHODS
from dtlearn.files.tables.editing import add_row
from dtlearn.model.dataset import Dataset, Samples
from dtlearn.model.errors import UserError
from dtlearn.model.steps.iti import OperationCounts, RevisionStep
from dtlearn.view.presenter import describe_step

# With any of these options, a new row would change the selection or weights of earlier rows.
BATCH_ONLY_OPTIONS = ("balance", "noise", "test_share", "ensemble")


@dataclass(frozen=True, eq=False, repr=False)
class InsertionResult:
    """The steps and cost of inserting one row. It prints as the descriptions of the steps."""

    steps: list[RevisionStep]
    sentences: list[str]
    revising: OperationCounts
    refitting: OperationCounts  # the cost of growing the new tree from scratch

    def __repr__(self) -> str:
        return "\n".join(self.sentences)


class IncrementalLearner:
    """
    >>> data = Dataset.from_arrays([[1], [9]], ["low", "high"], names=["x"])
    >>> learner = IncrementalLearner(data, Options(method="iti"))
    >>> learner.add({"x": 7, "y": "low"})
    Row 3 (low) is counted at 2 nodes on its way down; the new counts call for a revision.
    The best threshold of x moves from 5 to 8: it scores 0.918 against 0.252.
    Both rows here are low, so the test goes and one leaf is left.
    """

    def __init__(self, data: Dataset, options: Options) -> None:
        if not METHODS[options.method].defaults.is_incremental:
            raise UserError(f'Only ITI learns row by row. Leave out the method "{options.method}".')
        if unusable := [name for name in BATCH_ONLY_OPTIONS if getattr(options, name)]:
            raise UserError(f'The option "{unusable[0]}" needs the whole table at once. Use dtlearn.fit.')
        self._iti = ItiLearner(build_problem(data, options))
        if training.get_pruners(self._iti.problem):
            raise UserError("A tree that is still learning is not pruned. Give its .tree to dtlearn.prune.")
        emit_notes(collect_notes(self._iti.problem, options, "fit"))
        self._iti.initialize_tree(self._iti.problem.training_samples)

    @property
    def data(self) -> Dataset:
        """The table, with every row that has been added."""
        return self._iti.problem.data

    @property
    def tree(self) -> Tree:
        return Tree.from_model(self._iti.tree)

    def add(self, row: Mapping[str, object]) -> InsertionResult:
        """Revise the tree for one more row: a dict by column name. None, or no entry, is a missing value."""
        if not isinstance(row, Mapping):
            raise UserError("A row must be a dict by column name, such as {'Outlook': 'Sunny', ...}.")
        texts = {name: str(value) for name, value in row.items() if value is not None and value == value}
        data, last = add_row(self.data, texts), self._iti.update
        assert last
        if (sample := data.select_samples()[-1:]).rows[0] != len(self.data):
            raise UserError(f'A row needs a value of "{data.target_name}", and some weight, to be learned from.')
        problem = build_problem(data, self._iti.problem.options)
        self._iti.extend_problem(problem)
        steps = self._iti.add_sample(Samples.concatenate([last.seen_samples, sample]))
        update = steps[0].update
        return InsertionResult(
            steps, [describe_step(problem, step) for step in steps], update.revision_cost, update.refit_cost
        )

    def __repr__(self) -> str:
        return f"<Incremental tree for {self.data.target_name}: {len(self.data)} rows so far>"

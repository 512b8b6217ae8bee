"""ITI, the incremental tree inducer (Utgoff, Berkman and Clouse 1997): each new row revises the tree.

In any order of insertion, the same rows give the same tree as top-down induction.

>>> from dtlearn.engine.config.options import Options
>>> from dtlearn.model.dataset import Dataset
>>> data = Dataset.from_arrays([[1, 1], [2, 2], [1, 3]], list("abb"), names=["x", "z"])
>>> from dtlearn.engine.problem_setup import build_problem
>>> iti = ItiLearner(build_problem(data, Options(method="iti")))
>>> for row in range(3):
...     print([step.kind for step in iti.add_sample(data.select_samples()[: row + 1])])
['insert']
['insert', 'split']
['insert', 'candidates', 'transpose', 'transpose', 'leaf']
>>> iti.tree.root.test.question
'z ≤ 1.5'
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from dtlearn.engine.iti.nodes import ItiNode
from dtlearn.engine.iti.value_counts import BinaryTestScores, ValueCounts
from dtlearn.engine.partitioning import partition_samples
from dtlearn.engine.problem import Problem
from dtlearn.engine.stopping import find_stop_reason
from dtlearn.model import tree as model
from dtlearn.model.arrays import Floats
from dtlearn.model.dataset import Samples
from dtlearn.model.node_array import StopReason
from dtlearn.model.split_tests import Test
from dtlearn.model.steps import iti as steps
from dtlearn.model.steps.base import SplitSearchResult, Step
from dtlearn.model.steps.iti import IncrementalUpdate, OperationCounts, RevisionStep
from dtlearn.model.tree_builder import Snapshot

MAX_TRANSPOSE_STEPS = 4  # if a pull-up needs more transpositions, only the last gets a step


class ItiLearner:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.update: IncrementalUpdate | None = None  # of the latest row
        self.root = ItiNode(ValueCounts.from_samples(problem, Samples.create_empty()))
        self._cost = OperationCounts()
        self._steps: list[Callable[..., RevisionStep]] = []  # the current row's steps, still without `update`
        self._records_steps = False  # whether the current revision produces steps

    @property
    def tree(self) -> model.Tree:
        return self.root.snapshot.build_tree(self.problem)

    def initialize_tree(self, samples: Samples) -> None:
        """Build the state that adding `samples` one by one would give, in one faster top-down pass."""
        self.root, self._records_steps = ItiNode(ValueCounts.from_samples(self.problem, samples), samples), False
        self._revise_tree()
        cost = self.root.refit_cost
        self.update = IncrementalUpdate(samples, True, cost, cost, cost, cost, None)

    def resume_run(self, last: RevisionStep) -> None:
        """Restore the state after `last`, the final step of a row in another run."""
        self.initialize_tree(last.update.seen_samples)
        self.update, nodes = last.update, self.root.list_subtree()
        for node, node_id in reversed([*zip(nodes, last.get_node_ids(), strict=True)]):
            node.node_id = node_id
            node.refresh_snapshot()

    def add_sample(self, samples: Samples) -> list[RevisionStep]:
        """Insert the last of `samples` and return the steps. The others must already have been added."""
        self._cost, self._steps, self._records_steps = OperationCounts(), [], True
        self._insert_sample(samples[-1:])
        self._revise_tree()
        last, cost, refit_cost = self.update, self._cost, self.root.refit_cost
        totals = (last.total_revision_cost + cost, last.total_refit_cost + refit_cost) if last else (cost, refit_cost)
        self.update = IncrementalUpdate(samples, len(self._steps) > 1, cost, refit_cost, *totals, last)
        return [step(update=self.update) for step in self._steps]

    def extend_problem(self, problem: Problem) -> None:
        """Switch to `problem`, whose data may have more rows, and values and classes appended."""
        if problem.class_count != self.problem.class_count:
            for node in reversed(self.root.list_subtree()):
                node.counts = node.counts.pad_classes(problem.class_count)
                node.refresh_snapshot()
        self.problem = problem

    def _insert_sample(self, sample: Samples) -> None:
        """Route `sample` to its leaf, updating the counts of each node on the path and marking it stale."""
        counts, node = ValueCounts.from_samples(self.problem, sample), self.root
        while node.test:
            node = node.children[node.test.route_rows(self.problem.data.x, sample.rows)[0]]
        node.samples = Samples.concatenate([node.samples, sample])
        for ancestor in node.iterate_to_root():
            ancestor.counts, ancestor.checked_depth = ancestor.counts + counts, None
            self._cost += OperationCounts(rows_counted=1)
        if node.stop in (StopReason.NONE, StopReason.PURE):
            node.stop = _get_purity_stop(node.counts)
        self._steps.append(self._prepare_step(steps.InsertRowStep, node))

    def _revise_tree(self) -> None:
        stack, checked = [(self.root, 0)], []
        while stack:
            node, depth = stack.pop()
            level = 0 if self.problem.options.max_depth is None else depth  # depth matters only with a limit
            if node.checked_depth != level:
                self._ensure_best_test(node, depth)
                node.checked_depth = level
                checked.append(node)
                stack += [(child, depth + 1) for child in reversed(node.children)]
        for node in reversed(checked):
            node.update_refit_cost()

    def _ensure_best_test(self, node: ItiNode, depth: int) -> None:
        stop, node.test_count = find_stop_reason(self.problem, node.counts.total, depth), 0
        if not stop:
            scores = BinaryTestScores(self.problem, node.counts)
            stop, node.test_count = scores.stop, scores.test_count
            self._cost += OperationCounts(tests_scored=scores.test_count)
        if not stop:
            self._install_best_test(node, scores)
        elif node.test:
            node.set_test(None)
            node.stop = stop
            self._steps.append(self._prepare_step(steps.CollapseSubtreeStep, node, stop=stop))
        else:
            node.stop = stop
        node.refresh_path()

    def _install_best_test(self, node: ItiNode, scores: BinaryTestScores) -> None:
        best, old = scores.best_test, node.test
        if best == old:
            node.test = best  # the rounding tolerance may have changed
            return
        if not self._records_steps:
            self._pull_up_test(node, best, records_steps=False)
            return
        search = partial(_rebuild_search_result, self.problem, node.collect_samples())
        step_fields = {"search_splits": search, "previous_candidate": scores.score_test(old) if old else None}
        if old and not (old.column == best.column and best.attribute.is_numeric):
            self._steps.append(self._prepare_step(steps.ReselectTestStep, node, **step_fields))
            self._pull_up_test(node, best, records_steps=True)
        else:
            self._pull_up_test(node, best, records_steps=False)
            self._steps.append(
                self._prepare_step(steps.MoveThresholdStep if old else steps.ExpandLeafStep, node, **step_fields)
            )

    def _pull_up_test(self, top: ItiNode, test: Test, records_steps: bool) -> None:
        """Install `test` at `top`, by first installing it at the descendants and transposing."""
        nodes = _find_nodes_to_transpose(top, test)
        hidden_count = len(nodes) - 1 if len(nodes) > MAX_TRANSPOSE_STEPS else 0
        for node in reversed(nodes):
            step_fields = {"raised_test": test, "lowered_test": node.test, "hidden_change_count": hidden_count}
            before = self._take_snapshot(node) if records_steps and (node is top or not hidden_count) else None
            (self._transpose_node if node.test else self._split_leaf)(node, test)
            if before:
                self._steps.append(self._prepare_step(steps.TransposeStep, node, before=before, **step_fields))

    def _split_leaf(self, leaf: ItiNode, test: Test) -> None:
        self._cost += OperationCounts(rows_counted=len(leaf.samples))
        partitions = partition_samples(self.problem, test, leaf.samples)
        counts = [ValueCounts.from_samples(self.problem, part) for part in partitions]
        leaf.set_test(
            test, tuple(ItiNode(c, part, stop=_get_purity_stop(c)) for c, part in zip(counts, partitions, strict=True))
        )
        leaf.checked_depth = None

    def _transpose_node(self, node: ItiNode, test: Test) -> None:
        r"""Swap a node's test with `test`, which its children have.

              old                 test
             /   \               /    \
          test   test    →     old    old        The subtrees a, b, c and d move whole, and no row is read.
          /  \   /  \          /  \   /  \
         a    b c    d        a    c b    d
        """
        self._cost += OperationCounts(transpositions=1)
        subtree_pairs = zip(*(_split_subtree(child, test) for child in node.children), strict=True)
        node.set_test(test, tuple(_join_subtrees(node.test, *pair) for pair in subtree_pairs))
        node.checked_depth = None

    def _prepare_step(
        self, step_class: type[RevisionStep], node: ItiNode, **step_fields: Any
    ) -> Callable[..., RevisionStep]:
        snapshot, get_node_ids = self._take_snapshot(node), self.root.snapshot.get_node_ids
        index = get_node_ids().index(node.node_id)
        return partial(step_class, snapshot, index, node.path, node.collect_samples(), get_node_ids, **step_fields)

    def _take_snapshot(self, changed: ItiNode) -> Snapshot:
        changed.refresh_path()
        return partial(self.root.snapshot.build_tree, self.problem)


def _rebuild_search_result(problem: Problem, samples: Samples) -> SplitSearchResult:
    """Recount `samples` for display: storing every step's counts would take more memory than the data."""
    return BinaryTestScores(problem, ValueCounts.from_samples(problem, samples)).build_search_result()


def _get_purity_stop(counts: ValueCounts) -> StopReason:
    return StopReason.PURE if np.count_nonzero(counts.total) == 1 else StopReason.NONE


def _split_subtree(node: ItiNode, test: Test) -> tuple[ItiNode | None, ...]:
    """Return the subtrees that pass and fail `test`. A node without that test is entirely on one side."""
    if node.test == test:
        return node.children
    return (node, None) if node.counts.compute_branch_weights(test)[0].any() else (None, node)


def _join_subtrees(test: Test | None, passing: ItiNode | None, failing: ItiNode | None) -> ItiNode:
    """Return a node with `test` above both subtrees, or the only subtree if the other is None."""
    if passing and failing:
        return ItiNode(passing.counts + failing.counts, test=test, children=(passing, failing))
    subtree = passing or failing
    assert subtree
    return subtree


def _find_nodes_to_transpose(top: ItiNode, test: Test) -> list[ItiNode]:
    """Return the nodes, parents first, that `test` must be pulled up through: those whose rows it splits."""
    nodes = [top]
    for node in nodes:
        nodes += [
            c for c in node.children if c.test != test and c.counts.compute_branch_weights(test).any(axis=1).all()
        ]
    return nodes


def get_insertion_order(problem: Problem) -> Samples:
    """Return the training samples in table order, or shuffled."""
    samples, options = problem.training_samples, problem.options
    return samples[np.random.default_rng(options.seed).permutation(len(samples))] if options.shuffle else samples


def generate_iti_steps(learner: ItiLearner, cached_steps: Sequence[RevisionStep] = ()) -> Iterator[RevisionStep]:
    """Yield the steps for all training rows, starting with `cached_steps` from `find_reusable_steps`."""
    yield from cached_steps
    if cached_steps:
        learner.resume_run(cached_steps[-1])
    samples = get_insertion_order(learner.problem)
    for seen_count in range(len(cached_steps[-1].update.seen_samples) if cached_steps else 0, len(samples)):
        yield from learner.add_sample(samples[: seen_count + 1])


def find_reusable_steps(old: Problem, old_steps: Sequence[Step], new: Problem) -> list[RevisionStep]:
    """Return the prefix of `old_steps` that is valid for `new`: the steps before the first edited row."""
    if not (old_steps and isinstance(old_steps[0], RevisionStep)) or _get_run_settings(old) != _get_run_settings(new):
        return []
    before, after = (
        _build_insertion_table(p)[:, : min(len(old.training_samples), len(new.training_samples))] for p in (old, new)
    )
    is_same = ((before == after) | (np.isnan(before) & np.isnan(after))).all(axis=0)
    revisions = [step for step in old_steps if isinstance(step, RevisionStep)]
    complete_count = len(revisions[-1].update.seen_samples) - 1  # the run may have stopped within a row's steps
    shared_count = min(int(is_same.cumprod().sum()), complete_count)
    return [step for step in revisions if len(step.update.seen_samples) <= shared_count]


def _get_run_settings(problem: Problem) -> tuple[object, ...]:
    """Return everything that determines ITI's steps, except the rows."""
    return problem.options, problem.min_rows, problem.data.attributes, problem.data.target, problem.saved_tree


def _build_insertion_table(problem: Problem) -> Floats:
    samples = get_insertion_order(problem)
    return np.vstack([samples.rows, samples.weights, problem.data.y[samples.rows], problem.data.x[:, samples.rows]])

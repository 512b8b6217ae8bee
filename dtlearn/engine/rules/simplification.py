"""Simplify a tree's rules, in the manner of C4.5rules (Quinlan 1993, chapter 5).

Each rule is shortened, a subset of each class's rules is selected (see `rule_selection`), and the classes are
ordered. A default is added. Last, a rule stays only if the list would make more training errors without it.

>>> import dtlearn
>>> from dtlearn.engine.config.options import Options
>>> from dtlearn.engine.problem_setup import build_problem
>>> problem = build_problem(dtlearn.load("play-tennis"), Options())
>>> for rule in simplify_rules(problem, dtlearn.fit(problem.data)).rules:
...     print([c.format_text() for c in rule.premises[0]], problem.data.target.format_value(rule.prediction))
['Outlook = Sunny', 'Humidity = High'] No
['Outlook = Rain', 'Wind = Strong'] No
[] Yes
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, reduce
from itertools import groupby
from operator import and_

import numpy as np

from dtlearn.engine.problem import Problem
from dtlearn.engine.pruning.confidence_bounds import BOUND_FORMULAS
from dtlearn.engine.pruning.error_based import uses_training_error
from dtlearn.engine.rules.bitsets import Bitset, LazyCases, RowBitsets, unite_others
from dtlearn.engine.rules.builder import RuleListBuilder
from dtlearn.engine.rules.extraction import build_rule_list
from dtlearn.engine.rules.selection import ClassRules, RuleCode
from dtlearn.model.arrays import RELATIVE_TOLERANCE, Floats, find_first_maximum
from dtlearn.model.conditions import Condition, IntervalCondition
from dtlearn.model.dataset import Samples
from dtlearn.model.errors import UserError
from dtlearn.model.rule_list import Premise, Rule, RuleList
from dtlearn.model.steps.rules import (
    AddDefaultRuleStep,
    CompareConditionsStep,
    CompareRuleStep,
    DropConditionStep,
    DropRuleStep,
    DropUnselectedStep,
    EncodeRulesStep,
    ListRulesStep,
    OrderRulesStep,
    RuleErrorEstimate,
    RuleRemovalReason,
    SelectRulesStep,
    SimplificationDoneStep,
    SimplificationStep,
)
from dtlearn.model.tree import Path, Tree
from dtlearn.model.tree_builder import Snapshot

CACHED_CONDITIONS = 4096  # neighbouring leaves share most of their conditions

_StepFields = tuple[Snapshot, int, Path, Samples, Callable[[], RuleList], int | None]  # common step fields


def generate_simplification_steps(problem: Problem, tree: Tree) -> Iterator[SimplificationStep]:
    if len(problem.training_samples) == 0:
        raise UserError("Simplifying needs the training set, and a saved tree has none. Open its data.")
    simplifier = _Simplifier(problem, tree)
    yield ListRulesStep(*simplifier.get_step_fields(None, simplifier.all_rows))
    yield from simplifier.generalize_rules()
    for class_code in sorted({int(rule.prediction) for rule in simplifier.builder.rules}):
        yield from simplifier.select_rules(class_code)
    yield simplifier.order_by_class()
    yield simplifier.add_default_rule()
    yield from simplifier.drop_redundant_rules()
    yield simplifier.compare_with_tree()


def simplify_rules(problem: Problem, tree: Tree) -> SimplificationDoneStep:
    """Run the simplification to completion, and return its final step."""
    [last] = deque(generate_simplification_steps(problem, tree), maxlen=1)
    assert isinstance(last, SimplificationDoneStep)
    return last


class _Simplifier:
    """The stages of simplification, and their shared training rows. Row sets are boolean masks."""

    def __init__(self, problem: Problem, tree: Tree) -> None:
        self.problem, self.tree, self.samples = problem, tree, problem.training_samples
        self.x, self.y = problem.data.x.take(self.samples.rows, axis=1), problem.data.y[self.samples.rows]
        self.bitsets, self.code = RowBitsets(self.samples), RuleCode(tree.attributes, self.x)
        self.class_rows = self.bitsets.pack(self.y == np.arange(problem.class_count)[:, None])
        self.all_rows = np.bitwise_or.reduce(self.class_rows)
        self.match_condition = lru_cache(CACHED_CONDITIONS)(
            lambda condition: self.bitsets.pack(self.original.evaluate_condition(condition, self.x))
        )
        self.original, self.paths = build_rule_list(tree), _map_node_paths(tree)
        self.builder = RuleListBuilder(
            tree, [self.recount_rule(rule, self.evaluate_rule(rule)) for rule in self.original]
        )

    def generalize_rules(self) -> Iterator[SimplificationStep]:
        kept: set[tuple[frozenset[Condition], float]] = set()
        while (index := len(kept)) < len(self.builder.rules):
            if self.builder.rules[index].coverage == 0:
                yield self.drop_rule(index, RuleRemovalReason.NO_ROWS)
                continue
            yield from self.generalize_rule(index)
            rule = self.builder.rules[index]
            if rule.is_unconditional:
                yield self.drop_rule(index, RuleRemovalReason.NO_CONDITIONS)
            elif (key := (frozenset(rule.premises[0]), rule.prediction)) in kept:
                yield self.drop_rule(index, RuleRemovalReason.DUPLICATE)
            else:
                kept.add(key)

    def generalize_rule(self, index: int) -> Iterator[SimplificationStep]:
        """Greedily drop the condition whose removal gives the lowest pessimistic error, unless
        that rises.
        """
        rule = self.builder.rules[index]
        conditions, negatives = _split_intervals(rule.premises[0]), ~self.class_rows[int(rule.prediction)]
        while conditions:
            fails = ~np.array([self.match_condition(condition) for condition in conditions])
            # The rows that the rule covers as it is, and then without each condition.
            covers = ~np.vstack([np.bitwise_or.reduce(fails), unite_others(fails)])
            current, *without = self.estimate_errors(*self.bitsets.sum_weights(np.array([covers, covers & negatives])))
            best = int(find_first_maximum(-np.array([estimate.rate for estimate in without])))
            is_dropped = without[best].rate <= current.rate * (1 + RELATIVE_TOLERANCE)
            comparisons = tuple(zip(conditions, without, strict=True))
            yield CompareConditionsStep(
                *self.get_step_fields(index, covers[0]), rule, current, comparisons, best, is_dropped
            )
            if not is_dropped:
                return
            dropped = conditions.pop(best)
            rule = self.recount_rule(replace(rule, premises=(_merge_intervals(conditions),)), covers[best + 1])
            self.builder.replace_rule(index, rule)
            yield DropConditionStep(*self.get_step_fields(index, covers[best + 1]), rule, dropped)

    def select_rules(self, class_code: int) -> Iterator[SimplificationStep]:
        """Keep the subset of the class's rules that has the shortest description."""
        listed = list(self.builder.rules)
        indices = tuple(index for index, rule in enumerate(listed) if rule.prediction == class_code)
        conditions = {index: _split_intervals(listed[index].premises[0]) for index in indices}
        bits = {index: self.code.count_rule_bits(conditions[index]) for index in indices}
        parts = tuple(tuple(map(self.code.count_condition_bits, conditions[index])) for index in indices)
        positives = self.class_rows[class_code]
        yield EncodeRulesStep(*self.get_step_fields(None, positives), class_code, indices, tuple(bits.values()), parts)

        rates = [estimate.rate for estimate in self.estimate_rules([listed[index] for index in indices])]
        ranked = [index for _, index in sorted(zip(rates, indices, strict=True))]
        covers = np.array([self.evaluate_rule(listed[index]) for index in ranked])
        candidates = ClassRules(self.bitsets, positives, covers, np.array([bits[index] for index in ranked]))
        subset = candidates.select_subset()
        selected, covered = (
            tuple(sorted(ranked[rank] for rank in subset)),
            np.bitwise_or.reduce(covers[subset]),
        )
        yield SelectRulesStep(
            *self.get_step_fields(None, covered),
            class_code,
            selected,
            rule_bits=tuple(bits[index] for index in selected),
            candidate_count=len(indices),
            is_exhaustive=candidates.is_exhaustive,
            selected=candidates.measure_subset(subset),
            with_all=candidates.measure_subset(range(len(indices))),
            with_none=candidates.measure_subset([]),
        )

        if dropped := set(indices) - set(selected):
            self.builder.replace_all([rule for index, rule in enumerate(listed) if index not in dropped])
            kept = tuple(index for index, rule in enumerate(self.builder.rules) if rule.prediction == class_code)
            yield DropUnselectedStep(*self.get_step_fields(None, covered), class_code, kept, len(dropped))

    def order_by_class(self) -> OrderRulesStep:
        """Order the classes greedily, by fewest false positives among the rows not yet covered."""
        coverage: dict[float, Bitset] = {}
        for rule in self.builder.rules:
            coverage[rule.prediction] = coverage.get(rule.prediction, ~self.all_rows) | self.evaluate_rule(rule)
        order: dict[int, float] = {}
        uncovered = self.all_rows
        while remaining := sorted(coverage):
            errors = [self.count_errors(code, coverage[code] & uncovered) for code in remaining]
            best = int(find_first_maximum(-np.array(errors)))
            order[int(remaining[best])] = errors[best]
            uncovered = uncovered & ~coverage.pop(remaining[best])
        ranks = {code: rank for rank, code in enumerate(order)}
        rules = self.builder.rules
        rates = {
            rule: round(e.rate / RELATIVE_TOLERANCE) for rule, e in zip(rules, self.estimate_rules(rules), strict=True)
        }
        self.builder.replace_all(sorted(rules, key=lambda rule: (ranks[int(rule.prediction)], rates[rule])))
        return OrderRulesStep(*self.get_step_fields(None, self.all_rows), tuple(order.items()))

    def add_default_rule(self) -> AddDefaultRuleStep:
        """Append a default rule for the majority class of the uncovered rows. Overall frequency
        breaks ties.
        """
        index = len(self.builder.rules)
        uncovered = self.assign_rows()[index]
        counts = self.bitsets.sum_weights(self.class_rows & uncovered)
        tied = np.flatnonzero(counts >= counts.max() * (1 - RELATIVE_TOLERANCE))
        default = Rule(((),), float(tied[find_first_maximum(self.tree.root.statistics[tied])]), counts)
        self.builder.replace_rule(index, default)
        return AddDefaultRuleStep(*self.get_step_fields(index, uncovered), default, tuple(tied.tolist()))

    def drop_redundant_rules(self) -> Iterator[SimplificationStep]:
        """Drop rules that prevent no errors, from last to first, so that the later predictions are
        final.
        """
        *rules, default = self.builder.rules
        assigned = self.assign_rows()
        fallback = np.full(len(self.samples), default.prediction)
        for index, rule in reversed(list(enumerate(rules))):
            decided = assigned[index]
            errors_with, errors_without = (
                self.count_errors(rule.prediction, decided),
                self.count_errors(fallback, decided),
            )
            is_dropped = errors_without <= errors_with * (1 + RELATIVE_TOLERANCE)
            yield CompareRuleStep(*self.get_step_fields(index, decided), rule, errors_with, errors_without, is_dropped)
            if is_dropped:
                yield self.drop_rule(index, RuleRemovalReason.SAVES_NO_ERRORS)
            else:
                fallback[self.bitsets.unpack(self.evaluate_rule(rule))] = rule.prediction

    def compare_with_tree(self) -> SimplificationDoneStep:
        """Recount each rule on the rows that match it first, and compare the predictions with the
        tree's.
        """
        self.builder.replace_all(list(map(self.recount_rule, self.builder.rules, self.assign_rows(), strict=False)))
        outputs = self.tree.predict_encoded(self.x), self.rule_list.predict_encoded(self.x)
        differs = outputs[0] != outputs[1]
        errors = [self.count_errors(predictions, self.all_rows) for predictions in outputs]
        return SimplificationDoneStep(
            *self.get_step_fields(None, self.bitsets.pack(differs)),
            outputs[0][differs],
            outputs[1][differs],
            errors[0],
            errors[1],
        )

    def drop_rule(self, index: int, reason: RuleRemovalReason) -> DropRuleStep:
        rule = self.builder.rules[index]
        snapshot, node, path, samples, *_ = self.get_step_fields(index, self.evaluate_rule(rule))
        self.builder.replace_rule(index)
        return DropRuleStep(snapshot, node, path, samples, self.builder.take_snapshot(), None, rule, reason)

    def estimate_rules(self, rules: Sequence[Rule]) -> list[RuleErrorEstimate]:
        """Return each rule's pessimistic error bound. Unlike a leaf, a rule need not predict its
        majority.
        """
        return self.estimate_errors(np.array([r.coverage for r in rules]), np.array([r.errors for r in rules]))

    def estimate_errors(self, n: Floats, wrong: Floats) -> list[RuleErrorEstimate]:
        """The bound of confidence pruning. Unlike a leaf's, a rule's class need not be its majority."""
        recipe = self.problem.config
        rates = wrong / n
        if not uses_training_error(self.problem):
            rates = np.maximum(rates, BOUND_FORMULAS[recipe.bound](wrong, n, recipe.confidence))
        return list(map(RuleErrorEstimate, n.tolist(), wrong.tolist(), rates.tolist(), strict=False))

    def count_errors(self, predictions: float | Floats, rows: Bitset) -> float:
        return float(self.samples.weights[self.bitsets.unpack(rows) & (self.y != predictions)].sum())

    def evaluate_rule(self, rule: Rule) -> Bitset:
        return reduce(and_, map(self.match_condition, _split_intervals(rule.premises[0])), self.all_rows)

    def assign_rows(self) -> list[Bitset]:
        """For each rule, the rows that meet it first; and last, the rows that meet no rule."""
        assigned = [self.all_rows]
        for covered in map(self.evaluate_rule, self.builder.rules):
            assigned[-1:] = assigned[-1] & covered, assigned[-1] & ~covered
        return assigned

    def recount_rule(self, rule: Rule, rows: Bitset) -> Rule:
        return replace(rule, statistics=self.bitsets.sum_weights(self.class_rows & rows))

    @property
    def rule_list(self) -> RuleList:
        return self.builder.take_snapshot()()

    def get_step_fields(self, index: int | None, rows: Bitset) -> _StepFields:
        node = 0 if index is None else self.builder.rules[index].node
        cases = LazyCases(self.bitsets, rows.copy())  # a view would keep its whole matrix in memory
        return lambda: self.tree, node, self.paths[node], cases, self.builder.take_snapshot(), index


def _map_node_paths(tree: Tree) -> dict[int, Path]:
    paths: dict[int, Path] = {0: ()}
    for node, _ in tree.root.iterate_preorder():
        paths |= {child.index: (*paths[node.index], branch) for branch, child in enumerate(node.children)}
    return paths


def _split_intervals(premise: Premise) -> list[Condition]:
    """Split each two-sided interval into two conditions, so that either can be dropped."""
    conditions: list[Condition] = []
    for condition in premise:
        if isinstance(condition, IntervalCondition) and condition.low and condition.high:
            conditions += [replace(condition, high=None), replace(condition, low=None)]
        else:
            conditions.append(condition)
    return conditions


def _merge_intervals(conditions: list[Condition]) -> Premise:
    return tuple(reduce(and_, parts) for _, parts in groupby(conditions, lambda part: part.attribute))

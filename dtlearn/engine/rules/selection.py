"""Select a subset of one class's rules by minimum description length (Quinlan 1993, section 5.2).

A receiver has the attributes of the training rows, and must learn which rows are in the class. The message
holds the rules (the theory), and then the rows that they misclassify (the exceptions).

Of 16 rows, the first 8 are in the class. Rule 0 covers 7 of them; rule 1 covers the eighth, and 3 others.

>>> from dtlearn.model.dataset import Samples
>>> bitsets, row = RowBitsets(Samples(np.arange(16), np.ones(16))), np.arange(16)
>>> covers = bitsets.pack(np.array([row < 7, (7 <= row) & (row < 11)]))
>>> candidates = ClassRules(bitsets, bitsets.pack(row < 8), covers, rule_bits=np.array([4.0, 8.0]))
>>> [round(candidates.measure_subset(subset).total_bits, 2) for subset in ([], [0], [0, 1])]
[13.65, 5.17, 12.87]
>>> candidates.select_subset()
[0]
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from dtlearn.engine.rules.bitsets import Bitset, RowBitsets, unite_others
from dtlearn.model.arrays import RELATIVE_TOLERANCE, Floats, Ints, find_first_maximum
from dtlearn.model.attribute import Attribute
from dtlearn.model.conditions import Condition, MembershipCondition
from dtlearn.model.hyperplane import WeightedSum
from dtlearn.model.steps.rules import DescriptionLength

THEORY_WEIGHT = 0.5  # Quinlan's W: attributes are redundant, so many theories are equivalent
MAX_EXHAUSTIVE_RULES = 10  # as in C4.5rules
SINGLE_START_COUNT = 3
SHORTLIST_LENGTH = 200

_log_gamma = np.vectorize(math.lgamma, otypes=[float])


def count_order_bits(item_count: Floats | Ints | int) -> Floats:
    """log₂(n!), the bits that are saved when the order of n items carries no information."""
    return _log_gamma(np.maximum(item_count, 0) + 1) / math.log(2)


def count_subset_bits(size: Floats, subset_size: Floats) -> Floats:
    """log₂ C(n, k), the bits that identify k of n rows."""
    bits = count_order_bits(size) - count_order_bits(subset_size) - count_order_bits(size - subset_size)
    return np.maximum(bits, 0)


class RuleCode:
    """The bits that encode a rule, for training cells `x`, shaped (attribute, row)."""

    def __init__(self, attributes: Sequence[Attribute], x: Floats) -> None:
        self._attribute_bits = math.log2(max(len(attributes), 1))
        self._value_counts = {
            attribute.name: max(len(np.unique(cells[~np.isnan(cells)])), 2)
            for attribute, cells in zip(attributes, x, strict=True)
        }

    def count_rule_bits(self, conditions: Sequence[Condition]) -> float:
        """Each end of a range must be a separate item of `conditions`."""
        return sum(map(self.count_condition_bits, conditions)) - math.log2(math.factorial(len(conditions)))

    def count_condition_bits(self, condition: Condition) -> float:
        """The attribute, and then one of the conditions that are possible on it."""
        attribute = condition.attribute
        if isinstance(attribute, WeightedSum):  # each term costs an attribute and a value; 1 bit is for ≤ or >
            value_counts = [self._value_counts[term.attribute.name] for term in attribute.terms]
            return 1 + sum(self._attribute_bits + math.log2(count) for count in value_counts)
        value_count = self._value_counts[attribute.name]
        if not isinstance(condition, MembershipCondition):  # a threshold between two adjacent values, and ≤ or >
            return self._attribute_bits + math.log2(value_count - 1) + 1
        is_subset = len(condition.codes) > 1  # one bit for each value
        return self._attribute_bits + (value_count if is_subset else math.log2(value_count))


@dataclass(frozen=True)
class ClassRules:
    """The candidate rules of one class, with the most accurate first. A subset is a list of their indices."""

    bitsets: RowBitsets
    positives: Bitset  # the rows of the class
    covers: Bitset  # the rows that each rule covers, shaped (rule, word)
    rule_bits: Floats

    @property
    def is_exhaustive(self) -> bool:
        return len(self.covers) <= MAX_EXHAUSTIVE_RULES

    def select_subset(self) -> list[int]:
        """The subset with the fewest total bits; of several, the first that is tried."""
        indices = range(len(self.covers))
        if self.is_exhaustive:
            subsets = [list(s) for size in range(len(indices) + 1) for s in combinations(indices, size)]
        else:
            subsets = [self._climb_from(start) for start in self._list_starts()]
        return subsets[find_first_maximum(-self._measure_subsets(subsets).total_bits)]

    def measure_subset(self, subset: Sequence[int]) -> DescriptionLength[float]:
        return DescriptionLength(*(float(field[0]) for field in self._measure_subsets([list(subset)])))

    def _list_starts(self) -> list[list[int]]:
        """The best single rules, and the best prefix, for rules that save bits only in combination."""
        counts = np.arange(1, len(self.covers) + 1)
        singles = self._measure(self.covers, self.rule_bits, np.ones_like(counts)).total_bits
        prefixes = self._measure(np.bitwise_or.accumulate(self.covers), self.rule_bits.cumsum(), counts)
        best_singles = singles.argsort(kind="stable")[:SINGLE_START_COUNT].tolist()
        return [*([index] for index in best_singles), list(range(prefixes.total_bits.argmin() + 1))]

    def _climb_from(self, subset: list[int]) -> list[int]:
        """Hill climbing: delete or add one rule at a time, until no such change saves bits.

        Trying every rule is slow, so the best additions form a shortlist, which is used while it saves bits.
        """
        shortlist = np.zeros(0, dtype=np.intp)
        while True:
            bits_to_beat = self.measure_subset(subset).total_bits * (1 - RELATIVE_TOLERANCE)
            if subset and (totals := self._measure_deletions(subset)).min() < bits_to_beat:
                subset = np.delete(subset, find_first_maximum(-totals)).tolist()
            elif (totals := self._measure_additions(subset, shortlist)).min(initial=np.inf) < bits_to_beat:
                subset = [*subset, int(shortlist[find_first_maximum(-totals)])]
            elif (totals := self._measure_additions(subset, np.arange(len(self.covers)))).min() < bits_to_beat:
                shortlist = totals.argsort(kind="stable")[:SHORTLIST_LENGTH]
            else:
                return sorted(subset)

    def _measure_deletions(self, subset: list[int]) -> Floats:
        """The total bits without each rule of `subset`."""
        bits = self.rule_bits[subset]
        return self._measure(unite_others(self.covers[subset]), bits.sum() - bits, len(subset) - 1).total_bits

    def _measure_additions(self, subset: list[int], indices: Ints) -> Floats:
        """The total bits with each rule of `indices`; infinite for a rule that is already in `subset`."""
        covers = np.bitwise_or.reduce(self.covers[subset]) | self.covers[indices]
        bits = self.rule_bits[subset].sum() + self.rule_bits[indices]
        return np.where(np.isin(indices, subset), np.inf, self._measure(covers, bits, len(subset) + 1).total_bits)

    def _measure_subsets(self, subsets: Sequence[list[int]]) -> DescriptionLength[Floats]:
        covered = np.array([np.bitwise_or.reduce(self.covers[subset]) for subset in subsets])
        bits = np.array([self.rule_bits[subset].sum() for subset in subsets])
        return self._measure(covered, bits, np.array([len(subset) for subset in subsets]))

    def _measure(self, covers: Bitset, rule_bits: Floats, rule_count: Ints | int) -> DescriptionLength[Floats]:
        """The formula, for several subsets at once. `covers` has the rows that each subset covers."""
        sum_weights = self.bitsets.sum_weights
        true_positives, false_positives = (sum_weights(covers & rows) for rows in (self.positives, ~self.positives))
        covered = true_positives + false_positives
        uncovered = np.maximum(self.bitsets.cases.weight - covered, 0)
        false_negatives = np.maximum(sum_weights(self.positives) - true_positives, 0)
        theory_bits = np.maximum(rule_bits - count_order_bits(rule_count), 0)
        exception_bits = count_subset_bits(covered, false_positives) + count_subset_bits(uncovered, false_negatives)
        total_bits = THEORY_WEIGHT * theory_bits + exception_bits
        return DescriptionLength(
            covered, false_positives, uncovered, false_negatives, theory_bits, exception_bits, total_bits
        )

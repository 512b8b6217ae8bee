"""Random datasets labelled by a target concept, in whose every test the favourable values give Yes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product
from random import Random

import numpy as np

from dtlearn.model.attribute import Column
from dtlearn.model.dataset import Dataset
from dtlearn.teach.homework.domain_templates import AttributeTemplate, DomainTemplate
from dtlearn.teach.homework.topics import Topic

LEVEL_COUNT = 4  # of a numeric attribute, so that it has three thresholds
NOISE = 0.12  # in a numeric target, as a fraction of its range
Value = str | int
Ranks = tuple[int, ...]  # a row, as the index of each value among its attribute's levels
Clause = tuple[int, int]  # Yes if this attribute has at least this rank
NEVER, ALWAYS = (0, LEVEL_COUNT), (0, 0)


@dataclass(frozen=True)
class TargetConcept:
    """A domain's attributes, and the labelling function that the tree should learn."""

    domain: DomainTemplate
    levels: dict[str, list[Value]]  # of each attribute, the most favourable last
    root_column: int  # the attribute tested at the root
    clauses: tuple[Clause, ...]  # one for each level of the root attribute

    @classmethod
    def from_random(cls, domain: DomainTemplate, topic: Topic, random: Random) -> TargetConcept:
        attributes = random.sample(
            [domain.attributes[index] for index in topic.attribute_indices], len(topic.attribute_indices)
        )
        levels = {attribute.name: _sample_levels(attribute, topic, random) for attribute in attributes}
        sizes, (test_count, leaf_count, _) = list(map(len, levels.values())), topic.shape
        branches = [
            2 if isinstance(attribute.values, range) else size
            for attribute, size in zip(attributes, sizes, strict=True)
        ]
        while True:
            first, *later = tested = [random.randrange(len(sizes)) for _ in range(test_count)]
            if first not in later and 1 + sum(branches[column] - 1 for column in tested) == leaf_count:
                break
        clauses = [(column, random.randrange(1, sizes[column])) for column in later]
        if len(clauses) < branches[first]:
            clauses = random.choice([[NEVER, *clauses], [*clauses, ALWAYS]])
        if len(clauses) < sizes[first]:  # a threshold
            threshold_rank = random.randrange(1, sizes[first])
            clauses = [clauses[rank >= threshold_rank] for rank in range(sizes[first])]
        return cls(domain, levels, first, tuple(clauses))

    @property
    def all_rows(self) -> list[Ranks]:
        return list(product(*(range(len(values)) for values in self.levels.values())))

    def decode_row(self, row: Ranks) -> dict[str, Value]:
        return {name: values[rank] for (name, values), rank in zip(self.levels.items(), row, strict=True)}

    def drop_random_clause(self, random: Random) -> TargetConcept:
        """Return a copy with one non-root test made constant, so that a tree with that test overfits."""
        dropped = random.choice([clause for clause in self.clauses if clause not in (NEVER, ALWAYS)])
        constant = random.choice([NEVER, ALWAYS])
        return replace(self, clauses=tuple(constant if clause is dropped else clause for clause in self.clauses))

    def sample_rows(self, row_count: int, random: Random) -> list[Ranks]:
        """Sample `row_count` rows, in which every level occurs and no row occurs more than twice."""
        pool, sizes = 2 * self.all_rows, list(map(len, self.levels.values()))
        while True:
            rows = random.sample(pool, row_count)
            if [len(set(column)) for column in zip(*rows, strict=True)] == sizes:
                return rows

    def build_classification_data(self, rows: list[Ranks]) -> Dataset:
        return self._build_dataset(rows, self.domain.class_name, self._classify_row)

    def build_regression_data(self, rows: list[Ranks], random: Random) -> Dataset:
        """Return a dataset whose target is a weighted sum of the ranks in `rows`, plus noise."""
        weights = [random.uniform(0.2, 1) for _ in self.levels]
        max_sum, amounts = float(np.dot(weights, self.all_rows[-1])), self.domain.numeric_target.values

        def compute_target(row: Ranks) -> Value:
            fraction = float(np.dot(weights, row)) / max_sum + random.gauss(0, NOISE)
            return amounts[round(min(max(fraction, 0), 1) * (len(amounts) - 1))]

        return self._build_dataset(rows, self.domain.numeric_target.name, compute_target)

    def is_identifiable(self, rows: list[Ranks]) -> bool:
        """Return whether each non-root test receives rows of both classes."""
        observed = {(self.clauses[row[self.root_column]], self._classify_row(row)) for row in rows}
        return len(observed) == sum(1 if clause in (NEVER, ALWAYS) else 2 for clause in set(self.clauses))

    def _classify_row(self, row: Ranks) -> str:
        column, min_rank = self.clauses[row[self.root_column]]
        return "Yes" if row[column] >= min_rank else "No"

    def _build_dataset(self, rows: list[Ranks], target: str, compute_target: Callable[[Ranks], Value]) -> Dataset:
        cells = zip(*([*self.decode_row(row).values(), compute_target(row)] for row in rows), strict=True)
        columns = map(Column.from_array, [*self.levels, target], map(np.array, cells), strict=False)
        return Dataset(self.domain.title, tuple(columns), target)


def _sample_levels(attribute: AttributeTemplate, topic: Topic, random: Random) -> list[Value]:
    values = attribute.values
    if isinstance(values, range):
        return [values[index] for index in sorted(random.sample(range(len(values)), LEVEL_COUNT))]
    return [values[0], values[-1]] if topic.is_binary else list(values)

"""A mutable rule list with constant-time snapshots of each of its states."""

from collections.abc import Callable, Sequence
from functools import partial

from dtlearn.model.rule_list import Rule, RuleList
from dtlearn.model.tree import Tree


class RuleListBuilder:
    """Appends each change to a log. A snapshot stores only the log's length."""

    def __init__(self, tree: Tree, rules: Sequence[Rule]) -> None:
        self.rules: list[Rule] = []
        self._tree = tree
        self._log: list[tuple[slice, Sequence[Rule]]] = []
        self._cached_list = (0, RuleList(tree, (), ordered=True))
        self.replace_all(rules)

    def replace_rule(self, index: int, *rules: Rule) -> None:
        """Replace the rule at `index` with `rules`; with none, remove it."""
        self._apply_change(slice(index, index + 1), rules)

    def replace_all(self, rules: Sequence[Rule]) -> None:
        self._apply_change(slice(None), tuple(rules))

    def take_snapshot(self) -> Callable[[], RuleList]:
        return partial(self._build_list_at, len(self._log))

    def _apply_change(self, indices: slice, rules: Sequence[Rule]) -> None:
        self.rules[indices] = rules
        self._log.append((indices, rules))

    def _build_list_at(self, length: int) -> RuleList:
        cached_length, rule_list = self._cached_list
        if cached_length != length:
            start, rules = (cached_length, list(rule_list)) if cached_length < length else (0, [])
            for indices, replacement in self._log[start:length]:
                rules[indices] = replacement
            rule_list = RuleList(self._tree, tuple(rules), ordered=True)
            self._cached_list = (length, rule_list)
        return rule_list

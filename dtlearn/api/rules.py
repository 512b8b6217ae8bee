"""The public list of simplified rules."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike, NDArray

from dtlearn.api.tree import Tree, encode_rows
from dtlearn.model.dataset import Dataset
from dtlearn.model.rule_list import RuleList
from dtlearn.view.text.numbers import format_count


@dataclass(frozen=True, eq=False, repr=False)
class Rules(RuleList):
    """An ordered list that ends with a default. `tree` is the tree that it came from."""

    tree: Tree

    def predict(self, data: Dataset | ArrayLike) -> NDArray[Any]:
        """Return the class of the first rule that each row satisfies. `data` is as for
        `Tree.predict`.
        """
        return self.tree.target.decode_cells(self.predict_encoded(encode_rows(self.tree, data)))

    def export(self, format: str = "text", by_class: bool = False) -> str:
        """The rules in any format of `Tree.rules`."""
        from dtlearn.export.rules.formats import export_rules

        return export_rules(self, format, by_class)

    def __str__(self) -> str:
        return self.export()

    def __repr__(self) -> str:
        return f"<Rules for {self.tree.target.name}: {format_count(len(self) - 1, 'rule')} and a default>"

"""A user's override of a pruner's decision on one subtree."""

from dataclasses import dataclass

from dtlearn.model.steps.pruning import PruningComparison
from dtlearn.model.tree import Path


@dataclass(frozen=True)
class PruningOverride:
    """Applies only while the subtree is unchanged: subtree raising can compare a node twice."""

    path: Path
    pruner: str
    cost_term_count: int  # of the subtree
    prunes: bool

    def applies_to(self, path: Path, comparison: PruningComparison) -> bool:
        return (self.path, self.pruner, self.cost_term_count) == (path, comparison.pruner, len(comparison.cost_terms))


ManualPruning = Path | PruningOverride  # a path is pruned after the pruner has finished

"""The out-of-bag error (Breiman 1996): each row is predicted by the trees whose samples do not contain it."""

import numpy as np

from dtlearn.engine.evaluation.losses import compute_losses
from dtlearn.engine.problem import Problem
from dtlearn.engine.registry import get_ensemble_spec
from dtlearn.model.arrays import Bools, Floats
from dtlearn.model.ensemble import Ensemble
from dtlearn.model.steps.ensembles import OutOfBagScore
from dtlearn.model.tree import Tree


class OutOfBagScorer:
    """Accumulates the out-of-bag error as trees are added to an ensemble."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.scores = problem, tuple[OutOfBagScore, ...]()
        self._vote_sums = np.zeros((len(problem.training_samples), problem.class_count or 1))
        self._vote_counts = np.zeros(len(problem.training_samples))

    def add_tree(self, ensemble: Ensemble, tree: Tree, oob_mask: Bools) -> None:
        """Add the votes of `tree` on the rows in `oob_mask`, and append the errors to `scores`."""
        tree_predictions = tree.predict_encoded(self.problem.data.x[:, self.problem.training_samples.rows[oob_mask]])
        self._vote_sums[oob_mask] += ensemble.encode_votes(tree_predictions)
        self._vote_counts[oob_mask] += 1
        has_votes = self._vote_counts > 0
        ensemble_predictions = ensemble.select_predictions(
            self._vote_sums[has_votes] / self._vote_counts[has_votes, None]
        )
        ensemble_error, tree_error = (
            self._compute_error(has_votes, ensemble_predictions),
            self._compute_error(oob_mask, tree_predictions),
        )
        self.scores += (OutOfBagScore(len(ensemble_predictions), ensemble_error, len(tree_predictions), tree_error),)

    def _compute_error(self, mask: Bools, predicted: Floats) -> float | None:
        data, rows = self.problem.data, self.problem.training_samples.rows[mask]
        weights = None if data.weights is None else data.weights[rows]  # without class balancing
        losses = compute_losses(data.target, data.y[rows], predicted)
        return float(np.average(losses, weights=weights)) if len(rows) else None


def compute_out_of_bag_score(problem: Problem, ensemble: Ensemble) -> OutOfBagScore | None:
    """Return the out-of-bag score of `ensemble`, or None if its trees use all rows."""
    draw_row_counts = get_ensemble_spec(problem).draw_row_counts
    if draw_row_counts is None:
        return None
    scorer = OutOfBagScorer(problem)
    for number, tree in enumerate(ensemble.trees, 1):
        scorer.add_tree(ensemble, tree, draw_row_counts(problem, number) == 0)
    return scorer.scores[-1]

"""The score of every threshold of one attribute at one node, for display."""

from dataclasses import dataclass

import numpy as np

from dtlearn.engine.measures import compute_known_fraction
from dtlearn.engine.problem import Problem
from dtlearn.engine.scoring import NodeRows
from dtlearn.engine.splitting import enumerate_thresholds
from dtlearn.engine.thresholds import compute_thresholds, find_cuts
from dtlearn.model.arrays import Bools, Floats
from dtlearn.model.dataset import Samples


@dataclass(frozen=True, eq=False)
class ThresholdCurve:
    thresholds: Floats
    rounding_tolerances: Floats
    scores: Floats
    allowed: Bools  # False where a branch would get too few rows; the score is then 0


def build_threshold_curve(problem: Problem, samples: Samples, column: int) -> ThresholdCurve:
    rows = NodeRows.from_samples(problem, samples)
    values, counts, missing_weight = rows.select_known(problem.data.x[column])
    _, scores, _ = enumerate_thresholds(problem, column, values, counts, missing_weight)
    cuts = find_cuts(problem, column, values := np.sort(values))
    thresholds = compute_thresholds(problem, np.full_like(cuts, column), values[cuts], values[cuts + 1])
    scale = rows.score_scale
    if missing_weight and problem.options.known_share:
        known_weight = np.array(problem.config.measure.compute_sizes(counts).sum())
        scale *= float(compute_known_fraction(known_weight, missing_weight))
    return ThresholdCurve(*thresholds, np.maximum(scores, 0) * scale, scores > -np.inf)

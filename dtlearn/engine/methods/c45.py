"""C4.5 (Quinlan 1993; release 8, Quinlan 1996): ID3 with the gain ratio and confidence pruning.

`MethodConfig` explains each of its further rules. One is that a threshold is a value of the data:

>>> from dtlearn.engine.doctest_fixtures import build_example
>>> [build_example("aaaabbbb", method=method)[1].root.test.threshold for method in ("id3", "c4.5")]
[3.5, 3.0]
"""

from dataclasses import replace

from dtlearn.engine.config.method_config import MethodConfig
from dtlearn.engine.config.options import Options
from dtlearn.engine.measures import MEASURES
from dtlearn.engine.registry import MethodSpec
from dtlearn.engine.vectorized.level_builder import grow_by_levels

DEFAULTS = MethodConfig(
    MEASURES["gain-ratio"],
    thresholds="value",
    prune="confidence",
    min_rows=2,
    tolerance=1e-6,
    needs_gain=True,
    average_gain_guard=True,
    threshold_penalty=True,
    scales_min_branch_weight=True,
    merges_close_values=True,
    collapses=True,
)


def configure(config: MethodConfig, options: Options) -> MethodConfig:
    """Disable the rules that are not defined for `config.measure`."""
    return replace(
        config,
        average_gain_guard=config.measure.is_ratio,
        threshold_penalty=config.measure.name in ("gain", "gain-ratio"),
        scales_min_branch_weight=config.measure.task == "classification",
    )


SPEC = MethodSpec("c4.5", "C4.5", DEFAULTS, build_tree=grow_by_levels, configure=configure)

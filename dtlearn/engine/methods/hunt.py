"""Hunt's algorithm (Hunt, Marin and Stone 1966), as Tan, Steinbach and Kumar present it.

It selects the first attribute that divides the rows, whatever its score, unless the user names a measure.

>>> import dtlearn
>>> data = dtlearn.load("restaurant")
>>> [dtlearn.fit(data, method="hunt", measure=measure).root.test.attribute.name for measure in (None, "gini")]
['Alt', 'Pat']
"""

from dataclasses import replace

from dtlearn.engine.config.method_config import MethodConfig
from dtlearn.engine.measures import MEASURES
from dtlearn.engine.registry import MethodSpec
from dtlearn.engine.vectorized.level_builder import grow_by_levels

SPEC = MethodSpec(
    "hunt",
    "Hunt",
    MethodConfig(MEASURES["gini"], selects_first_attribute=True),
    build_tree=grow_by_levels,
    configure=lambda config, options: replace(config, selects_first_attribute=options.measure is None),
)

"""Random forests (Breiman 2001): bagging in which each node searches only a random subset of the attributes.

attribute_sampling.py draws the subsets. With one attribute at each node, even a weak one is sometimes the root:

>>> import dtlearn
>>> forest = dtlearn.fit(dtlearn.load("play-tennis"), ensemble="forest", attributes_drawn=1)
>>> sorted({tree.root.test.attribute.name for tree in forest.trees})
['Humidity', 'Outlook', 'Temperature', 'Wind']
"""

from dataclasses import replace

from dtlearn.engine.config.method_config import MethodConfig
from dtlearn.engine.config.options import Options
from dtlearn.engine.ensembles import bagging
from dtlearn.model.errors import UserError


def validate_options(config: MethodConfig, options: Options, task: str) -> None:
    if config.is_oblique or config.is_incremental:
        reason = "keeps every attribute's counts" if config.is_incremental else "uses all attributes at once"
        raise UserError(
            f"A forest gives each node only a few attributes, but {options.method} {reason}. "
            "Use bagging, or another method."
        )


SPEC = replace(
    bagging.SPEC,
    name="forest",
    title="Random forest",
    option_names=("attributes_drawn",),
    configure=lambda config, options: replace(config, samples_attributes=True),
    validate_options=validate_options,
)

"""ID3 (Quinlan 1986): select the attribute with the highest information gain, with one branch for each value.

>>> import dtlearn
>>> root = dtlearn.fit(dtlearn.load("play-tennis"), method="id3").root
>>> root.test.attribute.name, len(root.children)
('Outlook', 3)
"""

from dtlearn.engine.config.method_config import MethodConfig
from dtlearn.engine.measures import MEASURES
from dtlearn.engine.registry import MethodSpec
from dtlearn.engine.vectorized.level_builder import grow_by_levels

SPEC = MethodSpec("id3", "ID3", MethodConfig(MEASURES["gain"]), build_tree=grow_by_levels)

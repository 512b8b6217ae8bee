"""CART (Breiman, Friedman, Olshen and Stone 1984): binary tests, selected by the decrease in Gini impurity.

The values of a nominal attribute are divided into two subsets.

>>> import dtlearn
>>> root = dtlearn.fit(dtlearn.load("play-tennis"), method="cart").root
>>> root.test.attribute.name, len(root.children)
('Outlook', 2)
"""

from dtlearn.engine.config.method_config import MethodConfig
from dtlearn.engine.measures import MEASURES
from dtlearn.engine.registry import MethodSpec
from dtlearn.engine.vectorized.level_builder import grow_by_levels

SPEC = MethodSpec("cart", "CART", MethodConfig(MEASURES["gini"], nominal_test="subsets"), build_tree=grow_by_levels)

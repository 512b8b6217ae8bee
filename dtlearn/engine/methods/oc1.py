"""OC1 (Murthy, Kasif and Salzberg 1994): hyperplanes found by randomized hill climbing, in oblique/oc1.py.

>>> import dtlearn
>>> dtlearn.fit(dtlearn.load("diagonal"), method="oc1").n_leaves
2
"""

from dtlearn.engine.config.method_config import MethodConfig
from dtlearn.engine.config.options import Options
from dtlearn.engine.measures import MEASURES
from dtlearn.engine.oblique.oc1 import generate_oc1_steps
from dtlearn.engine.registry import MethodSpec
from dtlearn.model.errors import UserError


def validate_oblique_options(config: MethodConfig, options: Options, task: str) -> None:
    if options.nominal_test not in (None, "subsets"):
        raise UserError(
            f'A plane encodes categorical values as 0 or 1, so the nominal test "{options.nominal_test}" '
            f"has no meaning for {options.method}. Leave it out."
        )
    if options.thresholds == "value":
        raise UserError(
            f"A plane's threshold is not a value of the data, so {options.method} needs midpoint thresholds."
        )


SPEC = MethodSpec(
    "oc1",
    "OC1",
    MethodConfig(MEASURES["twoing"], nominal_test="subsets", is_oblique=True),
    find_split=generate_oc1_steps,
    option_names=("restarts", "jumps"),
    validate_options=validate_oblique_options,
    is_random=lambda options: True,
)

"""MSM-T (Bennett and Mangasarian 1992): hyperplanes found by a linear program, in oblique/msmt.py.

>>> import dtlearn
>>> dtlearn.fit(dtlearn.load("diagonal"), method="msmt").n_leaves
2
"""

from dtlearn.engine.config.method_config import MethodConfig
from dtlearn.engine.config.options import Options
from dtlearn.engine.measures import MEASURES
from dtlearn.engine.methods.oc1 import validate_oblique_options
from dtlearn.engine.oblique.msmt import generate_msmt_steps
from dtlearn.engine.registry import PRUNERS, MethodSpec
from dtlearn.model.errors import UserError


def validate_options(config: MethodConfig, options: Options, task: str) -> None:
    validate_oblique_options(config, options, task)
    if task == "regression":
        raise UserError("MSM-T separates classes, and the target is numeric. Use oc1 or cart for regression.")
    if options.min_score is not None or (options.measure and not PRUNERS[config.prune].uses_measure):
        name = "measure" if options.min_score is None else "min score"
        raise UserError(
            f'MSM-T finds its planes by a linear program, not by a score, so the option "{name}" '
            "has no meaning. Leave it out, or use oc1."
        )


SPEC = MethodSpec(
    "msmt",
    "MSM-T",
    MethodConfig(MEASURES["gain"], nominal_test="subsets", is_oblique=True, scores_splits=False),
    find_split=generate_msmt_steps,
    validate_options=validate_options,
)

"""The algorithms, in numpy. Start reading at measures.py, then growing.py."""

from dtlearn.engine.ensembles import bagging, bias_variance, output_codes, random_forest
from dtlearn.engine.methods import c45, cart, hunt, id3, iti, msmt, oc1
from dtlearn.engine.pruning import confidence, cost_complexity, mdl, min_points, pessimistic, reduced_error
from dtlearn.engine.registry import NO_PRUNING, register_specs

register_specs(id3.SPEC, hunt.SPEC, c45.SPEC, cart.SPEC, msmt.SPEC, oc1.SPEC, iti.SPEC)
register_specs(NO_PRUNING)
register_specs(reduced_error.SPEC, pessimistic.SPEC, confidence.SPEC, cost_complexity.SPEC, min_points.SPEC, mdl.SPEC)
register_specs(bagging.SPEC, random_forest.SPEC, output_codes.SPEC, bias_variance.SPEC)

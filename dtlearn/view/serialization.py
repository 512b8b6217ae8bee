"""JSON objects for candidates, hyperplanes and out-of-bag scores. Their keys are a public interface."""

from typing import Any

from dtlearn.model.attribute import Attribute, Value
from dtlearn.model.ensemble import Ensemble
from dtlearn.model.hyperplane import WeightedSum
from dtlearn.model.split_tests import HyperplaneTest, NumericTest
from dtlearn.model.steps.base import Candidate, RejectionReason, SplitSearchResult
from dtlearn.model.steps.ensembles import OutOfBagScore

# The values of the key "barred". Programs compare them, so they do not follow the labels on screen.
SERIALIZED_REJECTIONS = {
    RejectionReason.NO: None,
    RejectionReason.NOT_DRAWN: "not drawn",
    RejectionReason.ONE_VALUE: "only one value here",
    RejectionReason.KNOWN_ROWS_AGREE: "known rows all agree",
    RejectionReason.BRANCHES_TOO_SMALL: "branches too small",
    RejectionReason.PENALTY_EXCEEDS_GAIN: "penalty exceeds gain",
    RejectionReason.TOO_MANY_VALUES: "too many values",
    RejectionReason.BELOW_AVERAGE_GAIN: "below average gain",
}


def serialize_ranking(search_result: SplitSearchResult) -> dict[str, Any]:
    return {"candidates": [serialize_candidate(c) for c in search_result.candidates if c.test]}


def serialize_candidate(candidate: Candidate) -> dict[str, Any]:
    test = candidate.test
    assert test
    return {
        "attribute": test.attribute.name,
        "threshold": test.threshold if isinstance(test, NumericTest) else None,
        "score": candidate.score + 0.0,
        "test": test.question,
        "barred": SERIALIZED_REJECTIONS[candidate.rejection],
        **({"plane": serialize_plane(test)} if isinstance(test, HyperplaneTest) else {}),
    }


def serialize_out_of_bag(ensemble: Ensemble, score: OutOfBagScore | None) -> dict[str, Any]:
    error = score.ensemble_error if score else None
    return {"oob_rmse": error and error**0.5} if ensemble.target.is_numeric else {"oob_error": error}


def serialize_plane(plane: HyperplaneTest) -> dict[str, Any]:
    return serialize_terms(plane.attribute) | {"threshold": plane.threshold}


def serialize_terms(weighted_sum: WeightedSum) -> dict[str, Any]:
    """Return the terms of `weighted_sum` as JSON data. Dates are in days since 1970, as in the sum."""
    terms = []
    for term in weighted_sum.terms:
        data = {"attribute": term.attribute.name, "weight": term.weight, "missing": term.imputed_value}
        if term.code is not None:
            data |= {
                "value": decode_value(term.attribute, term.code),
                "missing": decode_value(term.attribute, term.imputed_value),
            }
        terms.append(data)
    return {"terms": terms}


def decode_value(attribute: Attribute, cell: float) -> Value:
    if attribute.values is not None:
        return attribute.values[int(cell)]
    return attribute.format_value(cell) if attribute.is_date else cell + 0.0

import doctest
import sys
from dataclasses import fields, replace

import pytest

import dtlearn
from dtlearn.engine.config.method_config import MethodConfig
from dtlearn.engine.config.options import Options
from dtlearn.engine.config.resolution import resolve_config
from dtlearn.engine.measures import MEASURES
from dtlearn.engine.registry import ENSEMBLES, METHODS, NO_PRUNING, PRUNERS, MethodSpec, get_all_specs, register_specs


def test_choices_keep_their_order():
    assert " ".join(METHODS).startswith("id3 hunt c4.5 cart msmt oc1 iti")
    assert " ".join(PRUNERS).startswith("none reduced-error pessimistic confidence cost-complexity min-points mdl")
    assert " ".join(ENSEMBLES).startswith("bagging forest ecoc bias-variance")


@pytest.mark.parametrize("spec", [spec for spec in get_all_specs() if spec is not NO_PRUNING], ids=lambda s: s.name)
def test_spec_names_real_options_and_has_one_module_with_a_doctest(spec):
    assert set(spec.option_names) <= {field.name for field in fields(Options)}
    modules = [module for name, module in sys.modules.items() if name.startswith("dtlearn.engine.")]
    assert any(
        test.examples
        for module in modules
        if vars(module).get("SPEC") is spec
        for test in doctest.DocTestFinder().find(module)
    )


def test_duplicate_name_is_rejected():
    with pytest.raises(ValueError, match='"id3" is already registered'):
        register_specs(replace(METHODS["cart"], name="id3"))
    assert METHODS["id3"].title == "ID3"


def test_method_needs_only_its_defaults(monkeypatch):
    monkeypatch.setitem(METHODS, "gini-tree", MethodSpec("gini-tree", "Gini", MethodConfig(MEASURES["gini"])))
    data = dtlearn.load("restaurant")
    expected = str(dtlearn.fit(data, method="id3", measure="gini"))
    assert str(dtlearn.fit(data, method="gini-tree")) == expected
    assert str(list(dtlearn.steps(data, method="gini-tree"))[-1].tree) == expected


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"bound": "exact", "alpha": 0.1, "leaf_penalty": 1, "min_points": 2}, "confidence"),
        ({"alpha": 0.1, "leaf_penalty": 1, "min_points": 2}, "cost-complexity"),
        ({"leaf_penalty": 1, "min_points": 2}, "pessimistic"),
        ({"min_points": 2}, "min-points"),
        ({"method": "c4.5"}, "reduced-error"),
        ({"method": "c4.5", "pre_prune": True}, "confidence"),
        ({"prune": "none", "alpha": 0.1}, "none"),
    ],
)
def test_precedence_of_implied_pruners(options, expected):
    assert resolve_config(Options(**options), "classification", has_validation_file=True).prune == expected

"""An option without effect gets a note, and an option with a note has no effect."""

import re

import pytest

import dtlearn
from dtlearn.engine import training
from dtlearn.engine.config.applicability import find_inactive_options
from dtlearn.engine.config.options import Options
from dtlearn.engine.problem_setup import build_problem
from dtlearn.engine.registry import PRUNERS

NON_DEFAULT_VALUES = {
    **{"known_share": False, "move_on": True, "restarts": 1, "jumps": 0, "shuffle": True, "seed": 7},
    **{"prune_share": 0.6, "prune_significance": 0.01, "keep_ties": True, "leaf_penalty": 3},
    **{"confidence": 0.01, "bound": "exact", "raising": False, "min_points": 9},
    **{"alpha": 0.1, "alpha_cost": "error", "alpha_folds": 2, "one_se": False},
}


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("fit iris --prune pessimistic --alpha 0.1", ["--alpha"]),
        (
            "fit iris --restarts 3 --jumps 2 --shuffle --move-on",
            ["--move-on", "--restarts", "--jumps", "--shuffle"],
        ),
        ("fit iris --alpha 0.1 --confidence 0.1", ["--alpha"]),
        ("fit iris --alpha 0.1 --no-one-se --alpha-folds 3", ["--alpha-folds", "--no-one-se"]),
        ("fit iris --seed 3 --simplify", ["--seed", "--simplify"]),
        ("fit iris --method iti --no-known-share", ["--no-known-share"]),
        ("fit iris --validation iris --prune-share 0.5", ["--prune-share"]),
        ("steps play-tennis --keep-ties", ["--keep-ties"]),
        ("rules play-tennis --no-raising", ["--no-raising"]),
        ("evaluate play-tennis --leave-one-out --seed 2 --simplify", ["--seed", "--simplify"]),
        ("prune tree.json --prune pessimistic --min-rows 5 --decimal ,", ["--min-rows", "--decimal"]),
        (
            "export iris -o tree.dot --paper letter --restarts 1 --shadow 1",
            ["--restarts", "--paper", "--shadow"],
        ),
        ("prune tree.json --prune mdl --method cart", ["--method"]),
        ("fit iris --sheet 2 --separator ;", ["--separator", "--sheet"]),
        ("fit play-tennis --method oc1 --restarts 1 --seed 3", []),
        ("fit iris --pre-prune --prune-share 0.5 --prune-significance 0.1 --seed 2", []),
        ("rules play-tennis --simplify --prune none --confidence 0.1", []),
        ("evaluate iris --seed 2", []),
        ("fit iris --book zhou", []),
        ("fit loan-default --book tan --method cart", []),
    ],
)
def test_notes_name_exactly_the_ignored_options(run_cli, command, expected):
    run_cli("fit play-tennis -o tree.json")
    assert re.findall(r"The option (\S+) has no effect", run_cli(command).err) == expected


@pytest.mark.parametrize("method", ["id3", "hunt", "c4.5", "cart", "iti"])
@pytest.mark.parametrize("pruner", PRUNERS)
def test_inactive_options_do_not_change_the_tree(method, pruner):
    data, base = dtlearn.load("hepatitis"), {"method": method, "prune": pruner, "max_depth": 4}
    problem = build_problem(data, Options(**base))
    inactive = NON_DEFAULT_VALUES.keys() & find_inactive_options(problem, "fit")
    changed = build_problem(data, Options(**base, **{name: NON_DEFAULT_VALUES[name] for name in inactive}))
    assert len(inactive) > 5
    assert str(dtlearn.Tree.from_model(training.fit_model(changed))) == str(
        dtlearn.Tree.from_model(training.fit_model(problem))
    )

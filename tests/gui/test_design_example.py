"""Runs the example pruner of docs/design.md through the command line and the window."""

import doctest
import re
import sys
from pathlib import Path
from types import ModuleType

import pytest

from dtlearn.cli.main import main
from dtlearn.engine.registry import PRUNERS, register_specs
from dtlearn.model.steps.pruning import CompareCostsStep, PruneSubtreeStep

DESIGN_PAGE = Path(__file__).parents[2] / "docs" / "design.md"
SUBTREE_COST, LEAF_COST = 6 * 1 / 8 + 9 * 1 / 11 + 1 * 1 / 3, 16 * 2 / 18  # pure leaves of 6, 9 and 1 rows


@pytest.fixture
def example_module(monkeypatch):
    module_source, registration = re.findall(r"```python\n(.*?)```", DESIGN_PAGE.read_text("utf-8"), re.DOTALL)
    module = ModuleType("dtlearn.engine.pruning.laplace")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    exec(module_source, vars(module))
    exec(registration, {"register_specs": register_specs})
    yield module
    del PRUNERS[module.SPEC.name]


def test_doctest_passes(example_module):
    failed_count, attempted_count = doctest.testmod(example_module)
    assert failed_count == 0 < attempted_count


def test_command_line_fits_and_steps(example_module, capsys):
    assert main(["steps", "education-spending", "--prune", "laplace"]) == 0
    assert f"costs {SUBTREE_COST:.3f}; a leaf, {LEAF_COST:.3f}" in " ".join(capsys.readouterr().out.split())
    assert main(["fit", "education-spending", "--prune", "laplace"]) == 0
    assert "1 leaf" in capsys.readouterr().out
    assert main(["fit", "noisy-sine", "--prune", "laplace"]) != 0
    assert "the target is numeric" in capsys.readouterr().err


def test_window_offers_and_steps(example_module, create_driver):
    app = create_driver("education-spending")
    app.select_menu_entry(app.window.toolbar.menus["Prune"], "laplace")
    app.press_keys("End", "Left")
    assert isinstance(app.step, PruneSubtreeStep) and app.step.tree.n_leaves == 1
    app.press_keys("Left")
    assert isinstance(app.step, CompareCostsStep)
    assert {f"{SUBTREE_COST:.3f}", f"{LEAF_COST:.3f}"} <= set(app.get_texts(app.panes.evidence))

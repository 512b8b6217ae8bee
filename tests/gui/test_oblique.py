"""Oblique trees in the real window."""

import pytest

from dtlearn.view.graphics.scene import Polygon


@pytest.mark.parametrize(("title", "kind"), [("MSM-T", "program"), ("OC1", "swing")])
def test_stepping_reaches_hyperplane_split(create_driver, title, kind):
    window = create_driver("diagonal")
    window.select_menu_entry(window.window.toolbar.menus["Method"], title)
    for _ in range(8):
        if window.step.kind != kind:
            window.press_keys("Right")
    assert "The rows by w·x" in window.get_texts(window.panes.evidence)
    assert any(("plane", "itself", 0) in canvas.scene.items for canvas in window.find_canvases())
    window.press_keys("End")
    assert window.step.tree.n_leaves == 2


def test_axis_parallel_and_oblique_trees_are_compared(create_driver):
    window = create_driver("diagonal", method="oc1")
    pane = window.panes.show_tab("Compare")
    window.select_menu_entry(pane.comparison_menu, "Staircase and planes")
    line, axis_parallel = (
        [item for key, item in side.scene.items.items() if key[0] == "region"] for side in pane.sides
    )
    assert [type(region) for region in line] == [Polygon] * 2
    assert len(axis_parallel) == 10 and Polygon not in map(type, axis_parallel)

"""The scatter plot's ticks and legend."""

import numpy as np
import pytest

import dtlearn
from dtlearn.view.graphics.scene import Area, Scene, Text
from dtlearn.view.graphics.style import Style
from dtlearn.view.graphics.theme import LIGHT
from dtlearn.view.panes.plot import draw_plot
from dtlearn.view.widgets.parts import Scale
from tests.view.panes.test_scenes import make_view_models, measure_text


@pytest.mark.parametrize(("values", "expected"), [([0, 1], [0, 1]), ([1, 3], [1, 2, 3]), ([0.5, 1.5], [0.5, 1, 1.5])])
def test_integer_values_get_integer_ticks(values, expected):
    scale = Scale.from_values(np.array(values, dtype=float), 0, 200)
    assert [value for value, _ in scale.compute_ticks(40)] == expected


def test_exported_plot_has_legend():
    scene = Scene(Style(LIGHT, 14, measure_text, is_interactive=False), Area(0, 0, 500, 300))
    draw_plot(scene, make_view_models(dtlearn.load("iris"), max_depth=1)[0], (2, 3))
    assert {"setosa", "versicolor", "virginica"} <= {i.text for i in scene.items.values() if isinstance(i, Text)}

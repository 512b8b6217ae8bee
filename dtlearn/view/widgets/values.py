"""The values of one row or case, as a short list."""

from collections.abc import Sequence

from dtlearn.model.arrays import Floats
from dtlearn.view.graphics.scene import Area, Scene
from dtlearn.view.growing.pixel_image import draw_pixels, is_image
from dtlearn.view.view_model import StepViewModel

MAX_VALUES, LINE_HEIGHT = 6, 1.45  # ems


def draw_values(
    scene: Scene, area: Area, view_model: StepViewModel, values: Floats, tested: Sequence[int] = ()
) -> Area:
    """List `values`, highlighting the `tested` columns, which go first if not all fit.

    Return the area below.
    """
    style, theme, attributes = scene.style, scene.style.theme, view_model.data.attributes
    max_lines = min(max(int(0.35 * area.height / (LINE_HEIGHT * style.em)), 1), MAX_VALUES)
    columns = list(range(len(attributes)))
    if len(columns) > max_lines:
        columns = list(dict.fromkeys([*tested, *columns]))[:max_lines]
    area, rest = area.split_top(len(columns) * LINE_HEIGHT * style.em)
    if is_image(view_model.tree) and view_model.row is not None:
        area, image = area.split_left(area.width - area.height)
        draw_pixels(scene, image, view_model)
    for index, column in enumerate(columns):
        strip, area = area.split_top(LINE_HEIGHT * style.em)
        colour = theme.accent if column in tested else theme.foreground
        for side, text in enumerate((attributes[column].name, attributes[column].format_value(values[column]))):
            cell = strip.slice_width(side / 2, (side + 1) / 2).inset(0.3 * style.em)
            scene.add_text(("values", index, side), text, cell, style.get_font_size(1.05), colour, column in tested)
    return rest.split_top(0.3 * style.em)[1]

"""The two painters, the fonts, the print style and the GIF writer."""

import io

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image, ImageFilter, ImageSequence

import dtlearn
from dtlearn.export.backends.display_list import DisplayList, Shape
from dtlearn.export.backends.gif import write_gif
from dtlearn.export.backends.raster import Rasterizer
from dtlearn.export.backends.render_context import RenderContext
from dtlearn.export.backends.vector import create_figure
from dtlearn.view.display_options import DisplayOptions
from dtlearn.view.graphics.scene import Area, Box, Mark, Stroke, Text
from dtlearn.view.widgets.parts import draw_target_bar


def render_with_pillow(context, display_list):
    return Rasterizer(context.typeface).render_image(display_list, round(display_list.width))


def render_with_matplotlib(context, display_list):
    canvas = FigureCanvasAgg(create_figure(display_list, context.typeface))
    canvas.draw()
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def render_foreground_mask(painter, item, area=Area(0, 0, 192, 192)):  # noqa: B008
    context = RenderContext(DisplayOptions())
    image = painter(context, DisplayList(192, 192, "#FFFFFF", [context.create_layer(area, {("item",): item})]))
    return image.convert("L").point(lambda shade: 255 * (shade < 160))


@pytest.mark.parametrize(
    "item",
    [
        Box((20, 30, 150, 90), "", "#000000", 3, 15),
        Stroke((10, 10, 100, 170, 180, 20), "#000000", 3, dashed=True),
        Mark((90, 70), "#000000", "star", 60),
        Text((20, 90), "#000000", "  H($a$) ≤ 2", 24),
        Text((170, 90), "#000000", "petal", 30, True, "e"),
        Text((90, 100), "#000000", "Long name", 26, False, "center", True),
    ],
)
def test_both_renderers_draw_item_at_same_position(item):
    one, other = render_foreground_mask(render_with_pillow, item), render_foreground_mask(render_with_matplotlib, item)
    assert one.getbbox() == pytest.approx(other.getbbox(), abs=3)
    for source, target in ((one, other), (other, one)):
        dilated_mask = np.asarray(target.filter(ImageFilter.MaxFilter(7))) > 0
        assert dilated_mask[np.asarray(source) > 0].mean() > 0.98


@pytest.mark.parametrize("painter", [render_with_pillow, render_with_matplotlib])
def test_a_layer_is_moved_and_clipped_to_its_area(painter):
    area = Area(40, 50, 120, 100)
    assert render_foreground_mask(painter, Box((10, -99, 500, 500), "#000000"), area).getbbox() == pytest.approx(
        (50, 50, 120, 100), abs=1
    )
    assert render_foreground_mask(painter, Text((10, 20), "#000000", "W" * 30, 20), area).getbbox()[2] <= 121


def test_rendered_text_width_equals_measured_width():
    left, _, right, _ = render_foreground_mask(
        render_with_pillow, Text((5, 90), "#000000", "Humidity = High", 20, True)
    ).getbbox()
    assert right - left == pytest.approx(
        RenderContext(DisplayOptions()).style.measure_text("Humidity = High", 20, True), abs=5
    )


def test_monochrome_classes_have_distinct_shades_and_shapes():
    tree, context = (
        dtlearn.fit(dtlearn.load("digits"), max_depth=0),
        RenderContext(DisplayOptions(), black_and_white=True),
    )
    scene = context.create_scene(600, 30)
    draw_target_bar(scene, ("bar",), tree, tree.root.statistics, scene.area, 12)
    shapes = [part for part in context.create_layer(scene.area, scene.items).primitives if isinstance(part, Shape)][1:]
    assert len({shape.fill for shape in shapes if shape.line}) == 10
    marks = [np.array(shape.corners) for shape in shapes if not shape.line]
    assert len({((mark - mark[0]).round(1) + 0).tobytes() for mark in marks}) == 10


def test_gif_frames_round_trip():
    rng, frames = np.random.default_rng(0), []
    pixels = np.full((40, 60, 3), 255, dtype=np.uint8)
    for _ in range(5):
        top, left = rng.integers(0, 30, 2)
        pixels[top : top + 10, left : left + 20] = rng.integers(0, 256, 3)
        frames.append(pixels.copy())
    frames.append(frames[-1])
    write_gif(file := io.BytesIO(), [(Image.fromarray(frame), 0.1 * n) for n, frame in enumerate(frames, 1)])
    for n, (displayed, frame) in enumerate(zip(ImageSequence.Iterator(Image.open(file)), frames, strict=True), 1):
        assert (np.asarray(displayed.convert("RGB")) == frame).all()
        assert displayed.info["duration"] == 100 * n

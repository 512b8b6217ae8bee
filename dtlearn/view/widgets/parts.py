"""Components shared by several scenes: class bars, row marks, the legend and axes."""

import math
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from dtlearn.model.arrays import Floats, Ints
from dtlearn.model.attribute import Attribute
from dtlearn.model.node_array import MEAN, VARIANCE, WEIGHT
from dtlearn.model.predictor import Predictor
from dtlearn.model.tree import Tree
from dtlearn.view.graphics.scene import Area, Box, Key, Mark, Point, Scene, Text
from dtlearn.view.graphics.style import Style
from dtlearn.view.graphics.theme import Theme, get_class_shape, select_text_colour
from dtlearn.view.text.numbers import format_weight
from dtlearn.view.text.tree_text import format_target

MIN_FONT_SIZE = 8  # pixels
CLOCK_TICK_STEPS = (2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21_600, 43_200, 86_400)  # in seconds
GRADIENT_STEP_COUNT = 33
MIN_SPAN, MAX_TICK_STEP = 1e-300, 1e308  # of an axis; its arithmetic underflows or overflows beyond them


def get_target_colour(theme: Theme, tree: Predictor, value: float) -> str:
    if not tree.target.is_numeric:
        return theme.get_class_colour(int(value))
    low, high = tree.target_range
    return theme.get_ramp_colour((value - low) / (high - low or 1))


def make_target_mark(theme: Theme, tree: Predictor, value: float, x: float, y: float, size: float) -> Mark:
    """Return the mark at (`x`, `y`) for a row or prediction with target `value`."""
    if math.isnan(value):
        return Mark((x, y), theme.grey, "circle", size)
    shape = "circle" if tree.target.is_numeric else get_class_shape(int(value))
    return Mark((x, y), get_target_colour(theme, tree, value), shape, size)


def make_target_marks(
    theme: Theme, tree: Tree, targets: Floats, points: Iterable[Point], size: float, faded: bool = False
) -> list[Mark]:
    """Return the marks for `targets` at `points`, styling each distinct value once."""
    values, codes = np.unique(targets, return_inverse=True)
    prototypes = (make_target_mark(theme, tree, value, 0, 0, size) for value in values.tolist())
    styles = [(theme.fade_colour(mark.colour, 0.4) if faded else mark.colour, mark.shape, size) for mark in prototypes]
    return [Mark(point, *styles[code]) for point, code in zip(points, codes.tolist(), strict=True)]


def draw_target_bar(
    scene: Scene, key: Key, tree: Tree, statistics: Floats, area: Area, size: int, opacity: float = 1, decimals: int = 2
) -> None:
    """Draw a stacked bar of class counts, or the mean ± one SD within the target's range."""
    theme = scene.style.theme
    scene[*key, "track"] = Box(area, theme.fade_colour(theme.border, 0.6))
    if tree.target.is_numeric:
        if statistics[WEIGHT] > 0:
            low, high = tree.target_range
            ends = statistics[MEAN] + np.sqrt(statistics[VARIANCE]) * np.array([-1, 0, 1])
            start, mean, end = np.clip((ends - low) / (high - low or 1), 0, 1).tolist()
            colour = theme.fade_colour(get_target_colour(theme, tree, statistics[MEAN]), opacity)
            scene[*key, "spread"] = Box(area.slice_width(start, end), colour)
            scene[*key, "mean"] = Box(
                area.slice_width(mean, mean).inset(-1), theme.fade_colour(theme.foreground, opacity)
            )
        return
    weights, start = statistics.tolist(), 0.0
    for code, weight in enumerate(weights):
        if weight > 0:
            segment = area.slice_width(start, start := start + weight / sum(weights))
            colour = theme.fade_colour(get_target_colour(theme, tree, code), opacity)
            scene[*key, "class", code] = Box(segment, colour)
            text = format_weight(weight, decimals) if size >= MIN_FONT_SIZE else ""
            if text and scene.style.measure_text(text, size, True) <= segment.width:
                scene[*key, "count", code] = Text(
                    (segment.x, segment.y), select_text_colour(colour), text, size, True, "center"
                )


def measure_legend(style: Style, tree: Tree) -> float:
    """Return the width of a legend with untruncated class labels."""
    if tree.target.is_numeric:
        texts = tree.target.name, *(format_target(tree, value) for value in tree.target_range)
        return sum(style.measure_text(text, style.get_font_size(0.9)) for text in texts) + 8.6 * style.em
    return sum(
        style.measure_text(label, style.get_font_size(0.95)) + 1.8 * style.em for label in tree.target.labels[:40]
    )


def draw_legend(scene: Scene, tree: Tree, area: Area) -> None:
    """Draw the legend of target colours, aligned to the right of `area`."""
    style, size = scene.style, scene.style.get_font_size(0.95)
    if tree.target.is_numeric:
        _draw_gradient_legend(scene, tree, area)
        return
    values = list(range(min(len(tree.target.labels), int(area.width / (3 * style.em)))))
    overflow = f"+{len(tree.target.labels) - len(values)}" if len(tree.target.labels) > len(values) else ""
    max_width = area.width / max(len(values), 1) - 1.8 * style.em
    if not overflow and measure_legend(style, tree) <= area.width:
        max_width = area.width  # all labels fit, so truncate none
    x = area.right
    if overflow:
        x -= scene.add_text(("legend", "more"), overflow, area, size, style.theme.muted, anchor="e") + 0.5 * style.em
    for value in reversed(values):
        text = style.elide_text(format_target(tree, value), max_width, size)
        scene["legend", value] = Text((x, area.y), style.theme.foreground, text, size, anchor="e")
        x -= style.measure_text(text, size) + 1.8 * style.em
        scene["legend", value, "mark"] = make_target_mark(style.theme, tree, value, x + 1.1 * style.em, area.y, size)


def _draw_gradient_legend(scene: Scene, tree: Tree, area: Area) -> None:
    """Draw the target's name, and the colour ramp between the ends of its range."""
    style, em, size = scene.style, scene.style.em, scene.style.get_font_size(0.9)
    low, high = (format_target(tree, value) for value in tree.target_range)
    low_width, high_width = (style.measure_text(text, size) + 0.4 * em for text in (low, high))
    ramp_width = min(7 * em, area.width - low_width - high_width)
    if ramp_width < em:
        return
    ramp = Area.from_centre(area.right - high_width - ramp_width / 2, area.y, ramp_width, 0.7 * em)
    for index in range(GRADIENT_STEP_COUNT):
        segment = ramp.slice_width(index / GRADIENT_STEP_COUNT, min((index + 1.5) / GRADIENT_STEP_COUNT, 1))
        scene["legend", "ramp", index] = Box(segment, style.theme.get_ramp_colour(index / (GRADIENT_STEP_COUNT - 1)))
    scene["legend", "low"] = Text((ramp.left - 0.4 * em, area.y), style.theme.foreground, low, size, anchor="e")
    scene["legend", "high"] = Text((area.right, area.y), style.theme.foreground, high, size, anchor="e")
    name_area = area._replace(right=ramp.left - low_width - 0.7 * em)
    if name_area.width > 2 * em:
        scene.add_text(("legend", "name"), tree.target.name, name_area, size, style.theme.muted, anchor="e")


def sample_evenly(length: int, max_count: int) -> Ints:
    """Return at most `max_count` evenly spaced indices from `range(length)`."""
    return np.arange(length) if length <= max_count else np.linspace(0, length - 1, max_count).astype(np.intp)


def compute_jitter(rows: Ints, salt: int = 0) -> Floats:
    """Return a deterministic offset in [−1, 1) for each row, to separate overlapping marks."""
    return (rows * (0.7548776662, 0.5698402910)[salt] + 0.5) % 1 * 2 - 1


@dataclass(frozen=True)
class Scale:
    """A linear map from values to pixels. A nominal value is mapped by its code.

    Values are halved before subtraction, since `high - low` may exceed the largest float.
    """

    low: float
    high: float
    start: float
    end: float
    is_integer: bool = False  # ticks are then integers

    @classmethod
    def from_values(cls, values: Floats, start: float, end: float, padding: float = 0.04) -> Scale:
        known = values[~np.isnan(values)]
        low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 1.0)
        margin = 2 * padding * (high / 2 - low / 2) if high - low > MIN_SPAN else max(0.5, abs(low) * 1e-3)
        low, high = max(low - margin, -sys.float_info.max), min(high + margin, sys.float_info.max)
        return cls(low, high, start, end, np.array_equal(known, np.rint(known)))

    def __call__(self, value: float) -> float:
        fraction = (min(max(value, self.low), self.high) / 2 - self.low / 2) / (self.high / 2 - self.low / 2)
        return self.start + fraction * (self.end - self.start)

    def map_values(self, values: Floats) -> Floats:
        return np.interp(values / 2, (self.low / 2, self.high / 2), (self.start, self.end))

    def compute_ticks(self, spacing: float, attribute: Attribute | None = None) -> list[tuple[float, str]]:
        """Return (value, label) for round values at least about `spacing` pixels apart."""
        attribute = attribute or Attribute("")
        max_ticks = max(1, abs(self.end - self.start) / spacing)
        if not attribute.is_numeric:
            stride = math.ceil(len(attribute.labels) / max_ticks) or 1
            return [(float(code), label) for code, label in enumerate(attribute.labels)][::stride]
        min_step = min(
            max(self.high / max_ticks - self.low / max_ticks, attribute.is_date, self.is_integer), MAX_TICK_STEP
        )
        power = math.floor(math.log10(min_step))
        step = next(unit * 10.0**power for unit in (1, 2, 5, 10, 20) if unit * 10.0**power >= min_step)
        if attribute.cell_format and attribute.cell_format.clock and 1 < min_step <= CLOCK_TICK_STEPS[-1]:
            step, power = next(seconds for seconds in CLOCK_TICK_STEPS if seconds >= min_step), 0
        multiples = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        values = [round(multiple * step, -power) for multiple in multiples]
        return [(value, re.sub("^-", "−", attribute.format_value(value))) for value in values]


def draw_x_ticks(scene: Scene, key: Key, scale: Scale, y: float, attribute: Attribute | None = None) -> None:
    """Draw ticks and labels below a horizontal axis at `y`."""
    style, size = scene.style, scene.style.get_font_size(0.85)
    ticks = scale.compute_ticks(3 * style.em, attribute)
    widest = max((style.measure_text(text, size) for _, text in ticks), default=0)
    if attribute is None or attribute.is_numeric:
        ticks = scale.compute_ticks(max(3 * style.em, widest + 1.5 * style.em), attribute)
    max_width = (scale.end - scale.start) / max(len(ticks), 1) - 0.3 * style.em
    for value, text in ticks:
        x = scale(value)
        label_area = Area.from_centre(x, y + 0.9 * style.em, min(max_width, 2 * (scene.area.right - x)), 0)
        if style.measure_text(text, size) <= label_area.width or (attribute and not attribute.is_numeric):
            scene[*key, value, "tick"] = Box((x - 0.5, y, x + 0.5, y + 0.25 * style.em), style.theme.grey)
            scene.add_text((*key, value), text, label_area, size, style.theme.muted, anchor="center")


def draw_y_ticks(scene: Scene, key: Key, scale: Scale, left: float, attribute: Attribute | None = None) -> float:
    """Draw the ticks and labels of a vertical axis from `left`, and return the axis's x."""
    style, size = scene.style, scene.style.get_font_size(0.85)
    ticks = scale.compute_ticks((1.6 if attribute is None or attribute.is_numeric else 1) * style.em, attribute)
    widest = max((style.measure_text(text, size) for _, text in ticks), default=0)
    x = left + min(max(widest, 1.8 * style.em), 7 * style.em) + 0.5 * style.em
    for value, text in ticks:
        y = scale(value)
        scene[*key, value, "tick"] = Box((x - 0.25 * style.em, y - 0.5, x, y + 0.5), style.theme.grey)
        scene.add_text(
            (*key, value), text, Area(left - 1, y, x - 0.5 * style.em, y), size, style.theme.muted, anchor="e"
        )
    return x

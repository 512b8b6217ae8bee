"""A list of labelled bars: the candidates at a node, its classes, or the attributes' importance."""

from collections.abc import Hashable
from typing import NamedTuple

from dtlearn.view.graphics.scene import Area, Box, Mark, Scene
from dtlearn.view.selection import Selection

ROW_HEIGHTS = 1.42, 2.3  # ems


class Bar(NamedTuple):
    key: Hashable
    label: str
    fraction: float | None  # of the maximum length; None for no bar
    value: str = ""
    note: str = ""
    colour: str = ""  # "" for grey, or the accent when it is the focus
    shape: str = ""
    target: Selection | None = None


def compute_bars_height(bar_count: int, em: float, max_height: float) -> float:
    """Return the preferred height of `bar_count` bars, at most `max_height`."""
    row = min(max(max_height / max(bar_count, 1), ROW_HEIGHTS[0] * em), ROW_HEIGHTS[1] * em)
    return row * max(1, min(bar_count, int(max_height / row + 1e-6)))


def draw_bars(scene: Scene, area: Area, bars: list[Bar], focus: Hashable = None, first: int | None = None) -> None:
    style, theme, em = scene.style, scene.style.theme, scene.style.em
    capacity = max(1, min(len(bars), int(area.height / (ROW_HEIGHTS[0] * em) + 1e-6)))
    height = min(area.height / capacity, ROW_HEIGHTS[1] * em)
    focus_index = next((index for index, bar in enumerate(bars) if bar.key == focus), 0)
    shown = scene.add_scroll_bar(area, len(bars), capacity, first, focus_index)
    size = round(min(1.12 * em, 0.68 * height, max(area.width / 19, 0.8 * em)))
    has_notes = any(bar.note for bar in bars)
    indent = 1.3 * em if any(bar.shape for bar in bars) else 0
    widest_label = max((style.measure_text(bars[index].label, size, True) for index in shown), default=0)
    label_width = min(max(widest_label + indent + 0.6 * em, 0.38 * area.width), 0.58 * area.width)
    value_width = max(
        style.measure_text(text, size, True) for text in ["0.000", *(bars[index].value for index in shown)]
    )

    def get_row_area(index: int) -> Area:
        return area.split_top((index - shown.start) * height)[1].split_top(height)[0]

    if focus is not None and focus_index in shown:
        frame = get_row_area(focus_index).inset(-0.25 * em, 0.04 * height)
        scene["bars", "focus"] = Box(frame, theme.highlight, theme.accent, radius=0.35 * em)
    for index in shown:
        bar, row = bars[index], get_row_area(index)
        key, in_focus = ("bars", bar.key), bar.key == focus
        foreground = theme.foreground if bar.fraction is not None or (bar.value and not bar.note) else theme.muted
        label, rest = row.inset(0.3 * em).split_left(label_width)
        track, value = rest.split_left(rest.width - min(value_width, 0.6 * rest.width) - 0.6 * em)
        if bar.shape:
            scene[*key, "mark"] = Mark((label.left + 0.45 * em, row.y), bar.colour, bar.shape, size)
        scene.add_text(
            (*key, "label"),
            bar.label,
            label._replace(left=label.left + indent, right=label.right - 0.4 * em),
            size,
            foreground,
            in_focus,
        )
        scene.add_text((*key, "value"), bar.value, value, size, foreground, in_focus, "e")
        note_area = track if bar.value else rest
        if bar.fraction is not None:
            full = track._replace(right=track.right - 1.6 * em * has_notes).inset(0, (height - 0.9 * size) / 2)
            shape = full.slice_width(0, max(bar.fraction, 0.005))
            colour = bar.colour or (theme.accent if in_focus else theme.grey)
            scene[*key, "bar"], scene.initial_items[*key, "bar"] = (
                Box(shape, colour),
                Box(shape.slice_width(0, 0), colour),
            )
            note_area = track._replace(left=shape.right + 0.3 * em)
        if bar.note:
            scene.add_text((*key, "remark"), bar.note, note_area, style.get_font_size(0.8), theme.muted)
        if bar.target:
            scene.hotspots.append((row, bar.target))

"""The algorithm's pseudocode, with the current line highlighted."""

from dtlearn.view.graphics.scene import Scene
from dtlearn.view.pseudocode import build_pseudocode, get_pseudocode_index
from dtlearn.view.view_model import StepViewModel


def draw_algorithm(scene: Scene, view_model: StepViewModel, first: int | None = None) -> None:
    theme, em = scene.style.theme, scene.style.em
    area = rest = scene.area.inset(0.9 * em, 0.2 * em)
    lines, current = build_pseudocode(view_model.problem), get_pseudocode_index(view_model.problem, view_model.step)
    height = min(max(area.height / len(lines), 1.2 * em), 2.4 * em)
    size = round(min(0.76 * height, 1.4 * em))
    for index in scene.add_scroll_bar(area, len(lines), int(area.height / height + 1e-6), first, current or 0):
        strip, rest = rest.split_top(height)
        text, is_current = lines[index].lstrip(), index == current
        if is_current:
            scene.add_highlight(("code", "lit"), strip)
        indented = strip.split_left((0.4 + 0.45 * (len(lines[index]) - len(text))) * em)[1]
        scene.add_text(
            ("code", index), text, indented, size, theme.accent if is_current else theme.foreground, is_current
        )

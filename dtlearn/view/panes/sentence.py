"""A step's description: on one line if it fits at a large size, and otherwise on two."""

from dtlearn.view.graphics.scene import Area, Scene, Text


def draw_description(scene: Scene, area: Area, text: str) -> None:
    style = scene.style
    for size in range(style.get_font_size(1.5), style.get_font_size(0.7) - 1, -1):
        lines = style.wrap_text(text, area.width, size)
        if len(lines) * 1.2 * size <= area.height and (len(lines) == 1 or size <= style.get_font_size(1.25)):
            break
    for index, line in enumerate(lines):
        position = area.left, area.y + (index - (len(lines) - 1) / 2) * 1.2 * size
        scene["sentence", index] = Text(position, style.theme.foreground, line, size)

"""A horizontal slider."""

from collections.abc import Iterable

from dtlearn.view.graphics.scene import Area, Box, Mark, Scene


def draw_slider(scene: Scene, key: str, area: Area, thumb_x: float, stops: Iterable[float] = ()) -> None:
    """Draw a slider in `area`. `thumb_x` and `stops` are x coordinates in pixels."""
    theme, em = scene.style.theme, scene.style.em
    track = Area.from_centre(area.x, area.y, area.width, 0.3 * em)
    scene[key, "track"] = Box(track, theme.border)
    for index, x in enumerate(stops):
        scene[key, "stop", index] = Box(Area.from_centre(x, area.y, 1, 0.6 * em), theme.grey)
    scene[key, "done"] = Box(track._replace(right=thumb_x), theme.accent)
    scene[key, "knob"] = Mark((thumb_x, area.y), theme.accent, "circle", round(1.2 * em))

"""The viewport transform of the tree view: pan and zoom."""

from typing import NamedTuple

from dtlearn.model.arrays import Floats
from dtlearn.view.graphics.scene import Area

MAX_AUTO_ZOOM = 1.2  # a small tree is drawn no larger than this
MIN_READABLE_ZOOM = 0.8  # rather than shrink a growing tree below this, the view follows the active node
ZOOM_LIMITS = 1e-5, 4.0


class Camera(NamedTuple):
    """screen = shift + zoom × world. The two zooms may differ, to leave space for labels."""

    shift_x: float
    shift_y: float
    zoom_x: float
    zoom_y: float

    def to_screen(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        return self.shift_x + self.zoom_x * x, self.shift_y + self.zoom_y * y

    def to_world(self, area: Area) -> Area:
        """Convert `area` from screen to world coordinates."""
        left, right = ((x - self.shift_x) / self.zoom_x for x in (area.left, area.right))
        top, bottom = ((y - self.shift_y) / self.zoom_y for y in (area.top, area.bottom))
        return Area(left, top, right, bottom)

    def pan_by(self, dx: float, dy: float) -> Camera:
        return self._replace(shift_x=self.shift_x + dx, shift_y=self.shift_y + dy)

    def zoom_at(self, factor: float, x: float, y: float) -> Camera:
        """Zoom by `factor` about screen point (`x`, `y`), first restoring the aspect ratio."""
        smaller = min(max(min(self.zoom_x, self.zoom_y) * factor, ZOOM_LIMITS[0]), ZOOM_LIMITS[1])
        larger = max(self.zoom_x, self.zoom_y)
        larger = max(smaller, larger * min(factor, 1) if smaller > 0.3 else larger)
        zoom_x, zoom_y = (smaller, larger) if self.zoom_x < self.zoom_y else (larger, smaller)
        shift_x = x - (x - self.shift_x) * zoom_x / self.zoom_x
        return Camera(shift_x, y - (y - self.shift_y) * zoom_y / self.zoom_y, zoom_x, zoom_y)


def fit_camera(world: Area, focus: Area, screen: Area) -> Camera:
    """Return a camera that fits `world` if it stays readable, or else centres on `focus`."""
    zoom_x, zoom_y = (
        max(
            min(screen_size / world_size, MAX_AUTO_ZOOM),
            min(screen_size / focus_size, MIN_READABLE_ZOOM),
            ZOOM_LIMITS[0],
        )
        for screen_size, world_size, focus_size in (
            (screen.width, world.width, focus.width),
            (screen.height, world.height, focus.height),
        )
    )
    zoom_y = min(zoom_y, max(1.3 * zoom_x, 1))  # a wide tree is not also stretched downwards
    if zoom_y > 0.3:
        zoom_x = min(zoom_x, 1.8 * zoom_y)
    shift_x = _compute_shift(screen.left, screen.right, *(zoom_x * x for x in (world.left, world.right, focus.x)))
    shift_y = _compute_shift(screen.top, screen.bottom, *(zoom_y * y for y in (world.top, world.bottom, focus.y)))
    return Camera(shift_x, min(shift_y, screen.top - zoom_y * world.top + 0.1 * screen.height), zoom_x, zoom_y)


def _compute_shift(start: float, end: float, low: float, high: float, focus: float) -> float:
    """Centre the world if it fits; otherwise centre `focus`, clamped to the world's bounds."""
    if high - low <= end - start:
        return (start + end - low - high) / 2
    return min(max((start + end) / 2 - focus, end - high), start - low)

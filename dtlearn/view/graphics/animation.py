"""Animation between two scenes. Items are added at, and removed into, their parent's position."""

from dtlearn.view.graphics.scene import Box, Item, Key, Mark, Point, Polygon, Scene, Stroke, Text
from dtlearn.view.graphics.theme import blend_colours


class Transition:
    def __init__(self, old: Scene, new: Scene) -> None:
        self.new = new
        self.pairs: dict[Key, tuple[Item, Item]] = {}
        for key, item in old.items.items():
            if key not in new.items and (final := _project_item(key, item, old, new)):
                self.pairs[key] = item, final
        for key, item in new.items.items():
            before = old.items.get(key) or new.initial_items.get(key) or _project_item(key, item, new, old)
            if before is None:
                before = _hide_item(item, new.style.theme.background)
            is_compatible = type(before) is type(item) and len(before.points) == len(item.points)
            self.pairs[key] = before if is_compatible else item, item
        self.has_changes = any(before != after for before, after in self.pairs.values())

    def compute_frame(self, time: float, mark_time: float | None = None) -> dict[Key, Item]:
        """Return the items at `time` (0 to 1). Moving marks are slower, and use `mark_time`."""
        fraction = round(_apply_easing(time), 2)
        items = {key: _interpolate_item(before, after, fraction) for key, (before, after) in self.pairs.items()}
        if fraction == 1:
            items = dict(self.new.items)
        mark_time = time if mark_time is None else mark_time
        for index, (mark, route) in enumerate(self.new.moving_marks):
            progress = 1.6 * mark_time - 0.6 * index / len(self.new.moving_marks)  # staggered starts
            if 0 < progress < 1:
                items["traveller", index] = mark._replace(points=_interpolate_route(route, _apply_easing(progress)))
        return items


def _apply_easing(time: float) -> float:
    time = min(max(time, 0), 1)
    return time * time * (3 - 2 * time)


def _interpolate_item(before: Item, after: Item, fraction: float) -> Item:
    if before == after:
        return after
    points = tuple([a + (b - a) * fraction for a, b in zip(before.points, after.points, strict=True)])
    if isinstance(after, Mark):  # marks are cached images, so their colours do not blend
        return after._replace(points=points)
    colour = _interpolate_colour(before.colour, after.colour, fraction)
    if isinstance(before, Box | Polygon) and isinstance(after, Box | Polygon):
        return after._replace(
            points=points, colour=colour, outline=_interpolate_colour(before.outline, after.outline, fraction)
        )
    if isinstance(before, Text) and isinstance(after, Text):
        size = round(before.size + (after.size - before.size) * fraction)
        return after._replace(points=points, colour=colour, size=size)
    return after._replace(points=points, colour=colour)


def _interpolate_colour(before: str, after: str, fraction: float) -> str:
    return blend_colours(before, after, fraction) if before and after else after


def _project_item(key: Key, item: Item, source: Scene, target: Scene) -> Item | None:
    """Return `item` hidden at the position in `target` of its group or nearest ancestor."""
    group, start = key[0], source.get_position(key[0])
    while start and group is not None:
        if end := target.get_position(group):
            shift = end[0] - start[0], end[1] - start[1]
            points = tuple(value + shift[axis % 2] for axis, value in enumerate(item.points))
            if isinstance(item, Stroke) and group != key[0]:
                points = end * (len(points) // 2)
            return _hide_item(item._replace(points=points), source.style.theme.background)
        group = source.get_parent(group)
    return None


def _hide_item(item: Item, background: str) -> Item:
    if isinstance(item, Box | Polygon):
        return item._replace(colour=item.colour and background, outline=item.outline and background)
    return item if isinstance(item, Mark) else item._replace(colour=background)


def _interpolate_route(route: list[Point], fraction: float) -> Point:
    position = fraction * (len(route) - 1)
    segment = min(int(position), len(route) - 2)
    (x0, y0), (x1, y1) = route[segment : segment + 2]
    return x0 + (x1 - x0) * (position - segment), y0 + (y1 - y0) * (position - segment)

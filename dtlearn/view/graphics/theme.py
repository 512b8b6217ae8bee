"""Colours and marker shapes. Each class has the same pair in every view and export."""

import math
from dataclasses import dataclass, replace
from functools import cache, lru_cache

# Okabe and Ito's colours, then three more so that ten digits differ.
CLASS_COLOURS = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442"),
    *("#8C8C8C", "#8C510A", "#A02C6A"),
)
COLOUR_RAMP = ("#0072B2", "#56B4E9", "#009E73", "#E69F00", "#D55E00")  # a numeric target, from low to high
MIN_TEXT_CONTRAST = 4.5  # WCAG level AA
ANSWER_COLOUR_INDICES = {"no": 0, "false": 0, "yes": 1, "true": 1}
SHAPES = ("circle", "square", "up", "diamond", "down", "plus", "cross", "star", "left", "right")


@dataclass(frozen=True)
class Theme:
    window_background: str  # behind the panes
    background: str
    foreground: str
    muted: str  # still readable as text
    grey: str  # unfocused bars and edges
    border: str  # borders and tracks
    accent: str
    highlight: str  # background of the focused item
    error: str
    classes: tuple[str, ...] = CLASS_COLOURS
    ramp: tuple[str, ...] = COLOUR_RAMP

    def get_class_colour(self, code: int) -> str:
        return self.classes[code % len(self.classes)]

    def get_class_text_colour(self, code: int) -> str:
        """Return the colour of class `code`, darkened or lightened until it is readable as text."""
        return _increase_contrast(self.get_class_colour(code), self.background)

    def get_ramp_colour(self, fraction: float) -> str:
        """Return the colour at `fraction`, quantized to 33 shades so that renderers can cache."""
        position = round(min(max(fraction, 0), 1) * 32) / 32 * (len(self.ramp) - 1)
        low = min(int(position), len(self.ramp) - 2)
        return blend_colours(self.ramp[low], self.ramp[low + 1], position - low)

    def fade_colour(self, colour: str, opacity: float = 0.25) -> str:
        """Blend `colour` with the background at `opacity`, because Tk has no transparency."""
        return blend_colours(self.background, colour, opacity)


LIGHT = Theme("#F3F5F8", "#FFFFFF", "#1B2230", "#566173", "#AEB7C4", "#DDE2E9", "#5B3FC4", "#EEEAFB", "#B3261E")
DARK = Theme("#12151B", "#1D222B", "#EEF1F6", "#A9B3C3", "#5F6B7D", "#363E4C", "#B9A6FF", "#322D52", "#FF9A90")
THEMES = {"light": LIGHT, "dark": DARK}


@lru_cache(16)
def assign_class_colours(theme: Theme, labels: tuple[str, ...]) -> Theme:
    """Return `theme` with its class colours ordered so that No and Yes have the same two in any list of `labels`.

    >>> assign_class_colours(LIGHT, ("yes", "no")).classes[:3] == (CLASS_COLOURS[1], *CLASS_COLOURS[0:3:2])
    True
    """
    colours = list(theme.classes)
    for code, label in enumerate(labels[: len(colours)]):
        if (index := ANSWER_COLOUR_INDICES.get(label.casefold())) is not None:
            holder = colours.index(theme.classes[index])
            colours[code], colours[holder] = colours[holder], colours[code]
    return replace(theme, classes=tuple(colours))


def get_class_colour(code: int) -> str:
    return LIGHT.get_class_colour(code)


def get_class_shape(code: int) -> str:
    """Return the shape of class `code`. 100 classes get distinct colour and shape pairs."""
    return SHAPES[(code + code // len(SHAPES)) % len(SHAPES)]


@lru_cache(4096)
def blend_colours(start: str, end: str, fraction: float) -> str:
    """
    >>> blend_colours("#000000", "#FFFFFF", 0.5)
    '#808080'
    """
    pairs = zip(bytes.fromhex(start[1:]), bytes.fromhex(end[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * fraction) for a, b in pairs).hex().upper()


def compute_contrast(first: str, second: str) -> float:
    """Return the WCAG contrast ratio of two colours.

    >>> round(compute_contrast("#000000", "#FFFFFF"))
    21
    """
    darker, lighter = sorted(map(_compute_luminance, (first, second)))
    return (lighter + 0.05) / (darker + 0.05)


@cache
def select_text_colour(colour: str) -> str:
    return max("#FFFFFF", "#000000", key=lambda foreground: compute_contrast(foreground, colour))


@cache
def _increase_contrast(colour: str, background: str) -> str:
    blends = (blend_colours(colour, select_text_colour(background), step / 20) for step in range(21))
    return next(blend for blend in blends if compute_contrast(blend, background) >= MIN_TEXT_CONTRAST)


def _compute_luminance(colour: str) -> float:
    channels = (byte / 255 for byte in bytes.fromhex(colour[1:]))
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@cache
def compute_shape_vertices(shape: str) -> tuple[tuple[float, float], ...]:
    """Return the vertices of `shape` in a unit square centred on the origin, with y down."""
    plus = (0.5, 0.22, 0.5) * 4, [quadrant * 90 + offset for quadrant in range(4) for offset in (18, 45, 72)]
    radii, degrees = {
        "circle": ((0.45,) * 24, range(0, 360, 15)),
        "square": ((0.56,) * 4, range(45, 360, 90)),
        "diamond": ((0.5,) * 4, range(0, 360, 90)),
        "star": ((0.52, 0.24) * 5, range(-90, 270, 36)),
        "plus": plus,
        "cross": (plus[0], [angle + 45 for angle in plus[1]]),
        **{
            name: ((0.48, 0.64, 0.64), (tip, tip + 130, tip - 130))
            for name, tip in (("up", -90), ("down", 90), ("left", 180), ("right", 0))
        },
    }[shape]
    angles = map(math.radians, degrees)
    return tuple((r * math.cos(angle), r * math.sin(angle)) for r, angle in zip(radii, angles, strict=True))

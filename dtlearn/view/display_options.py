"""Display options. The window stores them between runs, and exports use them."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from dtlearn.model.errors import UserError
from dtlearn.model.option_spec import option, validate_options
from dtlearn.view.graphics.theme import THEMES

TREE_GROUP, WINDOW_GROUP = "Tree", "Window"


@dataclass(frozen=True)
class DisplayOptions:
    """Layout, theme and font options. Lengths are in ems, so they scale with the text."""

    node_style: str = option(
        "textbook",
        "What a node shows: its test and class counts, those with a chart of the tested attribute, or DTView's bars.",
        ("textbook", "distribution", "dtview"),
        group=TREE_GROUP,
    )
    node_numbers: bool = option(False, "Number the nodes, level by level.", group=TREE_GROUP)
    node_impurity: bool = option(False, "Show each node's impurity.", group=TREE_GROUP)
    direction: str = option("vertical", "Which way the tree grows.", ("vertical", "horizontal"), group=TREE_GROUP)
    centred: bool = option(True, "Put a parent midway between its children.", group=TREE_GROUP)
    edges: str | None = option(
        None, "Their shape. Default: to suit the node style.", ("curved", "direct", "angled"), group=TREE_GROUP
    )
    node_width: float | None = option(None, "In ems. Default: to fit the names.", low=3, high=40, group=TREE_GROUP)
    node_height: float | None = option(None, "In ems. Default: to fit the content.", low=2.5, high=15, group=TREE_GROUP)
    sibling_gap: float = option(0.9, "Between neighbours, in ems.", low=0.1, high=20, group=TREE_GROUP)
    level_gap: float | None = option(
        None, "Between parent and child, in ems. Default: to suit the node style.", low=0.3, high=20, group=TREE_GROUP
    )
    shadow: float = option(0.0, "Under each node, in ems.", low=0, high=1, group=TREE_GROUP)
    margin: float = option(0.7, "Around the tree, in ems.", low=0, high=5, group=TREE_GROUP)
    ghosts: bool = option(True, "Show what was pruned, faintly.", group=TREE_GROUP)

    theme: str = option("light", "The colours.", THEMES.keys(), group=WINDOW_GROUP)
    font: str | None = option(None, "The font family.", group=WINDOW_GROUP)
    font_style: str = option(
        "regular", "The weight and slant.", ("regular", "bold", "italic", "bold italic"), group=WINDOW_GROUP
    )
    text_size: float = option(1.0, "Relative to the usual size.", low=0.6, high=2, group=WINDOW_GROUP)
    motion: bool = option(True, "Animate the steps.", group=WINDOW_GROUP)

    def __post_init__(self) -> None:
        validate_options(self)


def parse_display_options(stored: Mapping[str, Any]) -> DisplayOptions:
    """Return the options in `stored`, ignoring unknown names and invalid values."""
    display_options = DisplayOptions()
    for name, value in stored.items():
        with suppress(TypeError, UserError):
            display_options = replace(display_options, **{name: value})
    return display_options

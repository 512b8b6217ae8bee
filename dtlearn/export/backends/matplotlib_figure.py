"""A tree on matplotlib axes, for scripts and notebooks."""

import warnings

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dtlearn.export.backends.render_context import RenderContext
from dtlearn.export.backends.vector import DPI, create_figure, paint_axes
from dtlearn.export.figures.tree import render_tree
from dtlearn.model.tree import Tree
from dtlearn.view.display_options import DisplayOptions

MAX_FIGURE_SIZE = 110, 90  # ems: still legible when a notebook shrinks it to the width of a cell
MIN_EM = 4.5  # points
SCALE = 0.85


def create_tree_figure(tree: Tree) -> Figure:
    """Return a figure sized to `tree`, not registered with pyplot."""
    context = RenderContext(DisplayOptions(ghosts=False), class_labels=tree.target.labels)
    return create_figure(render_tree(context, tree, *MAX_FIGURE_SIZE), context.typeface, SCALE)


def plot_tree(tree: Tree, ax: Axes | None = None) -> Axes:
    """Draw `tree` on `ax`, or on a new pyplot figure. Fold it if the text would be too small."""
    context = RenderContext(DisplayOptions(ghosts=False), class_labels=tree.target.labels)
    if ax is None:
        from matplotlib import pyplot

        display_list = render_tree(context, tree, *MAX_FIGURE_SIZE)
        figure = pyplot.figure(figsize=(SCALE * display_list.width / DPI, SCALE * display_list.height / DPI))
        ax = figure.add_axes((0, 0, 1, 1))
    else:
        box, em = ax.get_window_extent(), MIN_EM * ax.figure.dpi / 72
        display_list = render_tree(context, tree, box.width / em, box.height / em)
    paint_axes(ax, display_list, context.typeface)
    for notice in context.notices:
        warnings.warn(notice, stacklevel=3)
    return ax

"""A table of a selected group of rows, which may come from another file."""

from dataclasses import replace

from dtlearn.view.graphics.scene import Area, Scene
from dtlearn.view.panes.data_table import draw_rows
from dtlearn.view.selection import RowGroupSelection
from dtlearn.view.view_model import StepViewModel


def draw_row_group(
    scene: Scene, area: Area, view_model: StepViewModel, group: RowGroupSelection, first: int | None
) -> None:
    table = Scene(scene.style, scene.add_heading("group", area, group.title).inset(-0.9 * scene.style.em))
    if group.table is None:
        draw_rows(table, view_model, first)
        scene.hotspots += table.hotspots
    else:  # no other pane shows these rows, so they get no hotspots
        problem = replace(view_model.problem, data=group.table)
        draw_rows(table, StepViewModel(problem, view_model.step, replace(group, table=None)), first)
    scene.items |= table.items
    scene.scroll = table.scroll

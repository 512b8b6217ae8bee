"""The chart of the pruners that add a penalty for each leaf."""

from dtlearn.model.attribute import format_number
from dtlearn.view.graphics.scene import Area, Mark, Scene, Stroke
from dtlearn.view.pruning.base import DecisionStep
from dtlearn.view.text.numbers import choose_precision, format_leaf_count, format_trimmed
from dtlearn.view.widgets.parts import Scale, draw_x_ticks, draw_y_ticks


def draw_penalty_chart(scene: Scene, area: Area, step: DecisionStep) -> None:
    """Plot both costs against the leaf penalty. Past their crossing, the subtree is pruned."""
    style, theme, em, comparison = scene.style, scene.style.theme, scene.style.em, step.comparison
    name, unit = ("penalty", 1.0) if comparison.effective_alpha is None else ("α", step.tree.root.weight)
    leaf_count, penalty = len(comparison.cost_terms), comparison.leaf_penalty / unit
    crossing = max(penalty + (comparison.leaf_cost - comparison.subtree_cost) / (unit * (leaf_count - 1)), 0)
    subtitle = f"equal at {name} = {format_trimmed(crossing, choose_precision([crossing / 10]))}"
    area = scene.add_heading("picture", area, f"The two costs, as {name} increases", subtitle)
    area = area._replace(top=area.top + 1.3 * em, bottom=area.bottom - 1.5 * em)
    max_penalty = 1.4 * max(penalty, crossing) or 1 / unit

    def compute_cost(current: float, size: int, value: float) -> float:
        return current + size * unit * (value - penalty)

    lines = {"keep": (comparison.subtree_cost, leaf_count), "replace": (comparison.leaf_cost, 1)}
    costs = Scale(0, compute_cost(*lines["keep"], max_penalty), area.bottom, area.top)
    size = style.get_font_size(0.92)
    right = area.right - style.measure_text(format_leaf_count(leaf_count), size, True) - 0.6 * em
    x_scale = Scale(0, max_penalty, draw_y_ticks(scene, ("penalties", "y"), costs, area.left), right)
    scene["penalties", "axes"] = Stroke(
        (x_scale.start, area.top, x_scale.start, area.bottom, right, area.bottom), theme.grey
    )
    draw_x_ticks(scene, ("penalties", "x"), x_scale, area.bottom)
    x = x_scale(penalty)
    scene["penalties", "now"] = Stroke((x, area.top, x, area.bottom), theme.accent, 2, dashed=True)
    text = f"{name} = {format_number(float(f'{penalty:.6g}'))}"
    width = style.measure_text(text, size, True)
    label = Area.from_centre(max(x, area.left + width / 2), area.top - 0.7 * em, width + 1, 0)
    scene.add_text(("penalties", "penalty"), text, label, size, theme.accent, True, "center")
    lowest_label = area.top - 1.2 * em
    for (key, line), colour in zip(lines.items(), (theme.foreground, theme.muted), strict=True):
        start, end = (costs(compute_cost(*line, value)) for value in (0, max_penalty))
        scene["penalties", key] = Stroke((x_scale.start, start, right, end), colour, 2)
        scene["penalties", key, "now"] = Mark((x, costs(line[0])), colour, "circle", round(0.75 * em))
        lowest_label = max(end, lowest_label + 1.2 * em)
        label = Area(right + 0.4 * em, lowest_label, area.right, lowest_label)
        scene.add_text(("penalties", key, "label"), format_leaf_count(line[1]), label, size, colour, True)

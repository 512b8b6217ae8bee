"""Renders a whole run as slides or animation frames. A long run is subsampled."""

from collections.abc import Iterator, Sequence

from dtlearn.engine.problem import Problem
from dtlearn.export.backends.display_list import DisplayList
from dtlearn.export.backends.render_context import RenderContext
from dtlearn.export.figures.panes import Slide
from dtlearn.model.progress import ProgressCallback
from dtlearn.model.steps.base import Phase, Step
from dtlearn.view.graphics.animation import Transition
from dtlearn.view.stages import list_stages
from dtlearn.view.view_model import StepViewModel
from dtlearn.view.widgets.parts import sample_evenly

FRAME_DURATION = 0.06  # seconds
TRANSITION_FRAMES, MARK_FRAMES = 5, 13  # the same durations as in the window
MAX_ANIMATED_STEPS = 120  # a longer animation has no transitions
LAST_FRAME_FACTOR = 2  # times as long as the others


def sample_steps(context: RenderContext, steps: Sequence[Step], max_steps: int) -> list[int]:
    """Return the indices of at most `max_steps` steps: all of the root's, then the decisions, sampled
    evenly if there are too many.
    """
    indices = list(range(len(steps)))
    if len(indices) <= max_steps:
        return indices
    root = next((index + 1 for index in indices if steps[index].is_decision and steps[index].phase is Phase.GROWING), 0)
    opening = indices[:root] if root <= max_steps // 2 else []
    ending = sorted({*(index for index in indices if steps[index].phase is Phase.DONE), indices[-1]})
    decisions = [p for p in indices[len(opening) :] if steps[p].is_decision and p not in ending]
    sample = [
        decisions[index] for index in sample_evenly(len(decisions), max(max_steps - len(opening) - len(ending), 0))
    ]
    shown = sorted([*opening, *sample, *ending])[-max_steps:]
    description = "the decisions" if len(sample) == len(decisions) else "a sample of the decisions"
    context.add_notice(
        "thin",
        f"The run has {len(steps):,} steps, so only {len(shown):,} are shown: "
        f'{"the root in full, then " * bool(opening)}{description}. The option "most steps" sets the limit.',
    )
    return shown


def generate_slides(
    context: RenderContext,
    problem: Problem,
    steps: Sequence[Step],
    max_steps: int,
    progress: ProgressCallback,
    first_number: int = 1,
) -> Iterator[Slide]:
    """Yield a slide for each sampled step, numbered from `first_number`.

    The earliest stages fill what remains of `max_steps`.
    """
    shown = sample_steps(context, steps, max_steps)
    spare_count = max_steps - len(shown)
    for position, index in enumerate(shown):
        progress(position / len(shown))
        stages = list_stages(problem, steps[index], steps[index - 1] if index else None)[:spare_count]
        spare_count -= len(stages)
        for step in (*stages, steps[index]):
            yield Slide(context, StepViewModel(problem, step), index + first_number)


def generate_frames(slides: Iterator[Slide], seconds: float, is_animated: bool) -> Iterator[tuple[DisplayList, float]]:
    """Yield each frame with its duration in seconds."""
    old = next(slides)
    for new in slides:
        yield old.build_display_list(), seconds
        if is_animated:
            transitions = {area: Transition(old.scenes[area], scene) for area, scene in new.scenes.items()}
            has_changes = any(transition.has_changes for transition in transitions.values())
            has_moving_marks = any(scene.moving_marks for scene in new.scenes.values())
            frame_count = MARK_FRAMES if has_moving_marks else TRANSITION_FRAMES * has_changes
            for frame_index in range(1, frame_count):
                interpolated = {
                    area: transition.compute_frame(frame_index / TRANSITION_FRAMES, frame_index / MARK_FRAMES)
                    for area, transition in transitions.items()
                }
                yield new.build_display_list(interpolated), FRAME_DURATION
        old = new
    yield old.build_display_list(), LAST_FRAME_FACTOR * seconds

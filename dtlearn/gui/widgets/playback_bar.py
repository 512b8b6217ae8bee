"""The playback controls: step, play, scrub, and jump to a node."""

import tkinter as tk
from bisect import bisect_left
from functools import partial
from tkinter import ttk
from typing import Any, NamedTuple

from dtlearn.gui.state import Change, State
from dtlearn.gui.widgets.basic import MenuButton, MenuEntry, create_button
from dtlearn.gui.widgets.canvas import SceneCanvas
from dtlearn.model.steps.base import Phase
from dtlearn.model.steps.ensembles import EnsembleStep
from dtlearn.model.tree import Node
from dtlearn.teach.timeline import (
    locate_decision,
    locate_growth_end,
    locate_index,
    locate_last,
    locate_next_node,
    locate_previous_node,
)
from dtlearn.view.graphics.scene import Area, Box, Mark, Scene
from dtlearn.view.oblique.text import format_branch
from dtlearn.view.stages import is_post_pruning
from dtlearn.view.text.numbers import format_count
from dtlearn.view.text.titles import get_display_number

SPEEDS = (0.5, 1, 2, 4, 8, 16)
STEP_SECONDS = 2.4  # at speed 1: time to read the sentence
MAX_MENU_NODES = 70  # nodes
MIN_SECTION_WIDTH, SECTION_GAP = 4.5, 0.4  # ems
MIN_UNFINISHED_STEP_COUNT = 21  # assumed while the run is still growing
RESULT_PHASES = Phase.DONE, Phase.SIMPLIFYING


class Section(NamedTuple):
    """A labelled part of the scrubber."""

    name: str
    indices: range  # of its steps
    left: float
    right: float


class PlaybackBar(ttk.Frame):
    def __init__(self, parent: tk.Misc, state: State) -> None:
        super().__init__(parent)
        self._state, self._timer, self.speed = state, "", 1.0
        self._play_button = create_button(self, "Play", self.toggle_playback)
        self._play_button.configure(width=5)
        self._speed_menu = MenuButton(self, state, self._build_speed_menu, "1×")
        self._node_menu = MenuButton(self, state, self.build_node_menu)
        self._node_menu.configure(width=9, direction="above")
        self._speed_menu.configure(direction="above")
        self._cancel_button = create_button(self, "Cancel", self.cancel_jobs)
        for widget in (
            create_button(self, "◀ Back", partial(self.step_by, -1)),
            create_button(self, "Step ▶", partial(self.step_by, 1), "Accent.TButton"),
            self._play_button,
            self._speed_menu,
        ):
            widget.pack(side="left", padx=(0, 6), fill="y")
            widget.lift()  # Tab follows the stacking order
        self._node_menu.pack(side="right", fill="y")
        self._node_menu.lift()
        self.scrubber = Scrubber(self, state)
        self.scrubber.pack(fill="both", expand=True, padx=6)
        state.add_listener(self, Change.STEP | Change.PROGRESS, self._update_controls)
        self._update_controls(Change.STEP)

    @property
    def is_playing(self) -> bool:
        return bool(self._timer)

    def step_by(self, delta: int) -> None:
        self.pause()
        self._state.step_by(delta)

    def step_node(self, delta: int) -> None:
        self.pause()
        self._state.go_to((locate_next_node if delta > 0 else locate_previous_node)(self._state.cursor))

    def go_to_start(self) -> None:
        self.pause()
        self._state.go_to(locate_index(0))

    def go_to_end(self) -> None:
        self.pause()
        self._state.go_to(locate_last)

    def toggle_playback(self) -> None:
        if self.is_playing:
            self.pause()
        else:
            self._play_step(0 if self._state.cursor == locate_last(self._state.timeline) else None)

    def pause(self) -> None:
        if self._timer:
            self.after_cancel(self._timer)
        self._timer = ""
        self._play_button.configure(text="Play")

    def cancel_jobs(self) -> None:
        self._state.jobs.cancel_job()
        self._state.notify_listeners(Change.PROGRESS)

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        self._speed_menu.configure(text=f"{speed:g}×")

    def change_speed(self, delta: int) -> None:
        self.set_speed(SPEEDS[min(max(SPEEDS.index(self.speed) + delta, 0), len(SPEEDS) - 1)])

    def _play_step(self, index: int | None = None) -> None:
        state = self._state
        self._timer = self.after(round(1000 * STEP_SECONDS / self.speed), self._play_step)
        self._play_button.configure(text="Pause")
        if not state.jobs.is_running("go"):
            state.step_by(1) if index is None else state.go_to(locate_index(index))
        if state.cursor == locate_last(state.timeline):
            self.pause()

    def _update_controls(self, change: Change) -> None:
        state, step = self._state, self._state.view_model.step
        if Change.RUN in change:
            self.pause()
        if Change.STEP in change:
            label = {Phase.GROWING: f"node {self._node_number}", Phase.PRUNING: "pruning"}.get(step.phase, "finished")
            if step.phase is Phase.REVISING:
                label = format_count(len(state.view_model.seen_samples))
            elif step.phase is Phase.ENSEMBLE and isinstance(step, EnsembleStep):
                label = format_count(len(step.ensemble.trees), "tree")
            self._node_menu.configure(text=label)
        if state.jobs.slow_job:
            self._cancel_button.pack(side="right", before=self.scrubber, padx=6, fill="y")
        else:
            self._cancel_button.pack_forget()

    def _build_speed_menu(self) -> list[MenuEntry]:
        return [MenuEntry(f"{speed:g}×", partial(self.set_speed, speed), "", speed == self.speed) for speed in SPEEDS]

    @property
    def _node_number(self) -> int:
        state = self._state
        return get_display_number(
            state.view_model.problem, state.view_model.step.path, state.timeline.count_visited_nodes(state.cursor)
        )

    def build_node_menu(self) -> list[MenuEntry]:
        """Return menu entries for the nodes around the current one, and for the later phases."""
        state, timeline = self._state, self._state.timeline
        current = timeline.count_visited_nodes(state.cursor)
        first = max(min(current - MAX_MENU_NODES // 2, len(timeline.node_starts) - MAX_MENU_NODES), 0)
        steps = [timeline.steps[index] for index in timeline.node_starts[first : first + MAX_MENU_NODES]]
        steps = steps[: current - first] if state.view_model.hides_scores else steps  # labels reveal splits
        tree, entries = steps[-1].tree if steps else None, []
        for number, step in enumerate(steps, first + 1):
            condition = Node(tree, step.node).condition if tree else None
            name = format_branch(condition)[:40] if condition else "the root"
            label = f"{get_display_number(timeline.problem, step.path, number)}  {'· ' * min(len(step.path), 8)}{name}"
            entries.append(
                MenuEntry(
                    label, partial(state.go_to, locate_decision(step.path)), "", step.node == state.view_model.step.node
                )
            )
        return [
            *entries,
            MenuEntry("The grown tree", partial(state.go_to, locate_growth_end(), from_first_stage=True)),
            MenuEntry("The end", self.go_to_end),
        ]


class Scrubber(SceneCanvas):
    """Shows the position in the run or, during a slow job, that job's progress."""

    observed_changes = Change.STEP | Change.PROGRESS | Change.DISPLAY
    is_animated, uses_window_background = False, True

    def draw_scene(self, scene: Scene) -> None:
        state, theme, em = self.state, scene.style.theme, scene.style.em
        track = scene.area.inset(em, scene.area.height / 2 - 0.15 * em)
        if job := state.jobs.slow_job:
            label, track = track.split_left(9 * em)
            scene.add_text(
                ("job",), f"{job.title}… {job.progress:.0%}", label, scene.style.get_font_size(), theme.foreground
            )
            scene["track",] = Box(track, theme.border)
            scene["done",] = Box(track.slice_width(0, min(job.progress, 1)), theme.accent)
            return
        track = track._replace(top=scene.area.bottom - 0.85 * em, bottom=scene.area.bottom - 0.55 * em)
        sections = self._lay_out_sections()
        knob_x = self._get_step_x(sections, state.cursor)
        for section in sections:
            part, is_current = track._replace(left=section.left, right=section.right), state.cursor in section.indices
            scene["track", section.name] = Box(part, theme.border)
            if knob_x > part.left:
                scene["done", section.name] = Box(part._replace(right=min(knob_x, part.right)), theme.accent)
            label = part._replace(top=scene.area.top, bottom=track.top - 0.4 * em)
            colour = theme.accent if is_current else theme.muted
            scene.add_text(
                ("label", section.name), section.name, label, scene.style.get_font_size(0.85), colour, is_current
            )
        if len(state.timeline.node_starts) < (sections[0].right - sections[0].left) / (0.6 * em):
            for index in list(state.timeline.node_starts):
                tick = Area.from_centre(self._get_step_x(sections, index), track.y, 1, 0.6 * em)
                scene["tick", index] = Box(tick, theme.grey)
        scene["knob",] = Mark((knob_x, track.y), theme.accent, "circle", 1.1 * em)

    def handle_click(self, target: Any, event: tk.Event[Any]) -> None:
        self.handle_drag(event)

    def handle_drag(self, event: tk.Event[Any]) -> None:
        """Go to the step under the pointer. The start of the Prune section is the grown tree."""
        sections = self._lay_out_sections()
        section = next((section for section in sections if event.x <= section.right), sections[-1])
        fraction = min(max((event.x - section.left) / (section.right - section.left or 1), 0), 1)
        offset = round(fraction * (len(section.indices) - 1))
        self.state.go_to(locate_index(section.indices[offset]), from_first_stage=offset == 0)

    @staticmethod
    def _get_step_x(sections: list[Section], index: int) -> float:
        section = next((section for section in sections if index in section.indices), sections[-1])
        step_count = len(section.indices)
        fraction = min((index - section.indices.start) / (step_count - 1), 1) if step_count > 1 else 1
        return section.left + fraction * (section.right - section.left)

    def _lay_out_sections(self) -> list[Section]:
        """Return the sections that have steps. Each has room for its label, and the rest is divided by step count."""
        timeline, em = self.state.timeline, self.state.style.em
        steps = timeline.steps
        count = len(steps)  # another thread may be adding steps
        result_start = bisect_left(steps, True, hi=count, key=lambda step: step.phase in RESULT_PHASES)
        prune_start = bisect_left(steps, True, hi=result_start, key=is_post_pruning)
        if not timeline.is_finished and prune_start == count:
            count = prune_start = result_start = max(count, MIN_UNFINISHED_STEP_COUNT)
        ranges = {
            "Grow": range(prune_start),
            "Prune": range(prune_start, result_start),
            "Result": range(result_start, count),
        }
        ranges = {name: indices for name, indices in ranges.items() if indices}
        total_width = max(self.winfo_width() - 2 * em + SECTION_GAP * em, 0)
        min_width = min(MIN_SECTION_WIDTH * em, total_width / len(ranges))
        sections, left = [], em
        for name, indices in ranges.items():
            width = min_width + (total_width - min_width * len(ranges)) * len(indices) / count
            sections.append(Section(name, indices, left, left + max(width - SECTION_GAP * em, 0)))
            left += width
        return sections

"""Time the real window, from a key or a move of the mouse to the drawn frame. It needs a display.

Each time includes the round trip to the X server. A figure is the 95th percentile, in the best of three runs.
"""

import gc
import sys
import time
import tkinter as tk
from functools import partial

import numpy as np

import dtlearn
from benchmarks.timing import print_header, print_row
from dtlearn.engine.config.options import Options
from dtlearn.gui.window import Window
from dtlearn.teach.run_config import RunConfig
from dtlearn.view.display_options import DisplayOptions
from dtlearn.view.graphics.animation import Transition

FRAME_SECONDS = 0.016


def time_action(root, action):
    start = time.perf_counter()
    action()
    root.update_idletasks()
    root.winfo_pointerx()  # waits until the server has drawn
    return time.perf_counter() - start


def report_latencies(name, measure):
    """Print the best 95th percentile of three runs. `measure` returns a list of times per column."""
    best = np.min([[np.quantile(times, 0.95) for times in measure()] for _ in range(3)], axis=0)
    print_row(name, *(f"{1000 * seconds:.0f} ms" for seconds in best), f"{best.max() / FRAME_SECONDS:.1f}")


def open_window(run_config):
    window = Window(tk.Tk(), run_config, DisplayOptions(motion=False), (1280, 720))
    window.root.update()
    while window.state.jobs.is_running():
        window.root.update()
        time.sleep(0.01)
    return window


def paint_frame(transitions, fraction):
    for painter, transition in transitions:
        painter.paint_items(transition.compute_frame(fraction))


def time_playback(data, method="id3"):
    window = open_window(RunConfig(data, Options(method)))
    root, pane_layout = window.root, window.panes
    step_count = min(len(window.state.timeline.steps) - 1, 80)
    steps = [time_action(root, lambda: window.playback.step_by(1)) for _ in range(step_count)]
    back_steps = [time_action(root, lambda: window.playback.step_by(-1)) for _ in range(step_count)]

    panes, frames = (pane_layout.tree, pane_layout.evidence, pane_layout.tab), []
    for _ in range(min(step_count, 20)):
        old = [pane.scene for pane in panes]
        time_action(root, lambda: window.playback.step_by(1))
        transitions = [(pane.painter, Transition(scene, pane.scene)) for pane, scene in zip(panes, old, strict=True)]
        frames += [time_action(root, partial(paint_frame, transitions, n / 5)) for n in range(1, 6)]

    window.playback.go_to_start()
    time_action(root, lambda: window.playback.step_node(1))
    positions = [(pane, x, y) for pane in panes for x in range(60, 480, 70) for y in range(45, 300, 30)]
    hovers = [
        time_action(root, lambda p=pane, x=x, y=y: p.event_generate("<Motion>", x=x, y=y)) for pane, x, y in positions
    ]
    window.destroy()
    return steps, back_steps, hovers, frames


def time_pan_and_zoom(tree):
    window = open_window(RunConfig(None, Options(), tree))
    pane, times = window.panes.tree, []
    for _ in range(25):
        times.append(time_action(window.root, lambda: pane.zoom_view(1)))
        times += [time_action(window.root, lambda dx=dx: pane.pan_view(dx, 0)) for dx in (20, 20, -20, -20)]
    window.destroy()
    return [times]


def report_memory_growth(round_count=40):
    """Python's live objects after rounds of opening four tables and stepping through them.

    The first 25 rounds fill the undo history.
    """
    window, sizes, step_count = open_window(RunConfig(dtlearn.load("iris"))), [], 0
    for _ in range(round_count):
        for name in ("play-tennis", "iris", "golf-hours", "penguins"):
            window.state.open_run(RunConfig(dtlearn.load(name)))
            while window.state.jobs.is_running():
                window.root.update()
            for _ in window.state.timeline.steps:
                time_action(window.root, lambda: window.playback.step_by(1))
                step_count += 1
        gc.collect()
        sizes.append(sys.getallocatedblocks())
    print(f"\nAllocated blocks over {step_count:,} steps: {', '.join(f'{n:,}' for n in sizes[4::5])}")
    window.destroy()


def make_noisy_data(row_count):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(row_count, 20))
    return dtlearn.Dataset.from_arrays(x, (x[:, 0] + x[:, 1] * x[:, 2] + rng.normal(size=row_count) > 0).astype(int))


def main():
    print_header("Data", "Step", "Back", "Hover", "Frame", "Worst, in frames")
    for name in ("play-tennis", "golf-hours", "iris", "penguins", "digits"):
        report_latencies(name, partial(time_playback, dtlearn.load(name)))
    report_latencies("hepatitis, c4.5", partial(time_playback, dtlearn.load("hepatitis"), "c4.5"))
    report_latencies("100,000 × 20", partial(time_playback, make_noisy_data(100_000)))
    print()
    print_header("Tree", "Pan or zoom", "In frames")
    tree = dtlearn.fit(make_noisy_data(40_000), method="cart")
    report_latencies(f"{tree.n_nodes:,} nodes", partial(time_pan_and_zoom, tree))
    report_memory_growth()


if __name__ == "__main__":
    main()

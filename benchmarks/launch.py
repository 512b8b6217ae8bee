"""Time from launch to the first drawn tree, against an empty numpy and Tk window. Needs a display."""

import os
import subprocess
import sys
import time

from benchmarks.timing import format_duration, print_header, print_row

REPEAT_COUNT = 15
BASELINE_SCRIPT = "import os, numpy, tkinter; tkinter.Tk().update(); os._exit(0)"
DTLEARN_SCRIPT = """
import os, tkinter
def wait_for_tree(root):
    while not any(item for canvas in find_tree_panes(root) for item in canvas.find_all()):
        root.update()
    root.update()
    os._exit(0)
def find_tree_panes(widget):
    for child in widget.winfo_children():
        yield from [child] if type(child).__name__ == "TreePane" else find_tree_panes(child)
tkinter.Tk.mainloop = wait_for_tree
from dtlearn.cli.main import main
main([])
"""


def time_script(code):
    """Return the wall time of `code` in a subprocess, with bytecode caching enabled."""
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", code], check=True, env=os.environ | {"PYTHONDONTWRITEBYTECODE": ""})
    return time.perf_counter() - start


if __name__ == "__main__":
    timings = [(time_script(DTLEARN_SCRIPT), time_script(BASELINE_SCRIPT)) for _ in range(REPEAT_COUNT)]
    seconds, baseline_seconds = map(min, zip(*timings, strict=True))
    print_header("dtlearn", "A bare window", "Ratio")
    print_row(format_duration(seconds), format_duration(baseline_seconds), f"{seconds / baseline_seconds:.1f}×")

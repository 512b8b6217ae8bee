"""c4.5 beside Weka's J48, and each pruner, on 100,000 rows of three nominal and three numeric attributes."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import dtlearn
from benchmarks.timing import format_duration, measure_min_times, print_comparison, print_header, print_row
from dtlearn.engine.registry import PRUNERS
from tests.engine import weka
from tests.engine.samples import make_random_dataset


def time_j48(data):
    """Return J48's node count and reported build time, which excludes start-up and parsing."""
    with tempfile.TemporaryDirectory() as directory:
        path = weka.write_arff(data, Path(directory, "table.arff"))
        command = ["java", "-cp", weka.JAR, "weka.classifiers.trees.J48", "-t", path, "-no-cv"]
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    match = re.search(r"Size of the tree :\s+(\d+).*?build model: ([\d.]+)", output, re.DOTALL)
    return int(match[1]), float(match[2])


def time_dtlearn(data, **options):
    sizes = []
    (seconds,) = measure_min_times(lambda: sizes.append(dtlearn.fit(data, **options).n_nodes))
    return sizes[0], seconds


if __name__ == "__main__":
    if weka.JAR.exists() and shutil.which("java"):
        print_header("Table", "Nodes", "J48's nodes", "c4.5", "J48", "Speed")
        for class_count in (2, 3, 6):
            data = make_random_dataset(class_count + 2, 100_000, class_count, missing=0.05)
            (nodes, seconds), (j48_nodes, j48_seconds) = time_dtlearn(data, method="c4.5"), time_j48(data)
            print_comparison([f"{class_count} classes", f"{nodes:,}", f"{j48_nodes:,}"], seconds, j48_seconds)
    else:
        print("J48 is left out: Debian's weka is not installed.")
    print()
    print_header("Pruner", "Nodes", "id3 and the pruner")
    for pruner in PRUNERS:
        nodes, seconds = time_dtlearn(make_random_dataset(5, 100_000), prune=pruner)
        print_row(f"`{pruner}`", f"{nodes:,}", format_duration(seconds))

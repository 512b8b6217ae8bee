"""Weka's J48 as an oracle: many trees from one launch of Java."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from dtlearn.model.split_tests import ThresholdTest

JAR, EXAMPLES = Path("/usr/share/java/weka.jar"), Path("/usr/share/doc/weka/examples")
LINE = re.compile(r"((?:\|   )*)(?:(.+?) (<=|>|=) (.+?))?(?:: (.+) \(([\d.]+)(?:/[\d.]+)?\))?")


def require_weka():
    if not (JAR.exists() and EXAMPLES.is_dir() and shutil.which("java")):
        (pytest.fail if os.environ.get("DTLEARN_CI") else pytest.skip)("Debian's weka is not installed")


def run_j48(jobs):
    """Return, for each (file, options), the branches as in `list_branches` and the correct count."""
    arguments = [str(argument) for job in jobs for argument in job]
    command = ["java", "-cp", JAR, Path(__file__).with_name("RunJ48.java"), *arguments]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    matches = re.findall(r"-{18}\n+(.*?)\n\nNumber of Leaves.*?Correct: (\d+)", output, re.DOTALL)
    assert len(matches) == len(jobs)
    return [([_parse_branch(line) for line in tree.splitlines()], int(count)) for tree, count in matches]


def _parse_branch(line):
    bars, name, sign, value, label, weight = LINE.fullmatch(line).groups()
    if sign in ("<=", ">"):
        value = pytest.approx(float(value), abs=1e-6)  # Weka prints six decimals
    return len(bars) // 4, name, sign, value, label, weight and pytest.approx(float(weight), abs=0.00501)


def list_branches(tree):
    """For each branch: depth, attribute, sign, value and, at a leaf, its class and weight."""
    lines = []
    for node, depth in tree.root.iterate_preorder():
        leaf = (tree.target.format_value(node.prediction), node.weight) if node.is_leaf else (None, None)
        test = node.parent.test if node.parent else None
        if isinstance(test, ThresholdTest):
            lines.append((depth - 1, test.attribute.name, ("<=", ">")[node.branch], test.threshold, *leaf))
        elif test:
            lines.append((depth - 1, test.attribute.name, "=", test.attribute.labels[node.branch], *leaf))
        elif node.is_leaf:
            lines.append((0, None, None, None, *leaf))
    return lines


def write_arff(data, path):
    lines = ["@relation table"]
    for column in data.columns:
        kind = "numeric" if column.attribute.is_numeric else "{" + ",".join(column.attribute.labels) + "}"
        lines.append(f"@attribute {column.name} {kind}")
    cells = zip(
        *([column.attribute.format_value(cell) for cell in column.encoded] for column in data.columns), strict=True
    )
    path.write_text("\n".join([*lines, "@data", *map(",".join, cells), ""]))
    return path

"""Run the benchmarks, each in a process of its own: python -m benchmarks [--million] [PART ...]"""

import argparse
import os
import platform
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

DIRECTORY = Path(__file__).parent
HELPER_MODULES = {"__init__", "__main__", "tables", "timing"}
BENCHMARKS = sorted({path.stem for path in DIRECTORY.glob("*.py")} - HELPER_MODULES)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__.split(":")[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(BENCHMARKS)}")
    parser.add_argument("--million", action="store_true", help="also fit tables of 1,000,000 rows")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(BENCHMARKS):
        parser.error(f"there is no part {min(unknown)}. Choose from: {', '.join(BENCHMARKS)}")
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scikit-learn"))
    print(f"Python {platform.python_version()}, {libraries}, {os.cpu_count()} cores")
    failed = []
    for part in arguments.parts or BENCHMARKS:
        print(f"\n## {part}\n", flush=True)
        row_counts = ["10000", "100000", "1000000"] if arguments.million and part == "fit" else []
        if subprocess.run([sys.executable, "-m", f"benchmarks.{part}", *row_counts], cwd=DIRECTORY.parent).returncode:
            failed.append(part)
    sys.exit(f"These parts failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()

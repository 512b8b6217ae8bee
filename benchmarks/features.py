"""Time the other features through the command line, on tables of n and 10n rows.

A growth well above 10× means that the time grows faster than the table. Start-up time is excluded.
"""

import io
import shlex
import tempfile
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path

from benchmarks.timing import format_duration, measure_min_times, print_header, print_row
from dtlearn.cli.main import main
from dtlearn.engine.measures import MEASURES
from dtlearn.export.rules.formats import FORMATS
from tests.engine.samples import make_random_dataset
from tests.engine.weka import write_arff
from tests.files.test_formats import make_xlsx

CLASSIFICATION_MEASURES = [name for name, measure in MEASURES.items() if not measure.power]
COMMANDS = {  # keyed by n
    10_000: [
        *(f"describe table.{extension}" for extension in ("csv", "arff", "data", "tab", "xlsx")),
        *(f"fit table.csv --json --method cart --measure {name}" for name in CLASSIFICATION_MEASURES),
        "fit table.csv --json --method c4.5",
        "fit table.csv -o saved.json",
        "prune tree.json --prune pessimistic",
        "predict tree.json table.csv",
        "evaluate table.csv",
        *(f"rules tree.json --format {name}" for name in FORMATS),
    ],
    300: [
        "steps table.csv",
        "rules table.csv --simplify",
        *(f"export tree.json -o tree.{extension}" for extension in ("png", "svg", "pdf", "dot")),
        "export table.csv --max-depth 2 -o run.gif",
        "export table.csv --max-depth 2 --slides -o slides.pdf",
        "export table.csv --max-depth 2 --handout -o handout.pdf",
    ],
    3: ["exercises --count {n} -o sheets-{n}"],
}


def write_tables(row_count):
    """Write a table of three nominal and three numeric attributes in each format, and its tree."""
    data = make_random_dataset(5, row_count)
    names = [column.name for column in data.columns]
    body = write_arff(data, Path("table.arff")).read_text().split("@data\n")[1]
    Path("table.csv").write_text(",".join(names) + "\n" + body)
    Path("table.data").write_text(body)
    declarations = [f"{a.name}: {', '.join(a.labels) or 'continuous'}." for a in data.attributes]
    Path("table.names").write_text("\n".join([", ".join(data.target.labels) + ".", *declarations]))
    type_codes = ["c" if column.attribute.is_numeric else "d" for column in data.columns]
    Path("table.tab").write_text(
        "\n".join([*map(",".join, (names, type_codes)), "," * 6 + "class", body]).replace(",", "\t")
    )
    lines = enumerate(Path("table.csv").read_text().splitlines(), 1)
    cells = {f"{letter}{n}": cell for n, line in lines for letter, cell in zip("ABCDEFG", line.split(","), strict=True)}
    Path("table.xlsx").write_bytes(make_xlsx({"table": cells}))
    run_command("fit table.csv -o tree.json")


def run_command(command):
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as stderr:
        status = main(shlex.split(command))
    assert not status, f"{command}: {stderr.getvalue()}"


def time_commands(commands, n):
    with tempfile.TemporaryDirectory() as directory, chdir(directory):
        write_tables(max(n, 100))
        return [
            measure_min_times(lambda command=command: run_command(command.format(n=n)), budget=0.5)[0]
            for command in commands
        ]


if __name__ == "__main__":
    print_header("Command", "n", "Time", "At 10n", "Growth")
    for n, commands in COMMANDS.items():
        timings = zip(commands, time_commands(commands, n), time_commands(commands, 10 * n), strict=True)
        for command, seconds, seconds_10n in timings:
            durations = map(format_duration, (seconds, seconds_10n))
            print_row(f"`{command}`", f"{n:,}", *durations, f"{seconds_10n / seconds:.0f}×")

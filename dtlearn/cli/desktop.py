"""The `dtlearn-gui` entry point, for shortcuts and file associations that have no console."""

import io
import sys
from contextlib import redirect_stderr

from dtlearn.cli import main as command_line
from dtlearn.gui.launch import show_startup_error


def main() -> int:
    """Run the command line. Without a console, show its error message in a dialog."""
    if sys.stderr is not None:
        return command_line.main()
    with redirect_stderr(io.StringIO()) as messages:
        exit_status = command_line.main()
    if exit_status:
        show_startup_error(messages.getvalue())
    return exit_status

import io
import os
import signal
import subprocess
import sys
import time

import pytest

from dtlearn.cli import console

DTLEARN_COMMAND = [sys.executable, "-m", "dtlearn"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals")


def start_long_process():
    """Start a process whose output exceeds the pipe buffer, so that it blocks until read."""
    process = subprocess.Popen(
        [*DTLEARN_COMMAND, "steps", "digits", "--json"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    )
    assert b'"arrive"' in process.stdout.readline()
    return process


@posix_only
def test_broken_pipe_prints_no_error():
    with start_long_process() as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@posix_only
def test_sigint_prints_no_traceback():
    with start_long_process() as process:
        process.send_signal(signal.SIGINT)
        assert (process.communicate()[1], process.returncode) == (b"", 130)


def test_non_unicode_console_gets_ascii_symbols():
    plain = {**os.environ, "PYTHONIOENCODING": "ascii"}
    printed = subprocess.run([*DTLEARN_COMMAND, "steps", "iris"], env=plain, capture_output=True, check=True).stdout
    assert b"H(<= 2.45) = -50/50*log2(50/50)" in printed and b"\\u" not in printed


class FakeTerminal(io.StringIO):
    def isatty(self):
        return True


def test_progress_is_shown_only_for_long_operations(monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal := FakeTerminal())
    monkeypatch.setattr(console, "PROGRESS_DELAY_SECONDS", 600)
    with console.show_progress("Reading"):
        pass
    assert not terminal.getvalue()
    monkeypatch.setattr(console, "PROGRESS_DELAY_SECONDS", 0)
    with console.show_progress("Reading") as report:
        report(0.5)
        for _ in range(1000):
            if "50%" not in terminal.getvalue():
                time.sleep(0.02)
    assert "Reading:  50%" in terminal.getvalue()

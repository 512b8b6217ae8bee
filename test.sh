#!/bin/sh
# Set dtlearn up if need be, and run its tests. Any arguments go to pytest.
set -e
project=$(CDPATH= cd "$(dirname "$0")" && pwd)
. "$project/scripts/venv.sh"

install_dtlearn "[dev]"
cd "$project"
# A virtual screen is used even beside a real one, where the tests' key presses would compete with yours.
if command -v xvfb-run >/dev/null && command -v xauth >/dev/null; then
    exec xvfb-run --auto-servernum --server-args="-screen 0 1920x1080x24" "$venv/bin/python" -m pytest "$@"
fi
if [ "$(uname)" = Linux ] && [ -z "$DISPLAY" ]; then
    echo "There is no screen, so the window's tests are skipped. To run them, install xvfb and xauth." >&2
fi
exec "$venv/bin/python" -m pytest "$@"

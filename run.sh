#!/bin/sh
# Set dtlearn up if need be, and open its window. Any arguments go to the dtlearn command.
set -e
project=$(CDPATH= cd "$(dirname "$0")" && pwd)
. "$project/scripts/venv.sh"

install_dtlearn ""
exec "$venv/bin/python" -m dtlearn "$@"

# Sourced by run.sh and test.sh, which set $project. Makes .venv, and installs dtlearn into it.

venv="$project/.venv"
preferred_python="python$(cat "$project/.python-version")"

# Succeed if the interpreter $1 is Python 3.14 or later, and can import the modules in $2.
check_python() {
    "$1" -c "import sys, $2; sys.exit(sys.version_info < (3, 14))" >/dev/null 2>&1
}

# Print the first supported interpreter that can import the modules in $1.
find_python() {
    for python in ${PYTHON:-$preferred_python python3 python3.15 python}; do
        if check_python "$python" "$1"; then
            echo "$python"
            return
        fi
    done
    return 1
}

print_install_help() {
    cat >&2 <<END
$1
  With uv:         uv run dtlearn (it fetches Python, with tkinter)
  Debian, Ubuntu:  sudo apt install $preferred_python-venv python3-tk
  Fedora:          sudo dnf install $preferred_python python3-tkinter
  macOS:           brew install python-tk, or the installer from python.org
END
}

create_venv() {
    if ! python=$(find_python "ensurepip, tkinter"); then
        if ! python=$(find_python ensurepip); then
            print_install_help "dtlearn needs Python 3.14 or later, with its venv and tkinter modules:"
            exit 2
        fi
        print_install_help "The window needs tkinter. For it, install this, delete .venv and try again:"
    fi
    echo "Setting up .venv with $python. This is done once." >&2
    "$python" -m venv --clear "$venv"
}

# $1 is empty, or extras such as "[dev]". A copy of pyproject.toml records what has been installed.
install_dtlearn() {
    check_python "$venv/bin/python" pip || create_venv
    record="$venv/installed$1.toml"
    if ! cmp -s "$project/pyproject.toml" "$record"; then
        echo "Installing dtlearn$1 and its libraries." >&2
        "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --editable "$project$1" >&2
        cp "$project/pyproject.toml" "$record"
    fi
}

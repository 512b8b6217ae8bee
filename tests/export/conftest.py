"""Connections to the three databases that exported SQL must run on."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def postgresql_socket_directory():
    """Start a temporary cluster that listens only on a Unix socket, and stop it after the session."""
    pg_ctl = max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None) or shutil.which("pg_ctl")
    if pg_ctl is None:
        report = pytest.fail if "DTLEARN_CI" in os.environ else pytest.skip
        report("needs the PostgreSQL server: pg_ctl is not in /usr/lib/postgresql/*/bin or on PATH")
    if os.name != "posix":
        pytest.skip("the PostgreSQL fixture needs Unix sockets")
    # PostgreSQL refuses to run as root, and another user cannot enter pytest's tmp_path.
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="dtlearn-pg-") as directory:
        if user:
            shutil.chown(directory, user)

        def run_pg_ctl(*arguments):
            command = [pg_ctl, "--pgdata", f"{directory}/data", "--silent", *arguments]
            subprocess.run(command, user=user, cwd=directory, check=True, timeout=120)

        run_pg_ctl("initdb", "-o", "--username=postgres --auth=trust --encoding=UTF8 --no-locale --no-sync")
        options = f"-k {directory} -p 5432 -c listen_addresses= -c fsync=off"
        try:
            run_pg_ctl("start", "--wait", "--log", f"{directory}/log", "-o", options)
            yield directory
        finally:
            run_pg_ctl("stop", "--wait", "--mode", "immediate")


@pytest.fixture(scope="module", params=["sqlite", "duckdb", "postgresql"])
def database(request):
    """The database's name, and a connection to it."""
    if request.param == "sqlite":
        connection = sqlite3.connect(":memory:")
    elif request.param == "duckdb":
        import duckdb

        connection = duckdb.connect(":memory:")
    else:
        directory = request.getfixturevalue("postgresql_socket_directory")
        import psycopg

        connection = psycopg.connect(
            host=directory,
            port=5432,
            user="postgres",
            dbname="postgres",
            autocommit=True,
            prepare_threshold=None,
        )
    with closing(connection):
        yield request.param, connection

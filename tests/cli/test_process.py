"""What only a real process shows: a terminal, signals, a closed pipe, and what is imported."""

import os
import pty
import re
import signal
import subprocess
import threading
import time
from contextlib import suppress

import pytest

from tests.cli.driver import PROGRAM, TEAS, call, rows, save, spawn, tea_pages, tea_site
from tests.crawling.server import Server


def at_a_terminal(*words, columns=60):
    ours, theirs = pty.openpty()
    env = os.environ | {"COLUMNS": str(columns), "TERM": "xterm", "NO_COLOR": ""}
    with subprocess.Popen([*PROGRAM, *words], stdout=theirs, stderr=theirs, env=env) as process:
        os.close(theirs)
        output = b""
        with suppress(OSError):  # how Linux ends a terminal's output
            while piece := os.read(ours, 4096):
                output += piece
    os.close(ours)
    assert process.returncode == 0, output
    return output.decode()


def test_help_imports_nothing_heavy():
    done = spawn("--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = set(re.findall(r"\| +(\w+)", done.stderr))
    assert "typer" in imported
    assert not imported & {"duckdb", "pyarrow", "pydantic", "rich", "jinja2", "turbohtml", "msgspec", "pluggy"}


def test_a_terminal_gets_a_bar_colours_and_tables_that_fit_but_none_of_a_pages_codes(here):
    save(here / "teas", tea_pages(["\x1b]0;title\x07Tea", *TEAS[1:]]))
    output = at_a_terminal("run", "teas")
    assert "━" in output
    assert "\x1b[32m" in output
    table = at_a_terminal("sql", "SELECT * FROM teas.records, range(9)")
    assert "No room for:" in table
    assert "The first 50 rows" in table
    assert max(map(len, table.splitlines()[2:52])) <= 60
    csv = at_a_terminal("export", "teas")
    assert r"\u001b]0;title\u0007Tea" in csv
    assert "\x1b]" not in output + table + csv


def test_a_closed_pipe_ends_a_query_quietly_and_spares_a_run(here):
    reading, writing = os.pipe()
    os.close(reading)
    query = [*PROGRAM, "sql", "FROM range(100000)", "--format", "csv"]
    done = subprocess.run(query, stdout=writing, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (0, b"")
    assert subprocess.run([*PROGRAM, "run", tea_site(here)], stdout=writing, stderr=writing).returncode == 0
    os.close(writing)
    assert len(rows("FROM teas.records")) == 9


def test_a_terminal_that_lacks_a_letter_gets_an_escape():
    assert r"\u8336" in spawn("sql", "SELECT '茶' AS tea", env={"PYTHONIOENCODING": "ascii"}).stdout


def test_ctrl_c_ends_a_long_export_and_leaves_no_file(here):
    query = "SELECT sum(hash(a)) FROM range(1e12::BIGINT) t(a)"
    with subprocess.Popen([*PROGRAM, "export", query, "sum.csv"]) as process:
        try:
            while process.poll() is None and not any(here.iterdir()):
                time.sleep(0.1)
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 130
        finally:
            process.kill()
    assert list(here.iterdir()) == []


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_run_leaves_every_file_as_it_was(here, stop):
    call("run", spec := tea_site(here))
    asked, released = threading.Event(), threading.Event()
    with Server({"/": lambda _: asked.set() or (released.wait(60) and "")}) as server:
        spec.write_text(f"name: teas\nfetch: {{http: '{server.url}/'}}")
        before = {path for path in here.rglob("*") if path.is_file()}
        with subprocess.Popen([*PROGRAM, "run", spec], stderr=subprocess.PIPE, text=True) as process:
            assert asked.wait(60)
            process.send_signal(stop)
            errors = process.communicate(timeout=60)[1]
        released.set()
    assert process.returncode == 128 + stop
    assert errors.splitlines() == ["teas: fetching", "Stopped. Nothing was left half written."]
    assert {path for path in here.rglob("*") if path.is_file()} == before

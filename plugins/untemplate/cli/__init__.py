"""The command line. Its modules import nothing heavy at the top, so that `--help` answers at once."""

from __future__ import annotations

import io
import sys


def main() -> None:
    from untemplate.cli.app import app

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # pages have letters that a terminal's encoding may lack
    app(prog_name="untemplate")

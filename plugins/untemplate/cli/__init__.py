"""The command line. The modules that declare commands import nothing heavy, so that `--help` answers at once."""

from __future__ import annotations

import io
import sys

from untemplate.pipeline.process_settings import tune_process


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # pages have letters that a terminal's encoding may lack
    tune_process()
    try:
        from untemplate.cli.app import app

        app(prog_name="untemplate")
    except KeyboardInterrupt:  # before any command began
        sys.exit(130)

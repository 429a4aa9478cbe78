"""The commands, and the one place where errors become messages and exit codes."""

from __future__ import annotations

import logging
import signal
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from untemplate.cli import (
    inspect_commands,
    query_commands,
    run_commands,
    spec_commands,
    terminal,
    upkeep_commands,
    wrapper_commands,
)
from untemplate.model.errors import SpecError, UntemplateError

FAILED, BAD_CALL = 1, 2
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        received: list[int] = []

        def stop(number: int, _: object) -> None:
            received.append(number)
            query_commands.interrupt()
            raise KeyboardInterrupt

        handlers = {number: signal.signal(number, stop) for number in STOP_SIGNALS}
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
            return result
        except typer.Exit:
            raise
        except BrokenPipeError:  # the reader, such as `head`, has all that it wants
            terminal.silence(sys.stdout)
            return None
        except (Exception, KeyboardInterrupt) as error:
            # Typer shows its own errors, whose base class differs between its releases.
            if ctx.params["debug"] or hasattr(error, "format_message"):
                raise
            if received:  # a library may have turned the interruption into an error of its own
                terminal.log("Stopped. Nothing was left half written.")
                raise typer.Exit(128 + received[0]) from error
            terminal.complain(_message(error))
            raise typer.Exit(BAD_CALL if isinstance(error, SpecError) else FAILED) from error
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)


def _message(error: BaseException) -> str:
    if isinstance(error, UntemplateError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}" if error.filename else str(error)
    return f"unexpected {type(error).__name__}: {error}\n`untemplate --debug COMMAND ...` shows where."


# Rich would triple the time that --help takes.
app = typer.Typer(
    cls=_Commands,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    add_completion=False,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        terminal.say(f"untemplate {version('untemplate')}")
        raise typer.Exit


@app.callback()
def _common(
    debug: Annotated[bool, typer.Option("--debug", help="Show an error's traceback.")] = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Turn web sites into tables. To begin: untemplate run FOLDER, or untemplate run URL."""
    logging.basicConfig(handlers=[logging.StreamHandler() if debug else logging.NullHandler()])
    logging.getLogger("untemplate").setLevel(logging.DEBUG if debug else logging.NOTSET)


for command in (
    run_commands.run,
    query_commands.sql,
    spec_commands.init,
    spec_commands.check,
    inspect_commands.show,
    inspect_commands.explain,
    inspect_commands.report,
    run_commands.replay,
    run_commands.load,
    query_commands.export,
    query_commands.shell,
    query_commands.views,
    upkeep_commands.prune,
    upkeep_commands.freeze,
    spec_commands.plugins,
):
    app.command()(command)
app.add_typer(wrapper_commands.app, name="wrappers")

"""`sql`, `export`, `shell` and `views`."""

from __future__ import annotations

import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from untemplate.cli import terminal
from untemplate.cli.options import HomeOption
from untemplate.model.errors import RunError, SpecError, UntemplateError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection, DuckDBPyRelation

    from untemplate.storage.export import Format

SCREEN_ROWS = 50
_FORMATS: dict[str, Format] = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".parquet": "parquet"}
_open: list[DuckDBPyConnection] = []


def sql(
    query: Annotated[str, typer.Argument(metavar="QUERY", help="DuckDB's SQL, or - to read it from standard input.")],
    home: HomeOption = None,
    format: Annotated[Literal["table", "csv", "json"], typer.Option(help="How to print the rows.")] = "table",
) -> None:
    """Query the tables, as in: SELECT * FROM SITE.records."""
    with _database(home, _query(query)) as (db, query):
        if format == "csv":
            _print(db, query, "csv")
        elif (found := db.sql(query)) is not None:
            if format == "json":
                _print_json(found.select("*").columns, db.execute(query))  # which makes doubled names distinct
            else:
                _print_table(found)


def export(
    what: Annotated[str, typer.Argument(metavar="SITE|SITE.TABLE|QUERY", help="A site stands for its records.")],
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", dir_okay=False, help="Default: standard output.")
    ] = None,
    home: HomeOption = None,
    format: Annotated[
        Literal["csv", "jsonl", "parquet"] | None, typer.Option(help="Default: by the file's suffix, or else csv.")
    ] = None,
) -> None:
    """Write a table or a query's rows as CSV, JSON Lines or Parquet."""
    from untemplate.report.words import counted
    from untemplate.storage import export as exports
    from untemplate.storage.sql import name

    query = _query(what)
    if table := re.fullmatch(r"([\w-]+)(?:\.(\w+))?", query):
        query = f"FROM {query}" if query == "all_records" else f"FROM {name(table[1])}.{name(table[2] or 'records')}"
    format = format or (_FORMATS.get(file.suffix.lower()) if file else "csv")
    if format is None:
        raise SpecError(f"{file} doesn't end in {', '.join(_FORMATS)}; rename it, or give --format")
    with _database(home, query) as (db, query):
        if file is None:
            _print(db, query, format)
        else:
            file.parent.mkdir(parents=True, exist_ok=True)
            terminal.say(f"Wrote {counted(exports.export(db, query, file, format), 'row')} to {file}")


def views(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", dir_okay=False, help="A DuckDB file to write instead.")
    ] = None,
    home: HomeOption = None,
) -> None:
    """Print the views as SQL, or write them for a BI tool."""
    from untemplate.storage import secret
    from untemplate.storage import views as stored
    from untemplate.storage.home import Home

    _sites(home)
    place = Home(home)
    access = secret.statement(place, with_keys=False) if secret.is_on_s3(place) else None
    if file is None:
        if access:  # not a statement, which would overrule a secret that the user has stored
            terminal.say(f"-- If DuckDB has no secret for the bucket yet: {access}")
        terminal.say(stored.script(Home(home), lasting=True).rstrip())
        return
    if file.exists() and _has_tables(file):
        raise SpecError(f"{file} holds more than views, and would be replaced; choose another file")
    stored.write_database(Home(home), file)
    terminal.say(f"Wrote {file}. Its tables follow later runs; their history and audit views stay as they are now.")
    if access:
        terminal.say(f"A tool that opens it needs a secret for the bucket, such as: {access}")


def shell(home: HomeOption = None) -> None:
    """Open the tables in the DuckDB shell."""
    import os
    import shutil
    import signal
    import subprocess
    import tempfile

    from untemplate.storage import secret
    from untemplate.storage import views as stored
    from untemplate.storage.home import Home

    _sites(home)
    place = Home(home)
    program = shutil.which("duckdb", path=os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]))
    if place.remote and not (program and secret.is_on_s3(place) and _reads_s3(program)):
        terminal.log("End each query with a semicolon. DuckDB's own shell reads an S3 home after `INSTALL httpfs`.")
        _prompt(home)
        return
    if program is None:
        raise SpecError("the DuckDB shell is not installed: pip install duckdb-cli")
    with tempfile.TemporaryDirectory() as folder:  # which only this user can read
        script = Path(folder, "views.sql")
        access = f".output {os.devnull}\n{secret.statement(place, with_keys=True)}\n.output\n" if place.remote else ""
        script.write_text(access + stored.script(place), encoding="utf-8")
        signal.signal(signal.SIGINT, lambda *_: None)  # in the shell, Ctrl-C ends a query
        raise typer.Exit(subprocess.run([program, "-init", script]).returncode)


def _reads_s3(program: str) -> bool:
    import subprocess

    query = "SELECT installed FROM duckdb_extensions() WHERE extension_name = 'httpfs'"
    return b"true" in subprocess.run([program, "-csv", "-c", query], capture_output=True).stdout


def _prompt(home: str | None) -> None:
    """A plain shell in this process, which reaches every store that a run does."""
    import duckdb

    import untemplate

    query, line = "", "\n"
    with untemplate.connect(home) as db:
        while line:
            if sys.stdin.isatty():
                print("· " if query else "D ", end="", flush=True)
            if (line := sys.stdin.readline()).strip() in (".quit", ".exit"):
                return
            query = (query + line).lstrip()
            if query and (not line or (query.rstrip().endswith(";") and query.count("'") % 2 == 0)):
                try:
                    if (found := db.sql(query)) is not None:
                        _print_table(found)
                except duckdb.Error as error:
                    terminal.complain(str(error))
                query = ""


def _query(given: str) -> str:
    query = (sys.stdin.read() if given == "-" else given).removeprefix("\ufeff").strip()
    if not query:
        raise SpecError("the query is empty; try: SELECT * FROM all_records")
    return query


def _sites(home: str | None) -> list[str]:
    from untemplate.storage import manifest
    from untemplate.storage.home import Home

    if sites := manifest.sites(Home(home)):
        return sites
    raise SpecError(f"{Home(home).address} has no tables yet; run a site first, or give --home")


@contextmanager
def _database(home: str | None, query: str) -> Iterator[tuple[DuckDBPyConnection, str]]:
    """Gives the query's last statement, once those before it have run."""
    import duckdb

    import untemplate
    from untemplate.storage import manifest
    from untemplate.storage.home import Home

    # Each site's views take time to make, so a query that names its sites gets only theirs.
    named = set(re.findall(r'([\w-]+)"?\.', query.lower())) & set(manifest.sites(Home(home)))
    needs_all = not named or re.search(r"all_records|information_schema|duckdb_|\bshow\b", query, re.IGNORECASE)
    with untemplate.connect(home, sites=None if needs_all else named) as db:
        _open.append(db)
        try:
            *first, last = [statement.query for statement in db.extract_statements(query)] or [query]
            for statement in first:
                db.execute(statement)
            yield db, last
        except duckdb.CatalogException as error:
            raise SpecError(
                f"{error}\nA table is SITE.records, and the sites are: {', '.join(_sites(home))}"
            ) from error
        except duckdb.Error as error:
            raise _explained(error, home) from error
        finally:
            _open.remove(db)


def _explained(error: Exception, home: str | None) -> UntemplateError:
    """A stored file that can't be read is no mistake in the query."""
    from untemplate.storage.home import Home
    from untemplate.storage.sql import unreadable

    if re.search(r"restore it from|upgrade it", str(error)):  # a view that could not be made
        return RunError(str(error).partition("Error: ")[2])
    file = re.search(r"warehouse[/\\]([\w-]+)[/\\]data[/\\]", str(error))
    return unreadable(Home(home), file[1], error) if file else SpecError(str(error))


def interrupt() -> None:
    """On Ctrl-C alone, DuckDB at times waits for the query to end."""
    for db in _open:
        db.interrupt()


def _has_tables(file: Path) -> bool:
    import duckdb

    try:
        with duckdb.connect(file, read_only=True) as db:
            return file.suffix in _FORMATS or bool(db.sql("FROM duckdb_tables()").fetchall())
    except duckdb.Error as error:
        raise SpecError(f"{file} would be replaced, and can't be opened as a DuckDB file: {error}") from error


def _print(db: DuckDBPyConnection, query: str, format: Format) -> None:
    """A pipe gets the values as they are, and a terminal gets them with control codes spelled out."""
    from untemplate.storage.export import export

    if not sys.stdout.isatty():
        export(db, query, None, format)
        return
    if format == "parquet":
        raise SpecError("Parquet is not text; give a file to write")
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8")) as written:
        export(db, query, None, format)
    written.seek(0)
    terminal.say(written.read().removesuffix("\n"))


def _print_json(columns: list[str], rows: DuckDBPyConnection) -> None:
    before = "["
    while part := rows.fetchmany(1000):
        lines = (terminal.as_json(dict(zip(columns, row, strict=True))) for row in part)
        sys.stdout.buffer.write((before + ",\n ".join(lines)).encode())
        before = ",\n "
    sys.stdout.buffer.write(b"[]\n" if before == "[" else b"]\n")


def _print_table(found: DuckDBPyRelation) -> None:
    from untemplate.report.words import counted, shown

    numbers = [place for place, type in enumerate(found.types) if re.search(r"int$|integer|decimal|double", type.id)]
    rows = (found.limit(SCREEN_ROWS + 1) if sys.stdout.isatty() else found).fetchall()
    is_cut = sys.stdout.isatty() and len(rows) > SCREEN_ROWS
    terminal.grid(found.columns, (list(map(shown, row)) for row in (rows[:-1] if is_cut else rows)), numbers)
    more = f"The first {SCREEN_ROWS} rows. A pipe, or --format csv, gets them all."
    terminal.say(more if is_cut else counted(len(rows), "row"), "faint")

"""Checks a `transform`'s SQL, and gives the only kind of database that it may run in."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any

from untemplate.model.value_type import SUFFIXES
from untemplate.spec.base import Key
from untemplate.spec.mistakes import nearest
from untemplate.spec.transform import Transform

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_ONE_ROW = "an expression sees one row at a time; do this in a query on the table"
_REFUSED = {
    "SUBQUERY": f"holds a subquery, but {_ONE_ROW}",
    "WINDOW": f"holds a window function, but {_ONE_ROW}",
    "STAR": "holds `*` or COLUMNS; name each column",
    "PARAMETER": "holds `?` or `$`, and nothing would fill it; put a text in single quotes",
}
_CLOCKS = ("current_date", "current_time", "current_timestamp", "localtime", "localtimestamp")  # parsed as columns


def closed_database() -> DuckDBPyConnection:
    """It can reach no file, network or Python variable, and gives the same answers on every machine."""
    import duckdb

    closed = ("enable_external_access", "autoinstall_known_extensions", "autoload_known_extensions")
    db = duckdb.connect(config={**dict.fromkeys(closed, False), "python_enable_replacements": False, "threads": 1})
    # A division by zero gives null, not infinity. DuckDB 1 needs only the first setting for that.
    db.execute("SET TimeZone = 'UTC'; SET ieee_floating_point_ops = false")
    if not duckdb.__version__.startswith("1."):
        db.execute("SET error_on_division_by_zero = false")
    return db.execute("SET lock_configuration = true")


def keyed(transform: Transform) -> Iterator[tuple[Key, str]]:
    yield from ((("add", name), expression) for name, expression in transform.add.items())
    if transform.where is not None:
        yield ("where",), transform.where


def mistakes(transform: Transform, columns: Collection[str] | None) -> Iterator[tuple[Key, str]]:
    """What can be told with no rows. `columns` are the table's, if they are known; system columns always pass."""
    known = None if columns is None else list(columns)
    with closed_database() as db:
        for key, expression in keyed(transform):
            if mistake := _mistake(db, expression, known):
                yield key, mistake
            if known is not None and key[0] == "add":
                known.append(str(key[1]))


def columns_in(db: DuckDBPyConnection, expression: str) -> list[str]:
    """The columns that a sound expression names, as it spells them."""
    nodes = list(_nodes(_parsed(db, expression)))
    own = {name for node in nodes if node["class"] == "LAMBDA" for name in _names(_nodes(node["lhs"]))}
    return [name for name in dict.fromkeys(_names(nodes)) if name not in own and name.lower() not in _CLOCKS]


def no_column(name: str, columns: Collection[str]) -> str:
    data = [column for column in columns if not column.startswith("_")]
    hint = nearest(name, columns) or f"for a text, write \"'{name}'\", with both pairs of quotes; "
    return f"there is no column {name!r}; {hint}the columns are {', '.join(data)}"


def cause(error: Exception) -> str:
    """DuckDB's message, less its copy of the query and its list of a function's signatures."""
    words = re.split(r"\n\s*(?:LINE \d|Candidate)", str(error))[0]
    return " ".join(re.sub(r"^[\w ]+ Error: ", "", words).split()).rstrip(".")


def _mistake(db: DuckDBPyConnection, expression: str, columns: Collection[str] | None) -> str | None:
    import duckdb

    try:
        duckdb.SQLExpression(expression)
        tree = _parsed(db, expression)
    except duckdb.Error as error:
        return f"{expression!r} is not one SQL expression: {cause(error)}"
    if refused := next((node["class"] for node in _nodes(tree) if node["class"] in _REFUSED), None):
        return _REFUSED[refused]
    named = columns_in(db, expression)
    for name in named if columns is not None else ():
        # What a run may add beside a column.
        bare = re.sub(f"(_list)?(({'|'.join(SUFFIXES)})(_code|_value)?)?$", "", name.lower())
        if {name.lower(), bare}.isdisjoint(columns or ()) and not name.startswith("_"):
            return no_column(name, columns or ())
    nulls = "".join(', NULL AS "' + name.replace('"', '""') + '"' for name in named)
    try:
        db.sql(f"SELECT 1 FROM (SELECT 1{nulls}) WHERE ({expression}\n) IS NULL")
    except duckdb.CatalogException as error:
        return cause(error)
    except duckdb.Error as error:  # any other may be for want of the columns' types
        if re.search("aggregates|UNNEST", cause(error)):
            return f"joins or multiplies rows, but {_ONE_ROW}"
    return None


def _parsed(db: DuckDBPyConnection, expression: str) -> Any:
    import duckdb

    ((text,),) = db.execute("SELECT json_serialize_sql(?::VARCHAR)", [f"SELECT ({expression}\n)"]).fetchall()
    if (tree := json.loads(text))["error"]:
        raise duckdb.ParserException(tree["error_message"])
    return tree


def _nodes(tree: Any) -> Iterator[dict[str, Any]]:
    if isinstance(tree, dict) and "class" in tree:
        yield tree
    for inner in tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ():
        yield from _nodes(inner)


def _names(nodes: Any) -> Iterator[str]:
    return (node["column_names"][0] for node in nodes if node["class"] == "COLUMN_REF")

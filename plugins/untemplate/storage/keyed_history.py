"""Records followed from run to run by their key.

A merged table is worked out from history alone, so that it doesn't depend on the order in which runs commit.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from untemplate.model.wrapper import MAIN_TABLE
from untemplate.storage.manifest import Entry, Manifest
from untemplate.storage.sql import Query, literal, name, names

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

SHOWN_KEYS = 3


def key_of(table: str, manifest: Manifest) -> Sequence[str]:
    """In a further table, a page's rows replace those that the same page gave before."""
    return manifest.key if table == MAIN_TABLE else ("_url",)


def merged(history: Query, earlier: Query | None, manifest: Manifest, table: str, retire: bool) -> Query:
    """For each key, its rows in the last run that had it. `earlier`, the last merge, remembers pruned runs."""
    key = key_of(table, manifest)
    standing = manifest.standing(table)
    last_whole = max((number for number, entry in enumerate(standing) if table in entry.whole), default=0)
    sightings = f"SELECT {names(key)}, _fetched_at AS _at FROM history"
    if earlier and all(earlier.columns.get(column) == history.columns[column] for column in key):
        sightings += f" UNION ALL SELECT {names(key)}, _first_seen FROM ({earlier.sql})"
    same = " AND ".join(f"found.{column} = seen.{column}" for column in map(name, key))
    query = f"""
        WITH history AS NOT MATERIALIZED ({history.sql}),
        found AS NOT MATERIALIZED (SELECT * FROM history JOIN {_runs(standing)} USING (_run_id)),
        seen AS (
            SELECT * FROM (SELECT {names(key)}, max(_order) AS _last FROM found GROUP BY ALL)
            JOIN (SELECT {names(key)}, min(_at) AS _first FROM ({sightings}) GROUP BY ALL) USING ({names(key)})
        )
        SELECT found.* EXCLUDE (_order, _whole, _as_of),
            coalesce(_first, _fetched_at) AS _first_seen, _fetched_at AS _last_seen
        FROM found LEFT JOIN seen ON {same}
        -- A row with no key can't be followed, so it stays only until a whole run comes after it.
        WHERE if(_last IS NULL, _order >= {last_whole}, _order = _last AND _order >= {last_whole if retire else 0})
        ORDER BY _order DESC, _page, _position"""
    return Query(query, history.columns | {"_first_seen": "TIMESTAMPTZ", "_last_seen": "TIMESTAMPTZ"})


def changes(history: Query, manifest: Manifest) -> Query:
    """A row each time that a record was added, changed, removed or returned. Null and doubled keys have none."""
    key = names(manifest.key)
    data = [column for column in history.columns if not column.startswith("_")]
    shown = list(dict.fromkeys([*data, *manifest.key, "_url"]))
    packed = ", ".join(f"{name(column)} := {name(column)}" for column in data)
    differing = ", ".join(
        f"if({name(column)} IS DISTINCT FROM _before.{name(column)}, {literal(column)}, NULL)" for column in data
    )
    query = f"""
        WITH runs AS (SELECT * FROM {_runs(manifest.history(MAIN_TABLE))}),
        steps AS (
            SELECT *, min(if(_whole, _order, NULL)) OVER (ORDER BY _order ROWS BETWEEN 1 FOLLOWING
                AND UNBOUNDED FOLLOWING) AS _due FROM runs
        ),
        sightings AS (
            SELECT *, count(*) OVER (PARTITION BY {key}, _order) AS _copies
            FROM ({history.sql}) JOIN steps USING (_run_id) WHERE {_has_key(manifest.key)}
        ),
        followed AS (
            SELECT *, lag(_due) OVER record AS _was_due, lead(_order) OVER record AS _next,
                lag(if(_copies = 1, struct_pack({packed}), NULL) IGNORE NULLS) OVER record AS _before
            FROM sightings WINDOW record AS (PARTITION BY {key} ORDER BY _order)
        )
        SELECT * EXCLUDE (_order) FROM (
            SELECT {names(shown)},
                CASE WHEN _before IS NULL THEN 'added' WHEN _was_due < _order THEN 'returned' ELSE 'changed' END
                    AS _change,
                if(_before IS NULL, NULL, list_filter([{differing}], lambda _name: _name IS NOT NULL)) AS _changed,
                _before, _run_id, _fetched_at, _order
            FROM followed WHERE _copies = 1
            UNION ALL
            SELECT {", ".join(f"followed.{name(column)}" for column in shown)},
                'removed', NULL, NULL, runs._run_id, runs._as_of, runs._order
            FROM followed JOIN runs ON runs._order = _due WHERE _copies = 1 AND (_next IS NULL OR _next > _due)
        ) WHERE _change <> 'changed' OR len(_changed) > 0 ORDER BY _order, {key}"""
    return Query(query, {})


def key_warnings(db: DuckDBPyConnection, rows: Query, key: Sequence[str]) -> list[str]:
    shown = f"concat_ws(', ', {', '.join(f'{name(column)}::VARCHAR' for column in key)})"
    ((nulls, doubled, examples),) = db.execute(f"""
        SELECT sum(_rows) FILTER (NOT _keyed), count(*) FILTER (_keyed AND _rows > 1),
            min(_shown, {SHOWN_KEYS}) FILTER (_keyed AND _rows > 1)
        FROM (
            SELECT {shown} AS _shown, {_has_key(key)} AS _keyed, count(*) AS _rows
            FROM ({rows.sql}) GROUP BY {names(key)}
        )""").fetchall()
    columns = ", ".join(key)
    warnings = [f"the key ({columns}) is null in {nulls} of the rows; they are kept as they are"] if nulls else []
    if doubled:
        warnings.append(
            f"the key ({columns}) is doubled for {doubled} of its values, such as {', '.join(map(repr, examples))}; "
            "all their rows are kept"
        )
    return warnings


def _has_key(key: Iterable[str]) -> str:
    return " AND ".join(f"{name(column)} IS NOT NULL" for column in key)


def _runs(entries: Sequence[Entry]) -> str:
    rows = (
        f"({literal(entry.id)}, {order}, {MAIN_TABLE in entry.whole}, TIMESTAMPTZ '{entry.as_of.isoformat()}')"
        for order, entry in enumerate(entries)
    )
    return f"(VALUES {', '.join(rows)}) AS _runs(_run_id, _order, _whole, _as_of)"

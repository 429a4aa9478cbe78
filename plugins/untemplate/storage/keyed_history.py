"""Records followed from run to run by their key."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING

from untemplate.model.fetching import LINK
from untemplate.storage.home import Home
from untemplate.storage.manifest import Entry, Manifest, folder
from untemplate.storage.sql import Query, literal, name, names, parquet

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

SHOWN_KEYS = 3
_SEEN = "coalesce(seen._first_seen, _fetched_at) AS _first_seen, _fetched_at AS _last_seen"


def key_of(table: str, manifest: Manifest, columns: Collection[str]) -> Sequence[str]:
    """In a further table with no key, a link's or a page's rows replace those that it gave before."""
    return manifest.key_of(table) or ((LINK,) if LINK in columns else ("_url",))


def runs(home: Home, site: str, entries: Sequence[Entry], table: str) -> str:
    """The runs of these entries that gave the table, each with its `_order`, `_as_of`, and whether it was `_whole`."""
    rows, selects, order = [], [], 0
    for entry in entries:
        if entry.ledger:
            selects.append(
                f"SELECT id, {order} + place, list_contains(whole, {literal(table)}), as_of "
                f"FROM {parquet(home, [f'{folder(site)}/{entry.ledger}'])} "
                f"WHERE list_contains(tables, {literal(table)})"
            )
        else:
            rows.append(f"({literal(entry.id)}, {order}, {table in entry.whole}, '{entry.as_of}'::TIMESTAMPTZ)")
        order += entry.count
    selects += [f"FROM (VALUES {', '.join(rows)})"] if rows else []
    return f"FROM ({' UNION ALL '.join(selects)}) AS _runs(_run_id, _order, _whole, _as_of)"


def sightings(rows: Query, earlier: Iterable[Query], key: Sequence[str]) -> Query:
    """Each key, and when it was first seen: among the rows, or by an earlier merge that had the same columns."""
    selects = [f"SELECT {names(key)}, _fetched_at AS _at FROM ({rows.sql})"]
    for other in earlier:
        if all(other.columns.get(column) == rows.columns[column] for column in key):
            selects.append(f"SELECT {names(key)}, _first_seen FROM ({other.sql})")
    query = f"SELECT {names(key)}, min(_at) AS _first_seen FROM ({' UNION ALL '.join(selects)}) WHERE {_has_key(key)}"
    return Query(f"{query} GROUP BY ALL", {})


def merged(history: Query, standing: str, seen: Query, key: Sequence[str], retire: bool) -> Query:
    """For each key, its rows in the last of the `standing` runs that had it."""
    query = f"""
        WITH runs AS ({standing}),
        found AS NOT MATERIALIZED (
            SELECT *, (SELECT coalesce(max(_order), 0) FROM runs WHERE _whole) AS _last_whole
            FROM ({history.sql}) JOIN runs USING (_run_id)
        ),
        seen AS (
            FROM (SELECT {names(key)}, max(_order) AS _last FROM found GROUP BY ALL)
            JOIN ({seen.sql}) USING ({names(key)})
        )
        SELECT found.* EXCLUDE (_order, _whole, _as_of, _last_whole), {_SEEN}
        FROM found LEFT JOIN seen ON {_same(key)}
        -- A row with no key can't be followed, so it stays only until a whole run comes after it.
        WHERE if(_last IS NULL, _order >= _last_whole, _order = _last AND (_order >= _last_whole OR NOT {retire}))
        ORDER BY _order DESC, _page, _position"""
    return Query(query, {})


def extended(new: Query, last: Query, seen: Query, key: Sequence[str], whole: bool, retire: bool) -> Query:
    """What `merged` gives, from the last merge and the one run since."""
    query = f"""
        SELECT {names(last.columns)} FROM (
            SELECT found.*, {_SEEN}, 0 AS _place
            FROM ({new.sql}) AS found LEFT JOIN ({seen.sql}) AS seen ON {_same(key)}
            UNION ALL BY NAME
            SELECT found.* FROM (SELECT *, row_number() OVER () AS _place FROM ({last.sql})) AS found
            ANTI JOIN ({new.sql}) AS seen ON {_same(key)}
            WHERE NOT {whole} OR (NOT {retire} AND {_has_key(key)})
        ) ORDER BY _place, _page, _position"""
    return Query(query, {})


def changes(history: Query, runs: str, keys: Sequence[str]) -> Query:
    """A row each time that a record was added, changed, removed or returned. Null and doubled keys have none."""
    key = names(keys)
    data = [column for column in history.columns if not column.startswith("_")]
    shown = list(dict.fromkeys([*data, *keys, "_url"]))
    packed = ", ".join(f"{name(column)} := {name(column)}" for column in data)
    differing = ", ".join(
        f"if({name(column)} IS DISTINCT FROM _before.{name(column)}, {literal(column)}, NULL)" for column in data
    )
    query = f"""
        WITH runs AS ({runs}),
        steps AS (
            SELECT *, min(if(_whole, _order, NULL)) OVER (ORDER BY _order ROWS BETWEEN 1 FOLLOWING
                AND UNBOUNDED FOLLOWING) AS _due FROM runs
        ),
        sightings AS (
            SELECT *, count(*) OVER (PARTITION BY {key}, _order) AS _copies
            FROM ({history.sql}) JOIN steps USING (_run_id) WHERE {_has_key(keys)}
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


def _same(key: Iterable[str]) -> str:
    return " AND ".join(f"found.{column} = seen.{column}" for column in map(name, key))

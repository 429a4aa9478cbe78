"""All that untemplate asks of dlt: to write tables, and to say what a destination holds."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from untemplate.loading.address import Address
from untemplate.spec.destination import Kind

_SETTINGS = {
    "RUNTIME__DLTHUB_TELEMETRY": "false",  # untemplate reports nothing to anyone
    "RUNTIME__LOG_LEVEL": "CRITICAL",  # errors are raised too, and its log would show them with no secret masked
    "PROVIDERS__ENABLE_AIRFLOW_SECRETS": "false",  # or dlt imports Airflow, wherever that is installed
    "RESTORE_FROM_DESTINATION": "false",  # each load stands alone, so a half-done one is never resumed
}


@dataclass(frozen=True)
class Rows:
    table: str
    parts: Iterable[pa.RecordBatch | pa.Table]
    schema: pa.Schema
    json_columns: Sequence[str]
    appends: bool  # or else they replace all that the table has


@contextmanager
def opened(kind: Kind, address: Address, dataset: str, site: str) -> Iterator[Target]:
    before = {name: os.environ.get(name) for name in _SETTINGS}
    os.environ.update(_SETTINGS)
    try:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            yield (_Lake if kind == "delta" else Target)(kind, address, dataset, site, folder)
    finally:
        for name, value in before.items():
            os.environ.pop(name) if value is None else os.environ.update({name: value})


class Target:
    """A database. Lists and structs go to it as JSON."""

    keeps_lists = False

    def __init__(self, kind: Kind, address: Address, dataset: str, site: str, folder: str) -> None:
        import dlt

        self.kind, self.address = kind, address
        self.name = f"untemplate_{site.replace('-', '_')}"[:60]
        self.pipeline: Any = dlt.pipeline(self.name, folder, destination=self._destination(), dataset_name=dataset)

    def count(self, table: str) -> int | None:
        """None if there is no such table."""
        with self.pipeline.destination_client() as client:
            if not dict(client.get_storage_tables([table]))[table]:
                return None
            sql = client.sql_client
            return int(sql.execute_sql(f"SELECT count(*) FROM {sql.make_qualified_table_name(table)}")[0][0])

    def write(self, tables: Sequence[Rows]) -> None:
        # dlt would choose CSV, in which an empty text and a null are the same.
        self.pipeline.extract(
            list(map(self._resource, tables)), loader_file_format="insert_values" if self.kind == "postgres" else None
        )
        self.pipeline.normalize()
        with self.pipeline.destination_client() as client:
            for rows in tables:
                self._prepare(client, rows)
        self.pipeline.load()

    def _destination(self) -> Any:
        import dlt

        # From a staging table, the old rows give way to the new in one transaction, and views on the table stay.
        return getattr(dlt.destinations, self.kind)(
            credentials=self.address.url, naming_convention="direct", replace_strategy="insert-from-staging"
        )

    def _resource(self, rows: Rows, **hints: Any) -> Any:
        import dlt

        columns: Any = {name: {"data_type": "json"} for name in rows.json_columns}
        for field in rows.schema:
            if pa.types.is_timestamp(field.type) and not field.type.tz:  # dlt would take it for UTC
                columns[field.name] = {"data_type": "timestamp", "timezone": False}
        disposition: Any = "append" if rows.appends else "replace"
        return dlt.resource(rows.parts, name=rows.table, write_disposition=disposition, columns=columns, **hints)

    def _prepare(self, client: Any, rows: Rows) -> None:
        """dlt only adds columns. It would round or convert values to fit one whose type has changed."""
        stored = dict(client.get_storage_tables([rows.table]))[rows.table]
        wanted = self.pipeline.default_schema.get_table_columns(rows.table)
        differs = any(name in wanted and _type(column) != _type(wanted[name]) for name, column in stored.items())
        if (differs or not stored) and client.is_storage_initialized():
            with client.with_staging_dataset():
                if client.is_storage_initialized():
                    self._drop(client, rows.table)
            self._drop(client, rows.table)

    def _drop(self, client: Any, table: str) -> None:
        """With dlt's note of the schema, or it would not make the table again."""
        noted = dict(client.get_storage_tables([notes := client.schema.version_table_name]))[notes]
        client.drop_tables(table, delete_schema=bool(noted))


class _Lake(Target):
    keeps_lists = True

    def count(self, table: str) -> int | None:
        with self.pipeline.destination_client() as client:
            stored = self._stored(client, table)
            return None if stored is None else int(stored.count())

    def _destination(self) -> Any:
        import dlt

        keys = {"credentials": dict(self.address.keys)} if self.address.keys else {}
        return dlt.destinations.filesystem(self.address.url, naming_convention="direct", **keys)

    def _resource(self, rows: Rows, **hints: Any) -> Any:
        return super()._resource(rows, table_format="delta")

    def _prepare(self, client: Any, rows: Rows) -> None:
        from deltalake import write_deltalake

        if (stored := self._stored(client, rows.table)) is not None:
            types = {field.name: field.type for field in pa.schema(stored.schema().to_arrow())}
            if any(types.get(field.name, field.type) != field.type for field in rows.schema):
                write_deltalake(stored, rows.schema.empty_table(), mode="overwrite", schema_mode="overwrite")

    def _stored(self, client: Any, table: str) -> Any:
        from deltalake import DeltaTable
        from dlt.common.libs.deltalake import deltalake_storage_options

        options = deltalake_storage_options(client.config.credentials, client.config.deltalake_storage_options)
        url = client.make_remote_url(client.get_table_dir(table))
        return DeltaTable(url, storage_options=options) if DeltaTable.is_deltatable(url, options) else None


def _type(column: dict[str, Any]) -> tuple[Any, ...]:
    width = (column.get("precision"), column.get("scale")) if column.get("data_type") == "decimal" else ()
    return (column.get("data_type"), *width)


def cause(error: BaseException) -> str:
    """The innermost error's words: dlt wraps them in advice about state that untemplate doesn't keep."""
    while inner := getattr(error, "client_exception", None) or getattr(error, "exception", None) or error.__cause__:
        if not isinstance(inner, BaseException):
            break
        error = inner
    words = str(getattr(error, "dbapi_exception", None) or getattr(error, "failed_message", None) or error)
    return " ".join(words.split())[:600] or type(error).__name__

"""The spec's `publish.to` key."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import AfterValidator, BeforeValidator, field_validator, model_validator

from untemplate.spec.base import SpecModel
from untemplate.spec.names import MAX_NAME

Kind: TypeAlias = Literal[
    "postgres",
    "delta",
    "duckdb",
    "bigquery",
    "clickhouse",
    "databricks",
    "motherduck",
    "mssql",
    "redshift",
    "snowflake",
]
_POSTGRES = re.compile(r"postgres(ql)?://|\$\{\w+\}$")


def _identifier(name: str) -> str:
    if not re.fullmatch(rf"[a-z_][a-z0-9_]{{0,{MAX_NAME - 1}}}", name):
        raise ValueError(f"{name!r} would need quotes in SQL; use up to {MAX_NAME} of a-z, 0-9 and '_'")
    return name


def _named(written: Any) -> Any:
    if isinstance(written, str | list | tuple):
        return dict.fromkeys([written] if isinstance(written, str) else map(str, written))
    return {} if written is None else written


Identifier: TypeAlias = Annotated[str, AfterValidator(_identifier)]
Tables: TypeAlias = Annotated[
    dict[str, Identifier | None],
    BeforeValidator(_named, json_schema_input_type=str | list[str] | dict[str, str | None]),
]


class Destination(SpecModel):
    """Where each run's tables are loaded, through dlt. `to: postgresql://...` is a short form."""

    destination: Kind = "postgres"
    """The kind of database, or `delta` for Delta Lake."""
    url: str | None = None
    """A connection string or, for `delta` and `duckdb`, a path or a bucket's address. It may hold `${NAME}`s.
    Without it, dlt's own settings apply."""
    connection: str | None = None
    """Under Airflow, the Connection to use: instead of a database's `url`, or for the keys of a bucket."""
    dataset: Identifier | None = None
    """The schema to load into. By default it has the site's name. In any other, tables are named `SITE_TABLE`."""
    tables: Tables = {}
    """The views to load, such as `[records, records_changes, _runs]`, or each with the name that it gets, as in
    `{records: books}`. By default, all the site's tables."""

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, written: Any) -> Any:
        if isinstance(written, Mapping):
            return written
        if isinstance(written, str) and _POSTGRES.match(written):
            return {"url": written}
        # No message quotes an address, which may hold a password.
        raise ValueError("write postgresql://USER:${PASSWORD}@HOST/DATABASE, or {destination: delta, url: FOLDER}")

    @field_validator("destination", mode="before")
    @classmethod
    def _other_spellings(cls, written: Any) -> Any:
        name = str(written).lower()
        return {"postgresql": "postgres", "deltalake": "delta"}.get(name, name.partition("://")[0])

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.destination == "postgres" and self.url and not re.match(r"postgres(ql)?://|\$\{", self.url):
            raise ValueError("`url` doesn't begin with postgresql://; mend it, or say which `destination` it is")
        if self.is_file and not self.url:
            raise ValueError(f"`destination: {self.destination}` needs a `url`, which may be a path")
        if not self.model_fields_set:
            raise ValueError("is empty; give a `url` or a `connection`")
        names = [name for name in self.tables.values() if name]
        if len(set(names)) < len(names):
            raise ValueError("two of the `tables` would get the same name; change one")
        return self

    @property
    def is_file(self) -> bool:
        return self.destination in ("delta", "duckdb")

    @property
    def install(self) -> str:
        """What to tell a user who lacks its packages."""
        own = self.destination in ("postgres", "delta")
        return f"pip install '{'untemplate' if own else 'dlt'}[{self.destination}]'"

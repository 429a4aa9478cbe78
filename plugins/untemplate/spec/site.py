"""A whole site spec."""

from __future__ import annotations

import re
import unicodedata
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator
from pydantic.json_schema import SkipJsonSchema

from untemplate.spec.airflow import Airflow
from untemplate.spec.follow import Follow
from untemplate.spec.mistakes import nearest
from untemplate.spec.names import MAX_NAME, column_name, device_free
from untemplate.spec.publish import Publish
from untemplate.spec.stage import Stage
from untemplate.spec.table import TableSpec
from untemplate.spec.transform import Transform

# DuckDB's own catalogs and schemas, which `NAME.records` would reach instead.
RESERVED_NAMES = frozenset({"main", "memory", "system", "temp", "information_schema", "pg_catalog"})
PRESETS = ("@hourly", "@daily", "@weekly", "@monthly", "@quarterly", "@yearly", "@once", "@continuous")
SCHEDULE_REMEDY = 'write a preset such as "@daily", or a cron expression such as "30 6 * * *"'
_CRON = re.compile(r"\s*[\d*]\S*(?:\s+\S+){4,6}\s*")
_LOCALE = re.compile(r"([a-z]{2,3})(?:[-_][a-z]{4})?(?:[-_]([a-z]{2}|\d{3}))?(?:\.utf-?8)?", re.IGNORECASE)


class Spec(TableSpec):
    """One site: where its pages are, and what to make of them."""

    name: str
    """The DuckDB schema, the DAG id's suffix and the folder in the store: a-z, 0-9, `_` and `-`."""
    fetch: Stage = Field(min_length=1)
    """The plugins that bring the pages, one after the other."""
    follow: Follow | None = None
    """Fetch each record's own page too, into a table of its own."""
    schedule: str | None = None
    """When Airflow runs the site: a cron expression, or a preset such as `"@daily"`."""
    types: bool = True
    """`false` keeps every value as the page's text."""
    locale: str | None = None
    """The site's language and region, such as `en-GB` or `de`. It settles numbers, dates and currencies that the
    values leave open."""
    dates: Literal["upcoming", "past"] | None = None
    """Whether dates with no year, such as "Jul 20", lie after the fetch or before it."""
    repair: bool | Literal["review"] = True
    """`false` never changes the stored wrapper; `review` stores a repair and waits for approval."""
    transform: Transform = Transform()
    """Columns to compute and rows to leave out, before publishing."""
    publish: Publish = Publish.model_validate({})
    """What a run does to the tables."""
    airflow: Airflow = Airflow()
    """Settings of the site's DAG."""
    folder: SkipJsonSchema[Path] = Path()  # where the spec's relative paths start; set by `load_spec`
    _file: Path | None = None

    @property
    def file(self) -> Path | None:
        """That it was loaded from."""
        return self._file

    @field_validator("name")
    @classmethod
    def _safe(cls, written: str) -> str:
        name = written.lower()  # DuckDB and some disks don't tell cases apart
        if name in RESERVED_NAMES:
            raise ValueError(f"DuckDB keeps the name {name!r} for itself; try '{name}_site'")
        if len(name) > MAX_NAME or not re.fullmatch(r"[a-z0-9][a-z0-9_-]*", name):
            plain = unicodedata.normalize("NFKD", column_name(written)).encode("ascii", "ignore").decode().strip("_")
            raise ValueError(
                f"{written!r} can't name a schema and a folder; use up to {MAX_NAME} of a-z, 0-9, '_' and '-', "
                f"such as {plain or 'my_site'!r}"
            )
        return device_free(name)

    @field_validator("follow", mode="before")
    @classmethod
    def _may_be_off(cls, written: Any) -> Any:
        return None if written is False or written == "no" else written

    @field_validator("schedule")
    @classmethod
    def _like_a_schedule(cls, written: str | None) -> str | None:
        """Only Airflow checks the fields of a cron expression."""
        if written is None or written in PRESETS or _CRON.fullmatch(written):
            return written
        raise ValueError(f"{written!r} is no schedule; {nearest(written, PRESETS)}{SCHEDULE_REMEDY}")

    @field_validator("locale")
    @classmethod
    def _language_tag(cls, written: str | None) -> str | None:
        if written is None:
            return None
        from babel import Locale

        known, tag = Locale("en"), _LOCALE.fullmatch(written)
        if not tag or tag[1].lower() not in known.languages or (tag[2] and tag[2].upper() not in known.territories):
            raise ValueError(f"{written!r} is no locale; write a language with an optional region: de, en-GB, pt-BR")
        return f"{tag[1].lower()}-{tag[2].upper()}" if tag[2] else tag[1].lower()

    @field_validator("publish")
    @classmethod
    def _key_names_columns(cls, publish: Publish) -> Publish:
        key = tuple(name if name.startswith("_") else column_name(name) for name in publish.key)
        return publish.model_copy(update={"key": key})

    @model_validator(mode="after")
    def _lists_have_keys(self) -> Self:
        """Or else a list that lost one of its pages would lose that page's rows."""
        for level in self.follow.levels() if self.follow and self.publish.mode == "merge" else ():
            if level.next and not level.key:
                raise ValueError(
                    f"`mode: merge` needs a `key` beside the `next` of {level.table}, such as `key: [sku]`"
                )
        return self

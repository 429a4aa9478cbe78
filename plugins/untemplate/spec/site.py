"""A whole site spec."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

from untemplate.spec.airflow import Airflow
from untemplate.spec.follow import Follow
from untemplate.spec.publish import Publish
from untemplate.spec.table import TableSpec, Use


class Spec(TableSpec):
    name: str
    fetch: tuple[Use, ...]
    follow: Follow | None = None
    schedule: str | None = None
    types: bool = True
    locale: str | None = None
    repair: bool | Literal["review"] = True
    publish: Publish = Publish()
    airflow: Airflow = Airflow()
    folder: Path = Path()

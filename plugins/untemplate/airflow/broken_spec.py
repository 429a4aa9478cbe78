"""What can still be read of a spec that may be broken: enough to keep its DAG's id, and to tell its people."""

import re
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from untemplate.model.errors import SpecError
from untemplate.spec.airflow import Airflow
from untemplate.spec.document import read_document
from untemplate.spec.load import DEFAULTS_FILE

# Not read as YAML, which may be what is broken.
_NAME = re.compile(r"""^name:[ \t]*["']?([\w-]{1,100})""", re.MULTILINE | re.ASCII)


def name_of(path: Path) -> str:
    with suppress(OSError):
        if written := _NAME.search(path.read_text("utf-8-sig", errors="replace")):
            return written[1].lower()
    return re.sub(r"[^\w-]+", "_", path.stem)[:100].lower()


def settings_of(path: Path) -> Airflow:
    settings = Airflow()
    for file in (path.with_name(DEFAULTS_FILE), path):
        with suppress(SpecError, ValidationError):
            if isinstance(written := read_document(file).data.get("airflow"), dict):
                settings = Airflow.model_validate(settings.model_dump() | written)
    return settings

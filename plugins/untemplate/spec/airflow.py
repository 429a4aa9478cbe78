"""The spec's `airflow` key."""

import re
from typing import Annotated, Literal, TypeAlias, get_args
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, Field, field_validator

from untemplate.spec.base import SpecModel, listed

Event: TypeAlias = Literal["failure", "repair", "review", "lost_column", "doubt"]

MAX_SECONDS = 1_000_000_000  # 31 years; timers and dates overflow not far beyond it

# Written as in Airflow's templates.
SECRET = re.compile(
    r"var\.value\.(?P<variable>.+)"
    r"|conn\.(?P<connection>[\w.-]+?)\.(?:extra_dejson\.(?P<extra>.+)|(?P<field>login|password|host|port|schema))"
)


def _secret(written: str) -> str:
    if not SECRET.fullmatch(written):  # the message leaves it out, since it may be the secret itself
        raise ValueError(
            "write where Airflow keeps the value: var.value.KEY, conn.ID.extra_dejson.KEY, "
            "or conn.ID.password (or login, host, port, schema)"
        )
    return written


def _address(written: str) -> str:
    if not re.fullmatch(r"[^\s@,;{}]+@[^\s@,;{}]+", written):
        raise ValueError(f"{written!r} is not one e-mail address; write a list, such as [a@example.com, b@example.com]")
    return written


class Airflow(SpecModel):
    """Where a key is absent, the DAG's `default_args` and Airflow's own settings apply."""

    timezone: str | None = None
    """The time zone of `schedule`, such as `Europe/Berlin`."""
    tags: Annotated[tuple[Annotated[str, Field(max_length=100)], ...], BeforeValidator(listed)] = ()
    """The DAG's tags, besides `untemplate`."""
    owner: str | None = Field(default=None, max_length=256)
    """The owner that Airflow shows."""
    retries: int | None = Field(default=None, ge=0, le=1_000_000)
    """How often a task that failed is tried again."""
    retry_delay: int | None = Field(default=None, ge=0, le=MAX_SECONDS)
    """The seconds between tries."""
    timeout: int | None = Field(default=None, gt=0, le=MAX_SECONDS)
    """The seconds that one try of a task may take."""
    pool: str | None = Field(default=None, max_length=256)
    """The tasks' pool. It must exist, or they wait for ever."""
    fetch_pool: str | None = Field(default=None, max_length=256)
    """Another pool for the tasks that fetch, such as one with a single slot for all specs of one host."""
    queue: str | None = Field(default=None, max_length=256)
    """The executor's queue for the tasks."""
    batch_size: int = Field(default=1000, ge=1)
    """The pages for each extracting task. Batches grow where there would be more than 1,000 of them."""
    secrets: dict[str, Annotated[str, AfterValidator(_secret)]] = {}
    """Where each `${NAME}` comes from: `conn.ID.password`, `conn.ID.extra_dejson.KEY` or `var.value.KEY`."""
    email: Annotated[tuple[Annotated[str, AfterValidator(_address)], ...], BeforeValidator(listed)] = ()
    """The addresses to notify, through the Connection `smtp_default`."""
    notify_on: Annotated[tuple[Event, ...], BeforeValidator(listed)] = get_args(Event)
    """What to notify of: a failed task, a repair, a repair that awaits review, a column that has lost its values,
    values or records in doubt."""

    @field_validator("timezone")
    @classmethod
    def _known(cls, name: str | None) -> str | None:
        try:
            return name if name is None else ZoneInfo(name).key
        except (KeyError, ValueError, OSError):
            raise ValueError(f"{name!r} is no time zone; write one such as UTC or Europe/Berlin") from None

"""The values of a spec's `${NAME}`s in a task."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping

from airflow.sdk import Connection, Variable
from airflow.sdk.exceptions import AirflowNotFoundException
from airflow.sdk.log import mask_secret

from untemplate.model.errors import RunError
from untemplate.spec.airflow import SECRET


class Secrets(Mapping[str, str]):
    """A name is looked up when it is first used: where the spec says, or else in the environment, then in Variables."""

    def __init__(self, sources: Mapping[str, str]) -> None:
        self._sources = sources
        self._found: dict[str, str] = {}

    def __getitem__(self, name: str) -> str:
        if name not in self._found:
            value = self._stored(name) if name in self._sources else os.environ.get(name)
            if value is None and (value := Variable.get(name, default=None)) is None:
                raise KeyError(name)
            mask_secret(value)
            self._found[name] = value
        return self._found[name]

    def __iter__(self) -> Iterator[str]:
        return iter({*self._sources, *os.environ, *self._found})

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _stored(self, name: str) -> str:
        source = SECRET.fullmatch(self._sources[name])
        assert source is not None  # the spec was checked
        if key := source["variable"]:
            value, lacking = Variable.get(key, default=None), f"Airflow has no Variable {key!r}"
        else:
            try:
                connection = Connection.get(source["connection"])
            except AirflowNotFoundException:
                value, lacking = None, f"Airflow has no Connection {source['connection']!r}"
            else:
                extra, field = source["extra"], source["field"]
                value = connection.extra_dejson.get(extra) if extra else getattr(connection, field)
                lacking = f"the Connection {source['connection']!r} has no {extra or field}"
        if value is None or value == "":
            raise RunError(f"airflow.secrets.{name}: {lacking}; add it")
        return str(value)

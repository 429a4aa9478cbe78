"""What Airflow's Connections say of databases and buckets."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode

from airflow.sdk import Connection
from airflow.sdk.exceptions import AirflowNotFoundException

from untemplate.loading.address import Address
from untemplate.model.errors import RunError

if TYPE_CHECKING:
    from untemplate.spec.destination import Destination

# The extras that Airflow's own hook keeps from PostgreSQL, which would refuse them.
_HOOK_EXTRAS = frozenset(
    {"iam", "redshift", "redshift-serverless", "cursor", "cluster-identifier", "workgroup-name", "aws_conn_id"}
    | {"sqlalchemy_scheme", "sqlalchemy_query", "azure_conn_id"}
)
_BUCKET_EXTRAS = ("aws_access_key_id", "aws_secret_access_key", "aws_session_token", "region_name", "endpoint_url")


def destination(to: Destination, url: str | None) -> Address:
    assert to.connection
    if to.is_file:
        return Address(url, keys=_bucket_keys(to.connection))
    found = _connection(to.connection)
    if not found.host:
        raise RunError(f"the Connection {to.connection!r} has no host; add it")
    login = ":".join(quote(part, safe="") for part in (found.login, found.password) if part)
    host = f"[{found.host}]" if found.host.count(":") > 1 else found.host
    extras = {name: str(value) for name, value in found.extra_dejson.items() if name not in _HOOK_EXTRAS}
    scheme = "postgresql" if to.destination in ("postgres", "redshift") else to.destination
    url = f"{scheme}://{login}{'@' * bool(login)}{host}{f':{found.port}' if found.port else ''}/{found.schema or ''}"
    secrets = tuple(value for name, value in extras.items() if any(word in name for word in ("key", "pass", "token")))
    return Address(f"{url}?{urlencode(extras)}" if extras else url, secrets)


def store_options(name: str) -> dict[str, Any]:
    """For a home written as `s3://CONNECTION@bucket/`: the Connection's keys, as s3fs takes them."""
    keys = _bucket_keys(name)
    names = {"aws_access_key_id": "key", "aws_secret_access_key": "secret", "aws_session_token": "token"}
    region = {"client_kwargs": {"region_name": keys.pop("region_name")}} if "region_name" in keys else {}
    return {names.get(key, key): value for key, value in keys.items()} | region


def _bucket_keys(name: str) -> dict[str, str]:
    """As Airflow's Amazon provider reads them. A Connection with no keys leaves it to the machine's own."""
    found = _connection(name)
    extras = found.extra_dejson
    if extras.get("role_arn"):
        raise RunError(f"the role in the Connection {name!r} can't be assumed; give it keys, or workers the role")
    keys = {key: extras.get(key) for key in _BUCKET_EXTRAS} | {
        "endpoint_url": extras.get("service_config", {}).get("s3", {}).get("endpoint_url") or extras.get("endpoint_url")
    }
    if found.login and found.password:
        keys |= {"aws_access_key_id": found.login, "aws_secret_access_key": found.password}
    return {key: str(value) for key, value in keys.items() if value}


def _connection(name: str) -> Any:
    try:
        return Connection.get(name)
    except AirflowNotFoundException:
        raise RunError(f"Airflow has no Connection {name!r}; add it") from None

"""How a DuckDB that is not ours, and so has no fsspec, reaches a home on S3."""

from __future__ import annotations

from urllib.parse import urlsplit

from untemplate.storage.home import Home
from untemplate.storage.sql import literal


def is_on_s3(home: Home) -> bool:
    return home.address.startswith("s3://")


def statement(home: Home, *, with_keys: bool) -> str:
    """Without the keys, DuckDB is told to find them as AWS's own tools do."""
    from fsspec.asyn import sync

    client = home.remote.s3
    settings = {"SCOPE": home.locate(""), "REGION": client.meta.region_name or "us-east-1"}
    endpoint = urlsplit(client.meta.endpoint_url)
    if not (endpoint.hostname or "").endswith(".amazonaws.com"):
        settings |= {"ENDPOINT": endpoint.netloc, "URL_STYLE": "path", "USE_SSL": str(endpoint.scheme == "https")}
    if not with_keys:
        settings["PROVIDER"] = "credential_chain"
    elif credentials := client._get_credentials():
        keys = sync(home.remote.loop, credentials.get_frozen_credentials)
        settings |= {"KEY_ID": keys.access_key, "SECRET": keys.secret_key, "SESSION_TOKEN": keys.token}
    listed = ", ".join(f"{name} {literal(value)}" for name, value in settings.items() if value)
    return f"CREATE OR REPLACE SECRET untemplate (TYPE s3, {listed});"

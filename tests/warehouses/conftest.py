import os

import pytest

from tests.warehouses.postgres import PASSWORD, Postgres

# Before dlt or dbt is imported or started, so that neither reports its use.
os.environ |= {"RUNTIME__DLTHUB_TELEMETRY": "false", "DO_NOT_TRACK": "1", "DBT_SEND_ANONYMOUS_USAGE_STATS": "false"}


@pytest.fixture(scope="session")
def server():
    with Postgres() as postgres:
        yield postgres


@pytest.fixture
def postgres(server, monkeypatch):
    monkeypatch.setenv("PG_PASSWORD", PASSWORD)
    for schema in server.column("SELECT nspname FROM pg_namespace WHERE nspname !~ '^(pg_|information_|public$)'"):
        server.sql(f'DROP SCHEMA "{schema}" CASCADE')
    return server

"""Published tables as Airflow Assets."""

from airflow.sdk import Asset

from untemplate.model.wrapper import MAIN_TABLE

LOADED = "_loaded"  # in place of a table: all of them have reached `publish.to`


def table_asset(site: str, table: str = MAIN_TABLE) -> Asset:
    """The Asset that has an event whenever the table is published. Give it to another DAG as its `schedule`."""
    site = site.lower()
    return Asset(name=f"{site}.{table}", uri=f"untemplate://{site}/{table}", group="untemplate")

"""The spec's `airflow` key."""

from untemplate.spec.base import SpecModel


class Airflow(SpecModel):
    tags: tuple[str, ...] = ()
    """The DAG's tags."""

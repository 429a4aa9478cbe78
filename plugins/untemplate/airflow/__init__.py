"""Airflow DAGs and operators."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from untemplate.airflow.assets import table_asset
    from untemplate.airflow.dags import site_dags
    from untemplate.airflow.operators import UntemplateOperator
    from untemplate.airflow.tasks import site_tasks

__all__ = ["UntemplateOperator", "site_dags", "site_tasks", "table_asset"]

_MODULES = {"UntemplateOperator": "operators", "site_dags": "dags", "site_tasks": "tasks", "table_asset": "assets"}


def __getattr__(name: str) -> object:
    """Airflow imports this package to find the provider, at a time when its own classes can't be imported yet."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if find_spec("airflow") is None:
        raise ModuleNotFoundError("Airflow is not installed: pip install 'untemplate[airflow]'", name="airflow")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

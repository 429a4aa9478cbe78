"""An Airflow DAG for each spec in sites/."""

from pathlib import Path

from untemplate.airflow import site_dags

site_dags(Path(__file__).parent / "sites")

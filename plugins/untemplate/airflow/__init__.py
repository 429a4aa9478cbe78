"""Airflow DAGs and operators."""

"""The steps of a run, which the command line and Airflow both call."""

"""Copies published tables to the database or the lake that `publish.to` names, through dlt."""

"""From a template's fields to the columns of a table."""

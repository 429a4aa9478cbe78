"""From templates to tables: candidates, their columns, and the columns' names."""

"""What a table's possible columns are: which of them is the field of a name, and which a person would want."""

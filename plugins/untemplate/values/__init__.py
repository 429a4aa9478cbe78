"""Column types, and the features of a text."""

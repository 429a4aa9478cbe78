"""The JSON that a page carries."""

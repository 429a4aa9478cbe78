"""Reading records from the JSON that a page carries."""

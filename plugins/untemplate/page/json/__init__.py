"""The JSON that pages carry. No script is ever run."""

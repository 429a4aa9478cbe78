"""The wrapper store, the page archive and the warehouse."""

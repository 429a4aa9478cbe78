"""A run's steps, batches and workers: the engine and storage, joined."""

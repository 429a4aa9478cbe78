"""What the inducers of DOM templates share."""

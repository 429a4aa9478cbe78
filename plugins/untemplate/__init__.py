"""Turn web sites into tables."""

"""A page's images as records."""

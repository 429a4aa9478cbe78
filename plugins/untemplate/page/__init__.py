"""A page as its reader sees it: what it shows, its JSON, and its notices."""

"""How each kind of template reads a page. A kind is a package here, or a plugin's module; see kinds.py."""

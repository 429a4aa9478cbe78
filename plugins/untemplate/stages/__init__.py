"""The built-in plugins, a package for each stage."""

"""The YAML site spec."""

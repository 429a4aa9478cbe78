"""Pages that were saved: in files, and in other programs' archives."""

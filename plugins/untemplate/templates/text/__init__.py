"""Records that stand in one tag or in a text file, with no markup between their fields."""

"""A run: its record, its schedule, its folder and its results."""

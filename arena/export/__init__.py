"""A run as tables. docs/export.md lists the columns."""

"""A run as a page: `report.html`, and the same page served live. docs/results.md describes it."""

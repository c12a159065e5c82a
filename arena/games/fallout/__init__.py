"""Fallout 1, from the user's own copy, on Fallout Community Edition with the fallout1-mcp bridge."""

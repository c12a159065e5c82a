"""The Python API. It does what the command line does, and `arena` exports it."""

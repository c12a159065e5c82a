"""What a user asks for: reading it from flags and files, checking it, and resolving it into a run."""

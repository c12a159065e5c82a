"""Ray places and supervises the actors, and ZeroMQ carries each turn. What they do is in `arena`."""

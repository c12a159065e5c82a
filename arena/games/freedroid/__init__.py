"""FreedroidRPG 1.0, as Debian and Ubuntu package it."""

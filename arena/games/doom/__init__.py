"""Doom, on the ViZDoom engine with the Freedoom game data."""

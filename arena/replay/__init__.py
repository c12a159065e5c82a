"""Plays a recorded match through the real engine again: to check it, to film it, or to try another eye on it."""

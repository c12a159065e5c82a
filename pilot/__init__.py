"""Decisions only: an observation goes in and an action comes out."""

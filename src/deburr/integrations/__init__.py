"""Doors from other programs."""

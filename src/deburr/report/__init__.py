"""Counts, health and the page."""

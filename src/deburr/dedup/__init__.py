"""Repeats, records that describe one item, and what changed since the last run."""

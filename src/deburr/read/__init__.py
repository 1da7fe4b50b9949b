"""Bytes to batches of raw records."""

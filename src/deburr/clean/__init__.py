"""Cleans a batch of raw records, which may be of many sources. Start at `batch.py`."""

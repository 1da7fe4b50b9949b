"""A batch of raw records to clean rows and problems."""

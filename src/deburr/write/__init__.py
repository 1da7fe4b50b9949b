"""The clean dataset to files and databases."""

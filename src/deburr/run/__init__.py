"""The stages of a run, each over all batches."""

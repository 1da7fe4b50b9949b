"""The raw archive and the run history: plain files under .deburr/."""

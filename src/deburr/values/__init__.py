"""One string to one typed value. Pure functions: no Polars, no files, no config."""

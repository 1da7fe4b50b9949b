"""Helpers for Polars series: rows and masks, distinct values, decimals and text."""

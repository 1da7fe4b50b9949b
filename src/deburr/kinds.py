"""The kinds of values that a dataset holds. One value is read with these, and without Polars."""

from typing import Literal

Kind = Literal["text", "boolean", "integer", "decimal", "date", "datetime", "json"]

# Polars rounds in silence where scales differ, so every decimal has this one from its creation.
SCALE = 18

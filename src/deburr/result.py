"""What a run gives back."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import polars as pl

from deburr.report.model import Report
from deburr.store.run_data import REJECTS, RunData, whole
from deburr.values.decimals import unpadded

if TYPE_CHECKING:
    import pandas as pd


class Result:
    """The frames are loaded when they are first used."""

    def __init__(
        self, stored: RunData, report: Callable[[], Report], files: list[str] | None = None
    ) -> None:
        self.stored, self._report = stored, report
        self.files = files or []  # the paths that were published
        self.would_publish = False  # for a preview: a replay would not be held

    @cached_property
    def report(self) -> Report:
        return self._report()

    @cached_property
    def clean(self) -> pl.DataFrame:
        return whole(self.stored.clean_records())

    @cached_property
    def duplicates(self) -> pl.DataFrame:
        """The records that were dropped, each with the place of its survivor."""
        return whole(self.stored.duplicate_records())

    @cached_property
    def rejected(self) -> pl.DataFrame:
        """`raw` is the record as JSON, and `problems` a list of structs."""
        frames = list(self.stored.rejects())
        rejects = pl.concat(frames) if frames else pl.DataFrame(schema=REJECTS)
        return pl.DataFrame([rejects[column.name] for column in self.stored.reject_columns])

    def to_dicts(self) -> list[dict[str, Any]]:
        """The clean records, with decimals as a person would write them."""
        decimals = [c.name for c in self.stored.manifest.columns if c.kind == "decimal"]
        records = self.clean.to_dicts()
        for record in records:
            for name in decimals:
                record[name] = unpadded(record[name])
        return records

    def to_pandas(self) -> "pd.DataFrame":
        """The clean records. Decimals stay Decimal, and integers with gaps stay integers."""
        import pandas as pd

        types = {
            "integer": "Int64",
            "boolean": "boolean",
            "datetime": "datetime64[us, UTC]",
            "text": "string",
        }
        return pd.DataFrame(
            {
                column.name: pd.Series(
                    list(map(unpadded, self.clean[column.name].to_list())),
                    dtype=object if column.is_list else types.get(column.kind, object),
                )
                for column in self.stored.manifest.columns
            }
        )

    def __repr__(self) -> str:
        counts = ", ".join(f"{name}={count}" for name, count in self.report.totals)
        return f"Result({counts})"

    def _repr_html_(self) -> str:
        from deburr.report.page import notebook_view

        return notebook_view(self.report, self.clean.head(5))

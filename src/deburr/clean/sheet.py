"""A batch while it is being cleaned: its columns so far, and its problems."""

from collections.abc import Iterable

import polars as pl

from deburr.clean.decimals import plain_values
from deburr.clean.field import Field
from deburr.clean.problems import NO_PROBLEMS, Effect, problems_at


class Sheet:
    def __init__(self, height: int) -> None:
        self.height = height
        self.columns: dict[str, pl.Series] = {}
        # These three are by field.
        self.exact: dict[str, pl.Series] = {}  # before rounding
        self.raw: dict[str, pl.Series] = {}
        self.paths: dict[str, str | pl.Series] = {}
        self._problems: dict[str, list[pl.DataFrame]] = {}

    @property
    def frame(self) -> pl.DataFrame:
        return pl.DataFrame(self.columns)

    @property
    def problems(self) -> pl.DataFrame:
        parts = [part for parts in self._problems.values() for part in parts]
        return pl.concat(parts).sort("row", maintain_order=True) if parts else NO_PROBLEMS

    def put(self, field: Field, frame: pl.DataFrame) -> None:
        self.columns |= {column.name: frame[part] for part, column in field.columns.items()}
        self.exact[field.name], self.raw[field.name] = frame["value"], frame["raw"]

    def update(self, exprs: Iterable[pl.Expr]) -> None:
        if exprs := list(exprs):
            frame = self.frame.with_columns(exprs)
            self.columns = frame.to_dict()

    def where(self, tests: Iterable[pl.Expr]) -> list[pl.Series]:
        """For each test, the rows where it is true."""
        named = [test.alias(f"_own {at}") for at, test in enumerate(tests)]
        masks = self.frame.with_columns(named).get_columns()[-len(named) :] if named else []
        return [mask.arg_true() if mask.any() else mask.clear() for mask in masks]

    def add(self, name: str, problems: Iterable[pl.DataFrame]) -> None:
        self._problems.setdefault(name, []).extend(part for part in problems if part.height)

    def report(
        self, name: str, rows: pl.Series, code: str, message: str, effect: Effect, hint: str = ""
    ) -> None:
        if len(rows):
            path, raw = self.paths.get(name), self.raw.get(name)
            problems = problems_at(
                rows,
                field=name,
                path=path[rows] if isinstance(path, pl.Series) else path,
                value=self._shown([name], rows) if raw is None else raw[rows],
                code=code,
                message=message,
                hint=hint,
                effect=effect,
            )
            self.add(name, [problems])

    def report_across(self, check: str, rows: pl.Series, message: str, names: list[str]) -> None:
        if len(rows):
            shown = self._shown(names, rows)
            cells = {"field": check, "value": shown, "code": "check", "message": message}
            self.add(check, [problems_at(rows, hint="", effect="reject", **cells)])

    def _shown(self, names: list[str], rows: pl.Series) -> pl.Series | None:
        names = [name for name in dict.fromkeys(names) if name in self.columns]
        values = zip(*(plain_values(self.columns[name][rows]) for name in names), strict=True)
        shown = [", ".join(f"{n}={v}" for n, v in zip(names, row, strict=True)) for row in values]
        return pl.Series(shown, dtype=pl.String) if shown else None

    def failed(self, name: str) -> pl.Series | None:
        """The rows where this field has a problem that is more than a warning."""
        parts = [
            part["row"] for part in self._problems.get(name, ()) if part["effect"][0] != "warn"
        ]
        return pl.concat(parts) if parts else None

    def blank(self, field: Field) -> None:
        if (rows := self.failed(field.name)) is None:
            return
        mask = pl.Series([False]).new_from_index(0, self.height).scatter(rows, True)
        for part, column in field.columns.items():
            if part != "raw" and (values := self.columns[column.name]).count():
                self.columns[column.name] = values.clear(self.height).zip_with(mask, values)

    def unexplained_nulls(self, name: str) -> pl.Series | None:
        values = self.columns[name]
        if isinstance(values.dtype, pl.List):
            is_null = (values.list.len() == 0).fill_null(True)
        elif values.null_count():
            is_null = values.is_null()
        else:
            return None
        failed = self.failed(name)
        return (is_null if failed is None else is_null.scatter(failed, False)).arg_true()

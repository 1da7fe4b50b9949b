"""SQL over one record, turned into Polars node by node. What is not listed here is refused."""

import operator
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime, time
from decimal import Decimal
from typing import Any, NamedTuple

import polars as pl
import sqlglot
from sqlglot import exp

from deburr.config.mistakes import suggestion
from deburr.dataset import DECIMAL, DTYPES, Column
from deburr.kinds import Kind
from deburr.series import decimals
from deburr.values.decimals import INTEGER_LIMIT, fitted

_COMPARISONS = {
    exp.EQ: operator.eq,
    exp.NEQ: operator.ne,
    exp.GT: operator.gt,
    exp.GTE: operator.ge,
    exp.LT: operator.lt,
    exp.LTE: operator.le,
}
_ARITHMETIC = {
    exp.Add: operator.add,
    exp.Sub: operator.sub,
    exp.Mul: operator.mul,
    exp.Div: operator.truediv,
}
# The kind that each takes, the kind that it gives, and what it does.
_UNARY: dict[type, tuple[Kind, Kind, Callable[[pl.Expr], pl.Expr]]] = {
    exp.Not: ("boolean", "boolean", operator.invert),
    exp.Neg: ("decimal", "decimal", operator.neg),
    exp.Abs: ("decimal", "decimal", pl.Expr.abs),
    exp.Floor: ("decimal", "decimal", pl.Expr.floor),
    exp.Ceil: ("decimal", "decimal", pl.Expr.ceil),
    exp.Lower: ("text", "text", lambda text: text.str.to_lowercase()),
    exp.Upper: ("text", "text", lambda text: text.str.to_uppercase()),
    exp.Length: ("text", "decimal", lambda text: text.str.len_chars().cast(DECIMAL)),
    exp.Year: ("date", "decimal", lambda day: day.dt.year().cast(DECIMAL)),
    exp.Month: ("date", "decimal", lambda day: day.dt.month().cast(DECIMAL)),
    exp.Day: ("date", "decimal", lambda day: day.dt.day().cast(DECIMAL)),
}
_EXTREMES = {
    exp.Least: pl.min_horizontal,
    exp.Greatest: pl.max_horizontal,
}
# Variants of an allowed function that would change its answer, such as ROUND's third argument.
_REFUSED_ARGUMENTS = ("to", "truncate", "binary")
MAX_LENGTH = 2000


class Term(NamedTuple):
    """A translated piece of SQL: its Polars expression, and the kind of value that it gives."""

    expr: pl.Expr
    kind: Kind | None  # None for NULL
    estimate: pl.Expr | None = None  # of arithmetic, as a float


class Expression:
    """One SQL expression as a Polars expression. Raises ValueError for SQL that is not allowed.

    `reads` names its columns. Each of `faults` marks the records without an answer, and says why.
    """

    def __init__(self, sql: str, columns: Mapping[str, Column]) -> None:
        self._columns = columns
        self.reads: list[str] = []
        self.faults: list[tuple[pl.Expr, str]] = []
        self._reached = pl.lit(True)  # true for the records whose answer needs the current node
        if len(sql) > MAX_LENGTH:
            raise ValueError(f"an expression is limited to {MAX_LENGTH} characters")
        try:
            tree, *others = sqlglot.parse(sql)
            if others:
                raise ValueError(f"{sql!r} is not a valid SQL expression; remove the semicolon")
            self.expr, self.kind, _ = self._term(tree)
        except (sqlglot.errors.SqlglotError, RecursionError):
            raise ValueError(f"{sql!r} is not a valid SQL expression") from None
        currencies = {
            columns[n].currency_column or f"{n}_currency" for n in self.reads
        } & columns.keys()
        if len(currencies) > 1:
            differ = pl.concat_list(sorted(currencies)).list.drop_nulls().list.n_unique() > 1
            self.faults.append((differ, "the amounts are in different currencies"))

    def _term(self, node: Any) -> Term:
        """Translate a node of the syntax tree, by a table above or by its `_on_<node>` method."""
        kind = type(node)
        if node and any(map(node.args.get, _REFUSED_ARGUMENTS)):
            raise ValueError(f"{node.key.upper()} has an argument too many")
        if kind in _COMPARISONS:
            left, right = self._alike([node.this, node.expression])
            return Term(_COMPARISONS[kind](left.expr, right.expr), "boolean")
        if kind in _ARITHMETIC:
            return self._arithmetic(node)
        if kind in _UNARY and not node.args.get("decimals"):
            takes, gives, function = _UNARY[kind]
            return Term(function(self._as(node.this, takes)), gives)
        if kind in _EXTREMES:
            terms = self._alike([node.this, *node.expressions])
            return Term(_EXTREMES[kind]([term.expr for term in terms]), terms[0].kind)
        if method := getattr(self, f"_on_{getattr(node, 'key', '')}", None):
            return method(node)  # type: ignore[no-any-return]
        raise ValueError(f"{node.sql() if node else 'nothing'} is not allowed in an expression")

    @contextmanager
    def _only_where(self, condition: pl.Expr) -> Iterator[None]:
        """Count the faults of what is translated inside only for the records that need it."""
        outer = self._reached
        self._reached = outer & condition
        yield
        self._reached = outer

    def _as(self, node: Any, kind: Kind) -> pl.Expr:
        """Translate a node that has to give this kind of value."""
        term = self._term(node)
        if term.kind not in (kind, None) and (kind, term.kind) != ("date", "datetime"):
            raise ValueError(f"{node.sql()} is {term.kind}, where {kind} is needed")
        return term.expr if term.kind else pl.lit(None, DTYPES[kind])

    def _alike(self, nodes: list[Any]) -> list[Term]:
        """Translate nodes that have to give one kind of value."""
        return self._unified(nodes, [self._term(node) for node in nodes])

    def _unified(self, nodes: list[Any], terms: list[Term]) -> list[Term]:
        """Give the terms one kind. Beside a date, quoted text is read as a date."""
        kinds = {term.kind for term in terms if term.kind}
        if times := kinds & {"date", "datetime"}:
            has_time = any(_moment(node).time() != time() for node in nodes if node.is_string)
            kind: Kind = "datetime" if has_time or "datetime" in times else "date"
            terms = [_as_time(node, term, kind) for node, term in zip(nodes, terms, strict=True)]
            kinds = {term.kind for term in terms if term.kind}
        if len(kinds) > 1:
            raise ValueError(f"{' and '.join(sorted(kinds))} cannot be mixed")
        return [term._replace(kind=next(iter(kinds), None)) for term in terms]

    def _arithmetic(self, node: Any) -> Term:
        """Translate + - * or /, and note the records for which it has no answer."""
        left, right = self._alike([node.this, node.expression])
        if isinstance(node, exp.Sub) and left.kind in ("date", "datetime"):
            return Term((left.expr - right.expr).dt.total_days().cast(DECIMAL), "decimal")
        if left.kind != "decimal":
            raise ValueError(f"{node.sql()} needs numbers")
        # Polars would fail the whole batch, so a rough answer comes first.
        function = _ARITHMETIC[type(node)]
        # A chain builds on its own estimate, or each term would triple the size of the query.
        # A product never builds on a sum's, in which cancellation may have left few right digits.
        is_exact = isinstance(node, exp.Mul | exp.Div) and not isinstance(
            node.this, exp.Mul | exp.Div
        )
        start = left.expr.cast(pl.Float64) if is_exact or left.estimate is None else left.estimate
        rough = function(start, right.expr.cast(pl.Float64))
        fails = ~rough.is_finite() | (rough.abs() >= INTEGER_LIMIT)
        self.faults.append((fails & self._reached, "it divides by zero, or is too large"))
        safe = pl.when(~fails).then(right.expr)
        return Term(function(left.expr, safe).cast(DECIMAL), "decimal", rough)

    def _on_paren(self, node: Any) -> Term:
        return self._term(node.this)

    def _on_null(self, node: Any) -> Term:
        return Term(pl.lit(None), None)

    def _on_boolean(self, node: Any) -> Term:
        return Term(pl.lit(node.this), "boolean")

    def _on_literal(self, node: Any) -> Term:
        if node.is_string:
            return Term(pl.lit(node.this), "text")
        number = fitted(Decimal(node.this), node.this, will_round=False)
        return Term(decimals.literal(number), "decimal")

    def _on_column(self, node: Any) -> Term:
        column = None if node.table else self._columns.get(node.name)
        if column is None:
            raise ValueError(f"{node.sql()} is not a field" + suggestion(node.name, self._columns))
        self.reads.append(column.name)
        if column.is_list:
            return Term(pl.col(column.name), "json")
        if column.kind == "integer":
            return Term(pl.col(column.name).cast(DECIMAL), "decimal")
        return Term(pl.col(column.name), column.kind)

    def _on_and(self, node: Any) -> Term:
        left = self._as(node.this, "boolean")
        with self._only_where(left.fill_null(True)):
            return Term(left & self._as(node.expression, "boolean"), "boolean")

    def _on_or(self, node: Any) -> Term:
        left = self._as(node.this, "boolean")
        with self._only_where(~left.fill_null(False)):
            return Term(left | self._as(node.expression, "boolean"), "boolean")

    def _on_coalesce(self, node: Any) -> Term:
        nodes = [node.this, *node.expressions]
        terms: list[Term] = []
        for option in nodes:
            with self._only_where(pl.all_horizontal(True, *(t.expr.is_null() for t in terms))):
                terms.append(self._term(option))
        terms = self._unified(nodes, terms)
        return Term(pl.coalesce(term.expr for term in terms), terms[0].kind)

    def _on_is(self, node: Any) -> Term:
        left, right = self._alike([node.this, node.expression])
        same = (
            left.expr.is_null()
            if isinstance(node.expression, exp.Null)
            else left.expr.eq_missing(right.expr)
        )
        return Term(~same if node.args.get("negate") else same, "boolean")

    def _on_in(self, node: Any) -> Term:
        if not node.expressions:
            raise ValueError("IN needs a list of values")
        value, *options = self._alike([node.this, *node.expressions])
        return Term(pl.any_horizontal(value.expr == option.expr for option in options), "boolean")

    def _on_between(self, node: Any) -> Term:
        value, low, high = self._alike([node.this, node.args["low"], node.args["high"]])
        is_between = (value.expr >= low.expr) & (value.expr <= high.expr)
        if node.args.get("symmetric"):
            is_between |= (value.expr >= high.expr) & (value.expr <= low.expr)
        return Term(is_between, "boolean")

    def _on_like(self, node: Any, flags: str = "s") -> Term:
        if not node.expression.is_string:
            raise ValueError("LIKE needs a quoted pattern")
        escaped = pl.escape_regex(node.expression.this).replace("%", ".*").replace("_", ".")
        matches = self._as(node.this, "text").str.contains(f"(?{flags})^{escaped}$")
        return Term(~matches if node.args.get("negate") else matches, "boolean")

    def _on_ilike(self, node: Any) -> Term:
        return self._on_like(node, "si")

    def _on_dpipe(self, node: Any) -> Term:
        return Term(self._as(node.this, "text") + self._as(node.expression, "text"), "text")

    def _on_concat(self, node: Any) -> Term:
        texts = [self._as(part, "text") for part in node.expressions]
        return Term(pl.concat_str(texts, ignore_nulls=True), "text")

    def _on_round(self, node: Any) -> Term:
        digits = node.args.get("decimals")
        if digits and not (digits.is_int and digits.to_py() >= 0):
            raise ValueError("ROUND needs a whole number of decimals")
        return Term(
            decimals.rounded(self._as(node.this, "decimal"), digits.to_py() if digits else 0),
            "decimal",
        )

    def _on_nullif(self, node: Any) -> Term:
        value, other = self._alike([node.this, node.expression])
        return Term(pl.when(value.expr.ne_missing(other.expr)).then(value.expr), value.kind)

    def _on_case(self, node: Any) -> Term:
        outer, tests, nodes, terms = self._reached, [], [], []
        remaining = outer
        for branch in node.args["ifs"]:
            test = (
                exp.EQ(this=node.this.copy(), expression=branch.this.copy())
                if node.this
                else branch.this
            )
            self._reached = remaining
            tests.append(self._as(test, "boolean").fill_null(False))
            self._reached, remaining = remaining & tests[-1], remaining & ~tests[-1]
            nodes.append(branch.args["true"])
            terms.append(self._term(nodes[-1]))
        self._reached = remaining
        nodes.append(node.args.get("default") or exp.Null())
        *results, (expr, kind, _) = self._unified(nodes, [*terms, self._term(nodes[-1])])
        self._reached = outer
        for test, result in reversed(list(zip(tests, results, strict=True))):
            expr = pl.when(test).then(result.expr).otherwise(expr)
        return Term(expr, kind)


def _moment(node: Any) -> datetime:
    """Read quoted ISO text as a time in UTC."""
    try:
        moment = datetime.fromisoformat(node.this)
    except ValueError:
        raise ValueError(f"{node.sql()} is not a date; write it like '2024-12-31'") from None
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _as_time(node: Any, term: Term, kind: Kind) -> Term:
    """Convert quoted ISO text or a date to `kind`, a date or a datetime."""
    if node.is_string:
        moment = _moment(node)
        return Term(pl.lit(moment.date() if kind == "date" else moment), kind)
    return Term(term.expr.cast(DTYPES[kind]), kind) if term.kind == "date" else term

"""SQL over one record, turned into Polars node by node. What is not listed here is refused."""

import operator
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any, NamedTuple

import polars as pl
import sqlglot
from sqlglot import exp

from deburr.clean import decimals
from deburr.config.mistakes import suggestion
from deburr.dataset import DECIMAL, DTYPES, Column, Kind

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
_CHOICES = {
    exp.Coalesce: pl.coalesce,
    exp.Least: pl.min_horizontal,
    exp.Greatest: pl.max_horizontal,
}
MAX_LENGTH = 2000


class Term(NamedTuple):
    expr: pl.Expr
    kind: Kind | None  # None for NULL


class Expression:
    """Raises ValueError. `faults` are true where a record has no answer, each with the reason."""

    def __init__(self, sql: str, columns: Mapping[str, Column]) -> None:
        self._columns = columns
        self.reads: list[str] = []
        self.faults: list[tuple[pl.Expr, str]] = []
        self._reached = pl.lit(True)  # inside CASE, a fault counts only in the branch taken
        if len(sql) > MAX_LENGTH:
            raise ValueError(f"an expression is limited to {MAX_LENGTH} characters")
        try:
            (tree,) = sqlglot.parse(sql)
            self.expr, self.kind = self._term(tree)
        except (sqlglot.errors.SqlglotError, RecursionError):
            raise ValueError(f"{sql!r} is not a valid SQL expression") from None
        currencies = {
            columns[n].currency_column or f"{n}_currency" for n in self.reads
        } & columns.keys()
        if len(currencies) > 1:
            differ = pl.concat_list(sorted(currencies)).list.drop_nulls().list.n_unique() > 1
            self.faults.append((differ, "the amounts are in different currencies"))

    def _term(self, node: Any) -> Term:
        kind = type(node)
        if kind in _COMPARISONS:
            left, right = self._alike([node.this, node.expression])
            return Term(_COMPARISONS[kind](left.expr, right.expr), "boolean")
        if kind in _ARITHMETIC:
            return self._arithmetic(node)
        if kind in _UNARY and not node.args.get("decimals"):
            takes, gives, function = _UNARY[kind]
            return Term(function(self._as(node.this, takes)), gives)
        if kind in _CHOICES:
            terms = self._alike([node.this, *node.expressions])
            return Term(_CHOICES[kind]([term.expr for term in terms]), terms[0].kind)  # type: ignore[operator]
        if method := getattr(self, f"_on_{getattr(node, 'key', '')}", None):
            return method(node)  # type: ignore[no-any-return]
        raise ValueError(f"{node.sql() if node else 'nothing'} is not allowed in an expression")

    def _as(self, node: Any, kind: Kind) -> pl.Expr:
        term = self._term(node)
        if term.kind not in (kind, None) and (kind, term.kind) != ("date", "datetime"):
            raise ValueError(f"{node.sql()} is {term.kind}, where {kind} is needed")
        return term.expr if term.kind else pl.lit(None, DTYPES[kind])

    def _alike(self, nodes: list[Any]) -> list[Term]:
        return self._unified(nodes, [self._term(node) for node in nodes])

    def _unified(self, nodes: list[Any], terms: list[Term]) -> list[Term]:
        kinds = {term.kind for term in terms if term.kind}
        if times := kinds & {"date", "datetime"}:
            kind: Kind = "datetime" if "datetime" in times else "date"
            terms = [_as_time(node, term, kind) for node, term in zip(nodes, terms, strict=True)]
            kinds = {term.kind for term in terms if term.kind}
        if len(kinds) > 1:
            raise ValueError(f"{' and '.join(sorted(kinds))} cannot be mixed")
        return [Term(term.expr, next(iter(kinds), None)) for term in terms]

    def _arithmetic(self, node: Any) -> Term:
        left, right = self._alike([node.this, node.expression])
        if isinstance(node, exp.Sub) and left.kind in ("date", "datetime"):
            return Term((left.expr - right.expr).dt.total_days().cast(DECIMAL), "decimal")
        if left.kind != "decimal":
            raise ValueError(f"{node.sql()} needs numbers")
        # Polars would fail the whole batch, so a rough answer comes first.
        function = _ARITHMETIC[type(node)]
        rough = function(left.expr.cast(pl.Float64), right.expr.cast(pl.Float64))
        fails = ~rough.is_finite() | (rough.abs() >= decimals.INTEGER_LIMIT)
        self.faults.append((fails & self._reached, "it divides by zero, or is too large"))
        safe = pl.when(~fails).then(right.expr)
        return Term(function(left.expr, safe).cast(DECIMAL), "decimal")

    def _on_paren(self, node: Any) -> Term:
        return self._term(node.this)

    def _on_null(self, node: Any) -> Term:
        return Term(pl.lit(None), None)

    def _on_boolean(self, node: Any) -> Term:
        return Term(pl.lit(node.this), "boolean")

    def _on_literal(self, node: Any) -> Term:
        if node.is_string:
            return Term(pl.lit(node.this), "text")
        number = decimals.fitted(Decimal(node.this), node.this, will_round=False)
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
        return Term(
            self._as(node.this, "boolean") & self._as(node.expression, "boolean"), "boolean"
        )

    def _on_or(self, node: Any) -> Term:
        return Term(
            self._as(node.this, "boolean") | self._as(node.expression, "boolean"), "boolean"
        )

    def _on_is(self, node: Any) -> Term:
        left, right = self._term(node.this), self._term(node.expression)
        same = left.expr.eq_missing(right.expr) if right.kind else left.expr.is_null()
        return Term(~same if node.args.get("negate") else same, "boolean")

    def _on_in(self, node: Any) -> Term:
        if not node.expressions:
            raise ValueError("IN needs a list of values")
        value, *options = self._alike([node.this, *node.expressions])
        return Term(pl.any_horizontal(value.expr == option.expr for option in options), "boolean")

    def _on_between(self, node: Any) -> Term:
        value, low, high = self._alike([node.this, node.args["low"], node.args["high"]])
        return Term((value.expr >= low.expr) & (value.expr <= high.expr), "boolean")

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
        places = node.args.get("decimals")
        if places and not (places.is_int and places.to_py() >= 0):
            raise ValueError("ROUND needs a whole number of decimals")
        return Term(
            decimals.rounded(self._as(node.this, "decimal"), places.to_py() if places else 0),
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
        *results, (expr, kind) = self._unified(nodes, [*terms, self._term(nodes[-1])])
        self._reached = outer
        for test, result in reversed(list(zip(tests, results, strict=True))):
            expr = pl.when(test).then(result.expr).otherwise(expr)
        return Term(expr, kind)


def _as_time(node: Any, term: Term, kind: Kind) -> Term:
    if node.is_string:
        moment = datetime.fromisoformat(node.this)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        return Term(pl.lit(moment.date() if kind == "date" else moment), kind)
    return Term(term.expr.cast(DTYPES[kind]), kind) if term.kind == "date" else term

"""The type `money`: a price, with its currency and tax status."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, ClassVar

from deburr.config.parsing import Currency, Parsing
from deburr.config.prices import Convert
from deburr.errors import ParseError
from deburr.fields import price_marks
from deburr.fields.amount import AmountParser, RoundedAmountType
from deburr.fields.base import NOTHING, NUMBERS, Fix, ParseContext, Parsed
from deburr.fields.objects import ValueObject
from deburr.fields.survey import Decision, Finding, Survey
from deburr.kinds import Kind
from deburr.locales.currencies import current_codes, units_per_euro
from deburr.locales.site_words import key_names
from deburr.values import money
from deburr.values.amount import ParsedAmount
from deburr.values.lexicon import Tokens
from deburr.values.money import MoneyReader
from deburr.values.numeral import usual_decimal
from deburr.values.periods import is_convertible
from deburr.values.price_terms import EACH
from deburr.values.settings import OPEN, Settings
from deburr.values.text import spaced_key
from deburr.values.units import units_for

if TYPE_CHECKING:
    import polars as pl

    from deburr.fields.recognition import Guess, Member, SampledColumn

# For `init`.
_LONGEST_PRICE, _MAX_TOKENS = 80, 11  # characters and tokens; more is prose
_REFUSED_PRICES = ("ambiguous_currency", "on_request", "ambiguous", "no_amount")
_FEW_PRICES, _CHANCE_OF_9 = 20, 0.4  # up to this count or share, a last 9 proves nothing

IN_SCHEMA_ORG = ("notation", "schema.org")  # among the conventions of a price in such data

_NOT_FOUND = ("no_amount", "ruled_out")
_UNCLEAR = "?"  # stands for any text under a currency key that names no single currency
_LONGEST_CURRENCY = 40  # characters


class Money(RoundedAmountType):
    value_name = "amount"
    python_types = (money.Money,)
    map_options = ("find",)
    site_settings = ("locale", "decimal", "currency", "tax")
    questions = ("decimal", "currency", "assumed currency", price_marks.QUESTION)
    counted_only = ("currency", "assumed currency", price_marks.QUESTION)
    possible_parts: ClassVar[dict[str, Kind]] = {
        "max": "decimal",
        "bound": "text",
        "per": "text",
        "count": "integer",
    }
    is_price = True
    is_measured = True
    is_varied = True
    recognition_order = 50
    bare_family = NUMBERS
    breadth = 4

    per: str | None = None
    limits_in: Currency | None = None
    find: bool = False
    convert: Convert | None = None

    def parser(self, context: ParseContext) -> "MoneyParser":
        return MoneyParser(self, context)

    def narrowed(self, context: ParseContext) -> ParseContext:
        """A currency comes from the config, else the key's name, else the record's currency key."""
        narrowed = super().narrowed(context)
        settings, key = narrowed.settings._replace(per=self.per), context.key
        if context.is_final and (target := self.convert):  # a default is in the field's own terms
            settings = settings._replace(**target.model_dump(exclude_none=True))
        currency = settings.currency or (currency_named(key, settings) if key else None)
        if stated := None if currency else context.sibling:
            currency = currency_named(stated[:_LONGEST_CURRENCY].upper(), settings)
        return narrowed._replace(
            settings=settings._replace(
                currency=currency,
                find=settings.find if key is None else self.find,
                scale=_scale_named(key, settings) if key else 0,
                in_schema_org=IN_SCHEMA_ORG in context.conventions,
            ),
            sibling=_UNCLEAR if stated and not currency else None,
        )

    @classmethod
    def options_for(cls, annotation: Any) -> dict[str, Any] | None:
        return cls.keeping_all() if annotation is money.Money else None

    @property
    def extra_columns(self) -> dict[str, Kind]:
        return {"currency": "text", "tax": "text", **super().extra_columns}

    @property
    def parsed_columns(self) -> dict[str, Kind]:
        terms: dict[str, Kind] = {"per": "text", "payments": "integer", "vat_rate": "decimal"}
        return super().parsed_columns | (terms if self.convert else {})

    @property
    def conversion(self) -> Convert | None:
        return self.convert

    @property
    def expected_per(self) -> str | None:
        return self.per

    @property
    def has_format(self) -> bool:
        return not self.find

    @property
    def scale(self) -> str:
        return (self.convert and self.convert.per) or self.per or ""

    @property
    def comparable_within(self) -> tuple[str, ...]:
        return ("currency", "per") if "per" in self.parts else ("currency",)

    def limit(self, field: str, value: Decimal) -> "tuple[pl.Expr, str] | None":
        import polars as pl

        from deburr.dataset import DECIMAL
        from deburr.series.decimals import literal

        if not (own := self.limits_in) or not value:
            return None
        limits = {
            code: value * units_per_euro(code) / units_per_euro(own) for code in current_codes()
        }
        scaled = {code: limit for code, limit in limits.items() if limit != value}
        by_currency = pl.col(f"{field}_currency").replace_strict(
            list(scaled), pl.Series(list(scaled.values()), dtype=DECIMAL), default=literal(value)
        )
        return by_currency, f" {own} or its like"

    def computed_columns(self, parsing: Parsing) -> dict[str, tuple[Any, bool]]:
        """A computed price has the currency and tax of the first price in it."""
        inherited = {"currency": (parsing.currency, True), "tax": (parsing.tax, True)}
        return super().computed_columns(parsing) | inherited

    def sibling_keys(self, paths: list[str], settings: Settings) -> Iterator[str]:
        """The record's currency keys, nearest the price first."""
        if not settings.currency:
            names, parents = key_names("currency"), (path.rpartition(".")[0] for path in paths)
            yield from (f"{path} {names[0]}" for path in paths)
            yield from (f"{parent}.{name}" for parent in filter(None, parents) for name in names)
            yield from names

    def decide(self, survey: Survey, settings: Settings) -> Decision:
        """A price without a sign takes the currency that most of its column shows, if any."""
        decision = super().decide(survey, settings)
        if not settings.decimal:
            decision = price_marks.with_proved_grouping(decision, survey, usual_decimal(settings))
        conventions, findings = decision
        tally, regional = survey.own("currency"), money.regional_currency(settings)
        named = tally.proofs
        only = next(iter(named)) if len(named) == 1 else None
        most = next((code for code in named if 2 * named[code] > tally.votes.total()), None)
        if assumed := survey.own("assumed currency").votes.total():
            evidence = (
                "a sign that several currencies share; set currency or a locale with a region"
            )
            findings.append(Finding("currency", only, "usual", evidence, assumed))
        if tally.waiting:
            basis = "values" if most else "locale" if regional else "none"
            evidence = f"{named[most]:,} prices name it" if most else "prices without a sign"
            findings.append(Finding("currency", most or regional, basis, evidence, tally.waiting))
        if most and most != regional:
            conventions["currency"] = most
        return Decision(conventions, findings)

    @classmethod
    def recognize(cls, column: "SampledColumn", settings: Settings) -> "Guess | None":
        """Amounts with a currency, under the name of a price, or that often end in 9 cents."""
        from deburr.fields.recognition import HALF, Guess, hints, parts_option

        if column.is_named("count", "cents") or column.is_prose(_LONGEST_PRICE):
            return None
        reader = MoneyReader(settings._replace(in_file=True))
        prices = column.parsed(reader.read, *_REFUSED_PRICES)
        if prices is None or column.share(lambda text: any(map(str.isdigit, text))) < HALF:
            return None
        is_labelled = column.is_named("money") or currency_named(column.key, settings)
        is_likely = len(prices) >= HALF * len(column.texts) and (is_labelled or _ends_in_9(column))
        named = [price.currency for price in prices if price.currency]
        if not is_labelled and not column.containing(r"\d[.,]\d"):  # AMD 970 is a chipset
            brands = set(hints("brand_codes")) - {money.regional_currency(settings)}
            if column.share(lambda text: not brands.isdisjoint(text.split())) > HALF:
                return None
        # One Latin letter may be anything, but 円 and 원 are currencies.
        is_likely = is_likely or (
            len(named) > HALF * len(column.texts) and column.containing("[A-Za-z]") < HALF
        )
        if not is_likely and column.share(lambda text: _has_sign(reader, settings, text)) <= HALF:
            return None
        classes = range(hints("classes_below"))
        if prices and not is_labelled and all(price.amount in classes for price in prices):
            return None
        periods = {price.per for price in prices} - {None, EACH}
        is_usual = sum(price.per in periods for price in prices) > HALF * len(prices)
        per: dict[str, Any] = {"per": periods.pop()} if len(periods) == 1 and is_usual else {}
        parts = parts_option(prices, per=bool(periods), count=any(p.count for p in prices))
        return Guess(per | parts)

    @classmethod
    def has_same_content(cls, one: "Member", other: "Member") -> bool:
        return one.guess.spec.get("per") == other.guess.spec.get("per")

    @classmethod
    def merged_options(cls, specs: list[dict[str, Any]]) -> dict[str, Any]:
        options = super().merged_options(specs)
        parts = options.get("parts", [])
        if len({own.get("per") for own in specs} - {None}) > 1 or "per" in parts:
            options.pop("per", None)
            options["parts"] = list(dict.fromkeys([*parts, "per"]))
        return options


class MoneyParser(AmountParser[Money]):
    reader_class = MoneyReader
    reader: MoneyReader

    @cached_property
    def _usual_currency(self) -> str | None:
        return dict(self.context.conventions).get("currency") or money.regional_currency(
            self.settings
        )

    @cached_property
    def _marks(self) -> price_marks.MarkReader:
        return price_marks.MarkReader(self.settings)

    @property
    def _converts_period(self) -> bool:
        return bool(self.type.convert and self.type.convert.per)

    def evidence_of(self, error: ParseError) -> Mapping[str, str]:
        evidence = super().evidence_of(error)
        marks = {price_marks.QUESTION: self._marks.answer(error.text, OPEN)} if evidence else {}
        return {**evidence, **marks}

    def parse_unplanned(self, text: str, is_json: bool) -> Parsed:
        try:
            return super().parse_unplanned(text, is_json)
        except ParseError as error:
            if error.code == "on_request" or (self.settings.find and error.code in _NOT_FOUND):
                return NOTHING
            raise

    @property
    def may_find_nothing(self) -> bool:
        return self.settings.find

    def accepted(self, text: str, amount: ParsedAmount[money.Money]) -> Parsed:
        price = amount.value
        self._check_terms(text, price)
        if price.currency is None and self.context.sibling == _UNCLEAR:
            message = "the record's currency is not clear"
            raise ParseError("ambiguous_currency", text, message, "set currency or locale")
        values, evidence = super().accepted(text, amount)
        if self._converts_period and price.per in (None, EACH):
            values = {**values, "per": self.reader.expected.name if self.reader.expected else None}
        assumed = price.currency if price.assumed else None
        evidence = {**evidence, price_marks.QUESTION: self._marks.answer(text, amount.vote)}
        return Parsed(
            {**values, "currency": price.currency or self._usual_currency},
            {**evidence, "currency": price.currency or OPEN, "assumed currency": assumed},
        )

    def text_of(self, members: ValueObject) -> str | None:
        is_known = members.has_only("amount", "low", "high", "currency", "unit", "unit_code")
        if not is_known or members.text("reference") or not (amount := members.amount()):
            return None
        currency, unit = members.text("currency"), members.unit()
        tax = {"true": "incl. VAT", "false": "excl. VAT"}.get(members.text("tax_included") or "")
        parts = (amount, currency and currency.upper(), unit and f"per {unit.lower()}", tax)
        return " ".join(filter(None, parts))

    def _check_terms(self, text: str, price: money.Money) -> None:
        kept, expected = self.type.parts, self.reader.expected
        if price.count not in (None, 1) and "count" not in kept:
            message = f"it is the price of {price.count}"
            raise ParseError("multi_buy", text, message, "keep that with parts: [count]")
        if self._converts_period and (is_convertible(price.per) or not expected):
            return
        if expected and price.per not in (None, EACH, expected.name):
            message = f"it is per {price.per}, not per {expected.name}"
            hint = f"convert it with convert: {{per: {expected.name}}}"
            if not is_convertible(price.per):
                hint = "read it into a field of its own"
            raise ParseError("wrong_period", text, message, hint)
        if not expected and price.per not in (None, EACH) and "per" not in kept:
            hint = "keep that with parts: [per], or set per and convert"
            raise ParseError("unexpected_period", text, f"it is per {price.per}", hint)

    def fixes(self, error: ParseError) -> Iterable[Fix]:
        if error.code == "ambiguous_currency":
            yield from (Fix(f"It is {code}", ("currency",), code, "map") for code in error.choices)
        yield from super().fixes(error)

    def whole_value(self, values: Mapping[str, Any], wanted: type) -> Any:
        if wanted is not money.Money:
            return values["value"]
        beside = {name: values[name] for name in money.Money._fields[1:] if name in values}
        return money.Money(values["value"], **beside)

    def names_unit(self, text: str) -> bool:
        """A currency does, unless it is per something else than the field is: `€/kg`."""
        expected = self.reader.expected
        with suppress(ParseError):
            if self.reader.read(f"1 {text}").per not in (None, EACH, expected and expected.name):
                return False
        return currency_named(text, self.settings) is not None


def _words(key: str, settings: Settings) -> Tokens:
    return units_for(settings).cut(spaced_key(key), widely=False)


def _scale_named(key: str, settings: Settings) -> int:
    """The power of ten that a key gives its prices: 3 for `Price (k€)`, 0 for `grand_total`."""
    tokens = _words(key, settings)
    words = [at for at, token in enumerate(tokens) if token.is_word and "currency" not in token]
    if not words:
        return 0
    before, last, after = (tokens.at(words[-1] + step) for step in (-1, 0, 1))
    is_spelled = len(last.key) > 3 and before.key != "per"
    if "cent" in last and is_spelled:
        return -2
    factor = last.meanings.get("magnitude", 1)
    is_by_sign = "currency" in before or "currency" in after
    is_initial = len(last.key) == 1 and factor > 10**6  # B is a variant as often as a billion
    return len(str(factor)) - 1 if is_spelled or (is_by_sign and not is_initial) else 0


@lru_cache(maxsize=1024)
def currency_named(text: str, settings: Settings) -> str | None:
    """The one currency that a key or a cell names, as `Price (₹)` and `price_eur` do."""
    reader = MoneyReader(settings._replace(currency=None))
    signs = [
        token.meanings["currency"]
        for token in _words(text, settings)
        if "currency" in token and "unit" not in token and (len(token.key) > 1 or not token.is_word)
    ]
    return reader.currency_of(signs)[0] if signs else None


def _ends_in_9(column: "SampledColumn") -> bool:
    return len(column.values) > _FEW_PRICES and column.matching(r"\d+[.,]\d9$") > _CHANCE_OF_9


def _has_sign(reader: MoneyReader, settings: Settings, text: str) -> bool:
    """Whether the text has a currency, even one that several countries share."""
    if currency_named(text, settings._replace(currency=None)):
        return True
    tokens = reader.units.cut(text[:_LONGEST_PRICE])
    return len(tokens) <= _MAX_TOKENS and any(
        "currency" in token and "unit" not in token and len(token.key) > 1 for token in tokens
    )

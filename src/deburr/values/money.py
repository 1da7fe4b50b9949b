"""Prices: the amount, its currency, and what the text says beside them."""

import re
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from babel.core import get_global

from deburr.errors import ParseError
from deburr.locales.currencies import (
    Sign,
    iso_digits,
    minor_digits,
    region_currency,
    units_per_euro,
    wordlike_codes,
)
from deburr.locales.resolve import resolve_locale
from deburr.locales.site_words import notation
from deburr.values.amount import AmountReader, ParsedAmount, plain_numeral, vote_of
from deburr.values.lexicon import Token, Tokens
from deburr.values.mentions import EXTRACT, Mention, no_candidate
from deburr.values.numeral import (
    EXACT,
    Numeral,
    by_convention,
    conventional_mark,
    to_decimal,
    usual_decimal,
)
from deburr.values.price_choice import Price, only_price
from deburr.values.price_terms import EACH, Per, per_of, tax_of, vat_rate_of
from deburr.values.qualifiers import bound_of
from deburr.values.ranges import check_order
from deburr.values.settings import CONFLICT, DecimalMark, Settings, checked
from deburr.values.zero_words import says_zero, subjects_of

_PENCE = notation("prices")["pence"]
_COLON_CURRENCIES = "|".join(notation("prices")["colon_before_cents"])
# The marks of 12'50 and 12:50 kr. They become the Arabic decimal mark, which can be nothing else.
_ODD_MARK = re.compile(
    rf"(?<=[0-9])(?:['’](?=[0-9]{{1,2}}(?![0-9\"”]))|:(?=[0-9]{{2}} ?(?:{_COLON_CURRENCIES})))"
)
_TENTH_OF_A_CENT = re.compile(r"(?<=[0-9])[.,]([0-9]{2})⁹")  # 1,79⁹ at a filling station
_PENCE_PER = re.compile(f"(?<=[0-9]){_PENCE['letter']}(?=/)")
_NOT_PENCE = re.compile("|".join(map(re.escape, _PENCE["unless"])))
# A schema.org value by itself, or as the text that stands for its object.
_FOR_MACHINES = re.compile(r"(?:from |up to )?[-0-9. ]+(?:[A-Z]{3})?(?: (?:per|incl|excl)\b.*)?")
_WEAK_CURRENCY = 1000  # units to a euro, from which prices have no decimals in practice


class Money(NamedTuple):
    """A price: its amount and currency, and the terms that the text gives with it."""

    amount: Decimal
    currency: str | None = None  # ISO 4217
    max: Decimal | None = None  # the top of a range
    per: str | None = None  # "month", "kg", "100 g", "each"
    tax: str | None = None  # "included" or "excluded"
    bound: str | None = None  # "from", "at_least", "up_to" or "about"
    count: int | None = None  # type: ignore[assignment]  # as in 2 for $9
    assumed: bool = False  # a shared sign was read as its usual currency
    payments: int | None = None  # of a salary in a year, as in 14x
    vat_rate: Decimal | None = None  # percent, as in excl. 9% VAT

    @property
    def minor_units(self) -> int:
        """The amount in ISO 4217's minor unit. Raises ValueError where that would round it."""
        scaled = EXACT.scaleb(self.amount, iso_digits(self.currency))
        if scaled != int(scaled):
            raise ValueError(f"{self.amount} is no whole number of minor units")
        return int(scaled)


def regional_currency(settings: Settings) -> str | None:
    return region_currency(resolve_locale(settings.locale).region) if settings.locale else None


class MoneyReader(AmountReader[Money]):
    """Reads the one price in a text."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.regional = regional_currency(settings)
        # In a file, a price without a sign waits for the currency of its column.
        self._unsigned = settings.currency or (None if settings.in_file else self.regional)
        self.expected = Per.named(settings.per, self.units) if settings.per else None

    def respelled(self, text: str) -> str:
        """Rewrite unusual decimal marks and pence."""
        text = _TENTH_OF_A_CENT.sub(r"٫\g<1>9", _ODD_MARK.sub("٫", text))
        may_be_pence = self.regional in (None, _PENCE["currency"]) and not _NOT_PENCE.search(text)
        return _PENCE_PER.sub(f" {_PENCE['word']}", text) if may_be_pence else text

    def read_number(self, number: Decimal) -> ParsedAmount[Money]:
        """Take a number from the input as a price."""
        number = EXACT.scaleb(number, self.settings.scale)
        return ParsedAmount(Money(number, self._unsigned, tax=self.settings.tax), Fraction(number))

    def interpret(self, text: str, tokens: Tokens) -> ParsedAmount[Money]:
        """Find the one price among the tokens."""
        if len(tokens) == 1 and "free" in tokens[0]:
            tokens[0].use_as("zero")
            return self.read_number(Decimal(0))
        if says_zero(text, tokens, self.settings):
            return self.read_number(Decimal(0))
        expected = self.expected.unit if self.expected else None
        price = only_price(text, tokens, self.units, expected, find=self.settings.find)
        mention = price.mention
        currency, assumed = self._currency(text, mention, tokens[price.start : price.stop])
        per = self._per(text, tokens, price)
        self._check_subject(text, tokens, mention)
        low, exact = self._amount(text, mention, currency, per)
        _check_magnitude(text, tokens, mention, exact, currency)
        high, exact_max = None, None
        if mention.high:
            if not low.open_mark:
                _settle_by_order(exact, mention.high)
            high, exact_max = self._amount(text, mention.high, currency, per)
        check_order(text, exact, exact_max)
        decimals = 2 if mention.tail or mention.is_cents else low.decimals
        money = Money(
            to_decimal(exact, decimals if mention.magnitude == 1 else 0),
            currency,
            None
            if exact_max is None
            else to_decimal(exact_max, decimals * (mention.magnitude == 1)),
            per.name if per else None,
            tax_of(text, tokens, price) or self.settings.tax,
            bound_of(tokens, mention),
            price.count,
            assumed,
            price.payments,
            vat_rate_of(tokens, price),
        )
        return ParsedAmount(
            money, exact, exact_max, vote_of(low, high), plain_numeral(mention, low)
        )

    def _per(self, text: str, tokens: Tokens, price: Price) -> Per | None:
        """What the price is for. Refuses a sum that is for no period, where one is expected."""
        expected = self.expected
        per = per_of(text, tokens, price, self.units, expected)
        if per or not (expected and expected.is_period):
            return per
        if self.settings.find:
            raise ParseError("no_amount", text, f"it holds no price per {expected.name}")
        is_total = any("total" in token for token in tokens[price.start : price.stop])
        if is_total or (expected.is_day_or_longer and price.mention.is_extra):
            message = f"it is {'a total' if is_total else 'a one-off sum'}, not per {expected.name}"
            raise ParseError("wrong_period", text, message, EXTRACT)
        return None

    def _check_subject(self, text: str, tokens: Tokens, mention: Mention) -> None:
        """Refuse a lone shipping cost or deposit under a key that names only a price."""
        if not mention.is_extra or self.settings.subjects != ("price",):
            return
        rest = tokens[: mention.first] + tokens[mention.last + 1 :]
        words = [token for token in rest if token.is_word and "label" not in token]
        is_added = "+" in (token.key for token in tokens[mention.last + 1 :])  # $20 + shipping
        if len(words) == 1 and not is_added and subjects_of(words[0].text, self.settings.locale):
            mention.ruled_out = words[0]
            raise no_candidate(text, [mention], "no_amount", "price")

    def currency_of(self, signs: list[Sign]) -> tuple[str | None, bool]:
        """The one currency that all the signs can mean, and whether that is only the usual one."""
        codes = frozenset.intersection(*(sign.codes for sign in signs))
        for code in (self.settings.currency, self.regional, *(codes if len(codes) == 1 else ())):
            if code in codes:
                return code, False
        return next((sign.usual for sign in signs if sign.usual in codes), None), True

    def _currency(self, text: str, mention: Mention, near: list[Token]) -> tuple[str | None, bool]:
        signs = mention.currencies + [
            token.meanings["currency"]
            for token in near
            if "currency" in token
            and not token.used_as
            and _is_surely_currency(token.text)
            and not {"from", "excluding"} & {*token.meanings}
        ]
        if not signs:
            return self._unsigned, False
        code, assumed = self.currency_of(signs)
        if code is None:
            codes = sorted(frozenset.intersection(*(sign.codes for sign in signs)))
            if not codes:
                raise ParseError("several_currencies", text, "it names two currencies")
            message = f"the sign may be {' or '.join(codes)}"
            raise ParseError(
                "ambiguous_currency", text, message, "set currency or locale", tuple(codes)
            )
        return code, assumed

    def _amount(
        self, text: str, mention: Mention, currency: str | None, per: Per | None
    ) -> tuple[Numeral, Fraction]:
        numeral = mention.valid(text)
        if mention.magnitude > 1 or mention.is_cents:
            numeral = by_convention(numeral, text, self.settings)
        elif numeral.open_mark and mention.tail:
            numeral = numeral._replace(vote=None)
        elif numeral.open_mark == "." and self.settings.in_schema_org and _is_plain(text):
            numeral = self._schema_org_dot(text, numeral, currency)
        elif numeral.open_mark:
            own = per if per and per.name != EACH else self.expected
            numeral = self._three_digits(text, numeral, currency or self.regional, own)
        if not mention.is_money and mention.magnitude == 1:
            return numeral, mention.total(numeral) * Fraction(10) ** self.settings.scale
        total = mention.total(numeral)
        return numeral, total / 100 if mention.is_cents else total

    def _schema_org_dot(self, text: str, numeral: Numeral, currency: str | None) -> Numeral:
        """Read the dot of 85.000 as decimal, unless the site may have broken that rule."""
        settings = self.settings
        if settings.decimal or settings.surveyed_decimal:
            return by_convention(numeral, text, settings)
        is_local = usual_decimal(settings) == ","
        if minor_digits(currency) != 3 and (is_local or units_per_euro(currency) >= _WEAK_CURRENCY):
            raise numeral.ambiguity(text, "schema.org has a decimal dot, but such a site may not")
        return numeral.with_decimals()

    def _three_digits(
        self, text: str, numeral: Numeral, currency: str | None, per: Per | None
    ) -> Numeral:
        """Decide whether a price such as 1.299 has decimals.

        One mark before three digits groups thousands, unless a price can have three decimals.
        """
        mark, usual = numeral.open_mark, conventional_mark(self.settings)
        digits = minor_digits(currency)
        if digits == 3 and (mark == "." or usual != "."):
            if mark == "." and self.settings.decimal != ",":
                return numeral.with_decimals()
            return by_convention(numeral, text, self.settings)
        if per and per.is_day_or_longer:
            return numeral._replace(vote=None)
        if self.settings.decimal:
            return by_convention(numeral, text, self.settings)
        if digits == 0 or units_per_euro(currency) >= _WEAK_CURRENCY:
            return numeral._replace(vote=None)
        if per and per.is_tariff:
            is_small = units_per_euro(currency) == 1 and len(numeral.written) == len("1.234")
            if mark == usual or (is_small and usual is None):
                return numeral.with_decimals()
            if is_small:
                raise numeral.ambiguity(text, "a tariff can have three decimals")
        if mark == usual or self.settings.surveyed_decimal == CONFLICT:
            where = "column" if self.settings.surveyed_decimal else "locale"
            raise numeral.ambiguity(text, f"the {where} uses {mark!r} before decimals")
        return numeral


def _is_plain(text: str) -> bool:
    """Whether a price is written for machines: any currency in it is a code, and no sign."""
    return bool(_FOR_MACHINES.fullmatch(text.strip()))


def _check_magnitude(
    text: str, tokens: Tokens, mention: Mention, amount: Fraction, currency: str | None
) -> None:
    """Refuse an unknown word after an amount that is too small for its currency."""
    after = tokens.at(mention.last + 1)
    is_next = after.is_unknown and "number" in tokens[mention.last]
    if is_next and amount < _WEAK_CURRENCY <= units_per_euro(currency):
        raise ParseError("ambiguous_word", text, f"{after.text} may be a magnitude", EXTRACT)


def _settle_by_order(low: Fraction, high: Mention) -> None:
    """In 700 - 1,500 the mark groups thousands, or else the range would run backwards."""
    numeral = high.numeral
    if numeral and numeral.open_mark and high.magnitude == 1 and low > numeral.number / 1000:
        high.numeral = numeral._replace(vote=None)


def _is_surely_currency(word: str) -> bool:
    """Whether a word away from the number is a currency: a symbol, or a code in capitals."""
    is_code = word.isupper() and len(word) == 3 and word not in wordlike_codes("only_beside_number")
    return not word.isalpha() or is_code


def parse_money(
    text: str,
    *,
    locale: str | None = None,
    currency: str | None = None,
    decimal: DecimalMark | None = None,
    find: bool = False,
) -> Money:
    """The one price in the text. `currency` settles a shared sign, or stands in for none.

    With `find`, the text may be prose that holds the price among other numbers.
    """
    return _reader(locale, currency, decimal, find).read(text)


@lru_cache(maxsize=256)
def _reader(
    locale: str | None, currency: str | None, decimal: DecimalMark | None, find: bool
) -> MoneyReader:
    code = currency.upper() if currency else None
    if code and code not in get_global("all_currencies"):
        raise ValueError(f"{currency!r} is not an ISO 4217 code such as EUR or GBP")
    return MoneyReader(checked(Settings(locale, code, decimal=decimal, find=find)))

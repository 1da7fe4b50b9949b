"""What a price is for, and whether it holds tax."""

import re
from collections.abc import Iterator
from decimal import Decimal
from difflib import get_close_matches
from typing import Literal, NamedTuple

from deburr.errors import ParseError
from deburr.locales.site_words import notation
from deburr.values.durations import TIMES
from deburr.values.lexicon import Token, Tokens
from deburr.values.mentions import EXTRACT, Mention
from deburr.values.price_choice import Price
from deburr.values.qualifiers import starts_addition
from deburr.values.units import MAX_COUNT_DIGITS, Unit, Units

EACH, NIGHT = "each", "night"
_MAX_GAP = 3  # unknown words between a price and its period
_MAX_ABBREVIATION = 4  # letters, as in `pppw`
_SENTENCE_ENDS = frozenset(";|!?•·。")
_TAX_ROLES = frozenset({"tax", "tax_included", "tax_excluded"})
_TERM_ROLES = frozenset({"per", "period", "each", "nightly"})
_TAX_REACH = 6  # tokens, from `incl.` to `VAT`
_RATE = re.compile(r"[0-9]{1,2}(?:[.,][0-9]{1,3})?")  # of tax, in percent
_DAY = 86_400  # seconds


class Per(NamedTuple):
    """What a price is for: a period, an amount of a unit, or a noun."""

    name: str
    unit: Unit | None = None

    @classmethod
    def of(cls, unit: Unit, count: int = 1) -> "Per":
        """The term for so many of a unit."""
        if count != 1:
            return cls(f"{count} {unit.name}", unit)
        return cls(EACH) if unit.name == "piece" else cls(unit.name, unit)

    @classmethod
    def named(cls, name: str, units: Units) -> "Per":
        """The term as a config writes it.

        A word that is no unit, such as `night`, stands for itself.
        """
        tokens = units.cut(f"per {name}")
        unit, count, last = units.per_at(tokens, 0)
        if unit and last == len(tokens) - 1:
            return cls.of(unit, count)
        if "nightly" in tokens[0] or "nights" in tokens.at(1):
            return cls(NIGHT)
        if nearest := get_close_matches(name.lower(), ("hour", "week", "month", "year"), 1, 0.75):
            raise ValueError(f"per: {name!r} is no period; did you mean {nearest[0]!r}?")
        return cls(name.lower())

    @property
    def is_day_or_longer(self) -> bool:
        """Whether it is a period of at least a day."""
        if self.unit is None:
            return False
        is_long = self.unit.dimension == "duration" and self.unit.factor >= _DAY
        return is_long or self.unit.dimension == "calendar"

    @property
    def is_period(self) -> bool:
        """Whether it is a length of time."""
        return self.unit.dimension in TIMES if self.unit else self.name == NIGHT

    @property
    def is_tariff(self) -> bool:
        """Whether prices for it often have three decimals, as for fuel."""
        return self.name in notation("prices")["tariff_units"]


class _Term(NamedTuple):
    """A period or unit in a text. `first` and `last` are token positions."""

    per: Per
    first: int
    last: int


# How a term stands to the price: in its phrase; a few words off; perhaps about something else;
# about a word beside the price, as in `Daily Deal: $5`; or in another sentence or clause.
_Tie = Literal["attached", "near", "doubtful", "stray", "apart"]


def per_of(
    text: str, tokens: Tokens, price: Price, units: Units, expected: Per | None
) -> Per | None:
    """Find what the price is for, if its own phrase says so."""
    if price.mention.last - price.mention.first == len(tokens) - 1 and "period" not in tokens[-1]:
        return None
    terms = _terms(text, tokens, price, units, expected)
    ties = {term: _tie(tokens, price.mention, term) for term in terms}
    if not ties:
        return _stay(tokens) or _stated_amount(tokens, price, units)
    own = [term for term, tie in ties.items() if tie == "attached"]
    is_timed = any(term.per.is_period for term in own)
    for term, tie in ties.items():
        is_doubtful = tie == "doubtful" or (tie == "stray" and expected and expected.is_period)
        if is_doubtful and not is_timed and term.per != expected:
            message = f"it may or may not be per {term.per.name}"
            raise ParseError("ambiguous_word", text, message, EXTRACT)
    own += (t for t, tie in ties.items() if tie == "near" and not (is_timed and t.per.is_period))
    for term in own:
        tokens.mark(term.first, term.last, "per", f"per {term.per.name}")
    pers = list(dict.fromkeys(term.per for term in own))
    if not any(per.is_period for per in pers) and (stay := _stay(tokens)):
        return stay
    return _combined(text, pers) if pers else _stated_amount(tokens, price, units)


def _combined(text: str, pers: list[Per]) -> Per:
    """Several terms as one: per m² per month."""
    pers = [per for per in pers if per.name != EACH] or pers
    if sum(per.is_period for per in pers) > 1:
        raise ParseError("several_values", text, "it names more than one period", EXTRACT)
    return Per("/".join(per.name for per in pers), pers[0].unit)


def _terms(
    text: str, tokens: Tokens, price: Price, units: Units, expected: Per | None
) -> Iterator[_Term]:
    """Each period or unit around the price that is no part of another number."""
    free, end = price.start, price.mention.last
    for at in range(price.start, price.stop):
        token = tokens[at]
        if at < free or (token.used_as and not (at == end and "period" in token)):  # 5 LPA
            continue
        if at != end + 1 and _TERM_ROLES.isdisjoint(token.meanings):
            continue
        unit, count, last = units.per_at(tokens, at)
        term: _Term | None
        if "each" in token or "nightly" in token:
            term = _Term(Per(EACH if "each" in token else NIGHT), at, at)
        elif "per" in token and "nights" in tokens.at(at + 1):
            term = _Term(Per(NIGHT), at, at + 1)
        elif unit and (at == end + 1 or count == 1):
            per = _month_or_metre(text, tokens[last].key, expected) or Per.of(unit, count)
            term = _Term(per, at, last)
        else:
            term = _term_next_to_price(text, tokens, at, units) if at == end + 1 else None
        if term:
            free = term.last + 1
            yield term


def _term_next_to_price(text: str, tokens: Tokens, at: int, units: Units) -> _Term | None:
    """What is a term only right after the price: `€ 3 kg`, `$5 per 1.5 l`, `$9/box`."""
    token, noun = tokens[at], tokens.at(at + 1)
    if "nights" in token:
        return _Term(Per(NIGHT), at, at)
    if "unit" in token and "number" not in noun:
        if {"preposition", "label", "including"} & {*token.meanings}:
            return None
        if len(token.key) == 1 and token.key.isascii():
            raise ParseError("ambiguous_word", text, f"{token.text} may be a magnitude", EXTRACT)
        unit = units.unit_at(Tokens([token]), 0)[0]
        return _Term(Per.of(unit), at, at) if unit else None
    if not (token.key == "/" or ("per" in token and len(token.key) != 1)):
        return None
    size, last = units.unit_at(tokens, at + 2)
    if "number" in noun and size:
        return _Term(Per(f"{noun.text} {size.name}", size), at, last)
    if noun.is_unknown and size:  # every two weeks
        raise ParseError("unknown_word", text, f"{noun.text!r} is not understood", EXTRACT)
    is_sold_by = _is_sold_by(token, noun, is_last=noun is tokens[-1])
    return _Term(Per(noun.text.lower()), at, at + 1) if is_sold_by else None


def _tie(tokens: Tokens, price: Mention, term: _Term) -> _Tie:
    """Judge by the words between a term and the price whether it speaks of the price."""
    is_after = term.first >= price.last
    if term.first == price.last + 1 and "period" not in tokens[term.first]:
        return "attached"
    gap = range(price.last + 1, term.first) if is_after else range(term.last + 1, price.first)
    # A script without spaces has a token for each character, so count their runs.
    words = sum(
        tokens[at].is_unknown and not (tokens[at].glued and tokens[at - 1].is_unknown) for at in gap
    )
    is_added = any(starts_addition(tokens[at]) for at in gap)
    is_added &= not any("tax" in tokens[at] or "extra" in tokens[at] for at in gap)
    noun, is_adjective = tokens.at(term.last + 1), _is_adjective(tokens[term.first])
    if words > _MAX_GAP or (words and any(_ends_sentence(tokens, at) for at in (*gap, price.last))):
        return "apart"
    if is_adjective and ("no_rate" in noun or (is_after and is_added and noun.is_word)):
        return "apart"
    if is_adjective and noun.is_unknown and (words or not is_after):
        return "stray"
    if is_after and ((is_added and words) or (is_adjective and _is_modified(noun))):
        return "doubtful"
    return "near" if words else "attached"


def _is_adjective(token: Token) -> bool:
    """Whether it is a word like `daily`, which can describe anything, unlike `pcm` or `月給`."""
    is_spelled = token.key.isalpha() and len(token.key) > _MAX_ABBREVIATION
    return is_spelled and ("period" in token or "nightly" in token) and "label" not in token


def _is_modified(noun: Token) -> bool:
    return noun.is_unknown and noun.text[0].islower()  # a capital starts something new


def _ends_sentence(tokens: Tokens, at: int) -> bool:
    token, after = tokens[at], tokens.at(at + 1)
    is_abbreviation = token.is_word and not token.used_as
    is_full_stop = token.text[-1] == "." and not is_abbreviation and after.text.istitle()
    return is_full_stop or token.key in _SENTENCE_ENDS


def _stay(tokens: Tokens) -> Per | None:
    """The nights that the price is for, in `$980 for 7 nights` and `7 nights from $980`."""
    for at in range(1, len(tokens)):
        if "nights" in tokens[at] and (count := tokens[at - 1].key).isdecimal():
            per = Per(NIGHT if count == "1" else f"{count} {NIGHT}")
            tokens.mark(at - 1, at, "per", f"per {per.name}")
            return per
    return None


def _is_sold_by(per: Token, noun: Token, *, is_last: bool) -> bool:
    if per.key == "/":
        return noun.is_unknown or bool({"unit", "money_magnitude"} & {*noun.meanings})
    return noun.is_unknown and "for" not in per and (is_last or "label" not in per)


def _stated_amount(tokens: Tokens, price: Price, units: Units) -> Per | None:
    """The amount that the price is for in `1 kg = € 3,98` and `£3,600 for 12 months`."""
    first, last = price.mention.first, price.mention.last
    is_equated = tokens.at(first - 1).key == "="
    at = first - 3 if is_equated else last + 2
    count, unit = tokens.at(at).key, units.unit_at(tokens, at + 1)[0]
    if unit is None or not count.isdecimal() or len(count) > MAX_COUNT_DIGITS:
        return None
    is_term = "for" in tokens.at(last + 1) and unit.dimension in TIMES
    return Per.of(unit, int(count)) if is_equated or is_term else None


def _month_or_metre(text: str, word: str, expected: Per | None) -> Per | None:
    if word != "m":
        return None
    if expected and expected.name in ("month", "m"):
        return expected
    raise ParseError(
        "ambiguous_word",
        text,
        "m may be a month or a metre",
        "set per on the field",
        ("month", "m"),
    )


def tax_of(text: str, tokens: Tokens, price: Price) -> str | None:
    """Whether the text says that tax is "included" or "excluded"; None if it says neither."""
    found = set()
    for at in range(price.start, price.stop):
        token = tokens[at]
        if _TAX_ROLES.isdisjoint(token.meanings):
            continue
        status = next((s for s in ("included", "excluded") if f"tax_{s}" in token), None)
        if status is None and "tax" in token:
            status = _status_near(tokens, at)
        if status and (token.used_as not in ("unit", "per") or "period" in token):
            found.add(status)
            token.use_as("tax", f"tax {status}")
    if len(found) > 1:
        raise ParseError("several_values", text, "tax is both included and excluded", EXTRACT)
    return next(iter(found), None)


def vat_rate_of(tokens: Tokens, price: Price) -> Decimal | None:
    """The percentage that stands by the word for tax: `excl. 9% VAT`, `+ VAT (9%)`."""
    for at in range(price.start, price.stop):
        if tokens[at].used_as != "tax" or "tax" not in tokens[at]:
            continue
        after = at + 1 + (tokens.at(at + 1).key in ("(", "@", "at"))
        rest = tokens.at(after + 2)
        is_closed = not rest.is_word or rest.used_as in ("tax", "per")  # unlike `VAT 20% off`
        for rate in (at - 2, after) if is_closed else (at - 2,):
            if tokens.at(rate + 1).key == "%" and _RATE.fullmatch(tokens.at(rate).text):
                return Decimal(tokens[rate].text.replace(",", "."))
    return None


def _status_near(tokens: Tokens, at: int) -> str | None:
    before = at - 1
    while before > at - _TAX_REACH and tokens.at(before).text and _is_filler(tokens, before):
        before -= 1
    after = at + 1 + (tokens.at(at + 1).key in (":", "-"))
    for near in (tokens.at(before), tokens.at(after)):
        if "excluding" in near or (near.key == "+" and near is tokens.at(before)):
            near.use_as("tax", "tax excluded")
            return "excluded"
        if "including" in near:
            near.use_as("tax", "tax included")
            return "included"
    return None


def _is_filler(tokens: Tokens, at: int) -> bool:
    """What stands between `incl.` and `VAT`: a rate, or a word such as `all`."""
    token = tokens[at]
    is_rate = token.key == "%" or tokens.at(at + 1).key == "%"
    is_status = "including" in token or "excluding" in token
    return not is_status and (is_rate or "label" in token or "of" in token or token.key in ".-")

"""What a price is for, and whether it holds tax."""

from difflib import get_close_matches
from typing import NamedTuple

from deburr.errors import ParseError
from deburr.locales.site_words import notation
from deburr.values.lexicon import Token, Tokens
from deburr.values.mentions import EXTRACT
from deburr.values.price_choice import Price
from deburr.values.units import MAX_COUNT_DIGITS, Unit, Units

EACH = "each"
_TAX_REACH = 6  # tokens, from `incl.` to `VAT`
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
    def is_tariff(self) -> bool:
        """Whether prices for it often have three decimals, as for fuel."""
        return self.name in notation("prices")["tariff_units"]


def per_of(
    text: str, tokens: Tokens, price: Price, units: Units, expected: Per | None
) -> Per | None:
    """Find what the price is for, if the text says so."""
    found: dict[str, Per] = {}
    mention = price.mention
    for at in range(price.start, price.stop):
        token = tokens[at]
        if token.used_as and not (at == mention.last and "period" in token):  # 5 LPA
            continue
        is_next = at == mention.last + 1
        unit, count, last = units.per_at(tokens, at)
        if "each" in token:
            per, last = Per(EACH), at
        elif "nightly" in token:
            per, last = Per("night"), at
        elif unit and (is_next or count == 1):
            per = _month_or_metre(text, tokens[last].key, expected) or Per.of(unit, count)
        elif (
            is_next and (own := units.unit_at(tokens, at)[0]) and "number" not in tokens.at(at + 1)
        ):
            if {"preposition", "label", "including"} & {*token.meanings}:
                continue
            if len(token.key) == 1 and token.key.isascii():
                raise ParseError(
                    "ambiguous_word", text, f"{token.text} may be a magnitude", EXTRACT
                )
            per, last = Per.of(own), at
        elif (is_next and "per" in token and len(token.key) != 1) or (is_next and token.key == "/"):
            noun = tokens.at(at + 1)
            if "number" in noun and (size := units.unit_at(tokens, at + 2))[0]:
                per, last = Per(f"{noun.text} {size[0].name}", size[0]), size[1]
            elif noun.is_unknown and "unit" in tokens.at(at + 2):  # every two weeks
                raise ParseError("unknown_word", text, f"{noun.text!r} is not understood", EXTRACT)
            elif _is_sold_by(token, noun, is_last=noun is tokens[-1]):
                per, last = Per(noun.text.lower()), at + 1
            else:
                continue
        else:
            continue
        tokens.mark(at, last, "per", f"per {per.name}")
        found[per.name] = per
    if not found:
        return _stated_amount(tokens, price, units)
    if len(found) > 1:
        found.pop(EACH, None)
    if len(found) > 1:
        return Per("/".join(found), next(iter(found.values())).unit)  # per m² per month
    return next(iter(found.values()), None)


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
    is_term = "for" in tokens.at(last + 1) and unit.dimension in ("calendar", "duration")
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
        status = next((s for s in ("included", "excluded") if f"tax_{s}" in token), None)
        if status is None and "tax" in token:
            status = _status_near(tokens, at)
        if status and token.used_as not in ("unit", "per"):
            found.add(status)
            token.use_as("tax", f"tax {status}")
    if len(found) > 1:
        raise ParseError("several_values", text, "tax is both included and excluded", EXTRACT)
    return next(iter(found), None)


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

"""The term and the mileage beside a monthly price, as in `511 €/mtl. (27M/10.000km)`."""

from itertools import pairwise

from deburr.errors import ParseError
from deburr.locales.resolve import resolve_locale
from deburr.locales.site_words import notation
from deburr.values.lexicon import Token, Tokens
from deburr.values.mentions import EXTRACT, Mention
from deburr.values.quantity_words import lease_words
from deburr.values.settings import Settings
from deburr.values.units import Unit, Units, units_for

_LEASE = notation("lease")
_YEARLY_DISTANCE = "length/calendar"
OFFER_DIMENSIONS = ("calendar", "length", _YEARLY_DISTANCE)  # what these rules can change
_MAX_LINK = 4  # tokens between a term and its mileage: 36 months `term, mileage:` 8,000 miles


def has_price(tokens: Tokens) -> bool:
    """Whether a currency stands beside a number."""
    return any(
        "currency" in token.meanings
        and ("number" in tokens.at(at - 1) or "number" in tokens.at(at + 1))
        for at, token in enumerate(tokens)
    )


def has_monthly_price(tokens: Tokens, units: Units) -> bool:
    """Whether the text holds a price, and says `per month` of something that has no unit."""
    return has_price(tokens) and any(
        units.per_at(tokens, at)[:2] == (units["month"], 1) and "unit" not in tokens.at(at - 1)
        for at in range(len(tokens))
    )


def read_short_term(tokens: Tokens, units: Units) -> None:
    """Read the M of `27M/10.000km` as months, where it is neither metres nor millions."""
    for at, token in enumerate(tokens):
        if token.key != _LEASE["month_letter"] or not token.glued:
            continue
        count = tokens[at - 1].key
        is_count = count.isdecimal() and len(count) == len("36")
        is_money = "currency" in tokens.at(at - 2) or "currency" in tokens.at(at + 1)
        near = tokens[max(at - _MAX_LINK, 0) : at + _MAX_LINK + 1]
        has_distance = any(one.meanings.get("unit") in _LEASE["distances"] for one in near)
        if is_count and not is_money and has_distance and has_monthly_price(tokens, units):
            token.meanings = {"unit": "month"}


def with_lease_terms(
    text: str, tokens: Tokens, mentions: list[Mention], settings: Settings, sought: Unit
) -> list[Mention]:
    """The mentions beside a monthly price, less warranties, and with the mileage as a yearly one.

    Raises ParseError where a yearly mileage is sought, and the distance may be for the whole term.
    """
    units = units_for(settings)
    if not has_monthly_price(tokens, units):
        return mentions
    mentions = [one for one in mentions if not _is_other_period(tokens, one)]
    for left, right in pairwise(mentions):
        for term, distance in ((left, right), (right, left)):
            if not (distance.unit and _is_allowance(tokens, term, distance)):
                continue
            if _is_yearly(text, tokens, distance, settings):
                distance.unit = distance.unit.per(units["year"])
            elif sought.dimension == _YEARLY_DISTANCE:
                raise ParseError("wrong_period", text, "it may be a total, not per year", EXTRACT)
    return mentions


def _is_period(mention: Mention) -> bool:
    return mention.unit is not None and mention.unit.dimension == "calendar"


def _neighbours(tokens: Tokens, mention: Mention) -> tuple[Token, Token]:
    """The tokens on both sides of a mention, past the colon of a label or an `of`."""
    before, after = mention.first - 1, mention.last + 1
    before -= tokens.at(before).key == ":"
    after += "of" in tokens.at(after)
    return tokens.at(before), tokens.at(after)


def _is_other_period(tokens: Tokens, mention: Mention) -> bool:
    words = lease_words("other_period")
    return _is_period(mention) and any(one.key in words for one in _neighbours(tokens, mention))


def _is_allowance(tokens: Tokens, term: Mention, distance: Mention) -> bool:
    """Whether a round distance stands beside a term, with no word that makes it something else."""
    if not (_is_period(term) and distance.unit and distance.unit.name in _LEASE["distances"]):
        return False
    if distance.numeral is None or distance.total(distance.numeral) % _LEASE["step"]:
        return False
    between = tokens[min(term.last, distance.last) + 1 : max(term.first, distance.first)]
    words = [one for one in (*between, *_neighbours(tokens, distance)) if one.is_unknown]
    return len(between) <= _MAX_LINK and all(one.key in lease_words("lease") for one in words)


def _is_yearly(text: str, tokens: Tokens, distance: Mention, settings: Settings) -> bool:
    """Whether the offer is worded in a language whose sites quote the mileage of one year."""
    assert distance.numeral and distance.unit
    most = _LEASE["most_km"] * units_for(settings)["km"].factor
    is_high = distance.total(distance.numeral) * distance.unit.factor > most
    if is_high or any("total" in token for token in tokens):
        return False
    languages = _LEASE["yearly_languages"]
    if settings.locale and resolve_locale(settings.locale).language not in languages:
        return False
    readers = (units_for(settings._replace(locale=language)) for language in languages)
    return any(has_monthly_price(units.cut(text, widely=False), units) for units in readers)

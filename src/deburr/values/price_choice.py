"""Which of the numbers in a text is the price."""

import itertools
from fractions import Fraction
from typing import NamedTuple

from deburr.errors import ParseError
from deburr.values.lease import read_short_term
from deburr.values.lexicon import SUPERSCRIPTS, Tokens
from deburr.values.mentions import (
    EXTRACT,
    Mention,
    mentions_in,
    negate_by_brackets,
    no_candidate,
    several,
)
from deburr.values.number import check_unmarked
from deburr.values.qualifiers import NEAR, rule_out
from deburr.values.ranges import join_ranges
from deburr.values.units import Unit, Units

_AFTER_PRICE = {"per", "period", "each", "tax", "tax_included", "tax_excluded", "including"}
_AFTER_PRICE |= {"excluding", "currency", "label"}
_PAYMENTS = range(12, 25)  # of a salary in a year
_MAX_COUNT = 100  # in `$20 for 3`; a higher number is a year or a model
_MEASURED = ("mass", "volume", "area", "length")
_FROM_SUPERSCRIPT = str.maketrans(SUPERSCRIPTS, "0123456789")


class Price(NamedTuple):
    """The mention chosen as the price, with the count of a multi-buy."""

    mention: Mention
    count: int | None  # type: ignore[assignment]
    start: int  # the tokens that speak of this price and of no other
    stop: int
    payments: int | None  # of a salary in a year


def only_price(
    text: str, tokens: Tokens, units: Units, expected: Unit | None, *, find: bool = False
) -> Price:
    """Choose the one price among the numbers. Raises ParseError for none or several.

    `expected` is the unit that the field wants a price for. With `find`, the text is prose, in
    which a number is a price only where it is marked as one.
    """
    read_short_term(tokens, units)
    mentions = _with_cents(tokens, mentions_in(text, tokens, units, "money"))
    mentions = join_ranges(tokens, mentions)
    rule_out(tokens, mentions)
    _rule_out_conditions(tokens, mentions)
    counts = _multi_buys(tokens, mentions)
    payments = _payments(tokens, mentions[1:])
    numbers = [one for one in mentions if not one.unit and not _is_counter(tokens, one)]
    if find:
        numbers = [one for one in numbers if _is_marked(tokens, one)]
    elif any(one.is_money for one in numbers):
        numbers = [one for one in numbers if one.is_money or not _is_remark(tokens, one)]
    _set_aside(tokens, numbers, units, expected)
    candidates = [one for one in numbers if not one.ruled_out]
    if len(candidates) > 1 and not all(one.is_aside for one in candidates):
        candidates = [one for one in candidates if not one.is_aside]
    if find and expected and len(candidates) > 1:
        fitting = [one for one in candidates if units.per_at(tokens, one.last + 1)[0] == expected]
        candidates = fitting or candidates
    if not candidates:
        if any("on_request" in token for token in tokens) and not numbers:
            raise ParseError("on_request", text, "the price is on request")
        raise no_candidate(text, mentions, "no_amount", "price")
    price = next((one for one in candidates if one.is_money), candidates[0])
    if any(_differ(price, other) for other in candidates) or _is_sum(tokens, candidates):
        raise several(text, "price")
    others = [one for one in numbers if one not in candidates]
    _check_surroundings(text, tokens, price, has_count=price.first in counts, others=others)
    start = max((one.last + 1 for one in others if one.last < price.first), default=0)
    stop = min((one.first for one in others if one.first > price.last), default=len(tokens))
    count = counts.get(price.first) or _count_in_words(tokens, price)
    return Price(price, count, start, stop, payments)


def _with_cents(tokens: Tokens, mentions: list[Mention]) -> list[Mention]:
    """Join 12⁹⁹, 24€95, $12 99 and 3 dollars 50 cents."""
    kept: list[Mention] = []
    for mention in mentions:
        if kept and (cents := _cents_of(tokens, kept[-1], mention)) is not None:
            whole = kept[-1]
            tokens.mark(whole.last + 1, mention.last, "cents")
            whole.tail, whole.last = Fraction(cents, 100), mention.last
            whole.currencies += [] if mention.is_cents else mention.currencies
            continue
        kept.append(mention)
        at = mention.last + 1 + (tokens.at(mention.last + 1).key in (",", "."))
        raised = tokens.at(at).text
        if len(raised) == 2 and raised[0] in SUPERSCRIPTS and _can_take_cents(mention):
            tokens.mark(mention.last + 1, at, "cents")
            mention.tail, mention.last = Fraction(int(raised.translate(_FROM_SUPERSCRIPT)), 100), at
            if "currency" in (sign := tokens.at(at + 1)) and "number" not in tokens.at(at + 2):
                mention.currencies.append(sign.meanings["currency"])
                mention.last = at + 1
                sign.use_as("currency")
    return kept


def _can_take_cents(whole: Mention) -> bool:
    is_whole = whole.numeral and not whole.numeral.decimals and whole.numeral.is_plain
    return (
        bool(is_whole) and whole.magnitude == 1 and not (whole.tail or whole.unit or whole.is_cents)
    )


def _cents_of(tokens: Tokens, whole: Mention, cents: Mention) -> int | None:
    between = tokens[whole.last + 1 : cents.first]
    if not _can_take_cents(whole) or cents.unit or cents.sign < 0 or not cents.numeral:
        return None
    written, after = cents.numeral.written, tokens.at(cents.last + 1)
    if tokens[whole.last].text[-1] in "-–—=" or len(between) > 1:
        return None
    is_joined = not between or "and" in between[0] or between[0].key in (",", ".")
    if cents.is_cents:
        return cents.whole if is_joined and whole.is_money and len(written) < 3 else None
    if len(written) == 3 and written[0] in ".," and not between:  # $12 .99
        written = written[1:]
    if len(written) != 2 or not written.isdecimal() or not is_joined or cents.magnitude > 1:
        return None
    if "number" not in tokens[cents.first] or after.is_unknown or "to" in after or "for" in after:
        return None
    if after.is_word and not tokens[cents.first].glued and not _AFTER_PRICE & {*after.meanings}:
        return None  # 25 € 10 en stock
    if whole.is_money != cents.is_money and not (cents.is_money and not between):
        return int(written)
    return None


def _rule_out_conditions(tokens: Tokens, mentions: list[Mention]) -> None:
    """Rule out the sum that makes something free: `Free with $25 order`."""
    for one in mentions:
        # Further from the sum, only at the start: `Gluten free with nuts $5` is a price.
        for at in (one.first - 1, *([1] if 1 < one.first < NEAR else [])):
            free = tokens.at(at - 1)
            if "besides" in tokens.at(at) and ("free" in free or "zero" in free):
                one.ruled_out = free
                free.use_as("rule_out", "rules a number out")


def _multi_buys(tokens: Tokens, mentions: list[Mention]) -> dict[int, int]:
    """The 2 of `2 for $9` and of `$9 for 2`, by the position of its price."""
    counts = {}
    for left, right in itertools.pairwise(mentions):
        link = tokens[right.first - 1]
        if left.is_aside or "from" in tokens.at(left.first - 1):
            continue
        if (count := _count_of(tokens, left)) and right.first - left.last <= 4:
            if "for" in link or (link.key == "/" and right.is_money):
                counts[right.first] = count
                tokens.mark(left.first, right.first - 1, "count")
        elif (count := _count_of(tokens, right)) and left.is_money and "for" in link:
            is_last = right.last + 2 >= len(tokens)  # but for its noun
            if right.first == left.last + 2 and is_last and count <= _MAX_COUNT:
                counts[left.first] = count
                tokens.mark(right.first - 1, right.last, "count")
    return counts


def _count_of(tokens: Tokens, mention: Mention) -> int | None:
    is_count = not mention.is_money and (mention.unit is None or mention.unit.name == "piece")
    is_term = bool({"nights", "payments"} & {*tokens.at(mention.last + 1).meanings})
    return mention.whole if is_count and not (mention.high or is_term) else None


def _count_in_words(tokens: Tokens, price: Mention) -> int | None:
    """The count in `two for $9` and `₹500 for two`."""
    for at, role in ((price.first - 1, "count_before"), (price.last + 1, "count_after")):
        if role in tokens.at(at):
            tokens[at].use_as("count")
            return int(tokens[at].meanings[role])
    return None


def _payments(tokens: Tokens, mentions: list[Mention]) -> int | None:
    """The payments in a year that follow a salary: `14 pagas`, `14x jährlich`, `, 14x`, `(14x)`."""
    for one in mentions:
        before, noun, after = (tokens.at(at) for at in (one.first - 1, one.last + 1, one.last + 2))
        if not one.is_bare or one.whole not in _PAYMENTS:
            continue
        is_yearly = "times" in noun and after.meanings.get("period") == "year"
        is_per_year = "times" in noun and "per" in after
        is_per_year &= tokens.at(one.last + 3).meanings.get("unit") == "year"
        is_last = before.key in (",", ";") and noun is tokens[-1]
        is_alone = "times" in noun and (is_last or (before.key, after.key) == ("(", ")"))
        if "payments" in noun or is_yearly or is_per_year or is_alone:
            last = one.last + 1 + is_yearly + 2 * is_per_year
            tokens.mark(one.first, last, "payments", "payments in a year")
            return one.whole
    return None


def _is_sum(tokens: Tokens, equals: list[Mention]) -> bool:
    """Whether equal numbers are added or multiplied, as in `1+1`, and not just repeated."""
    if len(equals) == 1:
        return False
    between = tokens[equals[0].last + 1 : equals[-1].first]
    return any(token.key == "+" or "times" in token for token in between)


def _is_counter(tokens: Tokens, mention: Mention) -> bool:
    return tokens[mention.first].used_as in ("count", "payments")


def _is_marked(tokens: Tokens, mention: Mention) -> bool:
    """Whether a number in prose is a price, unlike those in `Golf 8 R` and `2 pounds of flour`."""
    return _has_dash(tokens, mention) or any(
        token.used_as == "currency"
        and "unit" not in token
        and not (len(token.key) == 1 and token.key.isascii() and token.is_word)
        for token in tokens[mention.first : mention.last + 1]
    )


def _is_remark(tokens: Tokens, bare: Mention) -> bool:
    """Whether a bare number is clearly no price: `12 reviews`, a footnote, or `+1` for more."""
    before, after = tokens.at(bare.first - 1), tokens.at(bare.last + 1)
    is_footnote = bare.whole is not None and bare.whole < 10 and after.key in (")", "]")
    is_more = before.key == "+" and tokens[bare.first].glued and len(tokens[bare.first].text) == 1
    is_counting = after.is_unknown or "nights" in after
    return is_counting or is_more or (is_footnote and bare.first > 0 and not before.is_word)


def _set_aside(tokens: Tokens, numbers: list[Mention], units: Units, expected: Unit | None) -> None:
    """Mark old prices and unit prices, which count only where they stand alone."""
    for earlier, later in itertools.pairwise(numbers):
        between = tokens[earlier.last + 1 : later.first]
        lead = tokens.at(earlier.first - 1)
        is_pair = "from" in lead and any("for" in token for token in between)  # van 80 voor 55
        if any("now" in token for token in between) or is_pair:
            earlier.is_aside, later.is_aside = True, False
            if lead.text and not lead.used_as:
                lead.use_as("aside", "marks another amount")
        # The price per kilo after that of the pack; in brackets also per week after per month.
        per, own = (units.per_at(tokens, one.last + 1)[0] for one in (later, earlier))
        if per is None or own == per or earlier.is_aside or earlier.ruled_out:
            continue
        is_bracketed = bool(between) and between[-1].key == "("
        is_listed = earlier.is_money and later.is_money and not any(t.is_word for t in between)
        is_unit_price = per.dimension in _MEASURED and (is_bracketed or is_listed)
        if is_unit_price or (is_bracketed and (own or per.dimension == "count")):
            (earlier if per == expected else later).is_aside = True


def _differ(one: Mention, other: Mention) -> bool:
    if one is other:
        return False
    if one.numeral is None or other.numeral is None or one.high or other.high:
        return True
    is_same_sign = not other.currencies or other.currencies == one.currencies
    is_same = one.total(one.numeral) == other.total(other.numeral)
    return not (is_same_sign and is_same and one.is_cents == other.is_cents)


def _check_surroundings(
    text: str, tokens: Tokens, price: Mention, *, has_count: bool, others: list[Mention]
) -> None:
    """Read brackets as a minus, and refuse a price that its neighbours put in doubt."""
    after = tokens.at(price.last + 1)
    if price.first == 1 and tokens[0].key == "(" and after.key == ")" and after is tokens[-1]:
        negate_by_brackets(text, tokens, price)
    elif after.key == "-" and after.glued and not tokens.at(price.last + 2).is_word:
        raise ParseError("ambiguous_sign", text, "the dash may be a minus", EXTRACT)
    elif after.glued and after.is_unknown and len(after.text) < 3 and after.text.isascii():
        raise ParseError("unknown_word", text, f"{after.text!r} is not understood", EXTRACT)
    elif _is_instalment(tokens, price):
        raise several(text, "number")
    elif price.is_bare and "free" in after:
        raise ParseError("ruled_out", text, "the number counts what is free", EXTRACT)
    elif not (
        price.is_money or has_count or _has_dash(tokens, price) or any(o.is_money for o in others)
    ):
        is_per = "per" in after and after is not tokens[-1]
        upto = Tokens(tokens[: price.last + 1]) if is_per else tokens
        check_unmarked(text, upto, price, allow_noun=False)


def _is_instalment(tokens: Tokens, price: Mention) -> bool:
    """Whether the price is one of several payments: `3 x $5`, `4 payments of $12.50`."""
    link, noun, count = (tokens.at(price.first - step) for step in (1, 2, 3))
    is_counted = (
        (noun.is_unknown or "payments" in noun) and "number" in count and count.key.isdecimal()
    )
    is_of = bool({"times", "of", "each_of"} & {*link.meanings})
    return ("times" in link and "number" in noun) or (is_counted and is_of)


def _has_dash(tokens: Tokens, price: Mention) -> bool:
    """Whether a dash marks the number as a price, as in 399,-."""
    match = tokens[price.first].meanings.get("number")
    return bool(match and match["dash"]) and not tokens.at(price.last + 1).is_unknown

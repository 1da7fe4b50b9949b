"""Numbers that make one measure together: compounds, multipacks and the sides of a box."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise

from deburr.locales.site_words import notation
from deburr.values.amount_words import unit_table
from deburr.values.durations import read_initials
from deburr.values.lease import OFFER_DIMENSIONS, read_short_term, with_lease_terms
from deburr.values.lexicon import Token, Tokens
from deburr.values.mentions import Mention, mentions_in, one_or_two, several
from deburr.values.numeral import NUMBER, Numeral
from deburr.values.qualifiers import rule_out
from deburr.values.quantity_words import containers, duals, number_words, other_number_words
from deburr.values.ranges import join_ranges
from deburr.values.settings import Settings
from deburr.values.units import Unit, Units

_PACKED = ("mass", "volume", "length")
CONTENTS = ("mass", "volume")  # what a count of containers multiplies
_SIGNED = ("percent", "voltage")  # before any other size in a title, a dash is punctuation
_MAX_NOUN = 3  # words between a count and its `x`: 3 mini glass bottles x 200 ml
_COUNT_AND_SIZE = re.compile(r"[0-9]{1,2} (?!000)[0-9]{3}")  # 6 330
_NOT_GRAMS = notation("not_grams")


@dataclass(slots=True)
class Measure:
    """One size in a text, which may be written with several numbers."""

    parts: list[Mention]  # several in 5 ft 9 in
    span: Mention  # from the first token to the last
    count: int | None = None
    is_box: bool = False  # 30 x 40 cm
    is_unit_assumed: bool = False  # the text gives a bare number

    @property
    def unit(self) -> Unit | None:
        """The unit of its first number."""
        return self.parts[0].unit

    @property
    def dimension(self) -> str | None:
        """What its unit measures, such as "mass"."""
        return self.unit.dimension if self.unit else None


def measures_in(
    text: str, tokens: Tokens, units: Units, target: Unit | None, settings: Settings
) -> list[Measure]:
    """Find all sizes in a text.

    With `find`, the text is a title, where less is taken for granted.
    """
    if not settings.find:
        _read_number_words(tokens, settings.locale)
    read_short_term(tokens, units)
    mentions = mentions_in(text, tokens, units, "quantity")
    read_initials(
        tokens, mentions, units, target.dimension if target and not settings.find else None
    )
    _read_subunits(tokens, mentions, units)
    if target and settings.find:
        mentions = _in_title(text, tokens, mentions, target)
    elif len(tokens) > 2 and any(token.is_unknown for token in tokens) and mentions:
        mentions = [one for one in mentions if not (one.unit and _is_generation(tokens, one))]
    elif not mentions:
        mentions = _one_of(tokens, units)
    elif len(tokens) == 2 and mentions[0].first == 1 and len(tokens[0].key) > 1:  # gr 500
        unit = units.unit_at(tokens, 0)[0]
        mentions[0].unit = unit if unit and unit.dimension in (*_PACKED, "area") else None
    mentions = join_ranges(tokens, mentions)
    if target and target.dimension in OFFER_DIMENSIONS:
        mentions = with_lease_terms(text, tokens, mentions, settings, target)
    rule_out(tokens, mentions)
    measures: list[Measure] = []
    for mention in mentions:
        _check_grouping(text, tokens, mention, units)
        measure = Measure([mention], replace(mention))
        if measures and _absorbs(tokens, measures[-1], measure):
            measures[-1].span.last = mention.last
        else:
            measures.append(measure)
    return measures


def _read_number_words(tokens: Tokens, locale: str | None) -> None:
    """Make each word such as `three` a number. `One` is too common, unless a unit follows."""
    words = number_words(locale)
    if any(token.key in words for token in tokens):
        unread = other_number_words(locale)
        if any(token.key in unread and "unit" not in token for token in tokens):
            return  # in `one hundred two`, the `two` is not the number
    for at, token in enumerate(tokens):
        if token.is_unknown and tokens.at(at - 1).key == "2" and token.key in duals():
            token.meanings = {"unit": duals()[token.key]}
        digits = words.get(token.key)
        if digits and "unit" not in token and (digits != "1" or "unit" in tokens.at(at + 1)):
            token.key, token.meanings = digits, {"number": NUMBER.match(digits)}


def _read_subunits(tokens: Tokens, mentions: list[Mention], units: Units) -> None:
    """Give the bare number that ends `6h 09`, `1m80` or `5'9` the next smaller unit."""
    for left, right in pairwise(mentions):
        if not (left.unit and right.first == left.last + 1 and right.is_bare):
            continue
        name = unit_table().get(left.unit.name, {}).get("then")
        if not name or right.whole is None or left.whole is None or right.last + 1 < len(tokens):
            continue
        is_padded = len(tokens[right.first].text) == 2 or name == "in"
        if is_padded and right.whole * units[name].factor < left.unit.factor:
            right.unit = units[name]


def _check_grouping(text: str, tokens: Tokens, mention: Mention, units: Units) -> None:
    """Refuse `6 330 ml cans`, where the space may part a count from a size."""
    if not (mention.unit and mention.numeral and mention.unit.dimension in CONTENTS):
        return
    if _COUNT_AND_SIZE.fullmatch(written := mention.numeral.written):
        is_foreign = not units.groups_by_space and mention.unit.factor == 1
        is_count = "times" in tokens.at(mention.first - 1) and tokens[mention.first].glued  # x6
        is_count |= is_foreign and not written.startswith("1 ")
        if is_count or _names_container(tokens, mention):
            raise one_or_two(text)


def _names_container(tokens: Tokens, mention: Mention) -> bool:
    """Whether a word such as `cans` is the unit of a number, or comes soon after it."""
    for token in tokens[mention.last : mention.last + 1 + _MAX_NOUN]:
        if token.key in containers():
            return True
        if "number" in token and token is not tokens[mention.last]:
            break
    return False


def has_loose_count(tokens: Tokens, size: Measure, others: list[Measure], *, find: bool) -> bool:
    """Whether something is counted beside a size, which may then be that of one or of all."""
    if "total" in tokens.at(size.span.last + 1) or "total" in tokens.at(size.span.first - 1):
        return False
    for other in others:
        count = other.parts[0]
        if other.dimension not in (None, "count") or count.whole == 1:
            continue
        is_before = other.span.first < size.span.first and tokens[size.span.first - 1].is_unknown
        is_noun = not find and not other.unit and is_before  # unlike 3 cookies (34 g)
        is_each = "each" in tokens.at(size.span.last + 1)
        if is_noun or is_each or (count.whole and _names_container(tokens, count)):
            return True
    is_dozen = any(token.meanings.get("unit") == "dozen" for token in tokens[: size.span.first])
    return is_dozen or _is_multipack(tokens)


def _is_multipack(tokens: Tokens) -> bool:
    """Whether the text counts a pack: `6 pack`, `6-pack` or `pack of 6`."""
    for at in (at for at, token in enumerate(tokens) if "pack" in token):
        before = tokens.at(at - 1 - (tokens.at(at - 1).key == "-"))
        is_of = "of" in tokens.at(at + 1) and "unit" not in tokens.at(at + 3)
        counts = before.key, tokens.at(at + 2).key * is_of
        if any(count.isdecimal() and count != "1" for count in counts):
            return True
    return False


def _one_of(tokens: Tokens, units: Units) -> list[Mention]:
    """Read a unit without a number, such as `per kilo`, as one of it."""
    for at, token in enumerate(tokens):
        is_each = "each" in token or (len(tokens) == 1 and token.meanings.get("unit") == "piece")
        unit, _, last = (units["piece"], 1, at) if is_each else units.per_at(tokens, at)
        is_part = "article" in token and tokens.at(at - 1).is_word  # half a pound
        if unit and "period" not in token and not is_part:
            tokens.mark(at, last, "unit", f"one {unit.name}")
            return [Mention(Numeral("1", Fraction(1)), at, last, unit=unit)]
    return []


def _absorbs(tokens: Tokens, left: Measure, right: Measure) -> bool:
    """Join `right` to `left` if they make one measure, and say whether they did."""
    between = tokens[left.span.last + 1 : right.span.first]
    first, second = left.parts[-1], right.parts[0]
    if first.is_money or second.is_money or len(between) > _MAX_NOUN + 1:
        return False
    if _is_product(tokens, left, right, between):
        if between and between[-1].key not in "(,":
            between[-1].use_as("times")
        return _multiplies(left, right)
    if len(between) > 1 or (between and "and" not in between[0] and between[0].key not in ",-"):
        return False
    if not (first.unit and second.unit and first.whole is not None and second.numeral):
        return False
    is_smaller = second.numeral.number * second.unit.factor < first.unit.factor
    if first.unit.dimension != second.unit.dimension or not is_smaller or first.high or second.high:
        return False
    ratio = first.unit.factor / second.unit.factor
    if ratio.denominator != 1 or ratio == 1:  # 1 lb 453 g says one size twice
        return False
    left.parts.append(second)
    return True


def _is_product(tokens: Tokens, left: Measure, right: Measure, between: list[Token]) -> bool:
    """Whether the words say that one measure multiplies the other."""
    if len(between) == 1 and "times" in between[0]:
        return True
    *noun, link = between or [tokens[right.span.first]]
    is_noun = all(token.is_word for token in noun)
    is_contained = any(token.key in containers() for token in noun)
    if noun and "times" in link:  # 3 mini cans x 200 ml
        is_short = len(noun) == 1 and (noun[0].is_unknown or noun[0].key == "(")
        return is_short or (is_noun and (is_contained or left.span.first == 0))
    if left.dimension not in (None, "count") or right.dimension in (None, "count"):
        return False
    if "each_of" in link and is_noun:  # 6 tins of 400 g
        return is_contained or (bool(left.unit) and all(token.is_unknown for token in noun))
    if right.dimension not in CONTENTS or left.parts[0].whole is None:
        return False
    if "each" in tokens.at(right.span.last + 1):  # 3 bottles, 750 ml each
        return bool(left.unit) or is_contained or link.key in containers()
    is_next = not between or (not noun and link.key == "(")  # 2 (14 oz) cans
    return is_next and left.span.first == 0 and _names_container(tokens, right.span)


def _multiplies(left: Measure, right: Measure) -> bool:
    """Join the two sides of an `x` as a box or a multipack, and say whether that worked."""
    first, second = left.parts[0], right.parts[0]
    counts_left = left.dimension in (None, "count") and first.whole is not None and not first.high
    counts_right = right.dimension in (None, "count") and second.whole is not None
    if "length" in (left.dimension, right.dimension) and "count" not in (
        left.dimension,
        right.dimension,
    ):
        left.parts, left.is_box = (left.parts if left.unit else right.parts), True
    elif counts_left and (right.unit or not left.unit):
        left.count, left.parts = (left.count or 1) * (first.whole or 0), right.parts
    elif counts_right and not second.high:
        left.count = (left.count or 1) * (second.whole or 0)
    else:
        return False
    return True


def _in_title(text: str, tokens: Tokens, mentions: list[Mention], sought: Unit) -> list[Mention]:
    """The mentions of a title, without model codes and with dashes read as punctuation."""
    kept: list[Mention] = []
    for mention in mentions:
        is_signed = mention.unit and mention.unit.dimension in _SIGNED
        is_attached = tokens.at(mention.first + 1).glued or mention.first == 0
        if mention.sign < 0 and not (is_signed and is_attached):
            mention.sign, mention.first = 1, mention.first + 1
        if mention.unit and _is_code(tokens, mention):
            continue
        if mention.unit and mention.unit.dimension == sought.dimension:
            _check_start(text, tokens, mention, kept[-1] if kept else None)
            dash = tokens.at(mention.first - 1)
            if kept and dash.key == "-" and not kept[-1].unit:
                if not (dash.glued and tokens[mention.first].glued):
                    kept.pop()  # "Omega 3 - 500 g" is no range
        kept.append(mention)
    return kept


def _is_generation(tokens: Tokens, mention: Mention) -> bool:
    """Whether it is a network or a memory size, such as 5G or 128G, and so no weight."""
    number = mention.numeral.number if mention.numeral else 0
    is_usual = number < _NOT_GRAMS["below"] or number in _NOT_GRAMS["memory_sizes"]
    return is_usual and tokens[mention.last].text.rstrip(".") == _NOT_GRAMS["symbol"]


def _is_code(tokens: Tokens, mention: Mention) -> bool:
    """Whether what looks like a unit is part of a name, as in `2 M&M's`."""
    unit, after = tokens[mention.last], tokens.at(mention.last + 1)
    if unit.text.rstrip(".") == _NOT_GRAMS["symbol"]:
        return _is_generation(tokens, mention)
    before = tokens.at(mention.first - 1)
    if tokens[mention.first].glued and before.text.isupper() and len(before.text) == 1:
        return "times" not in before  # Audi A8 L
    is_continued = after.glued and ("number" in after or after.key in ("&", "'"))
    is_hyphenated = after.glued and after.key == "-" and tokens.at(mention.last + 2).is_word
    return (
        len(unit.key) == 1 and unit.is_word and (is_continued or (is_hyphenated and not unit.glued))
    )


def _check_start(text: str, tokens: Tokens, mention: Mention, before: Mention | None) -> None:
    """Refuse where it is unclear at which digit the number starts."""
    written = tokens[mention.first].text
    link = tokens.at(mention.first - 1)
    if before and before.is_bare and before.last == mention.first - 2:
        if link.key in ("+", "/") and link.glued == tokens[mention.first].glued:
            raise several(text, "number")  # 130+20 pk, 250/500 ml
        is_split = (
            link.key in (",", ".")
            and written.isdecimal()
            and len(tokens[before.last].text) <= 2
            and (len(written) <= 2 or before.whole == 0)
        )
        if is_split and mention.unit and mention.unit.dimension in _PACKED:
            raise one_or_two(text)
    if " " in written and "/" not in written and not written.endswith("000"):
        raise one_or_two(text)

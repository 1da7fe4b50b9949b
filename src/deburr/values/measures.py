"""Numbers that make one measure together: compounds, multipacks and the sides of a box."""

from dataclasses import dataclass, replace
from fractions import Fraction

from deburr.locales.site_words import notation
from deburr.values.lexicon import Tokens
from deburr.values.mentions import (
    Mention,
    join_ranges,
    mentions_in,
    one_or_two,
    rule_out,
    several,
)
from deburr.values.numeral import Numeral
from deburr.values.units import Unit, Units

_PACKED = ("mass", "volume", "length")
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


def measures_in(text: str, tokens: Tokens, units: Units, sought: Unit | None) -> list[Measure]:
    """Find all sizes in a text.

    With `sought`, the text is a title, where less is taken for granted.
    """
    mentions = mentions_in(text, tokens, units, "quantity")
    if sought:
        mentions = _in_title(text, tokens, mentions, sought)
    elif len(tokens) > 2 and any(token.is_unknown for token in tokens) and mentions:
        mentions = [one for one in mentions if not (one.unit and _is_generation(tokens, one))]
    elif not mentions:
        mentions = _one_of(tokens, units)
    elif len(tokens) == 2 and mentions[0].first == 1 and len(tokens[0].key) > 1:  # gr 500
        unit = units.unit_at(tokens, 0)[0]
        mentions[0].unit = unit if unit and unit.dimension in (*_PACKED, "area") else None
    mentions = join_ranges(tokens, mentions)
    rule_out(tokens, mentions)
    measures: list[Measure] = []
    for mention in mentions:
        measure = Measure([mention], replace(mention))
        if measures and _absorbs(tokens, measures[-1], measure):
            measures[-1].span.last = mention.last
        else:
            measures.append(measure)
    return measures


def is_multipack(tokens: Tokens) -> bool:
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
    if first.is_money or second.is_money or len(between) > 2:
        return False
    is_counted = left.dimension == "count" and right.dimension not in (None, "count")
    if between and ("times" in between[-1] or (is_counted and "each_of" in between[-1])):
        if len(between) == 1 or between[0].is_unknown:  # 6 bottles x 33 cl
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
        if mention.sign < 0:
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

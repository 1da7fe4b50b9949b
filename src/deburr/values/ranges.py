"""Joins two numbers that are the ends of a range."""

from fractions import Fraction

from deburr.errors import ParseError
from deburr.values.lexicon import Tokens
from deburr.values.mentions import EXTRACT, Mention
from deburr.values.numeral import OTHER_MARK


def join_ranges(tokens: Tokens, mentions: list[Mention]) -> list[Mention]:
    """Merge each pair of mentions that are the ends of a range."""
    joined: list[Mention] = []
    for high in mentions:
        low = joined[-1] if joined else None
        if low is None or low.high or not _is_range(tokens, low, high):
            joined.append(high)
            continue
        tokens.mark(high.first - 1, high.first - 1, "to")
        if low.magnitude == 1 and low.numeral and high.numeral:  # $60-72K
            is_shared = low.numeral.number <= high.numeral.number or high.numeral.decimals
            is_alike = low.numeral.number < 1000 or high.numeral.number >= 1000  # 3,000~4,000만
            low.magnitude = high.magnitude if is_shared and is_alike else 1
        _share_grouping(low, high)
        low.is_cents |= high.is_cents and not low.currencies
        low.currencies += high.currencies
        low.unit = low.unit or high.unit
        high.unit = high.unit or low.unit
        low.high, low.last = high, high.last
    return joined


def _share_grouping(low: Mention, high: Mention) -> None:
    """Let one end prove that the other's mark groups thousands: `495,000 - 1,190,000`."""
    for end, other in ((low, high.numeral), (high, low.numeral)):
        mark = end.numeral and end.numeral.open_mark
        if end.numeral and mark and other and other.vote == OTHER_MARK.get(mark):
            is_proved = mark in other.written and low.magnitude == high.magnitude
            end.numeral = end.numeral._replace(vote=other.vote) if is_proved else end.numeral


def _is_range(tokens: Tokens, low: Mention, high: Mention) -> bool:
    link = tokens[high.first - 1]
    is_link = "to" in link or ("and" in link and "between" in tokens.at(low.first - 1))
    between = [token.key for token in tokens[low.last + 1 : high.first - 1]]
    is_repeated = between == [token.key for token in tokens[high.last + 1 :][: len(between)]]
    is_period = len(between) < 3 and {"per", "period"} & {*tokens[low.last + 1].meanings}
    if not is_link or (between and not (is_period and is_repeated)):  # $25/hr - $30/hr
        return False
    if low.unit and high.unit:
        return low.unit.dimension == high.unit.dimension.partition("/")[0]
    return not (low.is_money and high.unit) and not (low.unit and high.is_money)


def check_order(text: str, low: Fraction, high: Fraction | None) -> None:
    """Refuse a range whose second end is the lower."""
    if high is not None and high < low:
        raise ParseError("invalid_range", text, "the second number is the lower one", EXTRACT)

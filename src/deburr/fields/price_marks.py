"""What a column of prices proves about a mark before three digits, even against its locale."""

import re
from functools import lru_cache

from deburr.errors import ParseError
from deburr.fields.survey import Decision, Finding, Survey
from deburr.locales.currencies import minor_digits
from deburr.values.money import MoneyReader
from deburr.values.numeral import OTHER_MARK
from deburr.values.price_terms import Per
from deburr.values.settings import CONFLICT, Settings
from deburr.values.shape import MAX_PLANS

QUESTION = "marks"
# Its answers. All but the first two come after the mark that they are about.
_WHOLE, _OTHER = "whole", "other"
_TWICE = "twice"  # 1,250,000 or 1,250.50
_LONG, _SHORT = "long", "short"  # 21,500, and 1,799 which may be a tariff
_PADDED = "padded"  # 85.000 in schema.org data
_FINE = "fine"  # 0.886, which has three decimals whatever the locale

_ENOUGH = 10  # prices with three digits after the mark
_STRAYS = 0.05  # the share of a column's prices that can be slips of the pen
_GROUPED = re.compile(r"(?<![0-9.,])([1-9][0-9]{0,2})([.,])([0-9]{3})(?![0-9])([.,][0-9])?")
_THREE_DECIMALS = re.compile(r"(?<![0-9.,])0([.,])(?!000)[0-9]{3}(?![0-9.,])")
_MARKED = re.compile(r"[0-9][.,][0-9]")


class MarkReader:
    """Tells what one price shows of its marks, whatever the survey has decided so far."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings._replace(surveyed_decimal=None, scale=0)
        self._reader = lru_cache(2)(self._reader_for)
        self._is_ordinary = lru_cache(MAX_PLANS)(self._is_ordinary_price)

    def answer(self, text: str, vote: str | None) -> str:
        """The answer to QUESTION. `vote` is what the text shows of the decimal mark."""
        found = _GROUPED.search(text) if vote else None
        if found is None:
            if fine := _THREE_DECIMALS.search(text):
                return fine[1] + _FINE
            return _OTHER if _MARKED.search(text) else _WHOLE
        lead, mark, _, more = found.groups()
        if more:
            return mark + _TWICE
        if not self._is_ordinary(f"{text[: found.start()]}1{mark}000{text[found.end() :]}", mark):
            return _OTHER
        if self._settings.in_schema_org and mark == ".":
            return mark + _PADDED
        return mark + (_LONG if len(lead) > 1 else _SHORT)

    def _reader_for(self, mark: str) -> MoneyReader:
        return MoneyReader(self._settings._replace(decimal="." if mark == "," else ","))

    def _is_ordinary_price(self, thousand: str, mark: str) -> bool:
        """False where three decimals are usual: before a magnitude, in a tariff, or in dinars."""
        reader = self._reader(mark)
        try:
            price = reader.read(thousand)
        except ParseError:
            return False
        per = Per(price.per) if price.per else reader.expected
        is_fine = minor_digits(price.currency or reader.regional) == 3 or (per and per.is_tariff)
        return abs(price.amount) == 1000 and not is_fine


def with_proved_grouping(decision: Decision, survey: Survey, usual: str | None) -> Decision:
    """Amend the decision on the decimal mark by what only prices can prove."""
    decimals, marks = survey.own("decimal"), survey.own(QUESTION).votes
    proved = [mark for mark in OTHER_MARK if _groups(mark, survey, usual)]
    others = [one for one in decision.findings if one.setting != "decimal"]
    for mark in OTHER_MARK:  # share prices, padded to three decimals
        is_fine = marks[mark + _FINE] > marks[_WHOLE] + marks[mark + _TWICE]
        if is_fine and mark != usual and decimals.waiting and not decimals.votes[OTHER_MARK[mark]]:
            finding = Finding("decimal", mark, "values", decimals.described(), decimals.waiting)
            return Decision({"decimal": mark}, [*others, finding])
    if len(proved) == 1 and decimals.waiting and (proved == [usual] or marks["." + _PADDED]):
        decimal, evidence = OTHER_MARK[proved[0]], f"the prices group thousands by {proved[0]!r}"
        finding = Finding("decimal", decimal, "values", evidence, decimals.waiting)
        return Decision({"decimal": decimal}, [*others, finding])
    dissent = decimals.votes[OTHER_MARK[usual]] if usual else 0
    is_stray = 0 < dissent < min(_STRAYS * marks.total(), decimals.waiting)
    if decision.conventions.get("decimal") == CONFLICT and is_stray:
        finding = Finding("decimal", usual, "locale", decimals.described(), decimals.waiting)
        return Decision({}, [*others, finding])
    return decision


def _groups(mark: str, survey: Survey, usual: str | None) -> bool:
    """Whether the column proves that the mark groups thousands."""
    marks = survey.own(QUESTION).votes
    if against := survey.own("decimal").votes[mark]:
        grouped = sum(marks[mark + kind] for kind in (_TWICE, _LONG, _SHORT))
        return against < marks[mark + _TWICE] and against < _STRAYS * grouped
    # A site that pads its decimals to three would pad a whole price too.
    is_unpadded = marks[mark + _PADDED] >= _ENOUGH and marks[_WHOLE] and usual == OTHER_MARK[mark]
    is_many = marks[mark + _LONG] and marks[mark + _LONG] + marks[mark + _SHORT] >= _ENOUGH
    return bool(marks[mark + _TWICE] or is_many or is_unpadded)

"""The shape of a date to a plan: where each part stands. No digit's value is known here."""

import re

from deburr.errors import ParseError
from deburr.values.date_calendars import YEAR_ZERO, calendar_of
from deburr.values.date_shape import DatePlan
from deburr.values.date_shift import ShiftPlanner
from deburr.values.lexicon import Lexicon
from deburr.values.settings import Settings

# These two match a shape: seconds or milliseconds since 1970, and 20240503T101500Z.
_UNIX = re.compile(r"(9{9,10})(?:\.(9{1,9}))?|(9{10})(999)")
_COMPACT = re.compile(r"(9999)(99)(99)(?:T?(99)(99)(99)?(Z)?)?")

# The patterns below match a text's letters, one a token; date_shape.py has their legend.
_GAP = "[-/.,f_]*"
_DAY, _YEAR = r"(?P<day>n)[o.d]?", r"(?:'?(?P<year>[Yn])y?)"
_TIMES = [
    re.compile(pattern)
    for pattern in (
        r"@?(?P<half>a)?(?P<clock>t)h?(?P<late>a)?",  # at 10:15 pm
        # 10 h 15, and 10時15分30秒
        r"@?(?P<half>a)?(?P<hour>n)h(?P<minute>n)[ru]?(?:(?P<second>n)[ru])?(?![-/.]n|M)",
        # at 10, 10 pm, 10.15 o'clock
        r"(?:(?P<half>a)|(?<![-/.]))(?:@|(?=n(?:\.n)?[ha]))(?P<hour>n)"
        r"(?:\.(?P<minute>n))?(?![-/.]n|[o.]?f?M)h?(?P<late>a)?",
        # 10.15 straight after a whole date
        r"(?:(?<=[-/.M]Y)|(?<=Y[-/.]n[-/.]n))[,-]?(?P<hour>n)\.(?P<minute>n)(?![-/.]n)",
    )
]
_OFFSET = re.compile(r"(?P<name>z)?(?:(?P<sign>[-+])(?P<digits>[tYn]))?")  # CET, +0200, GMT+2
_NAMED = [
    re.compile(pattern)
    for pattern in (
        rf"(?P<year>Y)y?{_GAP}(?P<month>M){_GAP}{_DAY}",  # 2024 May 3
        rf"(?P<year>Y)y?{_GAP}{_DAY}{_GAP}(?P<month>M)",  # 2024, 3 May
        rf"{_DAY}{_GAP}(?P<year>Y){_GAP}(?P<month>M)",  # 3 2024 May
        rf"(?P<month>M){_GAP}(?P<year>Y){_GAP}{_DAY}",  # May 2024 3
        # 3 May and May 3, with a year next or after the time
        rf"{_DAY}{_GAP}(?P<month>M)(?:[-/.,f_>]*{_YEAR}(?!w))?(?:[-/.,f_>]*(?P<late_year>Y))?",
        rf"(?P<month>M){_GAP}{_DAY}(?:[-/.,f_>]*{_YEAR}(?!w))?(?:[-/.,f_>]*(?P<late_year>Y))?",
        r"(?:(?P<year>[Yn])y)?(?P<month>n)m(?P<day>n)d?",  # 2024年5月3日
        rf"(?P<day>n)v(?P<month>n)(?:{_GAP}(?P<year>Y))?",  # 3 tháng 5, 2024
        r"(?P<year>Y)(?P<mark>[-/.]?)(?P<month>n)(?P=mark)(?P<day>n)",  # 2024-05-03
    )
]
# 令和7年8月14日, R7.8.14, and 114/08/14 in Taiwan.
_IN_ERA = re.compile(
    r"(?:e(?P<year>[nN])y?|(?P<first>E)|(?P<bare>N)(?:y|(?=[-/.]n)))"
    r"(?:[-/.]?(?P<month>n)m?(?:[-/.]?(?P<day>n)d?)?)?"
)
_NUMERIC = re.compile(r"(n)([-/.])(n)\2'?([Yn])|(n)()(n)(Y)")  # 3/5/24, 3 5 2024
# 3/5 and 3.5., where no further number is joined to them.
_YEARLESS = re.compile(r"(?<![-/.n])(?:(n)[-/](n)|(n)\.(n)(?:\.|(?=[-,]?_)))(?![-/.]?[nYN])")
# May 2024, 05/24 and 2024-05.
_MONTHS = re.compile(
    rf"(?P<month>[Mn])(?:{_GAP}(?P<year>Y)|[-/']'?(?P<short>n))"
    rf"|(?P<year_first>Y)y?{_GAP}(?P<month_last>[Mn])m?"
)


def plan_date(shape: str, lexicon: Lexicon, settings: Settings) -> DatePlan:
    """Work out where the parts of a date stand in every text of this shape.

    Raises ParseError, whose text is the shape.
    """
    if unix := _UNIX.fullmatch(shape):
        seconds = 1 if unix[1] else 3
        clock = {"fraction": slice(*unix.span(seconds + 1))} if unix[seconds + 1] else {}
        whole = [(slice(None), "unix_time", "Unix time")]
        return DatePlan(unix=slice(*unix.span(seconds)), clock=clock, explanations=whole)
    if compact := _COMPACT.fullmatch(shape):
        year, month, day, *time = (slice(*compact.span(n)) for n in range(1, 7) if compact[n])
        clock = dict(zip(("hour", "minute", "second"), time, strict=False))
        zone, whole = 0 if compact[7] else None, [(slice(None), "date", "ISO 8601")]
        return DatePlan({"": (year, month, day)}, clock=clock, zone=zone, explanations=whole)
    return _Planner(shape, lexicon, settings).plan()


class _Planner(ShiftPlanner):
    """Takes the relative date, time, date and weekday from a shape, and refuses what is left."""

    def plan(self) -> DatePlan:
        """The plan for the shape. Raises ParseError where it is not one date."""
        self._read_shifts()
        self._read_time()
        if not self._plan.shifts and not self._read_era_date():
            self._read_date()
        self._read_weekday()
        self._check_rest()
        explained = enumerate(token.explanation() for token in self._tokens)
        self._plan.explanations = [
            (self._slice(at), one.role, one.wording) for at, one in explained
        ]
        return self._plan

    def _read_time(self) -> None:
        match = next(filter(None, (pattern.search(self._letters) for pattern in _TIMES)), None)
        if match is None:
            return
        at = {name: match.start(name) for name, text in match.groupdict().items() if text}
        names = ("hour", "minute", "second", "fraction")
        if "clock" in at:
            number = self._tokens[at["clock"]].meanings["number"]
            self._plan.clock = {n: self._slice(at["clock"], n) for n in names if number[n]}
        else:
            self._plan.clock = {name: self._slice(at[name]) for name in names if name in at}
        if (half := at.get("late", at.get("half"))) is not None:
            self._plan.half = self._tokens[half].meanings["half"]
        self._take(*match.span(), "time")
        self._read_zone(match.end())

    def _read_zone(self, start: int) -> None:
        start += self._tokens.at(start).key == "(" and self._letters[start + 1 : start + 2] == "z"
        match = _OFFSET.match(self._letters, start)
        assert match is not None
        stop, digits = match.end(), match.start("digits")
        if match["name"]:
            self._plan.zone = self._tokens[start].meanings["zone"]
        if match["sign"] and self._is_offset(match):
            whole, sign = self._slice(digits), -1 if match["sign"] == "-" else 1
            minutes = None if match["digits"] == "n" else slice(whole.stop - 2, whole.stop)
            hours = slice(whole.start, whole.start + 2) if match["digits"] == "Y" else whole
            hours = self._slice(digits, "hour") if match["digits"] == "t" else hours
            self._plan.offset = sign, hours, minutes
            if self._tokens.at(stop).key == "(" and self._tokens[-1].key == ")":
                stop = len(self._tokens)  # JavaScript repeats the zone in words
            stop += self._letters[stop : stop + 1] == "z"
        elif match["sign"]:
            stop = match.start("sign")
        self._take(start, stop, "zone")
        stray = self._tokens.at(stop + (self._tokens.at(stop).key == "("))
        if stray.is_unknown and (stray.text.isupper() or "zone_word" in self._tokens.at(stop + 1)):
            raise self._refusal("unknown_zone", f"{stray.text!r} is no known time zone")

    def _is_offset(self, match: re.Match[str]) -> bool:
        """In `3 May 10:00-12:00` the second time ends a range."""
        if not self._tokens[match.start("digits")].glued:
            return False
        is_marked = "second" in self._plan.clock or "9T9" in self._shape or match["name"]
        return bool(is_marked) or match["sign"] == "+" or match["digits"] == "Y"

    def _read_era_date(self) -> bool:
        """Read a date whose year counts from an era, and say whether there is one."""
        if not (match := _IN_ERA.search(self._letters)):
            return False
        at = {name: match.start(name) for name, text in match.groupdict().items() if text}
        head = self._tokens[match.start()]
        if "bare" not in at:
            self._plan.year_zero = head.meanings.get("era") or head.meanings["first_year"]
        elif (
            len(head.text) == 3 and "month" in at and calendar_of(self._settings.locale) == "minguo"
        ):
            self._plan.year_zero, at["year"] = YEAR_ZERO["minguo"], at["bare"]
        else:
            return False
        if "day" not in at:
            self._check_precision("month" if "month" in at else "year")
        year, month, day = (
            self._slot(at[name], name) if name in at else 1 for name in ("year", "month", "day")
        )
        self._plan.candidates[""] = year, month, day
        self._take(*match.span(), "date")
        return True

    def _read_date(self) -> None:
        letters, precision = self._letters.replace("@", "f"), self._settings.precision
        if match := _NUMERIC.search(letters):
            is_short = match[0][-1] == "n"
            if not is_short or not re.match("Y[-/.]", letters[max(match.start() - 2, 0) :]):
                first, second, year = (
                    self._slot(at, "date") for at in range(*match.span()) if letters[at] in "nY"
                )
                self._plan.candidates = {"DMY": (year, second, first), "MDY": (year, first, second)}
                if is_short:
                    self._plan.candidates["YMD"] = first, second, year
                self._plan.separator = match[2] or ""
                return self._take(*match.span(), "date")
        is_month = precision != "day" and re.fullmatch("[^nYM]*M[-/']'?n[^nYM]*", letters)
        if not is_month and (
            match := next(filter(None, (p.search(letters) for p in _NAMED)), None)
        ):
            slots = {
                name.removeprefix("late_"): self._slot(
                    match.start(name), name.removeprefix("late_")
                )
                for name, text in match.groupdict().items()
                if text and name != "mark"
            }
            if match.groupdict().get("year") and match.groupdict().get("late_year"):
                raise self._refusal("several_values", "it holds more than one date")
            self._plan.candidates[""] = slots.get("year"), slots["month"], slots["day"]
            if self._settings.date_order == "YMD" and re.fullmatch("n[-/]M[-/]n", match[0]):
                self._plan.candidates[""] = slots["day"], slots["month"], slots["year"]
            return self._take(*match.span(), "date")
        if precision == "day" and (match := _YEARLESS.search(letters)):
            first, second = self._slot(match.start(), "date"), self._slot(match.start() + 2, "date")
            self._plan.candidates = {"DMY": (None, second, first), "MDY": (None, first, second)}
            self._plan.separator = match[0][1]
            is_padded = len(self._tokens[match.start() + 2].text) == 2
            self._plan.may_be_month = (
                is_padded and match[0][1] != "." and not self._plan.clock and "W" not in letters
            )
            return self._take(*match.span(), "date")
        return self._read_period(letters)

    def _read_period(self, letters: str) -> None:
        """Read a month or a year that has no day."""
        if match := _MONTHS.search(letters):
            at = [match.start(name) for name, text in match.groupdict().items() if text]
            month, year = at if match["month"] else reversed(at)
            needed, parts = "month", (self._slot(year, "year"), self._slot(month, "month"), 1)
        elif match := re.fullmatch(r"[^nYNM]*(Y)y?[^nYNM]*", letters):
            needed, parts = "year", (self._slot(match.start(1), "year"), 1, 1)
        else:
            return
        self._check_precision(needed)
        self._plan.candidates[""] = parts
        self._take(*match.span(0 if needed == "month" else 1), needed)

    def _check_precision(self, needed: str) -> None:
        if self._settings.precision not in (needed, "year"):
            message = f"it names a {needed}, not a day"
            raise ParseError("no_day", self._shape, message, f"set precision: {needed}", (needed,))

    def _read_weekday(self) -> None:
        if (at := self._letters.find("W")) < 0:
            return
        is_alone = not (self._plan.candidates or self._plan.shifts)
        if is_alone and "w" in self._letters:
            return  # "Black Friday"
        self._plan.weekday = self._tokens[at].meanings["weekday"]
        self._take(at, at + 1, "weekday")
        if is_alone and (last := self._letters.find("L")) >= 0:
            self._plan.skips_today = True
            self._take(last, last + 1, "relative", "the one before today")

    def _check_rest(self) -> None:
        """Refuse a shape whose unread tokens may change its meaning."""
        plan, letters = self._plan, self._letters
        if not (plan.candidates or plan.shifts or plan.weekday is not None):
            raise self._refusal("no_date", "it holds no date")
        if plan.clock and not plan.half and "a" in letters:
            raise self._refusal("unknown_word", "it is unclear which half of the day is meant")
        self._check_tense()
        if plan.candidates and re.search("nw_", letters):  # du 3 au 5 mai
            raise self._refusal("several_values", "a second date or number is left over")
        if plan.shifts and any(
            t.meanings.get("one", 1) > 1 and not t.used_as for t in self._tokens
        ):
            raise self._refusal("several_values", "a number word is left over")
        # A number with its own noun, such as "75+ applications", is no part of the date.
        rest = re.sub(r"(?<![-/._])[nN](?:[.,]N)?\+?w", lambda noun: " " * len(noun[0]), letters)
        rest = re.sub(r"L(?=[lw])", " ", rest)  # "last updated"
        if stray := re.search("[nYNtMWDz]", rest):
            message = f"{'a second date or number' if stray[0] != 'z' else 'a zone'} is left over"
            raise self._refusal("several_values", message)
        if stray := re.search("[!bLu<eE]|(?<=_)w(?=_)", rest):
            word = self._tokens[stray.start()].text
            raise self._refusal("unknown_word", f"{word!r} may change the date's meaning")

    def _check_tense(self) -> None:
        plan = self._plan
        is_dated = plan.shifts or any(parts[0] is not None for parts in plan.candidates.values())
        ahead = next((token for token in self._tokens if "ahead" in token), None)
        if ahead and not is_dated and self._settings.tense == "past":
            message = f"{ahead.text!r} speaks of a day to come"
            raise ParseError("wrong_tense", self._shape, message, "set tense: future", ("future",))

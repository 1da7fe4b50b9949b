"""The date and time in a file's name or folder."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta, timezone

_YEAR, _MONTH, _DAY = r"(?:19|20)\d\d", r"(?:0[1-9]|1[0-2])", r"(?:0[1-9]|[12]\d|3[01])"
_HOUR, _SIXTY = r"(?:[01]\d|2[0-3])", r"[0-5]\d"
_STAMP = re.compile(
    rf"""(?<!\d)(?:
        \d\d?(?P<day_first>[-_.])\d\d?(?P=day_first){_YEAR}(?P=day_first)  # a time may follow
      | (?P<year>{_YEAR})(?P<mark>[-_./]?)(?P<month>{_MONTH})(?P=mark)(?P<day>{_DAY})
        (?:
            (?P<lead>[-_. ]|_?T)(?!{_YEAR}[-_.]{_MONTH}[-_.]{_DAY}(?!\d))
            (?P<hour>{_HOUR})(?P<colon>[-_.:]?)(?P<minute>{_SIXTY})
            (?:(?P=colon)(?P<second>{_SIXTY})(?:[.,]\d{{1,9}})?)?
            (?:
                (?P<utc>Z(?![a-z]))
              | (?P<sign>\+|(?(second)-|(?!)))(?P<hours>0\d|1[0-4])[-_:]?(?P<minutes>00|30|45)
            )?
          | T{_HOUR}
        )?(?!\d)
    )""",
    re.VERBOSE | re.ASCII,
)
_EXTENSIONS = r"(?:\.[A-Za-z]\w*)*$"
# A Unix time, or a date and time in one number. It may be an article number, so gives no date.
_NUMBER = re.compile(
    rf"(?<!\d)(?:[12]\d{{9}}(?:\d{{3}})?|{_YEAR}{_MONTH}{_DAY}{_HOUR}(?:{_SIXTY}){{1,2}})"
    rf"(?={_EXTENSIONS})"
)
_HOLE = "\0"  # no path holds this
_HOLE_WITH_SEPARATORS = re.compile(
    r"(?<![^/])\0(?:[-_. ]*\0)*(?:/|[-_ ]+|\.(?=[^./]+\.(?!gz$|zstd?$)))?|[-_. =]*\0"
)


def stamp_in(name: str) -> datetime | date | None:
    """The year-first date in a file's name, or else in the nearest folder that has one.

    With a time it is a datetime, naive unless it has a zone. Two dates in one name give None.
    """
    by_folder = [(name.count("/", match.end()), stamp) for match, stamp in _stamps(name)]
    nearest = min((distance for distance, _ in by_folder), default=None)
    stamps = {stamp for distance, stamp in by_folder if distance == nearest}
    return stamps.pop() if len(stamps) == 1 else None


def undated(name: str) -> str:
    """The path without its dates and times, which is the same from night to night."""
    for match, _ in reversed(list(_stamps(name))):
        name = name[: match.start()] + _HOLE + name[match.end() :]
    return _HOLE_WITH_SEPARATORS.sub("", _NUMBER.sub(_HOLE, name))


def _stamps(name: str) -> Iterator[tuple[re.Match[str], datetime | date]]:
    """Each valid year-first date in a path, with its time if it has one."""
    for match in _STAMP.finditer(name):
        if match["day_first"]:
            continue
        try:
            day = date(int(match["year"]), int(match["month"]), int(match["day"]))
        except ValueError:
            continue
        clock = _time_in(match)
        yield match, day if clock is None else datetime.combine(day, clock)


def _time_in(match: re.Match[str]) -> time | None:
    # Four bare digits may as well number the parts of one night.
    if not match["hour"] or not (match["colon"] or match["second"] or "T" in match["lead"]):
        return None
    zone = UTC if match["utc"] else None
    if match["sign"]:
        offset = timedelta(hours=int(match["hours"]), minutes=int(match["minutes"]))
        zone = timezone(-offset if match["sign"] == "-" else offset)
    return time(int(match["hour"]), int(match["minute"]), int(match["second"] or 0), tzinfo=zone)

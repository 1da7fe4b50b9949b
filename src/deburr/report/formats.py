"""How the pages write numbers, times and users' text."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any

from markupsafe import Markup, escape

from deburr.report.charts import bars, line
from deburr.report.model import Setting
from deburr.values.decimals import unpadded

_LONG = 140  # characters; a longer text is folded, and opens on a click
_FOLDED = Markup('<details class="long"><summary><span>{}…</span></summary>{}</details>')
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_CODE = Markup("<code>{}</code>")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def share(part: float, whole: float = 1) -> str:
    percent = 100 * part / whole if whole else 0
    if 0 < percent < 1 or 99 < percent < 100:  # so that a few are never shown as none
        return "<1%" if percent < 1 else ">99%"
    return f"{percent:.0f}%"


def moment(time: datetime | str) -> str:
    time = (datetime.fromisoformat(time) if isinstance(time, str) else time).astimezone(UTC)
    return f"{time.day} {time:%b %Y, %H:%M} UTC"


def figure(value: float, kind: str) -> str:
    """A statistic of a column of this kind, which holds a date as seconds since 1970."""
    if kind in ("date", "datetime"):
        time = _EPOCH + timedelta(seconds=value)
        return time.date().isoformat() if kind == "date" else moment(time)
    return f"{value:,.0f}" if value.is_integer() else f"{Decimal(repr(value)):,f}"


def shown(value: Any) -> str:
    """A clean value with all its digits. Null is the empty text."""
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case Decimal():
            return f"{unpadded(value):f}"
        case datetime():
            return value.isoformat(" ")
        case list():
            return ", ".join(map(shown, value))
    return str(value)


def text(value: Any, wrapped: Callable[[str], Markup] = escape) -> Markup:
    """A text of any length, as HTML."""
    whole = shown(value)
    if len(whole) <= _LONG:
        return wrapped(whole)
    return _FOLDED.format(wrapped(whole[: _LONG // 2]), wrapped(whole))


def raw(value: Any) -> Markup:
    """As `text`, for input whose every character counts."""
    return text(value, _CODE.format)


def place(file: str | None, row: int) -> str:
    return f"{(file or '').rpartition('/')[2]} row {row}".strip()


def config_lines(setting: Setting) -> str:
    from deburr.config import edit  # few runs need it

    return "\n".join(edit.lines_of([edit.Setting(tuple(setting.path), setting.value)]))


def pairs(names: Iterable[str]) -> list[tuple[str, str]]:
    return [(name, name) for name in names]


FILTERS: dict[str, Callable[..., Any]] = {
    "count": "{:,}".format,
    **{one.__name__: one for one in (counted, share, moment, figure, shown, text, raw, pairs)},
    "place": place,
    "config_lines": config_lines,
    "lookup": lambda key, mapping: mapping[key],
    "bars": bars,
    "line": line,
}

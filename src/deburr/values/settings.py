"""Everything beside its text that decides how a value is read."""

from typing import Final, Literal, NamedTuple, get_args

DecimalMark = Literal[".", ","]
DateOrder = Literal["DMY", "MDY", "YMD"]
Tax = Literal["included", "excluded"]

# What the survey reports in place of a convention.
CONFLICT: Final = "conflict"  # the column holds evidence for more than one reading
UNSETTLED: Final = "unsettled"  # the column holds too little, and other fields belie the locale

# A vote is what a value shows of its column's convention: a decimal mark or a date order that it
# proves by itself, OPEN when it needs the convention to be read, or None when it shows nothing.
OPEN: Final = "open"


class Settings(NamedTuple):
    """All that decides how a value is read, beside its text.

    Hashable, so that readers and their plans are cached by it.
    """

    locale: str | None = None
    currency: str | None = None
    tax: Tax | None = None
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    timezone: str | None = None
    base_url: str | None = None

    # Settled by the survey. They rank below an explicit setting and above the locale.
    surveyed_decimal: str | None = None
    surveyed_date_order: str | None = None

    unit: str | None = None
    assume_unit: str | None = None
    assume_per: str | None = None  # the period of a rate, where a value gives only the top unit
    per: str | None = None  # the period or unit that the field expects of a price
    scale: int = 0  # the power of ten that a key gives a bare price, as `price (k€)` does
    subjects: tuple[str, ...] = ()  # what the key says that the values are about, such as "floor"
    in_schema_org: bool = False  # where a dot is meant to be the decimal mark
    whole: bool = False  # the field has `round: 0`
    find: bool = False
    precision: Literal["day", "month", "year"] = "day"
    tense: Literal["past", "future"] = "past"

    # In a file nothing falls back to UTC or to the clock.
    in_file: bool = False

    # The user's additions, each a word and its meaning: ("tarief", "label"), ("krat", "24 piece").
    words: tuple[tuple[str, str], ...] = ()
    units: tuple[tuple[str, str], ...] = ()


def checked(settings: Settings) -> Settings:
    """Return the settings of a direct call, or raise ValueError for an option that is not valid."""
    if settings.decimal not in (None, *get_args(DecimalMark)):
        raise ValueError(f'decimal is "." or ",", not {settings.decimal!r}')
    if settings.date_order not in (None, *get_args(DateOrder)):
        raise ValueError(f"date_order is DMY, MDY or YMD, not {settings.date_order!r}")
    return settings

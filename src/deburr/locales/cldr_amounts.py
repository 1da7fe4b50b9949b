"""How CLDR says that a locale writes numbers and units."""

from collections.abc import Iterator

from babel import Locale

from deburr.locales.stored import stored


@stored
def decimal_mark(locale: Locale) -> str:
    """The mark that the locale writes before decimals."""
    return str(locale.number_symbols["latn"]["decimal"])


@stored
def groups_by_space(locale: Locale) -> bool:
    """Whether the locale groups thousands with a space."""
    return bool(locale.number_symbols["latn"]["group"].isspace())


def magnitude_words(locale: Locale) -> Iterator[tuple[str, int | None]]:
    """Each word such as `Mio.` with its factor, or with None if it precedes the number."""
    for by_plural in (
        *locale.compact_decimal_formats.values(),
        *locale.compact_currency_formats.values(),
    ):
        for by_size in by_plural.values():
            for size, format in by_size.items():
                pattern = format.pattern.partition(";")[0].replace("'", "").replace("¤", " ")
                before, zero, rest = pattern.partition("0")
                after = rest.lstrip("0")
                if zero and any(letter.isalpha() for letter in before):
                    yield before, None
                elif zero and after.strip():
                    yield after, int(size) // 10 ** (len(rest) - len(after))


def unit_names(locale: Locale, unit: str) -> Iterator[tuple[str, bool]]:
    """Each name that follows a number, and whether it is written out in full."""
    by_length = locale._data["unit_patterns"].get(unit, {})  # Babel can only format with these
    for length in ("long", "short"):
        by_form = by_length.get(length, {})
        for pattern in {by_form[form] for form in by_form if form != "per"}:
            before, number, after = pattern.partition("{0}")
            if number and not any(letter.isalpha() for letter in before):
                yield after, length == "long"

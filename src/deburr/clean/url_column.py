"""`UrlReader.read` for the plain URLs of a column."""

import polars as pl

from deburr.values.url import TRACKING, UrlReader

_SAFE = "-A-Za-z0-9._\\~%+=@!$'()*,;\u00c0-\u167f\u1e00-\u1fff\u3041-\ud7a3"
_ORIGIN = r"https?://[a-z0-9-]+(?:\.[a-z0-9-]+)*"
# No empty or dotted segment and no colon, so nothing to resolve and no second origin.
_SEGMENT = f"/[[{_SAFE}]--.][{_SAFE}]*"
_QUERY = f"(?:\\?[{_SAFE}&/:|\\[\\]]+)?(?:#[[{_SAFE}/]--.]*)?"
_ABSOLUTE = f"^{_ORIGIN}(?:{_SEGMENT})*/?{_QUERY}$"
_FROM_ROOT = f"^(?:{_SEGMENT})+/?{_QUERY}$"


def evaluate_urls(reader: UrlReader, texts: pl.Series) -> pl.Series:
    """The URL where Polars alone can tell it, and null where `reader.read` must decide."""
    text = pl.first()
    plain = pl.when(text.str.contains(_ABSOLUTE)).then(text)
    if reader.origin and texts.str.starts_with("/").any():
        is_rooted = text.str.contains(_FROM_ROOT) & ~text.str.contains("/.", literal=True)
        plain = plain.when(is_rooted).then(pl.lit(reader.origin) + text)  # type: ignore[assignment]
    urls = texts.to_frame().select(plain).to_series()
    queried = urls.str.contains("?", literal=True).arg_true()
    tracked = queried.filter(urls.gather(queried).str.contains(f"[?&]{TRACKING}"))
    return urls.scatter(tracked, _drop_tracking(urls.gather(tracked))) if len(tracked) else urls


def _drop_tracking(urls: pl.Series) -> pl.Series:
    return (
        urls.str.replace("?", "?&", literal=True)
        .str.replace_all(f"&{TRACKING}[^&#]*", "")
        .str.replace("?&", "?", literal=True)
        .str.replace("?#", "#", literal=True)
        .str.strip_suffix("?")
    )

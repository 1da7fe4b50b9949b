"""Web addresses: made absolute and rid of tracking, and otherwise left as they are."""

import re
from urllib.parse import quote, urljoin

from babel.core import get_global

from deburr.errors import ParseError
from deburr.values.mojibake import fix_mojibake
from deburr.values.settings import Settings
from deburr.values.shape import Explanation
from deburr.values.text import is_missing

# Only names that never tell one page from another; `ref`, `sid` and `cid` sometimes do.
_TRACKING_NAMES = (
    "(?:utm|mtm|hsa|pd_rd|pf_rd)_[a-z0-9_]+|pk_(?:campaign|kwd|keyword|source|medium|content)"
    "|gclid|gclsrc|dclid|gbraid|wbraid|gad_source|gad_campaignid|srsltid|_ga|_gl|fbclid|mibextid"
    "|igshid|igsh|msclkid|yclid|ysclid|_openstat|ttclid|twclid|li_fat_id|epik|mc_cid|mc_eid"
    "|_hsenc|_hsmi|__hstc|__hssc|__hsfp|mkt_tok|_kx|vero_id|s_kwcid|ef_id|irclickid|cjevent"
    "|awc|zanpid|ranmid|raneaid|ransiteid|spm|_trksid|_trkparms|otracker1?|ref_|wt_mc|xtor"
)
TRACKING = f"(?i:{_TRACKING_NAMES})="  # Polars runs this too
_TRACKING = re.compile(f"&{TRACKING}[^&]*", re.ASCII)
_PARTS = re.compile(r"(https?)://([^/?#]*)([^?#]*)(?:\?([^#]*))?(#.*)?", re.IGNORECASE)
# An optional user, then an IPv6 address or dotted labels free of punctuation, then a port.
_AUTHORITY = re.compile(
    r"([^@\\]*@)?(\[[0-9a-fA-F:.]+\]|[^\x00-,./:-@\[-^`{-\xa0]+"
    r"(?:\.[^\x00-,./:-@\[-^`{-\xa0]+)*\.?)(:[0-9]{1,5})?"
)
_SCHEME = re.compile(r"([a-zA-Z][a-zA-Z0-9+-]*):")
_HOST_FIRST = re.compile(r"(?:[\w-]+\.)+([a-zA-Z]{2,})(?::[0-9]+)?(?=[/?#]|$)")
_PAGE_ENDINGS = re.compile("s?html?|php|aspx?|jsp|cfm|cgi|do|jpe?g|png|gif|webp|avif|svg|pdf|xml")
_COMMON_DOMAINS = frozenset({"com", "org", "net", "edu", "gov", "info", "biz", "eu", "uk"})
_FILE_ENDINGS = frozenset({"ai", "cc", "md", "ps", "py", "sh", "so"})  # that are countries too
_SECOND_ORIGIN = re.compile(r"^/+https?:/|[\s,;|]https?://", re.IGNORECASE)
# An email address, a CSS url(), or a srcset.
_NO_LINK = re.compile(r"^[^/:?@]+@[^/]+\.[a-z]{2,}(?<!png|jpg)$|^url\(|\s[0-9.]{1,6}[wx](?:,|$)")
_SPACE = re.compile(r"\s")
_CONTROL = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")
_EDGES = " \t\r\n\xa0\u200b\u200e\u200f\ufeff"


class UrlReader:
    """Reads a link as an absolute URL without tracking parameters."""

    def __init__(self, settings: Settings) -> None:
        """Raises ParseError, a ValueError, where `base_url` is not an absolute URL."""
        self._locale = settings.locale
        self._base: str | None = None
        self.origin: str | None = None  # of base_url
        if settings.base_url:
            self._base = self.read(settings.base_url)
            self.origin = "://".join(self._split(self._base, self._base)[:2])

    def read(self, text: str) -> str:
        """The URL. Raises ParseError for a text that is not one web link."""
        scheme, authority, path, query, fragment = self._split(self._absolute(text), text)
        if query:
            query = _TRACKING.sub("", f"&{query}")[1:]
        url = f"{scheme}://{authority}{path}{'?' if query else ''}{query}{fragment}"
        return _SPACE.sub(lambda space: quote(space[0]), url)

    def explain(self, text: str) -> list[Explanation]:
        """The parts of the URL, and which parameters were dropped."""
        absolute = self._absolute(text)
        scheme, authority, path, query, fragment = self._split(absolute, text)
        source = "origin" if absolute == text.strip(_EDGES) else "origin, by base_url"
        explanations = [
            Explanation(f"{scheme}://{authority}", "origin", source),
            Explanation(path, "path", "path"),
        ]
        for parameter in query.split("&"):
            is_tracking = _TRACKING.match(f"&{parameter}")
            role = "tracking" if is_tracking else "parameter"
            explanations.append(
                Explanation(parameter, role, "tracking, dropped" if is_tracking else role)
            )
        return [
            one
            for one in (*explanations, Explanation(fragment, "fragment", "fragment"))
            if one.text
        ]

    def _absolute(self, text: str) -> str:
        link = (text if text.isascii() else fix_mojibake(text)).strip(_EDGES)
        if _CONTROL.search(link):
            raise _invalid(text, "it holds a line break or a control character")
        if _NO_LINK.search(link):
            raise _invalid(text, "this is an e-mail address, CSS or a set of images")
        if link.startswith(("https:\\/\\/", "http:\\/\\/", "\\/")):  # cut out of a script's JSON
            link = link.replace("\\/", "/")
        if scheme := _SCHEME.match(link):
            if scheme[1].lower() not in ("http", "https"):
                message = f"{scheme[1][:20]}: is not http or https"
                raise ParseError("url_scheme", text, message, "use the type identifier to keep it")
            return link
        if not self._is_relative(link):
            raise _invalid(text, "this is no link to a page")
        host = _HOST_FIRST.match(link)
        if host and not _PAGE_ENDINGS.fullmatch(host[1].lower()):
            if self.origin and self.origin.endswith(f"//{host[0].lower()}"):
                return self._resolve(f"//{link}", text)
            if link.lower().startswith("www.") or _is_top_level(host[1], has_path="/" in link):
                return f"https://{link}"
            hint = "set base_url to this site, or add the scheme with `replace`"
            raise ParseError("relative_url", text, "http:// or https:// is missing", hint)
        return self._resolve(link, text)

    def _is_relative(self, link: str) -> bool:
        if link.startswith(("/", "./", "../", "?")):
            return True
        first = link.partition("/")[0]
        is_prose = " " in first or (first == link and link.isalpha())
        is_start = link[:1].isalnum() or link[:1] in "_%"
        return is_start and not is_prose and not is_missing(link, self._locale)

    def _resolve(self, link: str, text: str) -> str:
        if not self._base or not self.origin:
            raise ParseError("relative_url", text, "the URL is relative", "set base_url")
        if link.startswith("//"):
            return f"{self.origin.partition('//')[0]}{link}"
        if link.startswith("/") and "/." not in link:
            return self.origin + link
        if "://" in link.partition("?")[0]:
            raise _invalid(text, "text stands before the URL")
        return urljoin(self._base, link)

    def _split(self, url: str, text: str) -> tuple[str, str, str, str, str]:
        parts = _PARTS.fullmatch(url)
        if not parts:
            raise _invalid(text, "// and a host should follow the scheme")
        scheme, authority, path, query, fragment = parts.groups("")
        if (
            authority.lower().endswith(("http:", "https:"))
            or _SECOND_ORIGIN.search(path)
            or (authority and f"//{authority}/" in f"{path}/")
        ):
            hint = "the scraper put an origin before an absolute link; cut it off with `replace`"
            raise ParseError("doubled_origin", text, "it holds two origins", hint)
        host = _AUTHORITY.fullmatch(authority)
        if not host or int((host[3] or ":0")[1:]) > 65535:
            raise _invalid(text, "the host or its port is not valid")
        user, name, port = host.groups("")
        return scheme.lower(), f"{user}{name.lower()}{port}", path, query, fragment


def _is_top_level(ending: str, *, has_path: bool) -> bool:
    """Whether the end of a dotted name shows that it is a host, and no file or folder."""
    is_country = ending.islower() and ending.upper() in get_global("territory_zones")
    return ending in _COMMON_DOMAINS or (is_country and (has_path or ending not in _FILE_ENDINGS))


def _invalid(text: str, message: str) -> ParseError:
    return ParseError("invalid_url", text, message, "use `extract` to take the link out of it")

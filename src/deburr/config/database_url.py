"""Where a database is. The password never stands in the config."""

import re
from urllib.parse import urlsplit

POSTGRES_SCHEMES = ("postgresql", "postgres")
SQLITE_PREFIX = "sqlite:///"
_PASSWORD = re.compile(r"://[^/@]*:[^@]*@|[?&](?:ssl)?password=", re.IGNORECASE)


def check_database_url(url: str) -> None:
    """Raises ValueError, which never repeats the URL."""
    if _PASSWORD.search(url):
        raise ValueError("take the password out of the URL, and set PGPASSWORD in the environment")
    if urlsplit(url).scheme not in POSTGRES_SCHEMES and len(url.removeprefix(SQLITE_PREFIX)) in (
        0,
        len(url),
    ):
        raise ValueError("write it like postgresql://user@host/database or sqlite:///offers.db")

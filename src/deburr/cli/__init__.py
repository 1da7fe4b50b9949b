"""The deburr command."""

import io
import sys

from deburr.cli.tuning import tune_process


def main() -> None:
    tune_process()
    _set_up_streams()
    from deburr.cli.app import app
    from deburr.errors import ConfigError, DeburrError

    try:
        app()
    except DeburrError as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, ConfigError) else 1)
    except OSError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)


def _set_up_streams() -> None:
    """Files and pipes get UTF-8 on every system, and a terminal gets escapes for what it lacks."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def printable(text: str) -> str:
    """Scraped text cannot steer the terminal."""
    return "".join(c if c.isprintable() or c in "\n\xa0\u202f" else ascii(c)[1:-1] for c in text)

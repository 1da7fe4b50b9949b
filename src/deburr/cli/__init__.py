"""The deburr command."""

import sys

from deburr.cli.tuning import tune_process


def main() -> None:
    tune_process()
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


def printable(text: str) -> str:
    """Scraped text cannot steer the terminal."""
    return "".join(c if c.isprintable() or c in "\n\xa0\u202f" else ascii(c)[1:-1] for c in text)

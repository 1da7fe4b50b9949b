"""The exceptions that deburr raises on purpose. Each message names the cause and the next move."""


class DeburrError(Exception):
    """The run cannot go on. Nothing was published."""


class ConfigError(DeburrError):
    """The config, a vocabulary or the call is wrong."""


class NotFound(ConfigError):
    """The store has no such run."""


class InputError(DeburrError):
    """A whole input file cannot be read."""


class OutputError(DeburrError):
    """The dataset cannot be written."""


class ParseError(ValueError):
    """One value cannot be read. `code` is stable; `hint` names what would settle it.

    `choices` holds the values that the hint offers for a setting, such as currency codes.
    """

    def __init__(
        self, code: str, text: str, message: str, hint: str = "", choices: tuple[str, ...] = ()
    ) -> None:
        super().__init__(code, text, message, hint, choices)
        self.code = code
        self.text = text
        self.message = message
        self.hint = hint
        self.choices = choices

    def __str__(self) -> str:
        shown = self.text if len(self.text) <= 80 else self.text[:79] + "…"
        return f"{shown!r}: {self.message}" + (f" ({self.hint})" if self.hint else "")

"""The two classes that make a field type: its options, and the parser that they set up."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, NamedTuple, TypeAlias, TypeVar

from deburr.config.base import Section
from deburr.config.mistakes import ConfigPath, Origin
from deburr.config.parsing import Parsing
from deburr.config.prices import Convert
from deburr.errors import ParseError
from deburr.fields.objects import ValueObject
from deburr.fields.survey import Decision, Survey
from deburr.kinds import Kind
from deburr.values.settings import Settings
from deburr.values.shape import Explanation
from deburr.values.text import missing_markers, repair_text

if TYPE_CHECKING:
    import polars as pl

    from deburr.config.vocabulary import Vocabulary
    from deburr.fields.recognition import Guess, Member, SampledColumn

# Families of types, whose columns in different sources `init` may merge as one field.
WORDS, CODES, NUMBERS, TIMES = "words", "codes", "numbers", "times"

LinkRole = Literal["gtin", "brand", "price", "size"]

BESIDE = "\x1f"  # no repaired text has it

# The fetch time, or only its date. Where records differ, structs with a `time` or a `day`.
Now: TypeAlias = "date | pl.Series | None"


class ParseContext(NamedTuple):
    """What is known beside a value's text. Values with equal contexts share a parser."""

    settings: Settings  # locale, currency and the like, from the config
    key: str | None = ""  # the input key's name; None for a value from the config or a hook
    conventions: tuple[tuple[str, str], ...] = ()  # what the survey answered, by question
    sibling: str | None = None  # what the record has under one of the type's `sibling_keys`
    is_final: bool = False  # already in the field's own terms: a limit, a default, a hook's result


class Parsed(NamedTuple):
    """A value that was read, or a whole column of them with a series in the place of each."""

    values: Mapping[str, Any]  # by column: `value` and those beside it. What is left out is null
    evidence: Mapping[str, Any] = {}  # for the survey: the answer that it gives, by question


NOTHING = Parsed({})


class Fix(NamedTuple):
    """A setting that would settle a refusal."""

    label: str
    keys: tuple[str, ...]  # they lead to the setting, from its `level`
    value: Any
    level: str = "field"  # field, source, or map for one field of one source
    is_example: bool = False  # the user has to put in their own value


class FieldType(Section, ABC):
    """A type with its options, which are this model's fields and stand in the field's config.

    Only `parser` has to be written. All else has a default that suits a plain text.
    """

    kind: ClassVar[Kind] = "text"  # of the value
    value_name: ClassVar[str] = "value"  # in the struct that `parse_column` gives
    python_types: ClassVar[tuple[type, ...]] = ()  # that stand for this type in a pydantic model
    map_options: ClassVar[tuple[str, ...]] = ()  # the options that a source's `map` can set too
    site_settings: ClassVar[tuple[str, ...]] = ("locale",)  # its parser gets these, and no others
    questions: ClassVar[tuple[str, ...]] = ()  # that the survey decides from its evidence
    counted_only: ClassVar[tuple[str, ...]] = ()  # the questions that need no example values

    identifies: ClassVar[bool] = False  # it says which item this is, so it is in the default `_id`
    is_inherited: ClassVar[bool] = True  # an item that lacks it takes its ancestor's
    is_price: ClassVar[bool] = False  # it changes while the item stays the same
    is_measured: ClassVar[bool] = False  # a move by a power of ten is a fault
    is_varied: ClassVar[bool] = False  # it is a fault when all values become the same
    rounds: ClassVar[bool] = True  # False where a computed value with more `decimals` is a fault
    uses_fetch_time: ClassVar[bool] = False
    # Refusals that only mean "this is for another field", where two of this type read one key.
    sharing_codes: ClassVar[tuple[str, ...]] = ()

    # For `init`.
    # The lowest is asked first: url 10, gtin 20, boolean 30, date 40, money 50, rating 60,
    # identifier 70, quantity 80, number 90, category 100.
    recognition_order: ClassVar[int] = 65
    families: ClassVar[tuple[str, ...]] = ()
    bare_family: ClassVar[str | None] = None  # what its values look like without a sign or unit
    breadth: ClassVar[int] = 0  # where types differ, a field takes the broadest above 0, else text
    id_preference: ClassVar[int] = 0  # the highest above 0 is proposed as the `id`
    reads_anything: ClassVar[bool] = False  # so it needs no `on_error`

    @abstractmethod
    def parser(self, context: ParseContext) -> "Parser[Any]":
        """Make the parser for a context from `narrowed`. Raises ValueError for a bad option."""

    def narrowed(self, context: ParseContext) -> ParseContext:
        """The context with only what matters to this type, so that more values share a parser."""
        kept = (*self.site_settings, "in_file", "words", "units")
        settings = Settings(**{name: getattr(context.settings, name) for name in kept})
        return ParseContext(settings, conventions=context.conventions)

    @classmethod
    def options_for(cls, annotation: Any) -> dict[str, Any] | None:
        """The options with which this type holds exactly this Python type, or else None."""
        return {} if annotation in cls.python_types else None

    @classmethod
    def keeping_all(cls) -> dict[str, Any]:
        """The options with which a field keeps all that a value says."""
        return {}

    def load(self, origin: Origin, location: ConfigPath) -> list[Path]:
        """Read the files that the options at `location` name, and give their paths.

        Paths start from `origin.base`. Raises ConfigError.
        """
        return []

    def load_variant(
        self, original: "FieldType", origin: Origin, location: ConfigPath
    ) -> list[Path]:
        """`load` for a source's variant of a field, which may share what the original loaded."""
        return self.load(origin, location)

    @property
    def needs(self) -> tuple[str, ...]:
        """The other fields whose values the parser gets before each text, joined by `BESIDE`."""
        return ()

    @property
    def leaves_out(self) -> tuple[str, ...]:
        """The other fields whose parts of a text this one leaves out, taking the rest."""
        return ()

    def link(self, name: str, types: Mapping[str, "FieldType"]) -> None:
        """Meet the types of all fields. `name` is this one's. Raises ValueError."""

    @property
    def extra_columns(self) -> dict[str, Kind]:
        """The columns beside the value, by suffix."""
        return {}

    @property
    def parsed_columns(self) -> dict[str, Kind]:
        """All that the parser gives: the value, the extra columns, and what conversion needs."""
        return {"value": self.kind, **self.extra_columns}

    @property
    def conversion(self) -> Convert | None:
        """The terms to which its values are brought once they are read."""
        return None

    @property
    def is_verbatim(self) -> bool:
        """Whether the parser gets the text only trimmed, and not repaired."""
        return False

    @property
    def keeps_raw(self) -> bool:
        """Whether the original text says more than the value, and so gets a `_raw` column."""
        return True

    @property
    def has_format(self) -> bool:
        """Whether a site writes all values in a few forms, so that a new form is worth an alarm."""
        return self.kind != "text"

    @property
    def has_unit(self) -> bool:
        """Whether a word after a number may be its unit, currency or time zone."""
        return self.is_price or self.kind == "datetime" or "unit" in type(self).model_fields

    @property
    def terms(self) -> tuple[str, ...] | None:
        """The only texts that the value can be, where that is known."""
        return None

    @property
    def known(self) -> "Vocabulary | None":
        """The loaded vocabulary."""
        return None

    @property
    def expected_per(self) -> str | None:
        """The period or unit that a price is for, unless its text names another."""
        return None

    @property
    def decimals(self) -> int | None:
        """The decimal places to round to. With 0, the columns hold integers."""
        return None

    @property
    def scale(self) -> str:
        """What its numbers count in. Those of two scales cannot be compared."""
        return ""

    @property
    def comparable_within(self) -> tuple[str, ...]:
        """The extra columns that have to be equal for two values to be comparable."""
        return ()

    def identity(self, values: "pl.Series", *, is_key: bool) -> "pl.Series":
        """The values in the form that tells items apart, for `_id` or else for `dedup.key`."""
        return values

    def link_role(self, name: str) -> LinkRole | None:
        """What a field of this type and name tells `link` about a record, beside its name."""
        return "price" if self.is_price and "currency" in self.extra_columns else None

    def limit(self, field: str, value: Any) -> "tuple[pl.Expr, str] | None":
        """A check's limit where it differs by record, with words to follow it in a message."""
        return None

    def computed_columns(self, parsing: Parsing) -> dict[str, tuple[Any, bool]]:
        """For a computed field, each extra column's value, and whether its inputs can give one."""
        options = dict(self)
        return {name: (options.get(name), False) for name in self.extra_columns}

    def sibling_keys(self, paths: list[str], settings: Settings) -> Iterable[str]:
        """The paths, best first, at which a record may say more about the values at `paths`."""
        return ()

    def decide(self, survey: Survey, settings: Settings) -> Decision:
        """Answer the type's `questions` for a source, from the evidence of all its values."""
        return Decision({}, [])

    @classmethod
    def recognize(cls, column: "SampledColumn", settings: Settings) -> "Guess | None":
        """How `init` should configure a sampled column, or None if it is not of this type."""
        return None

    @classmethod
    def is_like(cls, other: type["FieldType"]) -> bool:
        """Whether the other type is this one, or of one of its families."""
        return cls is other or not set(cls.families).isdisjoint(other.families)

    @classmethod
    def can_line_up(cls, one: "Guess", other: "Guess") -> bool:
        """Whether a column of this type and one with a key of the same meaning can be one field."""
        return True

    @classmethod
    def has_same_content(cls, one: "Member", other: "Member") -> bool:
        """Whether the values alone show that two sources' columns are one field."""
        return WORDS in cls.families and one.column.overlaps(other.column)

    @classmethod
    def merged_options(cls, specs: list[dict[str, Any]]) -> dict[str, Any]:
        """A field's options from the guesses for its columns. The first guess wins."""
        known = {*cls.model_fields, "list"}
        return {key: value for own in reversed(specs) for key, value in own.items() if key in known}


Type = TypeVar("Type", bound=FieldType)


class Parser(ABC, Generic[Type]):
    """Reads the values of one field in one context. Threads share it."""

    is_trivial = False  # `parse_bulk` costs nothing, so it pays even for a few values

    def __init__(self, type: Type, context: ParseContext) -> None:
        self.type, self.context, self.settings = type, context, context.settings

    @abstractmethod
    def parse(self, text: str, is_json: bool, now: date | None) -> Parsed:
        """Read one text as `Parsed({"value": ...})`, or raise ParseError. It is never `n/a`.

        With `is_json` it is a JSON number, true or false. `now` is the fetch time, or its date.
        """

    def parse_bulk(
        self, texts: "pl.Series", is_json: "pl.Series | None", now: Now
    ) -> Parsed | None:
        """Read the rows that Polars can read alone, just as `parse` would. This is optional.

        Where the value stays null, `parse` decides. A parser that can find nothing adds the column
        `is_read`, which is null only in the rows that it leaves to `parse`.
        """
        return None

    def text_of(self, members: ValueObject) -> str | None:
        """The text to read for an object in the place of a value, or None to refuse it."""
        if self.type.kind != "text":
            return members.number("amount") if members.has_only("amount") else None
        return members.text("amount") or (members.text("name") if members.is_schema_org else None)

    def fixes(self, error: ParseError) -> Iterable[Fix]:
        """The settings that would each settle a refusal of this parser."""
        if error.code == "ambiguous_word":
            yield Fix("With your own value", ("locale",), "en_GB", "source", is_example=True)

    def evidence_of(self, error: ParseError) -> Mapping[str, str]:
        """What a refused value shows to the survey."""
        return {}

    def explain(self, text: str) -> list[Explanation]:
        """How each piece of the text was read, for `deburr parse`."""
        return []

    def whole_value(self, values: Mapping[str, Any], wanted: type) -> Any:
        """All of a value as an instance of `wanted`, for the types that have such a class."""
        return values["value"]

    def constant(self, text: str) -> Any:
        """A limit or an allowed value from the config, as a value. Raises ParseError."""
        return self.parse(text, False, None).values.get("value")

    def is_missing(self, marker: str) -> bool:
        """False where a usual missing marker, such as `none`, is a value of this field."""
        return True

    def names_unit(self, text: str) -> bool:
        """Whether brackets in a key, as in `Weight (kg)`, only say what the values are in."""
        return False

    @property
    def may_find_nothing(self) -> bool:
        """Whether a text without a value of this field leaves the field to its next key."""
        return False

    @cached_property
    def markers(self) -> frozenset[str]:
        """The texts that usually stand for no value, in lower case."""
        return missing_markers(self.settings.locale) | self._own_markers

    @cached_property
    def _own_markers(self) -> frozenset[str]:
        own = (word for word, meaning in self.settings.words if meaning == "missing")
        return frozenset(repair_text(word).lower() for word in own)

    def says_nothing(self, text: str) -> bool:
        if (low := text.lower()) not in self.markers:
            return False
        return not text or low in self._own_markers or self.is_missing(text)

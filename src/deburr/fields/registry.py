"""Finds a field type by its name: a built-in one, or one that an installed package adds."""

from functools import cache
from importlib import import_module

from deburr.config.mistakes import suggestion
from deburr.fields.base import FieldType

ENTRY_POINT_GROUP = "deburr.types"
# `money` is the class Money in money.py, which loads when it is first used.
BUILT_IN = (
    "text",
    "identifier",
    "category",
    "country",
    "html",
    "url",
    "gtin",
    "boolean",
    "integer",
    "number",
    "rating",
    "money",
    "quantity",
    "date",
    "datetime",
)


def type_names() -> list[str]:
    from importlib.metadata import entry_points

    return list(dict.fromkeys([*BUILT_IN, *sorted(entry_points(group=ENTRY_POINT_GROUP).names)]))


@cache
def type_named(name: str) -> type[FieldType]:
    """Raises ValueError for a name that is unknown, or a type that cannot be loaded."""
    if name in BUILT_IN:
        found = getattr(import_module(f"deburr.fields.{name}"), name.title())
    else:
        found = _installed(name)
    if not (isinstance(found, type) and issubclass(found, FieldType)):
        raise ValueError(f"the type {name} is no subclass of deburr.fields.FieldType")
    return found


def _installed(name: str) -> object:
    from importlib.metadata import entry_points

    installed = entry_points(group=ENTRY_POINT_GROUP)
    if name not in installed.names:
        raise ValueError(f"{name!r} is not a type" + suggestion(name, type_names()))
    try:
        return installed[name].load()
    except Exception as error:
        raise ValueError(f"the type {name} cannot be loaded: {error}") from error


def all_types() -> dict[str, type[FieldType]]:
    return {name: type_named(name) for name in type_names()}

"""Finds a field type by its name: a built-in one, or one that an installed package adds."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from inspect import isabstract

from deburr.config.mistakes import suggestion
from deburr.fields.base import FieldType

ENTRY_POINT_GROUP = "deburr.types"


def built_in_names() -> list[str]:
    from pkgutil import iter_modules

    modules = iter_modules(import_module("deburr.fields").__path__)
    return [module.name for module in modules if _built_in(module.name)]


def type_names() -> list[str]:
    from importlib.metadata import entry_points

    installed = sorted(entry_points(group=ENTRY_POINT_GROUP).names)
    return list(dict.fromkeys([*built_in_names(), *installed]))


@cache
def type_named(name: str) -> type[FieldType]:
    """Raises ValueError for a name that is unknown, or a type that cannot be loaded."""
    found = _built_in(name) or _installed(name)
    if not (isinstance(found, type) and issubclass(found, FieldType)):
        raise ValueError(f"the type {name} is no subclass of deburr.fields.FieldType")
    return found


def _built_in(name: str) -> type[FieldType] | None:
    """The type `money` is the class Money in money.py, which loads when it is first used."""
    module = f"deburr.fields.{name}"
    if not name.isidentifier() or not find_spec(module):
        return None
    found = getattr(import_module(module), name.title().replace("_", ""), None)
    is_type = isinstance(found, type) and issubclass(found, FieldType) and not isabstract(found)
    return found if is_type else None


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

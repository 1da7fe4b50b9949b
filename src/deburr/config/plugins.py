"""The user's functions, from the files under `plugins` or from installed packages."""

import sys
from collections.abc import Callable
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from typing import Any, NamedTuple

from deburr.config.mistakes import ConfigPath, suggestion
from deburr.config.model import Config

ENTRY_POINT_GROUP = "deburr.hooks"


class Hook(NamedTuple):
    name: str
    call: Callable[[Any], Any]


class Plugins:
    def __init__(self, config: Config) -> None:
        self._config = config
        self.files = [config.base / name for name in config.plugins]
        self._functions: dict[str, Any] = {}
        for position, path in enumerate(self.files):
            try:
                self._functions |= _functions_in(path)
            except Exception as error:
                message = f"{path} cannot be loaded: {type(error).__name__}: {error}"
                raise config.mistake(("plugins", position), message) from error

    def hooks(self, names: tuple[Any, ...], location: ConfigPath) -> tuple[Hook, ...]:
        return tuple(
            Hook(getattr(name, "__name__", repr(name)), name)
            if callable(name)
            else Hook(name, self._functions.get(name) or self._installed(name, location))
            for name in names
        )

    def _installed(self, name: str, location: ConfigPath) -> Any:
        from importlib.metadata import entry_points

        installed = entry_points(group=ENTRY_POINT_GROUP)
        if name not in installed.names:
            known = [*self._functions, *installed.names]
            message = f"no function {name!r} in the files under plugins" + suggestion(name, known)
            raise self._config.mistake(location, message)
        try:
            return installed[name].load()
        except Exception as error:
            raise self._config.mistake(location, f"{name} cannot be loaded: {error}") from error


def _functions_in(path: Path) -> dict[str, Any]:
    spec = spec_from_loader(f"deburr_plugin_{path.stem}", None, origin=str(path))
    assert spec is not None
    module = module_from_spec(spec)
    module.__file__ = str(path)
    sys.modules[spec.name] = module  # dataclasses look their module up here
    # Not through the import system, whose bytecode cache can miss a quick edit.
    exec(compile(path.read_bytes(), str(path), "exec"), module.__dict__)
    return {
        name: item
        for name, item in vars(module).items()
        if callable(item) and not name.startswith("_")
    }

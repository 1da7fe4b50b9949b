"""Hashes all that decides how a source is read, so that a run can tell when any of it changed."""

import json
import marshal
import sys
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import polars as pl

import deburr
from deburr.clean.schema import Schema
from deburr.config.model import Config
from deburr.locales.stored import package_digest

_READING_PACKAGES = ("clean", "config", "fields", "locales", "read", "series", "values")
_LATER_STAGES = {"output", "store", "health", "link", "outliers", "sources"}


def recorded_config(config: Config) -> dict[str, Any]:
    """The config as JSON, with each function by its name."""
    return config.model_dump(
        mode="json", by_alias=True, exclude_unset=True, fallback=_name_of, warnings=False
    )


def selection(recorded: dict[str, Any], source: str) -> list[str | None]:
    """The settings in a recorded config that choose which records a source's files give."""
    own = (recorded.get("sources") or recorded.get("per_source") or {}).get(source) or {}
    return [own.get(key) or recorded.get(key) for key in ("records", "each")]


def _name_of(function: Any) -> str:
    return str(getattr(function, "__qualname__", type(function).__name__))


def signatures(schema: Schema, sources: Iterable[str]) -> dict[str, str]:
    config = schema.config
    settings = recorded_config(config)
    shared = sha256(code_digest())
    shared.update(_encoded({k: v for k, v in settings.items() if k not in _LATER_STAGES}))
    for path, content in schema.contents.items():
        if path not in (config.origin.path, schema.verdicts.path):
            shared.update(content)
    hooks = (hook for f in schema.fields.values() for hook in (*f.before, *f.after))
    for hook in (*schema.before, *schema.after, *hooks):
        code = getattr(hook.call, "__code__", None)
        shared.update(marshal.dumps((code.co_code, code.co_consts), 2) if code else b"")
    found = {}
    for name in sources:
        own = shared.copy()
        own.update(_encoded(settings.get("sources", {}).get(name, {}) | {"path": None}))
        found[name] = own.hexdigest()[:16]
    return found


def _encoded(settings: dict[str, Any]) -> bytes:
    return json.dumps(settings).encode()  # unsorted, since the order of `replace` counts


@cache
def code_digest() -> bytes:
    """A hash of deburr's own rules and word lists, which change more often than its version."""
    packages = b"".join(map(package_digest, _READING_PACKAGES))
    return sha256(deburr.__version__.encode() + packages).digest()


@cache
def environment_digest() -> bytes:
    """A hash of the rest of deburr's code, and of the versions of the packages beside Polars."""
    packages = (path.name for path in Path(pl.__file__).parents[1].glob("*.dist-info"))
    digest = sha256(repr((sys.version, sorted(packages))).encode())
    for package in ("run", "report", "store"):
        digest.update(package_digest(package))
    return digest.digest()

"""Writes one setting into the user's config, and keeps its comments and layout."""

import io
import re
from collections.abc import Sequence
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

_PLAIN = re.compile(r"(?!(?i:null)$)[^\W\d][\w/-]*(?: [\w/-]+)*")


class _TextResolver(VersionedResolver):
    """Scalars stay text, so that 007 or a timestamp is written back as it was."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        tag = super().resolve(kind, value, implicit)
        is_typed = str(tag).endswith((":int", ":float", ":bool", ":timestamp"))
        return self.DEFAULT_SCALAR_TAG if is_typed else tag


def _yaml(text: str) -> YAML:
    yaml = YAML()
    yaml.Resolver = _TextResolver
    yaml.preserve_quotes, yaml.width = True, 4096
    nested = re.search(r"^[^\s#].*:\s*(?:#.*)?\n(?:\s*(?:#.*)?\n)*( +)[^\s#-]", text, re.MULTILINE)
    step = len(nested[1]) if nested else 2
    offset = 0 if re.search(r"^( *)\S.*:\n\1- ", text, re.MULTILINE) else step
    yaml.indent(mapping=step, sequence=offset + 2, offset=offset)
    return yaml


def _styled(value: Any) -> Any:
    if isinstance(value, dict):
        styled: Any = CommentedMap({_styled(key): _styled(item) for key, item in value.items()})
    elif isinstance(value, list):
        styled = CommentedSeq(map(_styled, value))
    else:
        return value if _PLAIN.fullmatch(value) else DoubleQuotedScalarString(value)
    styled.fa.set_flow_style()
    return styled


def with_setting(text: str, path: Sequence[str], value: Any) -> str:
    """A list adds to the one that is there."""
    yaml = _yaml(text)
    root = node = yaml.load(text)
    for depth, key in enumerate(path[:-1]):
        node = _section(node, key, path[: depth + 1])
    old = node.get(path[-1])
    if isinstance(value, list) and isinstance(old, dict):  # terms by language
        node, path, old = old, ["any"], old.get("any")
    if isinstance(value, list) and isinstance(old, list):
        old.extend(_styled(item) for item in value if item not in old)
    else:
        kept = [old] if isinstance(value, list) and old and old not in value else []
        node[_styled(path[-1])] = _styled(kept + value if kept else value)
    yaml.dump(root, output := io.StringIO())
    return output.getvalue()


def _section(parent: Any, key: str, path: Sequence[str]) -> Any:
    """The mapping under a key, with a short spelling written out."""
    node = parent.get(key)
    if len(path) == 3 and key == "vocabulary" and node and not isinstance(node, dict):
        refs = parent[key] = node if isinstance(node, list) else _styled([node])
        if not isinstance(refs[-1], dict):
            refs.append(_styled({}))
        return refs[-1]
    if not isinstance(node, dict):
        short = "from" if "map" in path[2:3] else "type" if path[0] == "fields" else "path"
        parent[key] = CommentedMap({short: node} if node else {})
        if node:
            parent[key].fa.set_flow_style()
    return parent[key]

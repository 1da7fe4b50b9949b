"""Changes YAML or JSON text to hold new data, by replacing only the characters that must change."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import yaml

from deburr.config.yaml_file import LOADER, DataBuilder, KeyPath, without_surrogates

_BOM = "\ufeff"
_PLAIN = re.compile(r"(?!(?i:null)$)[^\W\d][\w/-]*(?: [\w/-]+)*|[1-9][0-9]{0,3}")  # needs no quotes
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")  # YAML wants these escaped
_SAFE_IN_FLOW = re.compile(r"""[\w.][\w./*-]*|'[^'\n]*'""")
_COLON = re.compile(r"\s*:")
_REST_OF_LINE = re.compile(r"[^\r\n]*")
_DEFAULT_INDENT = 2


@dataclass
class _Node:
    """A value and where the text has it."""

    event: Any  # the parser's event that opens it
    key: Any  # the event of its key, in a mapping
    children: dict[str | int, "_Node"]
    value: Any = None
    end: int = 0

    @property
    def start(self) -> int:
        return int(self.event.start_mark.index)

    @property
    def is_block(self) -> bool:
        return isinstance(self.event, yaml.CollectionStartEvent) and not self.event.flow_style

    @property
    def is_alias(self) -> bool:
        return isinstance(self.event, yaml.AliasEvent)


class _Splice(NamedTuple):
    start: int
    end: int
    text: str
    is_removal: bool = False


class _NodeBuilder(DataBuilder):
    """Reads a document, and keeps each value's node, in the order of the text."""

    def __init__(self, text: str) -> None:
        self._seen: list[Any] = []
        self._open = [_Node(None, None, {})]
        self.nodes: list[_Node] = []
        super().__init__("the config", self._recorded(text))
        self.document()

    def _recorded(self, text: str) -> Iterator[Any]:
        for event in yaml.parse(without_surrogates(text, _padded_escape), Loader=LOADER):
            self._seen.append(event)
            yield event

    def _value(self, event: Any, path: KeyPath) -> Any:
        step = path[-1] if path else 0
        node = _Node(event, self._seen[-2] if isinstance(step, str) else None, {})
        self._open[-1].children[step.replace("\0", "") if isinstance(step, str) else step] = node
        self.nodes.append(node)
        self._open.append(node)
        node.value = super()._value(event, path)
        self._open.pop()
        # A block's closing event lies behind the comments that follow the block.
        last = [*node.children.values()][-1].end if node.is_block else None
        node.end = last or self._seen[-1].end_mark.index
        return node.value


def _padded_escape(emoji: str) -> str:
    """JSON's escaped emoji as YAML's, padded with NUL to the same length so that no mark moves."""
    return f"\\U{ord(emoji):08x}\\0"


def spliced(text: str, data: Any) -> str:
    """Return `text`, changed to hold `data`. The caller should parse the result to confirm it."""
    bom, text = _BOM * text.startswith(_BOM), text.removeprefix(_BOM)
    while True:
        editor = _Editor(text)
        splices = list(editor.splices(data))
        unsharing = editor.unsharing(splices)
        removal = next(([one] for one in splices if one.is_removal), None)  # these may overlap
        chosen = unsharing or removal or splices
        for start, end, new, _ in sorted(chosen, key=lambda one: one.start)[::-1]:
            text = text[:start] + new + text[end:]
        if chosen is splices:
            return bom + text


class _Editor:
    """Works out the splices for one text, in that text's own style."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._nodes = _NodeBuilder(text).nodes
        self._changed: list[_Node] = []
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._is_json = bool(re.match(r'\s*\{\s*["}]', text))
        mappings = (n for n in self._nodes if n.is_block and isinstance(n.value, dict))
        self._indent = next(filter(None, map(self._column, mappings)), _DEFAULT_INDENT)

    def splices(self, data: Any) -> Iterator[_Splice]:
        if self._nodes:
            yield from self._changes(self._nodes[0], None, data)
        else:
            yield self._lines_after(len(self._text), self._block(data, 0))

    def unsharing(self, splices: list[_Splice]) -> list[_Splice]:
        """Move an anchor that the splices would change, with its old value, to its first alias."""
        anchored: dict[str, _Node] = {}
        for node in self._nodes:
            name = node.event.anchor
            if not node.is_alias:
                anchored[name] = node
                continue
            owner = anchored[name]
            is_overwritten = any(one.start <= owner.start < one.end for one in splices)
            if is_overwritten or any(owner is changed for changed in self._changed):
                at = self._text.index(f"&{name}", owner.start)
                return [
                    _Splice(at - (self._text[at - 1] == " "), at + len(name) + 1, ""),
                    _Splice(node.start, node.end, f"&{name} {self._flow(owner.value)}"),
                ]
        return []

    def _changes(self, node: _Node, parent: _Node | None, new: Any) -> Iterator[_Splice]:
        old = _unpadded(node.value) if self._is_json else node.value
        if old == new:
            return
        self._changed.append(node)
        if removal := self._removal(node, new):
            yield removal
        elif not _only_grows(old, new):
            yield self._replaced(node, parent, new)
        elif node.is_alias and isinstance(new, dict):
            own = self._flow({key: one for key, one in new.items() if old.get(key) != one})
            yield _Splice(node.start, node.end, f"{{<<: *{node.event.anchor}, {own[1:]}")
        elif node.is_block or self._text[node.event.end_mark.index - 1] in "[{":
            yield from self._grown(node, old, new)
        else:  # an alias of a list, or a pair without braces in a flow list
            yield self._replaced(node, parent, new)

    def _removal(self, node: _Node, new: Any) -> _Splice | None:
        """Take out the first member that `new` lacks. Comments on lines of their own stay."""
        members, gone = list(node.children.values()), _first_gone(node, new)
        if gone is None or (node.is_block and len(members) == 1):
            return None
        start = _start_of(gone)
        if node.is_block:
            start = self._text.rfind("\n", 0, start) + 1
            if self._text[start : _start_of(gone)].strip() not in ("", "-" * (not gone.key)):
                return None
            end = self._text.find("\n", gone.end - 1) + 1 or len(self._text)
            lines = self._text[start:end].splitlines(keepends=True)
            comments = "".join(line for line in lines if line.lstrip().startswith("#"))
            if not (comments or lines[-1].endswith("\n")):  # the file had no last line end
                start -= len(self._newline)
            return _Splice(start, end, comments, True)
        at = next(at for at, member in enumerate(members) if member is gone)
        if at:
            return _Splice(members[at - 1].end, gone.end, "", True)
        return _Splice(start, _start_of(members[1]) if members[1:] else gone.end, "", True)

    def _grown(self, node: _Node, old: Any, new: Any) -> Iterator[_Splice]:
        """Change a collection's members where they stand, and add the new ones behind them."""
        for step, child in node.children.items():
            if step != "<<" or child.key.style:
                yield from self._changes(child, node, new[step])
        if isinstance(new, list):
            added: Any = new[len(old) :]
        else:  # a key that `<<` brought in is overridden
            added = {
                key: one
                for key, one in new.items()
                if key not in node.children and (key not in old or old[key] != one)
            }
        if added and node.is_block:
            yield self._lines_after(node.end, self._block(added, self._column(node)))
        elif added:
            yield self._flow_members(node, added)

    def _flow_members(self, node: _Node, added: Any) -> _Splice:
        members, opened = self._flow(added)[1:-1], node.event.end_mark.index
        if not node.children:
            return _Splice(opened, opened, members)
        own_line = re.compile(r"\r?\n[ \t]*").match(self._text, opened)
        end = [*node.children.values()][-1].end
        return _Splice(end, end, f",{own_line[0] if own_line else ' '}{members}")

    def _replaced(self, node: _Node, parent: _Node | None, new: Any) -> _Splice:
        if node.start == node.end and node.key and parent:  # a key with nothing behind it
            colon = _COLON.match(self._text, node.key.end_mark.index)
            at = colon.end() if colon else node.key.end_mark.index
            if colon and parent.is_block and new and isinstance(new, dict):
                return self._lines_after(at, self._block(new, self._column(parent) + self._indent))
            return _Splice(at, at, f"{'' if colon else ':'} {self._flow(new)}")
        source = self._text[node.start : node.end].rstrip()
        text = self._reworded(node, source, new)
        if (
            new is None
            and node.key
            and (colon := _COLON.match(self._text, node.key.end_mark.index))
        ):
            return _Splice(colon.end(), node.start + len(source), "")
        if node.is_block and node.key and parent:
            column = self._column(parent) + self._indent
            # A list may stand in its key's column, where nothing else can.
            shift = " " * max(column - node.event.start_mark.column, 0)
            text = shift + text
            if isinstance(new, dict) and new and not node.event.anchor:
                (key, first), *others = new.items()
                if first == node.value:  # it moves under a key, with its comments
                    column = self._column(node) + len(shift)
                    lines = [
                        f"{shift}{self._flow(key)}:",
                        " " * column + source.replace("\n", "\n" + shift),
                    ]
                    rest = self._lines_after(node.end, self._block(dict(others), column))
                    tail = self._text[node.start + len(source) : rest.start] + rest.text
                    return _Splice(node.start, rest.end, self._newline.join(lines) + tail)
        return _Splice(node.start, node.start + len(source), text)

    def _reworded(self, node: _Node, source: str, new: Any) -> str:
        """The new value in flow style. A shorthand keeps its spelling in its long form."""
        first = next(iter(node.children.values()), None)
        if first and not node.is_block and first.value == new:
            return self._text[first.start : first.end]
        text = self._flow(new)
        if isinstance(node.value, str) and _SAFE_IN_FLOW.fullmatch(source) and text[0] in "[{":
            key = f"{self._flow(next(iter(new), ''))}: " if isinstance(new, dict) else ""
            opening = text[0] + key + self._flow(node.value)
            if text.startswith(opening + ","):
                return text[0] + key + source + text[len(opening) :]
        return text

    def _column(self, block: _Node) -> int:
        """The column of a block's keys or dashes."""
        mark = block.event.end_mark
        is_behind_dash = isinstance(block.value, list) and self._text[mark.index] != "-"
        return int(mark.column) - is_behind_dash

    def _lines_after(self, at: int, lines: list[str]) -> _Splice:
        """Insert whole lines behind the line in which a value ends."""
        if at == 0 or self._text[at - 1] == "\n":
            return _Splice(at, at, "".join(line + self._newline for line in lines))
        at = _REST_OF_LINE.match(self._text, at).end()  # type: ignore[union-attr]
        return _Splice(at, at, "".join(self._newline + line for line in lines))

    def _block(self, members: Any, column: int) -> list[str]:
        margin = " " * column
        if isinstance(members, list):
            return [f"{margin}- {self._flow(item)}" for item in members]
        lines = []
        for key, value in members.items():
            if value and isinstance(value, dict):
                lines += [f"{margin}{self._flow(key)}:", *self._block(value, column + self._indent)]
            else:
                lines.append(f"{margin}{self._flow(key)}: {self._flow(value)}")
        return lines

    def _flow(self, value: Any) -> str:
        if isinstance(value, dict):
            pairs = (f"{self._flow(key)}: {self._flow(item)}" for key, item in value.items())
            return f"{{{', '.join(pairs)}}}"
        if isinstance(value, list):
            return f"[{', '.join(map(self._flow, value))}]"
        if isinstance(value, str) and not self._is_json and _PLAIN.fullmatch(value):
            return value
        quoted = json.dumps(value, ensure_ascii=False)
        return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", quoted)


def _start_of(member: _Node) -> int:
    return int(member.key.start_mark.index) if member.key else member.start


def _first_gone(node: _Node, new: Any) -> _Node | None:
    """The first member that the node's own text has, and that a collection of its kind lacks."""
    members = node.children.items()
    if isinstance(node.value, dict) and isinstance(new, dict):
        return next((one for key, one in members if key not in new and key != "<<"), None)
    if isinstance(node.value, list) and isinstance(new, list) and len(new) < len(node.value):
        return next((one for _, one in members if one.value not in new), None)
    return None


def _only_grows(old: Any, new: Any) -> bool:
    """Whether both are collections of one kind, and `new` has every key or position of `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return old.keys() <= new.keys()
    return isinstance(old, list) and isinstance(new, list) and len(old) <= len(new)


def _unpadded(value: Any) -> Any:
    """The value without the padding that `_padded_escape` put behind each emoji."""
    return json.loads(re.sub(r"(?<=\\ud[c-f]\w\w)\\u0000", "", json.dumps(value)))

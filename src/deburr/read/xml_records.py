"""An XML file to chunks of records."""

import json
import mmap
import re
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from xml.parsers.expat import ExpatError

from deburr.errors import InputError
from deburr.read.batch import Chunk, cut_off_chunk
from deburr.read.limits import MAX_DEPTH, MAX_RECORD_BYTES, MB, chunk_rows, chunk_size
from deburr.read.options import ReadOptions
from deburr.read.stream import Window
from deburr.read.xml_batch import Part, decode_xml
from deburr.read.xml_objects import Owners, parse_leniently
from deburr.read.xml_outline import Node, likely_records, named_records, outline, parents_of
from deburr.read.xml_syntax import HEAD_BYTES, TOKEN, Data, Ends, local_name, release, whole_element

OPEN_DOCUMENT = "the XML has no closing tag"
_ENTITY = re.compile(rb"<!ENTITY\s+([^\s%]+)")
_PREDEFINED = (b"amp", b"lt", b"gt", b"quot", b"apos")
_FILLER = b" \t\r\n\x00\x1a\xef\xbb\xbf"


def xml_chunks(window: Window, options: ReadOptions) -> Iterator[Chunk]:
    """Read XML in chunks. A temporary copy lets the whole file decide what its records are."""
    if window.is_last:
        yield from _chunks(window.take(len(window.data)), window.name, options)
        return
    with tempfile.TemporaryFile() as copy:
        while window.data or not window.is_last:
            copy.write(window.take(len(window.data)))
            window.fill(1)
        copy.flush()
        with mmap.mmap(copy.fileno(), 0, access=mmap.ACCESS_READ) as data:
            yield from _chunks(data, window.name, options)


def _chunks(data: Data, file: str, options: ReadOptions) -> Iterator[Chunk]:
    _refuse_entities(data, file)
    top = outline(data)
    if options.records:
        nodes = named_records(top, options.records)
        if not nodes:
            nodes = named_records(top := outline(data, is_sampled=False), options.records)
        if not nodes and any(root.children for root in top.children.values()):
            paths = ", ".join([node.path for node in top.walk() if node.children][1:11])
            raise InputError(f"{file}: nothing at records: {options.records}; it has {paths}")
    else:
        nodes = (parents_of(top, options.each) if options.each else []) or likely_records(top, file)
    yield from _Reader(data, file, top, nodes, options.chunk_bytes).chunks()


def _refuse_entities(data: Data, file: str) -> None:
    root = next((t.start() for t in TOKEN.finditer(data[:HEAD_BYTES]) if t["name"]), 0)
    names = [re.escape(name) for name in _ENTITY.findall(data[:root]) if name not in _PREDEFINED]
    if names and (use := re.compile(b"&(?:%s);" % b"|".join(names)).search(data, root)):
        raise InputError(
            f"{file}: it uses the entity {use[0].decode(errors='replace')}, and declared entities "
            "are not expanded, for safety; write their text in their place"
        )


def _owners(records: list[Node]) -> Owners:
    owners: dict[str, str] = {}
    for node in (inner for record in records for inner in record.walk()):
        for name in (*node.attributes, *(child.name for child in node.children.values())):
            if owners.setdefault(local_name(name), name) != name:
                owners[local_name(name)] = ""
    return owners


class _Reader:
    """Walks the tags around the records, and gathers the records' sources into chunks."""

    def __init__(self, data: Data, file: str, top: Node, records: list[Node], size: int) -> None:
        self._data, self._file, self._records, self._size = data, file, records, size
        self._ends, self._owners = Ends(data), _owners(records)
        self._most_parts = chunk_rows(len(self._owners))
        self._around = {node for record in records for node in record.line[:-1]}
        self._stack: list[tuple[bytes, Node | None]] = [(b"", top)]
        self._parts: list[Part] = []
        self._name = b""  # of the records in `_parts`
        self._at = self._read_to = 0  # `_read_to` is the end of the last part or enclosing tag
        self._cut_off = ""
        self._wrapper: dict[str, str] = {}
        for node in (child for parent in self._around for child in parent.children.values()):
            if node.count == 1 and node not in records:  # it may stand after the records
                self._wrapper |= self._scalars(node, node.first)

    def chunks(self) -> Iterator[Chunk]:
        while token := TOKEN.search(self._data, self._at):
            start, name = token.start(), token["name"]
            if self._is_stray(self._data[self._at : start]):
                self._add(self._at, start)
            self._at = token.end()
            if token["document"]:
                del self._stack[1:]
            elif token["close"]:
                self._close(name)
            elif name:
                yield from self._open(name, start, is_empty=bool(token["empty"]))
        rest = self._data[self._at :].strip(_FILLER)
        if rest and (len(self._stack) == 1 or self._stack[-1][1] in self._around):
            if not rest.startswith(b"</"):
                self._add(self._at, len(self._data))
        if len(self._stack) > 1 or rest.startswith(b"<"):
            self._cut_off = OPEN_DOCUMENT
        if self._cut_off and not self._parts:
            yield cut_off_chunk(self._cut_off)
        yield from self._flush()

    def _is_stray(self, text: bytes) -> bool:
        """Whether this text, such as a log line, stands outside the root or among the records."""
        among = any(node.parent is self._stack[-1][1] for node in self._records)
        # With a `<`, it is a damaged tag, and is rejected with the rest of its record.
        return bool(text.strip(_FILLER)) and (len(self._stack) == 1 or (among and b"<" not in text))

    def _close(self, name: bytes) -> None:
        names = [name for name, _ in self._stack]
        if name in names:
            if self._stack[-1][1] in self._around:
                self._read_to = self._at
            del self._stack[len(names) - 1 - names[::-1].index(name) :]
        elif self._is_record_name(name):  # its start tag is damaged
            self._add(self._read_to, self._at)

    def _is_record_name(self, name: bytes) -> bool:
        return any(node.name.encode() == name for node in self._records)

    def _open(self, name: bytes, start: int, *, is_empty: bool) -> Iterator[Chunk]:
        parent = self._stack[-1][1]
        node = parent.children.get(name) if parent else None
        if node in self._records:
            yield from self._read_records(name, start)
            return
        if node not in self._around and self._records and parent is not None:
            yield from self._pass(name, node, start)
            return
        if node in self._around:
            self._read_to = self._at
            own = _wrapper_path(node)
            kept = {k: v for k, v in self._wrapper.items() if not f".{k}".startswith(f"{own}.")}
            yield from self._rewrap(
                (kept if node.count > 1 else self._wrapper) | self._scalars(node, start)
            )
        if not is_empty and len(self._stack) <= MAX_DEPTH:
            self._stack.append((name, node))

    def _pass(self, name: bytes, node: Node | None, start: int) -> Iterator[Chunk]:
        """Pass over an element beside the records. One that is left open hides none of them."""
        end = self._ends.of(name, start)
        if len(self._stack) == 1:  # another document, such as an error page
            self._at = end or self._ends.resumption(name, start, [])
            self._add(start, self._at)
        elif end:
            self._at = end
            if node and not node.repeats:
                yield from self._rewrap(self._wrapper | self._scalars(node, start))

    def _read_records(self, name: bytes, start: int) -> Iterator[Chunk]:
        if name != self._name and self._name:
            yield from self._flush()
        self._name, self._at = name, start
        data, match = self._data, whole_element(name).match
        while element := match(data, self._at):
            if self._is_full(self._at):
                yield from self._flush()
            self._add(element.start(1), element.end())
            self._at = element.end()
        if self._at == start:
            if self._is_full(start):
                yield from self._flush()
            end = self._ends.of(name, start)
            self._at = end or self._ends.resumption(name, start, [n for n, _ in self._stack])
            self._add(start, self._at)
            if not end and self._at == len(data):
                self._cut_off = OPEN_DOCUMENT

    def _is_full(self, at: int) -> bool:
        parts = self._parts
        return bool(parts) and (at - parts[0][0] >= self._size or len(parts) >= self._most_parts)

    def _add(self, start: int, stop: int) -> None:
        if stop - start > MAX_RECORD_BYTES:
            raise InputError(
                f"{self._file}: the record at byte {start:,} is longer than "
                f"{MAX_RECORD_BYTES // MB} MB; set records to an element inside it"
            )
        self._parts.append((start, self._data[start:stop]))
        self._read_to = stop

    def _scalars(self, node: Node, start: int) -> dict[str, str]:
        """An element's attributes, and its text if it has no children, as JSON by path."""
        tag = TOKEN.match(self._data, start)
        if not tag or (node.children and node not in self._around):
            return {}
        end = None if node.children else self._ends.of(tag["name"], start)
        source = self._data[start:end] if end else b"<%s%s/>" % (tag["name"], tag["attributes"])
        path, values = _wrapper_path(node), {}
        with suppress(ExpatError):
            element = parse_leniently(source)
            values = {f"{path}.{local_name(k)}": v for k, v in element.items() if "xmlns" not in k}
            if text := (element.text or "").strip():
                values[path] = text
        return {key[1:]: json.dumps(value, ensure_ascii=False) for key, value in values.items()}

    def _rewrap(self, wrapper: dict[str, str]) -> Iterator[Chunk]:
        if wrapper != self._wrapper:
            yield from self._flush()
            self._wrapper = wrapper

    def _flush(self) -> Iterator[Chunk]:
        if parts := self._parts:
            self._parts = []
            release(self._data)
            decode = partial(decode_xml, parts, self._name, self._owners, self._cut_off)
            size = sum(len(source) for _, source in parts)
            yield Chunk(decode, chunk_size(size, len(parts), len(self._owners)), self._wrapper)


def _wrapper_path(node: Node) -> str:
    """A node's path with a dot before each name, and without the root, which JSON lacks too."""
    return "".join(f".{local_name(step.name)}" for step in node.line[1:])

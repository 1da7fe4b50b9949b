"""Outlines an XML file, and tells from that which elements are its records."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from deburr.config.paths import Key, fold_key, steps_of
from deburr.read.limits import MAX_DEPTH, MAX_KEYS, MB
from deburr.read.options import UnclearRecords
from deburr.read.xml_syntax import TOKEN, Data, local_name, release, whole_element

_SAMPLE = 50  # elements of one path that are looked into
_MAX_PATHS = 10 * MAX_KEYS
_ATTRIBUTE = re.compile(rb"""([^\s=]++)(?:\s*=\s*(?:"[^"]*"|'[^']*'))?""")
# What the common feed formats call a record.
_RECORD_NAMES = frozenset(
    {"item", "entry", "offer", "product", "shopitem", "listing", "job", "record", "row"}
)
_FEED_ROOTS = frozenset({"rss", "rdf", "ymlcatalog"})


@dataclass(eq=False)
class Node:
    """All the elements at one path."""

    name: str
    parent: "Node | None" = None
    children: dict[bytes, "Node"] = field(default_factory=dict)
    attributes: set[str] = field(default_factory=set)
    count: int = 0
    repeats: bool = False  # within one parent
    first: int = 0  # where the first of them starts
    last_parent: int = -1  # the parent's count when one was last seen

    @property
    def key(self) -> str:
        return fold_key(local_name(self.name))

    @property
    def line(self) -> list["Node"]:
        """The nodes from the root element down to this one."""
        return [*self.parent.line, self] if self.parent else []

    @property
    def path(self) -> str:
        return ".".join(node.name for node in self.line)

    @property
    def width(self) -> int:
        """The number of different values in it, at any depth."""
        return sum(len(node.attributes) + (not node.children) for node in self.walk())

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children.values():
            yield from child.walk()

    def is_called(self, name: str) -> bool:
        return fold_key(name) in (self.key, fold_key(self.name))


def outline(data: Data, *, is_sampled: bool = True) -> Node:
    """The paths of a whole file, as a tree under a node that stands for the file."""
    top = Node("")
    stack, at, paths, released = [top], 0, 0, 0
    while token := TOKEN.search(data, at):
        at, name, parent = token.end(), token["name"], stack[-1]
        if token["document"]:
            del stack[1:]
        elif token["close"]:
            names, text = [node.name for node in stack], name.decode(errors="replace")
            if text in names:
                del stack[len(names) - 1 - names[::-1].index(text) :]
        elif name and len(stack) <= MAX_DEPTH and (name in parent.children or paths < _MAX_PATHS):
            if name not in parent.children:
                text = name.decode(errors="replace")
                parent.children[name] = Node(text, parent, first=token.start())
                paths += 1
            node = parent.children[name]
            node.repeats |= node.last_parent == parent.count
            node.count, node.last_parent = node.count + 1, parent.count
            if is_sampled and node.count > _SAMPLE and (end := _run_end(data, name, token.start())):
                at = end
            else:
                found = (
                    a.decode(errors="replace") for a in _ATTRIBUTE.findall(token["attributes"])
                )
                node.attributes.update(a for a in found if not a.startswith("xmlns"))
                stack += [] if token["empty"] else [node]
        if at - released > MB:
            release(data)
            released = at
    return top


def _run_end(data: Data, name: bytes, start: int) -> int:
    """The end of a stretch of whole elements of this name, or 0 if none starts here."""
    match, at = whole_element(name).match, start
    while at - start < MB and (element := match(data, at)):
        at = element.end()
    return at if at > start else 0


def named_records(top: Node, records: str) -> list[Node]:
    """The outermost nodes whose path ends as `records` does."""
    names = [step.name for step in steps_of(records) if isinstance(step, Key)]
    found = _shallowest(
        [
            node
            for node in top.walk()
            if len(line := node.line[-len(names) :]) == len(names)
            and (node.name == records or all(map(Node.is_called, line, names)))
        ]
    )
    if len(found) == 1 and not found[0].repeats and len(found[0].children) == 1:
        (child,) = found[0].children.values()
        if _could_be_record(child):  # the list was named, as it is in JSON
            return [child]
    return found


def parents_of(top: Node, each: str) -> list[Node]:
    """The outermost nodes that have the first key of the path `each` as a child."""
    first = steps_of(each)[0]
    if not isinstance(first, Key) or first.name.startswith("{"):
        return []
    holders = (n for n in top.walk() if any(c.is_called(first.name) for c in n.children.values()))
    return _shallowest([node for node in holders if node.parent])


def _shallowest(nodes: list[Node]) -> list[Node]:
    depth = min((len(node.line) for node in nodes), default=0)
    return [node for node in nodes if len(node.line) == depth]


def likely_records(top: Node, file: str) -> list[Node]:
    """The node that holds the records, or none in an empty feed. Raises InputError if unclear."""
    root = max(top.children.values(), key=lambda node: node.width, default=top)
    if root.key in _RECORD_NAMES:
        return [root]
    candidates = sorted(_candidates(root), key=lambda node: -node.width)
    usual = [node for node in candidates if node.key in _RECORD_NAMES]
    is_feed = root.key in _FEED_ROOTS or (root.key == "feed" and b"title" in root.children)
    if is_feed and len(usual) == 1:
        return usual
    if not candidates or (root.key in _FEED_ROOTS and not usual):
        inner = [node for node in root.walk() if node.children]
        if is_feed or not inner:
            return _unclear(top, file) if any(map(_holds_records, candidates)) else []
        if len(inner[-1].line) == len(inner) > 1 and inner[-1].width == root.width > 1:
            return inner[-1:]  # one record, and nothing around it
        return [root] if root.repeats and len(inner) == 1 else _unclear(top, file)
    best = usual[0] if len(usual) == 1 else candidates[0]
    margin = 1 if usual == [best] else 2
    if any(node is not best and node.width * margin > best.width for node in candidates):
        return _unclear(top, file)
    # It may be a group of records, or a side list in a file whose own list is empty.
    if best not in usual and (_holds_records(best) or any(map(_is_empty_list, root.walk()))):
        return _unclear(top, file)
    if _lies_in_record(best) or _has_twin(best):
        return _unclear(top, file)
    return [best]


def _could_be_record(node: Node) -> bool:
    if not node.children and not node.attributes:
        return False
    around = node.parent.key if node.parent else ""
    is_singular = len(around) > len(node.key) and around.startswith(node.key.removesuffix("y"))
    return node.repeats or is_singular or node.key in _RECORD_NAMES


def _candidates(parent: Node) -> Iterator[Node]:
    for node in parent.children.values():
        yield from [node] if _could_be_record(node) else _candidates(node)


def _holds_records(node: Node) -> bool:
    return any(n.key in _RECORD_NAMES and 2 * n.width > node.width for n in _candidates(node))


def _is_empty_list(node: Node) -> bool:
    is_plural = node.key.endswith("s") and node.key[:-1] in _RECORD_NAMES
    return is_plural and node.count == 1 and not node.children


def _has_twin(node: Node) -> bool:
    """Whether an element of another name beside it has most of the same children."""
    others = (n for n in (node.parent or node).children.values() if n is not node)
    return any(2 * len(n.children.keys() & node.children) > len(node.children) for n in others)


def _lies_in_record(node: Node) -> bool:
    """Whether it may be a list inside a single record, such as a product's accessories."""
    if node.key in _RECORD_NAMES and node.parent is node.line[0]:
        return False
    for around in node.line[:-1]:
        own = [child.key for child in around.children.values() if child not in node.line]
        if "price" in own or len(own) > node.width:
            return True
    return False


def _unclear(top: Node, file: str) -> list[Node]:
    nodes = sorted((n for n in top.walk() if n.parent), key=lambda node: -node.width)
    choices = [node.path for node in nodes if node.children or node.attributes][:10]
    raise UnclearRecords(
        f"{file}: it is not clear which XML element is a record; "
        f"set records to one of {', '.join(choices)}",
        choices,
    )
